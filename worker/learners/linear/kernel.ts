import type { Column } from '../../../shared/data/dataset.ts';
import { Heap, type Address } from '../../kernels/heap.ts';
import { loadKernel } from '../../kernels/wasm.ts';
import {
  countColumnSlots,
  Encoder,
  getNumbers,
  isSparse,
  standardiseRows,
  type Coding,
} from '../design/coding.ts';
import { runWithinMemoryLimit } from '../design/memory-limit.ts';
import type { RowSet } from '../design/rows.ts';

/** The exports of kernel/index.ts. */
interface KernelExports {
  reset(): void;
  allocate(byteCount: number): Address;
  createDesign(rowCount: number, weights: Address): Address;
  addDense(design: Address): void;
  addSparse(design: Address, nonZeroCount: number, rows: Address, values: Address): void;
  addSymbolic(design: Address, codes: Address, bytesPerCode: number, valueCount: number): void;
  computeCrossProducts(design: Address): Address;
  solvePrimal(products: Address, slotCount: number, alpha: number): Address;
  computeCholeskyFactor(products: Address, slotCount: number, alpha: number): Address;
  computeCompensation(
    factor: Address,
    slotCount: number,
    firstSlot: number,
    removedCount: number,
    removedCoefficients: Address,
  ): Address;
  solveDual(design: Address, alpha: number): Address;
  solveIteratively(design: Address, alpha: number, tolerance: number, maxIterations: number): Address;
}

/** A column with the coding learned from the training rows. */
export interface Term {
  readonly column: Column;
  readonly coding: Coding;
}

/** The input of a fit or of a cross-product computation: columns and a target, over a set of rows. */
export interface Problem {
  readonly rowSet: RowSet;
  readonly terms: readonly Term[];
  readonly target: Term;
}

export const encoder = new Encoder(Float64Array);

/** The count includes the intercept's slot. */
export function countSlots(terms: readonly Term[]): number {
  return terms.reduce((slotCount, { coding }) => slotCount + countColumnSlots(coding), 1);
}

export function isDense({ coding }: Term): boolean {
  return coding instanceof Float64Array && !isSparse(coding);
}

/** Moves arrays in and out of the WebAssembly kernel. Each solver returns a coefficient per slot. */
export class Kernel {
  private readonly wasm = loadKernel<KernelExports>('linear', {
    design: { readColumn: this.readColumn.bind(this) },
  });
  private readonly heap = new Heap(this.wasm);
  /** Set during a kernel call, for `readColumn`: the problem's rows, and its dense columns followed by the target. */
  private denseSource?: { rows: Uint32Array; terms: Term[]; numbers: Float64Array[] };

  /** Returns the matrix of weighted inner products of all slots and the target, which comes last. */
  computeCrossProducts(problem: Problem): Float64Array {
    return this.runOnDesign(problem, (countSlots(problem.terms) + 1) ** 2, (design) =>
      this.wasm.computeCrossProducts(design),
    );
  }

  solvePrimal(products: Float64Array, alpha: number): Float64Array {
    const slotCount = Math.sqrt(products.length) - 1;
    this.wasm.reset();
    return this.heap
      .createView(Float64Array, this.wasm.solvePrimal(this.heap.store(products), slotCount, alpha), slotCount)
      .slice();
  }

  /** Returns, per term, the change in the coefficients when the term is removed from the fit of `products`. */
  computeCompensations(
    products: Float64Array,
    alpha: number,
    terms: readonly Term[],
    coefficients: Float64Array,
  ): Float64Array[] {
    const { wasm, heap } = this;
    const slotCount = coefficients.length;
    wasm.reset();
    const factor = wasm.computeCholeskyFactor(heap.store(products), slotCount, alpha);
    let endSlot = 1;
    return terms.map(({ coding }) => {
      const [firstSlot, removedCoefficients] = [
        endSlot,
        coefficients.subarray(endSlot, (endSlot += countColumnSlots(coding))),
      ];
      const changes = heap
        .createView(
          Float64Array,
          wasm.computeCompensation(
            factor,
            slotCount,
            firstSlot,
            removedCoefficients.length,
            heap.store(removedCoefficients),
          ),
          slotCount,
        )
        .slice();
      changes[0] = -changes.reduce((sum, change, slot) => sum + change * products[slot], 0) / products[0];
      return changes;
    });
  }

  solveDual(problem: Problem, alpha: number): Float64Array {
    return this.runOnDesign(problem, countSlots(problem.terms), (design) =>
      this.wasm.solveDual(design, alpha),
    );
  }

  solveIteratively(problem: Problem, alpha: number, tolerance: number, maxIterations: number): Float64Array {
    return this.runOnDesign(problem, countSlots(problem.terms), (design) =>
      this.wasm.solveIteratively(design, alpha, tolerance, maxIterations),
    );
  }

  private runOnDesign(
    problem: Problem,
    resultLength: number,
    compute: (design: Address) => Address,
  ): Float64Array {
    const { rowSet, terms, target } = problem;
    this.wasm.reset();
    this.denseSource = { rows: rowSet.rows, terms: [...terms.filter(isDense), target], numbers: [] };
    try {
      const address = runWithinMemoryLimit(
        () => terms.map(({ column }) => column),
        () => compute(this.createDesign(problem)),
      );
      return this.heap.createView(Float64Array, address, resultLength).slice();
    } finally {
      this.denseSource = undefined;
    }
  }

  private createDesign({ rowSet, terms }: Problem): Address {
    const { wasm, heap } = this;
    const { rows, weights } = rowSet;
    const weightsAddress = weights
      ? heap.store(new Float64Array(rows.length).map((_, index) => rowSet.getWeight(index)))
      : 0;
    const design = wasm.createDesign(rows.length, weightsAddress);
    for (const term of terms) {
      if (isDense(term)) wasm.addDense(design);
      else {
        const { coding, cells, positions } = encoder.encode(term.column, term.coding, rowSet);
        if (positions) wasm.addSparse(design, positions.length, heap.store(positions), heap.store(cells));
        else wasm.addSymbolic(design, heap.store(cells), cells.BYTES_PER_ELEMENT, countColumnSlots(coding));
      }
    }
    return design;
  }

  private readColumn(index: number, start: number, rowCount: number, target: Address): void {
    const { rows, terms, numbers } = this.denseSource!;
    const { column, coding } = terms[index];
    // A column that is stored sparse is densified. The result is cached so that this is not repeated for each block.
    const values = numbers[index] ?? getNumbers(column);
    if (rowCount < rows.length) numbers[index] = values;
    standardiseRows(
      values,
      coding as Float64Array,
      rows.subarray(start),
      this.heap.createView(Float64Array, target, rowCount),
    );
  }
}
