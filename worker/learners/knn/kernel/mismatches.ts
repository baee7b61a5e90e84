import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Feature } from './feature';
import { ExactDistances } from './distances';
import { Rows } from './rows';
import { Subset } from './subset';
import { MIXED_LABEL } from './tree';

/**
 * Counting the mismatches of this many rows costs about as much as finding one row and computing its exact distance.
 */
const ROWS_PER_EXACT_DISTANCE = 64;

/**
 * Under unweighted overlap a distance is a mismatch count, so a few groups can contain most rows. This class counts the
 * mismatches of all rows at once, from an inverted index of the rows that have each id.
 */
@unmanaged
export class MismatchCounter {
  rows: Rows;
  features: Span<Feature>;
  columnCount: i32;
  /** Per feature, all rows by ascending id, and the start offset of each id. Built on first use. */
  postingLists: Span<i32> | null;
  starts: Span<Span<i32>>;
  /** Includes MIXED_LABEL, as class 0. */
  classCount: i32;
  /** Per row, its index in `aggregates`, minus an offset that all rows share. */
  aggregateIndices: Span<i32>;
  labels: Span<i32>;
  /** Per distance and class, the aggregate of the training rows. */
  aggregates: Span<v128>;

  /** Returns null unless every feature uses overlap with weight 1. */
  static create(distances: ExactDistances): MismatchCounter | null {
    if (!distances.isOverlap) return null;
    for (let column = 0; column < distances.baseCount; column++)
      if (distances.features[column].weight !== 1) return null;
    const counter = allocateZeroedObject<MismatchCounter>();
    counter.rows = distances.rows;
    counter.features = distances.features;
    counter.columnCount = distances.baseCount;
    return counter;
  }

  /** The number of exact distances in a tree search beyond which counting is faster. */
  get maxEvaluatedCount(): i32 {
    return ROWS_PER_EXACT_DISTANCE + this.rows.rowCount / ROWS_PER_EXACT_DISTANCE;
  }

  buildInvertedIndex(): Span<i32> {
    const rows = this.rows;
    const postingLists = Span.allocate<i32>(<i64>rows.rowCount * this.columnCount);
    this.starts = Span.allocate<Span<i32>>(this.columnCount);
    for (let column = 0; column < this.columnCount; column++)
      this.starts[column] = this.buildPostingList(column, postingLists.sliceFrom(column * rows.rowCount));
    this.aggregateIndices = Span.allocate<i32>(rows.rowCount);
    this.labels = Span.allocate<i32>(rows.rowCount);
    for (let row = 0; row < rows.rowCount; row++) {
      this.labels[row] = rows.getLabel(row) - MIXED_LABEL;
      this.classCount = max(this.classCount, this.labels[row] + 1);
    }
    this.aggregates = Span.allocate<v128>(<i64>(this.columnCount + 1) * this.classCount);
    return postingLists;
  }

  /** Sorts the rows into `postingList` by their id in `column`, and returns the start offset of each id. */
  buildPostingList(column: i32, postingList: Span<i32>): Span<i32> {
    const rows = this.rows;
    const idCount = this.features[column].lastId + 1;
    const starts = Span.allocateZeroed<i32>(idCount + 1);
    for (let row = 0; row < rows.rowCount; row++) starts[rows.getRow(row)[column]] += 1;
    for (let id = 1; id <= idCount; id++) starts[id] += starts[id - 1];
    for (let row = rows.rowCount - 1; row >= 0; row--) {
      const id = rows.getRow(row)[column];
      starts[id] -= 1;
      postingList[starts[id]] = row;
    }
    return starts;
  }

  /** Adds the neighbours of the features' current query to `subset`, which must be cleared. */
  run(subset: Subset): void {
    const aggregates = this.aggregateByDistance();
    for (let distance = 0; distance <= this.columnCount && subset.isWithinRadius(distance); distance++) {
      for (let label = 0; label < this.classCount; label++) {
        const aggregate = aggregates.getVector(distance * this.classCount + label);
        if (v128.any_true(aggregate)) subset.addNeighbour(distance, label + MIXED_LABEL, aggregate);
      }
    }
  }

  aggregateByDistance(): Span<v128> {
    let postingLists = this.postingLists;
    if (!postingLists) this.postingLists = postingLists = this.buildInvertedIndex();
    const rowCount = this.rows.rowCount;
    const rowAggregates = this.rows.aggregates;
    const aggregateIndices = this.aggregateIndices;
    aggregateIndices.copy(this.labels, rowCount);
    let sharedOffset = 0;
    for (let column = 0; column < this.columnCount; column++)
      sharedOffset += this.addColumnMismatches(column, postingLists.sliceFrom(column * rowCount));
    this.aggregates.clear((this.columnCount + 1) * this.classCount);
    const aggregates = this.aggregates.sliceFrom(sharedOffset);
    // Consecutive rows often add to the same aggregate, which is faster with scalars than with vectors. Under
    // classification an aggregate has no target sum.
    for (
      let byteOffset: usize = 0;
      byteOffset < <usize>(this.rows.getLabel(0) === MIXED_LABEL ? 16 : 8);
      byteOffset += 8
    ) {
      for (let row = 0; row < rowCount; row++) {
        const address = aggregates.getAddress(aggregateIndices[row]) + byteOffset;
        store<i64>(address, load<i64>(address) + load<i64>(rowAggregates.getAddress(row) + byteOffset));
      }
    }
    return this.aggregates;
  }

  /**
   * Shifts the aggregate indices of the rows that match in `column`, or of the other rows if they are fewer. Returns
   * the offset that remains to be added for all rows.
   */
  addColumnMismatches(column: i32, postingList: Span<i32>): i32 {
    const queryId = this.features[column].queryId;
    const start = this.starts[column][queryId];
    const end = this.starts[column][queryId + 1];
    if (2 * (end - start) < this.rows.rowCount) {
      this.shiftIndices(postingList, start, end, -this.classCount);
      return this.classCount;
    }
    this.shiftIndices(postingList, 0, start, this.classCount);
    this.shiftIndices(postingList, end, this.rows.rowCount, this.classCount);
    return 0;
  }

  shiftIndices(postingList: Span<i32>, start: i32, end: i32, delta: i32): void {
    const aggregateIndices = this.aggregateIndices;
    for (let index = start; index < end; index++) aggregateIndices[postingList[index]] += delta;
  }
}
