import {
  combineVectors,
  factoriseCholesky,
  computeInnerProduct,
  solveCholesky,
} from '../../../../kernels/simd/algebra';
import { addBySlot, BLOCK_ROWS, BlockCursor } from './block-cursor';
import { ClassHessian, RIDGE } from './class-hessian';
import { Sketch } from './sketch';
import {
  computeDotProduct,
  Lanes,
  multiplyElementwise,
  STRIDE,
  sumElements,
} from '../../../../kernels/simd/floats';
import { roundUp, Span } from '../../../../kernels/simd/span';
import { Table } from '../table';

function interleaveColumns(quads: Span<f32>, columns: Span<f32>, length: i32): void {
  for (let row = 0; row < length; row += 4) {
    const tile = columns.sliceFrom(row);
    Lanes.transpose(
      tile.getVector(0),
      tile.getVector(BLOCK_ROWS),
      tile.getVector(2 * BLOCK_ROWS),
      tile.getVector(3 * BLOCK_ROWS),
      quads.sliceFrom(row * 4),
      4,
    );
  }
}

function addQuadsBySlot(sums: Span<f32>, slots: Span<i32>, quads: Span<f32>, length: i32): void {
  for (let row = 0; row < length; row += 2) {
    sums.addVector(slots[row] * 4, quads.getVector(row * 4));
    sums.addVector(slots[row + 1] * 4, quads.getVector(row * 4, 1));
  }
}

/** The full Hessian of one class's weights, estimated from a sketch of the rows. */
export class FullHessian extends ClassHessian {
  private rowCount: i32 = 0;
  private stride: i32 = 1;
  private readonly variances: Span<f32>;
  /** A slots × slots matrix. Each pair of slots is accumulated on one side of the diagonal, which may be either. */
  private readonly products: Span<f64>;
  /** The Cholesky factor for the slots after the intercept. */
  private readonly factor: Span<f64>;
  /** A block of the sketch, in column-major order. */
  private readonly denseValues: Span<f32>;
  private readonly slots: Span<i32>;
  /** Four dense columns times the row weights, column-major; the same values row-major; and their sums per slot. */
  private readonly weightedColumns: Span<f32> = Span.allocateZeroed<f32>(4 * BLOCK_ROWS);
  private readonly quads: Span<f32> = Span.allocate<f32>(4 * BLOCK_ROWS);
  private readonly quadSums: Span<f32>;
  private readonly pairIndices: Span<i32> = Span.allocate<i32>(BLOCK_ROWS);

  constructor(
    private readonly table: Table,
    private readonly sketch: Sketch,
    private readonly cost: f64,
  ) {
    super();
    this.variances = Span.allocate<f32>(table.paddedRowCount);
    this.products = Span.allocate<f64>(table.slotCount * table.slotCount);
    this.factor = Span.allocate<f64>(table.slotCount * table.slotCount);
    this.quadSums = Span.allocate<f32>(4 * table.slotCount);
    this.denseValues = Span.allocate<f32>(table.denseColumns.length * BLOCK_ROWS);
    this.slots = Span.allocate<i32>(table.symbolicColumns.length * BLOCK_ROWS);
  }

  clear(): void {
    this.products.clear(this.table.slotCount * this.table.slotCount);
  }

  addBlock(cursor: BlockCursor, variances: Span<f32>): void {
    this.rowCount = cursor.rowCount;
    this.stride = cursor.stride;
    this.variances.sliceFrom(cursor.start).copy(variances, cursor.length);
  }

  factorise(): void {
    const sketch = this.sketch;
    sketch.sampleRows(this.variances, this.rowCount, this.stride);
    for (let start = 0; start < sketch.sampleCount; start += BLOCK_ROWS) {
      const length = min(BLOCK_ROWS, roundUp(sketch.sampleCount - start, STRIDE));
      this.products[0] += sumElements(sketch.weights.sliceFrom(start), length);
      this.addSymbolicProducts(start, length);
      this.addDenseProducts(start, length);
    }
    this.eliminateIntercept();
    factoriseCholesky(this.factor, this.table.slotCount - 1);
  }

  solve(vector: Span<f64>): void {
    const size = this.table.slotCount - 1;
    const sums = this.products;
    const featurePart = vector.sliceFrom(1);
    const interceptRatio = vector[0] / sums[0];
    combineVectors(featurePart, featurePart, -interceptRatio, sums.sliceFrom(1), size);
    solveCholesky(this.factor, size, featurePart);
    vector[0] =
      interceptRatio / this.cost - computeInnerProduct(sums.sliceFrom(1), featurePart, size) / sums[0];
  }

