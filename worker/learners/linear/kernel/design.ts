import { combineVectors, computeInnerProduct } from '../../../kernels/simd/algebra';
import { Span } from '../../../kernels/simd/span';
import { addOneHot, SparseVector } from './sparse';

/** Imported from ../kernel.ts. Writes the standard scores of `rowCount` rows of a dense column, from row `start`. */
declare function readColumn(index: i32, start: i32, rowCount: i32, target: Span<f64>): void;

/**
 * The design matrix Z, with each row multiplied by the square root of its weight. Slot 0 is the intercept. Dense
 * columns stay in JavaScript memory until they are read, so that a solver holds only those that it needs.
 */
export class Design {
  slotCount: i32 = 1;
  readonly denseSlots: i32[] = [];
  readonly sparseColumns: SparseVector[] = [];
  private readonly codes: Span<i32>;

  constructor(
    readonly rowCount: i32,
    /** The square roots of the row weights, which are also the intercept's column. */
    readonly sqrtWeights: Span<f64>,
    private readonly isWeighted: bool,
  ) {
    this.codes = Span.allocate<i32>(rowCount);
  }

  addDense(): void {
    this.denseSlots.push(this.slotCount++);
  }

  addSparse(nonZeroCount: i32, rows: Span<i32>, values: Span<f64>): void {
    for (let i = 0; this.isWeighted && i < nonZeroCount; i++) values[i] *= this.sqrtWeights[rows[i]];
    this.sparseColumns.push(new SparseVector(this.slotCount++, nonZeroCount, rows, values));
  }

  addSymbolic<Code>(codes: Span<Code>, valueCount: i32): void {
    for (let row = 0; row < this.rowCount; row++) this.codes[row] = <i32>codes[row];
    addOneHot(this.sparseColumns, this.slotCount, this.codes, valueCount, this.sqrtWeights, this.rowCount);
    this.slotCount += valueCount;
  }

  /** Reads a range of rows of the dense column at `index`. An `index` of `denseSlots.length` reads the target. */
  readDenseColumn(index: i32, start: i32, rowCount: i32, target: Span<f64>): void {
    readColumn(index, start, rowCount, target);
    const sqrtWeights = this.sqrtWeights.sliceFrom(start);
    for (let i = 0; this.isWeighted && i < rowCount; i++) target[i] *= sqrtWeights[i];
  }

  readTarget(): Span<f64> {
    const target = Span.allocate<f64>(this.rowCount);
    this.readDenseColumn(this.denseSlots.length, 0, this.rowCount, target);
    return target;
  }

  /** Subtracts from `x` its projection on the intercept's column, and returns the coefficient (the weighted mean). */
  centre(x: Span<f64>): f64 {
    const mean =
      computeInnerProduct(x, this.sqrtWeights, this.rowCount) /
      computeInnerProduct(this.sqrtWeights, this.sqrtWeights, this.rowCount);
    combineVectors(x, x, -mean, this.sqrtWeights, this.rowCount);
    return mean;
  }
}
