import { Span } from '../../../kernels/simd/span';
import { LANE_COUNT } from './axis';
import { allocateZeroedObject } from './zeroed-object';
import { ExactDistances } from './distances';
import { Subset } from './subset';

/** Buffers up to 16 rows and offers them to a subset by ascending bound, which is the cheapest insertion order. */
@unmanaged
export class RowBuffer {
  distances: ExactDistances;
  length: i32;
  rows: Span<i32>;
  /**
   * The bit pattern of a row's bound, which sorts in the same order, with the row's buffer index in the low four bits.
   */
  keys: Span<i32>;
  /** Stored only so that the prefetching loads are not optimised away. */
  checksum: i32;

  static create(distances: ExactDistances): RowBuffer {
    const buffer = allocateZeroedObject<RowBuffer>();
    buffer.distances = distances;
    buffer.rows = Span.allocate<i32>(LANE_COUNT);
    buffer.keys = Span.allocate<i32>(2 * LANE_COUNT);
    return buffer;
  }

  @inline
  get isFull(): bool {
    return this.length === LANE_COUNT;
  }

  @inline
  pushIf(row: i32, bound: f32, condition: bool): void {
    const length = this.length;
    this.rows[length] = row;
    this.keys[length] = (reinterpret<i32>(bound) & -LANE_COUNT) | length;
    this.length = length + <i32>condition;
  }

  flushToSubset(subset: Subset): void {
    const keys = this.keys;
    const length = this.length;
    this.length = 0;
    this.prefetchRows(length, subset);
    for (let index = 0; index < LANE_COUNT; index += 4)
      keys.setVector(length + index, i32x4.splat(i32.MAX_VALUE));
    for (let offeredCount = 0, key = -1; offeredCount < length; offeredCount++) {
      key = this.findNextKey(key + 1);
      if (reinterpret<f32>(key & -LANE_COUNT) > subset.limit) return;
      this.distances.loadRow(this.rows[key & (LANE_COUNT - 1)]);
      this.distances.addRowIfWithinRadius(subset);
    }
  }

  /** Loads the rows without a branch between them, so that their cache misses overlap. */
  @inline
  prefetchRows(length: i32, subset: Subset): void {
    const rows = this.distances.rows;
    const column = subset.axes[0].column;
    let sum = 0;
    for (let index = 0; index < length; index++) {
      const row = this.rows[index];
      sum +=
        rows.getRow(row)[0] +
        rows.getRow(row)[column] +
        rows.getLabel(row) +
        load<i32>(rows.aggregates.getAddress(row));
    }
    this.checksum = sum;
  }

  /**
   * Returns the smallest key from `minKey` on. Subtracting `minKey` wraps smaller keys to the highest unsigned values.
   */
  @inline
  findNextKey(minKey: i32): i32 {
    const keys = this.keys;
    const offsets = i32x4.splat(minKey);
    const lowHalf = i32x4.min_u(i32x4.sub(keys.getVector(0), offsets), i32x4.sub(keys.getVector(4), offsets));
    const highHalf = i32x4.min_u(
      i32x4.sub(keys.getVector(8), offsets),
      i32x4.sub(keys.getVector(12), offsets),
    );
    let minima = i32x4.min_u(lowHalf, highHalf);
    minima = i32x4.min_u(minima, i32x4.shuffle(minima, minima, 2, 3, 0, 1));
    minima = i32x4.min_u(minima, i32x4.shuffle(minima, minima, 1, 0, 3, 2));
    return minKey + i32x4.extract_lane(minima, 0);
  }
}
