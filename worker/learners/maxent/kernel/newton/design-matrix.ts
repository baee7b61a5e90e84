import { Lanes } from '../../../../kernels/simd/floats';
import { roundUp, Span } from '../../../../kernels/simd/span';
import { Table } from '../table';
import {
  addFourColumns,
  addFourDotProducts,
  addSparseProduct,
  addInterleavedSparseProduct,
  multiplySparseTransposed,
  multiplyInterleavedSparseTransposed,
  SparseMatrix,
} from './products';

/** This many rows of four columns stay in cache for all classes, and can be summed in single precision. */
const BLOCK_ROWS = 2048;
const FLOATS_PER_CACHE_LINE = 16;

/** An odd number of cache lines that holds `length` floats, so that consecutive arrays use different cache sets. */
function computeStride(length: i32): i32 {
  return roundUp(length, 2 * FLOATS_PER_CACHE_LINE) + FLOATS_PER_CACHE_LINE;
}

/**
 * The design matrix X, as a linear operator on planar arrays: one plane per class, each with a float per slot or per
 * row, followed by zero padding.
 */
export class DesignMatrix {
  readonly slotStride: i32;
  readonly rowStride: i32;
  /** The dense columns and their slots, padded with zero columns to a multiple of four. The first is the intercept. */
  private readonly denseColumns: Span<Span<f32>>;
  private readonly denseSlots: Span<i32>;
  private readonly denseCount: i32;
  /** The sparse columns, and a column for each value of a symbolic one. */
  private readonly sparseMatrix: SparseMatrix;
  /** A buffer for four classes in row-major order. */
  private readonly interleaved: Span<f32>;

  constructor(private readonly table: Table) {
    const denseCount = roundUp(1 + table.denseColumns.length, 4);
    this.slotStride = computeStride(table.slotCount);
    this.rowStride = computeStride(table.rowCount);
    this.denseColumns = Span.allocate<Span<f32>>(denseCount);
    this.denseSlots = Span.allocateZeroed<i32>(denseCount);
    this.denseCount = denseCount;
    this.sparseMatrix = new SparseMatrix(table);
    this.interleaved = Span.allocate<f32>(table.classCount > 2 ? <i64>table.paddedRowCount * 4 : 0);
    this.collectDenseColumns();
  }

  private collectDenseColumns(): void {
    const table = this.table;
    const zeros = Span.allocateZeroed<f32>(table.paddedRowCount);
    for (let index = 1; index < this.denseCount; index++) {
      const isFeature = index <= table.denseColumns.length;
      this.denseColumns[index] = isFeature ? table.denseColumns[index - 1].values : zeros;
      if (isFeature) this.denseSlots[index] = table.denseColumns[index - 1].firstSlot;
    }
    this.denseColumns[0] = Span.allocateZeroed<f32>(table.paddedRowCount);
    for (let row = 0; row < table.rowCount; row++) this.denseColumns[0][row] = 1;
  }

  /** scores = X weights, for `planeCount` classes. */
  multiply(weights: Span<f32>, scores: Span<f32>, planeCount: i32): void {
    const rowCount = this.table.paddedRowCount;
    const rowStride = this.rowStride;
    scores.clear(planeCount * rowStride);
    for (let plane = 0; plane < planeCount && this.sparseMatrix.columnCount > 0; plane += 4) {
      const planeWeights = weights.sliceFrom(plane * this.slotStride);
      const target = scores.sliceFrom(plane * rowStride);
      if (plane === planeCount - 1) addSparseProduct(this.sparseMatrix, planeWeights, target);
      else {
        this.interleaved.clear(rowCount * 4);
        addInterleavedSparseProduct(this.sparseMatrix, planeWeights, this.slotStride, this.interleaved);
        for (let row = 0; row < rowCount; row += 4) {
          const tile = this.interleaved.sliceFrom(row * 4);
          Lanes.transpose(
            tile.getVector(0),
            tile.getVector(4),
            tile.getVector(8),
            tile.getVector(12),
            target.sliceFrom(row),
            rowStride,
          );
        }
      }
    }
    for (let start = 0; start < rowCount; start += BLOCK_ROWS) {
      const end = min(start + BLOCK_ROWS, rowCount);
      for (let index = 0; index < this.denseCount; index += 4) {
        for (let plane = 0; plane < planeCount; plane++) {
          const planeWeights = weights.sliceFrom(plane * this.slotStride);
          addFourColumns(
            this.denseColumns.sliceFrom(index),
            this.denseSlots.sliceFrom(index),
            planeWeights,
            scores.sliceFrom(plane * rowStride),
            start,
            end,
          );
        }
      }
    }
  }

  /** sums = Xᵀ rowValues, for `planeCount` classes. With `shouldSquare`, the elements of X are squared. */
  multiplyTransposed(rowValues: Span<f32>, sums: Span<f32>, planeCount: i32, shouldSquare: bool): void {
    const rowCount = this.table.paddedRowCount;
    const rowStride = this.rowStride;
    sums.clear(planeCount * this.slotStride);
    for (let plane = 0; plane < planeCount && this.sparseMatrix.columnCount > 0; plane += 4) {
      const planeValues = rowValues.sliceFrom(plane * rowStride);
      const target = sums.sliceFrom(plane * this.slotStride);
      if (plane === planeCount - 1)
        multiplySparseTransposed(this.sparseMatrix, planeValues, target, shouldSquare);
      else {
        for (let row = 0; row < rowCount; row += 4) {
          const tile = planeValues.sliceFrom(row);
          Lanes.transpose(
            tile.getVector(0),
            tile.getVector(rowStride),
            tile.getVector(2 * rowStride),
            tile.getVector(3 * rowStride),
            this.interleaved.sliceFrom(row * 4),
            4,
          );
        }
        multiplyInterleavedSparseTransposed(
          this.sparseMatrix,
          this.interleaved,
          target,
          this.slotStride,
          shouldSquare,
        );
      }
    }
    for (let start = 0; start < rowCount; start += BLOCK_ROWS) {
      const end = min(start + BLOCK_ROWS, rowCount);
      for (let index = 0; index < this.denseCount; index += 4) {
        for (let plane = 0; plane < planeCount; plane++) {
          const target = sums.sliceFrom(plane * this.slotStride);
          addFourDotProducts(
            this.denseColumns.sliceFrom(index),
            this.denseSlots.sliceFrom(index),
            rowValues.sliceFrom(plane * rowStride),
            target,
            start,
            end,
            shouldSquare,
          );
        }
      }
    }
  }

  /** Allocates zeroed planes, with two more as padding, because sparse products process four classes at a time. */
  allocateSlotPlanes(planeCount: i32): Span<f32> {
    return Span.allocateZeroed<f32>(<i64>(planeCount + (planeCount > 1 ? 2 : 0)) * this.slotStride);
  }

  allocateRowPlanes(planeCount: i32): Span<f32> {
    return Span.allocateZeroed<f32>(<i64>(planeCount + (planeCount > 1 ? 2 : 0)) * this.rowStride);
  }
}
