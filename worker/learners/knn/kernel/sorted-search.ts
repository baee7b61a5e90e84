import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Feature } from './feature';
import { Rows } from './rows';
import { Subset } from './subset';

/** The search for a single numeric feature: it scans the sorted rows outwards from the query. */
@unmanaged
export class SortedSearch {
  feature: Feature;
  /** The distinct rows by ascending number. Rows with a missing value follow, from `nonMissingCount` to `length`. */
  numbers: Span<f64>;
  labels: Span<i32>;
  aggregates: Span<v128>;
  nonMissingCount: i32;
  length: i32;

  static create(rows: Rows, feature: Feature): SortedSearch {
    const search = allocateZeroedObject<SortedSearch>();
    const nextIndices = Span.allocateZeroed<i32>(feature.lastId + 2);
    for (let row = 0; row < rows.rowCount; row++)
      nextIndices[rows.getRow(row)[0] + 1] += <i32>(rows.representatives[row] === row);
    for (let id = 0; id <= feature.lastId; id++) nextIndices[id + 1] += nextIndices[id];
    search.feature = feature;
    search.nonMissingCount = nextIndices[feature.lastId];
    search.length = nextIndices[feature.lastId + 1];
    search.numbers = Span.allocate<f64>(search.length);
    search.labels = Span.allocate<i32>(search.length);
    search.aggregates = Span.allocate<v128>(search.length);
    for (let row = 0; row < rows.rowCount; row++) {
      if (rows.representatives[row] !== row) continue;
      const id = rows.getRow(row)[0];
      const index = nextIndices[id];
      nextIndices[id] = index + 1;
      search.numbers[index] = feature.numbers[id];
      search.labels[index] = rows.getLabel(row);
      search.aggregates.setVector(index, rows.aggregates.getVector(row));
    }
    return search;
  }

  run(value: f64, subset: Subset, groupCount: i32): void {
    const query = this.feature.scaleNumber(value);
    subset.clear(groupCount);
    let right = this.findLowerBound(query);
    let left = right - 1;
    let leftDistance = this.computeDistance(query, left);
    let rightDistance = this.computeDistance(query, right);
    while (left >= 0 || right < this.nonMissingCount) {
      if (leftDistance < rightDistance) {
        if (!this.addRowIfWithinRadius(left, leftDistance, subset)) break;
        leftDistance = this.computeDistance(query, --left);
      } else {
        if (!this.addRowIfWithinRadius(right, rightDistance, subset)) break;
        rightDistance = this.computeDistance(query, ++right);
      }
    }
    for (let index = this.nonMissingCount; index < this.length; index++)
      this.addRowIfWithinRadius(index, this.feature.computeNumericTerm(query, NaN), subset);
  }

  /** Returns the index of the first number that is not below `query`, by a branchless binary search. */
  @inline
  findLowerBound(query: f64): i32 {
    let index = 0;
    for (let length = this.nonMissingCount + 1; length > 1; length -= length >> 1)
      index += (length >> 1) & -(<i32>(this.numbers[index + (length >> 1) - 1] < query));
    return index;
  }

  @inline
  computeDistance(query: f64, index: i32): f64 {
    return <u32>index < <u32>this.nonMissingCount
      ? this.feature.computeNumericTerm(query, this.numbers[index])
      : Infinity;
  }

  @inline
  addRowIfWithinRadius(index: i32, distance: f64, subset: Subset): bool {
    const isNeighbour = subset.isWithinRadius(distance);
    if (isNeighbour) subset.addNeighbour(distance, this.labels[index], this.aggregates.getVector(index));
    return isNeighbour;
  }
}