  private addSymbolicProducts(start: i32, length: i32): void {
    const weights = this.sketch.weights.sliceFrom(start);
    const size = i32x4.splat(this.table.slotCount);
    const pairIndices = this.pairIndices;
    for (let index = 0; index < this.table.symbolicColumns.length; index++) {
      const rowSlots = this.slots.sliceFrom(index * BLOCK_ROWS);
      this.sketch.gatherSlots(this.table.symbolicColumns[index], start, length, rowSlots);
      addBySlot(this.products, rowSlots, weights, length);
      for (let otherIndex = 0; otherIndex < index; otherIndex++) {
        const otherRowSlots = this.slots.sliceFrom(otherIndex * BLOCK_ROWS);
        for (let i = 0; i < length; i += 4) {
          pairIndices.setVector(
            i,
            i32x4.add(i32x4.mul(rowSlots.getVector(i), size), otherRowSlots.getVector(i)),
          );
        }
        addBySlot(this.products, pairIndices, weights, length);
      }
    }
  }

  private addDenseProducts(start: i32, length: i32): void {
    const denseColumns = this.table.denseColumns;
    for (let index = 0; index < denseColumns.length; index++) {
      const values = this.denseValues.sliceFrom(index * BLOCK_ROWS);
      const weightedColumn = this.weightedColumns.sliceFrom((index % 4) * BLOCK_ROWS);
      const sums = this.products.sliceFrom(denseColumns[index].firstSlot * this.table.slotCount);
      this.sketch.gatherDenseValues(denseColumns[index], start, length, values);
      multiplyElementwise(weightedColumn, values, this.sketch.weights.sliceFrom(start), length);
      this.products[denseColumns[index].firstSlot] += sumElements(weightedColumn, length);
      for (let otherIndex = 0; otherIndex <= index; otherIndex++) {
        sums[denseColumns[otherIndex].firstSlot] += computeDotProduct(
          weightedColumn,
          this.denseValues.sliceFrom(otherIndex * BLOCK_ROWS),
          length,
        );
      }
      if (index % 4 === 3 || index === denseColumns.length - 1) this.addMixedProducts(index & ~3, length);
    }
  }

  /** Adds the products of the symbolic columns with the four dense columns from `firstColumn`, one per SIMD lane. */
  private addMixedProducts(firstColumn: i32, length: i32): void {
    const table = this.table;
    if (table.symbolicColumns.length === 0) return;
    interleaveColumns(this.quads, this.weightedColumns, length);
    this.quadSums.clear(4 * table.slotCount);
    for (let index = 0; index < table.symbolicColumns.length; index++) {
      addQuadsBySlot(this.quadSums, this.slots.sliceFrom(index * BLOCK_ROWS), this.quads, length);
    }
    for (let index = firstColumn; index < min(firstColumn + 4, table.denseColumns.length); index++) {
      const sums = this.products.sliceFrom(table.denseColumns[index].firstSlot * table.slotCount);
      const columnSums = this.quadSums.sliceFrom(index - firstColumn);
      for (let slot = 1, end = table.slotCount; slot < end; slot++) sums[slot] += columnSums[slot * 4];
    }
  }

  /** Eliminates the intercept, whose products are the first row, and adds the penalty. */
  private eliminateIntercept(): void {
    const size = this.table.slotCount;
    const products = this.products;
    for (let index = 0; index < this.table.symbolicColumns.length; index++) {
      const column = this.table.symbolicColumns[index];
      for (let slot = column.firstSlot; slot < column.firstSlot + column.slotCount; slot++) {
        products[slot * size + slot] = products[slot];
      }
    }
    for (let slot = 1; slot < size; slot++) {
      const cells = this.factor.sliceFrom((slot - 1) * (size - 1));
      const mean = products[slot] / products[0];
      for (let otherSlot = 1; otherSlot < slot; otherSlot++) {
        const product = products[slot * size + otherSlot] + products[otherSlot * size + slot];
        cells[otherSlot - 1] = this.cost * (product - mean * products[otherSlot]);
      }
      cells[slot - 1] = 1 + this.cost * ((1 + RIDGE) * products[slot * size + slot] - mean * products[slot]);
    }
  }
}
