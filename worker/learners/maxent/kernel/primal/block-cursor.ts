import { Bundles } from './bundles';
import {
  addScaledVector,
  computeDotProduct,
  Lanes,
  STRIDE,
  sumElements,
} from '../../../../kernels/simd/floats';
import { roundUp, Span } from '../../../../kernels/simd/span';
import { Table } from '../table';

/** Small enough that a block's scores and cells stay in the L1 cache. */
export const BLOCK_ROWS = 512;
/** The offset between two classes' scores. At a power of two, all classes would map to the same cache sets. */
export const CLASS_STRIDE = BLOCK_ROWS + STRIDE;

function addGatheredWeights(target: Span<f32>, slots: Span<i32>, weights: Span<f32>, length: i32): void {
  for (let row = 0; row < length; row += 4)
    target.addVector(row, Lanes.gather(weights, slots.sliceFrom(row)));
}

function addToSum(sum: Span<f64>, value: f32): void {
  sum[0] += value;
}

export function addBySlot(sums: Span<f64>, slots: Span<i32>, rowValues: Span<f32>, length: i32): void {
  for (let row = 0; row < length; row += 4) {
    const rowSlots = slots.sliceFrom(row);
    const values = rowValues.sliceFrom(row);
    addToSum(sums.sliceFrom(rowSlots[0]), values[0]);
    addToSum(sums.sliceFrom(rowSlots[1]), values[1]);
    addToSum(sums.sliceFrom(rowSlots[2]), values[2]);
    addToSum(sums.sliceFrom(rowSlots[3]), values[3]);
  }
}

function copyStrided<Cell>(cells: Span<Cell>, stride: i32, length: i32): Span<Cell> {
  const sample = Span.allocateZeroed<Cell>(roundUp(length, STRIDE));
  for (let i = 0; i < length; i++) sample[i] = cells[i * stride];
  return sample;
}

/**
 * A cursor over the training rows, or a sample of them, in blocks of `BLOCK_ROWS`. SIMD runs across the rows, so all
 * lanes are used for any class count.
 */
export class BlockCursor {
  start: i32 = 0;
  /** The number of rows in the current block, including padding. */
  length: i32 = 0;
  private readonly denseColumns: Span<f32>[] = [];
  private readonly slotColumns: Span<i32>[] = [];

  private constructor(
    private readonly table: Table,
    readonly labels: Span<u16>,
    private readonly allRowWeights: Span<f32> | null,
    readonly rowCount: i32,
    /** The distance in the table between consecutive rows of this cursor. */
    readonly stride: i32,
  ) {}

  static create(table: Table, labels: Span<u16>, bundles: Bundles): BlockCursor {
    const cursor = new BlockCursor(table, labels, table.rowWeights, table.rowCount, 1);
    for (let index = 0; index < table.denseColumns.length; index++)
      cursor.denseColumns.push(table.denseColumns[index].values);
    for (let index = 0; index < bundles.columns.length; index++)
      cursor.slotColumns.push(bundles.columns[index]);
    return cursor;
  }

  /** Copies every `stride`-th row. */
  createSample(stride: i32): BlockCursor {
    const rowCount = this.rowCount / stride;
    const allRowWeights = this.allRowWeights;
    const sample = new BlockCursor(
      this.table,
      copyStrided(this.labels, stride, rowCount),
      allRowWeights ? copyStrided<f32>(allRowWeights, stride, rowCount) : null,
      rowCount,
      this.stride * stride,
    );
    for (let index = 0; index < this.denseColumns.length; index++) {
      sample.denseColumns.push(copyStrided(this.denseColumns[index], stride, rowCount));
    }
    for (let index = 0; index < this.slotColumns.length; index++) {
      sample.slotColumns.push(copyStrided(this.slotColumns[index], stride, rowCount));
    }
    return sample;
  }

  seek(start: i32): void {
    this.start = start;
    this.length = min(BLOCK_ROWS, roundUp(this.rowCount - start, STRIDE));
  }

  get rowWeights(): Span<f32> | null {
    const allRowWeights = this.allRowWeights;
    return allRowWeights ? allRowWeights.sliceFrom(this.start) : null;
  }

  getDenseValues(index: i32): Span<f32> {
    return this.denseColumns[index].sliceFrom(this.start);
  }

  /** scores = X weights, for the current block and one class. */
  computeScores(weights: Span<f32>, scores: Span<f32>): void {
    const length = this.length;
    const intercept = f32x4.splat(weights[0]);
    for (let row = 0; row < length; row += 4) scores.setVector(row, intercept);
    let index = 0;
    for (; index + 3 <= this.denseColumns.length; index += 3) this.addThreeColumns(index, weights, scores);
    for (; index < this.denseColumns.length; index++) {
      addScaledVector(
        scores,
        this.getDenseValues(index),
        weights[this.table.denseColumns[index].firstSlot],
        length,
      );
    }
    for (let index = 0; index < this.slotColumns.length; index++) {
      addGatheredWeights(scores, this.slotColumns[index].sliceFrom(this.start), weights, length);
    }
  }

  /** Adding three dense columns at a time saves two thirds of the loads and stores of `scores`. */
  private addThreeColumns(index: i32, weights: Span<f32>, scores: Span<f32>): void {
    const columns = this.table.denseColumns;
    const values0 = this.getDenseValues(index);
    const values1 = this.getDenseValues(index + 1);
    const values2 = this.getDenseValues(index + 2);
    const weight0 = f32x4.splat(weights[columns[index].firstSlot]);
    const weight1 = f32x4.splat(weights[columns[index + 1].firstSlot]);
    const weight2 = f32x4.splat(weights[columns[index + 2].firstSlot]);
    for (let row = 0, length = this.length; row < length; row += 4) {
      const partialSum = Lanes.multiplyAdd(
        values0.getVector(row),
        weight0,
        f32x4.mul(values1.getVector(row), weight1),
      );
      scores.addVector(row, Lanes.multiplyAdd(values2.getVector(row), weight2, partialSum));
    }
  }

  /** sums += Xᵀ rowValues, for the current block. */
  accumulateSums(rowValues: Span<f32>, sums: Span<f64>): void {
    const length = this.length;
    sums[0] += sumElements(rowValues, length);
    for (let index = 0; index < this.denseColumns.length; index++) {
      sums[this.table.denseColumns[index].firstSlot] += computeDotProduct(
        this.getDenseValues(index),
        rowValues,
        length,
      );
    }
    for (let index = 0; index < this.slotColumns.length; index++) {
      addBySlot(sums, this.slotColumns[index].sliceFrom(this.start), rowValues, length);
    }
  }
}
