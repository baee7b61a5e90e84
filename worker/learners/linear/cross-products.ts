import { countColumnSlots } from '../design/coding.ts';
import type { RowSet } from '../design/rows.ts';
import type { Kernel, Term } from './kernel.ts';

/**
 * The cross-products of a set of columns and the target, from which any subset is fitted or scored without a pass over
 * the rows. Each entry is bit-identical regardless of the other columns in the set.
 */
export class CrossProducts {
  /** Per feature, its half-open range of slots. */
  private readonly slotRanges = new Map<number, [start: number, end: number]>();
  private readonly matrices = new Map<RowSet, Float64Array>();
  private readonly targetSlot: number;
  private readonly kernel: Kernel;
  private readonly terms: ReadonlyMap<number, Term>;
  private readonly target: Term;

  constructor(kernel: Kernel, terms: ReadonlyMap<number, Term>, target: Term) {
    this.kernel = kernel;
    this.terms = terms;
    this.target = target;
    let slot = 1;
    for (const [feature, { coding }] of terms)
      this.slotRanges.set(feature, [slot, (slot += countColumnSlots(coding))]);
    this.targetSlot = slot;
  }

  hasFeatures(features: readonly number[]): boolean {
    return features.every((feature) => this.slotRanges.has(feature));
  }

  /** Returns the cross-product matrix of the intercept, the slots of `features` and the target, over `rowSet`. */
  getMatrix(features: readonly number[], rowSet: RowSet): Float64Array {
    const fullMatrix = this.matrices.getOrInsertComputed(rowSet, () =>
      this.kernel.computeCrossProducts({ rowSet, terms: [...this.terms.values()], target: this.target }),
    );
    const slots = [0];
    for (const feature of features) {
      const [firstSlot, endSlot] = this.slotRanges.get(feature)!;
      for (let slot = firstSlot; slot < endSlot; slot++) slots.push(slot);
    }
    const size = slots.push(this.targetSlot);
    const submatrix = new Float64Array(size * size);
    for (let row = 0; row < size; row++) {
      const start = slots[row] * (this.targetSlot + 1);
      for (let column = 0; column < size; column++)
        submatrix[row * size + column] = fullMatrix[start + slots[column]];
    }
    return submatrix;
  }
}
