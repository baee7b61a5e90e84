import { roundUp, Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Rows } from './rows';
import { Subset } from './subset';

/** The size of an entry in 32-bit words: a column index and a 64-bit number. */
const ENTRY_WORD_COUNT = 3;
/** A column is stored dense if it has at most this many rows per non-zero entry. */
const MAX_ROWS_PER_ENTRY = 8;

/** A non-zero cell of a compressed row. A row's entries are sorted by column. */
@unmanaged
export class Entry {
  column: i32;

  @inline
  get number(): f64 {
    return load<f64>(changetype<usize>(this), 4);
  }

  @inline
  set number(value: f64) {
    store<f64>(changetype<usize>(this), value, 4);
  }

  @inline
  get next(): Entry {
    return changetype<Entry>(changetype<usize>(this) + 4 * ENTRY_WORD_COUNT);
  }

  /** Whether this is the terminator after a row's last entry. `column` is then −2 minus the row's class. */
  @inline
  get isEnd(): bool {
    return this.column < 0;
  }
}

/** The distinct compressed training rows, in row-major order and, once `set` has stored them, in column-major order. */
@unmanaged
export class Matrix<Value> {
  rowCount: i32;
  /** `rowCount`, rounded up for SIMD. */
  stride: i32;
  firstEntries: Span<Entry>;
  labels: Span<i32>;
  aggregates: Span<v128>;
  /** Each column's range in `values`. A dense column has `stride` values, and no `rowIndices`. */
  starts: Span<i32>;
  ends: Span<i32>;
  values: Span<Value>;
  rowIndices: Span<i32>;
  /** The dense columns come first in `values`. */
  denseValueCount: i32;

  static create<Value>(sourceRows: Rows, columnCount: i32): Matrix<Value> {
    const matrix = allocateZeroedObject<Matrix<Value>>();
    const entryCounts = Span.allocateZeroed<i32>(columnCount);
    matrix.firstEntries = Span.allocate<Entry>(sourceRows.rowCount);
    matrix.labels = Span.allocate<i32>(sourceRows.rowCount);
    matrix.aggregates = sourceRows.aggregates;
    for (let row = 0; row < sourceRows.rowCount; row++) {
      if (sourceRows.representatives[row] !== row) continue;
      let entry = changetype<Entry>(sourceRows.cells.getAddress(sourceRows.getRowStart(row)));
      matrix.firstEntries[matrix.rowCount] = entry;
      for (; !entry.isEnd; entry = entry.next) entryCounts[entry.column] += 1;
      matrix.labels[matrix.rowCount] = -2 - entry.column;
      matrix.aggregates.setVector(matrix.rowCount++, sourceRows.aggregates.getVector(row));
    }
    matrix.allocateColumns(entryCounts, columnCount);
    return matrix;
  }

  allocateColumns(entryCounts: Span<i32>, columnCount: i32): void {
    // An odd number of cache lines keeps a row's values from mapping to the same cache set.
    this.stride = roundUp(this.rowCount, 16) | 16;
    this.starts = Span.allocate<i32>(columnCount);
    this.ends = Span.allocate<i32>(columnCount);
    let valueCount: i64 = 0;
    for (let pass = 0; pass < 2; pass++) {
      this.denseValueCount = <i32>valueCount;
      for (let column = 0; column < columnCount; column++) {
        const isDense = <i64>entryCounts[column] * MAX_ROWS_PER_ENTRY >= this.rowCount;
        if (isDense !== (pass === 0)) continue;
        this.starts[column] = this.ends[column] = <i32>valueCount;
        valueCount += isDense ? this.stride : entryCounts[column];
      }
    }
    this.values = Span.allocate<Value>(valueCount);
    this.rowIndices = Span.allocate<i32>(valueCount - this.denseValueCount).sliceFrom(-this.denseValueCount);
  }

  @inline
  isDense(column: i32): bool {
    return this.starts[column] < this.denseValueCount;
  }

  /** Calls must be in ascending order of `row`. The other values of a dense column are not initialised. */
  @inline
  set(row: i32, column: i32, value: Value): void {
    let index = this.starts[column] + row;
    if (!this.isDense(column)) {
      index = this.ends[column];
      this.ends[column] = index + 1;
      this.rowIndices[index] = row;
    }
    this.values[index] = value;
  }

  @inline
  addRowIfWithinRadius(row: i32, distance: f64, subset: Subset): void {
    if (subset.isWithinRadius(distance))
      subset.addNeighbour(distance, this.labels[row], this.aggregates.getVector(row));
  }
}
