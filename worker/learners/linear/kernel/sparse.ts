import { sortIndicesByKey } from '../../../kernels/simd/sort';
import { Span } from '../../../kernels/simd/span';

/** The non-zero entries of the design matrix's column at `slot`. */
export class SparseVector {
  constructor(
    readonly slot: i32,
    readonly nonZeroCount: i32,
    /** Ascending. */
    readonly indices: Span<i32>,
    readonly values: Span<f64>,
  ) {}

  dot(x: Span<f64>): f64 {
    const indices = this.indices;
    const values = this.values;
    const nonZeroCount = this.nonZeroCount;
    let evenSum: f64 = 0;
    let oddSum: f64 = 0;
    for (let i = 1; i < nonZeroCount; i += 2) {
      evenSum += values[i - 1] * x[indices[i - 1]];
      oddSum += values[i] * x[indices[i]];
    }
    return (
      evenSum + oddSum + (nonZeroCount & 1 ? values[nonZeroCount - 1] * x[indices[nonZeroCount - 1]] : 0)
    );
  }

  addScaledTo(target: Span<f64>, factor: f64): void {
    const indices = this.indices;
    const values = this.values;
    for (let i = 0, nonZeroCount = this.nonZeroCount; i < nonZeroCount; i++)
      target[indices[i]] += factor * values[i];
  }
}

/** Adds the outer product of a sparse vector with itself to the lower triangle of the `size` × `size` matrix `sums`. */
export function addOuterProduct(
  indices: Span<i32>,
  values: Span<f64>,
  nonZeroCount: i32,
  sums: Span<f64>,
  size: i32,
): void {
  for (let i = 0; i < nonZeroCount; i++) {
    const row = sums.sliceFrom(indices[i] * size);
    const value = values[i];
    for (let j = 0; j <= i; j++) row[indices[j]] += value * values[j];
  }
}

/** Sparse columns in compressed sparse row (CSR) format. */
export class SparseRows {
  /** Per row, the index of its first entry, followed by the entry count. */
  readonly starts: Span<i32>;
  readonly slots: Span<i32>;
  readonly values: Span<f64>;

  constructor(columns: SparseVector[], rowCount: i32) {
    // Row r is counted at index r + 2, so that filling the rows leaves its start at index r.
    const starts = Span.allocateZeroed<i32>(rowCount + 2);
    let entryCount: i64 = 0;
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index];
      for (let i = 0; i < column.nonZeroCount; i++) starts[column.indices[i] + 2] += 1;
      entryCount += column.nonZeroCount;
    }
    for (let row = 2; row <= rowCount; row++) starts[row] += starts[row - 1];
    const slots = Span.allocate<i32>(entryCount);
    const values = Span.allocate<f64>(entryCount);
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index];
      for (let i = 0; i < column.nonZeroCount; i++) {
        const cursor = starts.sliceFrom(column.indices[i] + 1);
        slots[cursor[0]] = column.slot;
        values[cursor[0]] = column.values[i];
        cursor[0] += 1;
      }
    }
    this.starts = starts;
    this.slots = slots;
    this.values = values;
  }
}

/** Appends one column for each of `valueCount` codes. It holds `values` in the rows that have that code. */
export function addOneHot(
  columns: SparseVector[],
  firstSlot: i32,
  codes: Span<i32>,
  valueCount: i32,
  values: Span<f64>,
  rowCount: i32,
): void {
  const order = Span.allocate<i32>(rowCount);
  const sortedValues = Span.allocate<f64>(rowCount);
  const ends = sortIndicesByKey(codes, rowCount, valueCount, order);
  for (let i = 0; i < rowCount; i++) sortedValues[i] = values[order[i]];
  for (let code = 0, start = 0; code < valueCount; start = ends[code++])
    columns.push(
      new SparseVector(
        firstSlot + code,
        ends[code] - start,
        order.sliceFrom(start),
        sortedValues.sliceFrom(start),
      ),
    );
}
