import { Span } from '../../../kernels/simd/span';
import { Axis } from './axis';
import { allocateZeroedObject } from './zeroed-object';
import { Rows } from './rows';

/** The maximum number of row pairs that are compared to choose a split. */
const MAX_SAMPLED_PAIRS = 48;
/** `sort` does not reorder ranges of at most this length. */
const MAX_UNSORTED_LENGTH = 4;

/** Orders the distinct rows by recursive bisection, as a k-d tree does. */
@unmanaged
export class Splitter {
  rows: Rows;
  order: Span<i32>;
  length: i32;
  keys: Span<i32>;
  /** The axes to split on, and the fraction of the search's subsets that use each. */
  axes: Span<Axis>;
  axisWeights: Span<f64>;
  axisCount: i32;

  static create(rows: Rows, axes: Span<Axis>, axisWeights: Span<f64>, axisCount: i32): Splitter {
    const splitter = allocateZeroedObject<Splitter>();
    splitter.rows = rows;
    splitter.axes = axes;
    splitter.axisWeights = axisWeights;
    splitter.axisCount = axisCount;
    splitter.order = Span.allocate<i32>(rows.rowCount);
    splitter.keys = Span.allocate<i32>(rows.rowCount);
    for (let row = 0; row < rows.rowCount; row++)
      if (rows.representatives[row] === row) splitter.order[splitter.length++] = row;
    return splitter;
  }

  /** Makes similar rows adjacent. It recurses into the shorter half only, to limit the stack depth. */
  sort(start: i32, end: i32): void {
    while (end - start > MAX_UNSORTED_LENGTH) {
      const splitIndex = this.split(start, end);
      if (splitIndex - start < end - splitIndex) {
        this.sort(start, splitIndex);
        start = splitIndex;
      } else {
        this.sort(splitIndex, end);
        end = splitIndex;
      }
    }
  }

  /** Moves the rows of class `label` to the end, and returns their start index. */
  splitOffClass(label: i32): i32 {
    for (let index = 0; index < this.length; index++)
      this.keys[index] = <i32>(this.rows.getLabel(this.order[index]) === label);
    return this.partition(0, this.length, 1);
  }

  /** Partitions the range from `start` to `end`, and returns the start index of the second part. */
  split(start: i32, end: i32): i32 {
    const axis = this.findWidestAxis(start, end);
    const cells = this.rows.cells.sliceFrom(axis.column);
    const columnCount = this.rows.columnCount;
    const order = this.order;
    const keys = this.keys;
    let minId = i32.MAX_VALUE;
    let maxId = 0;
    let idSum: i64 = 0;
    for (let index = start; index < end; index++) {
      const id = cells[order[index] * columnCount];
      keys[index] = id;
      minId = min(minId, id);
      maxId = max(maxId, id);
      idSum += id;
    }
    if (minId === maxId) return (start + end) >> 1;
    return this.partition(start, end, axis.findSplitId(minId, maxId, <i32>(idSum / (end - start))));
  }

  /** Moves the rows whose key is below `pivot` to the front. Branchless, to avoid mispredictions. */
  partition(start: i32, end: i32, pivot: i32): i32 {
    const order = this.order;
    const keys = this.keys;
    let leftEnd = start;
    for (let index = start; index < end; index++) {
      const row = order[index];
      order[index] = order[leftEnd];
      order[leftEnd] = row;
      leftEnd += <i32>(keys[index] < pivot);
    }
    return leftEnd;
  }

  /** Returns the axis that contributes most to the distances in a sample of row pairs. */
  findWidestAxis(start: i32, end: i32): Axis {
    let widestAxis = this.axes[0];
    if (this.axisCount === 1) return widestAxis;
    const halfLength = (end - start) >> 1;
    const step = max(1, halfLength / min(MAX_SAMPLED_PAIRS, 4 + (halfLength >> 2)));
    let maxWeightedSum: f64 = 0;
    for (let axisIndex = 0; axisIndex < this.axisCount; axisIndex++) {
      const axis = this.axes[axisIndex];
      let termSum: f32 = 0;
      for (let index = start; index < start + halfLength; index += step) {
        const firstId = this.rows.getRow(this.order[index])[axis.column];
        termSum += axis.estimateTerm(firstId, this.rows.getRow(this.order[index + halfLength])[axis.column]);
      }
      if (termSum * this.axisWeights[axisIndex] > maxWeightedSum) {
        maxWeightedSum = termSum * this.axisWeights[axisIndex];
        widestAxis = axis;
      }
    }
    return widestAxis;
  }
}
