// The inner loops of design-matrix.ts.
import { Lanes } from '../../../../kernels/simd/floats';
import { sortIndicesByKey } from '../../../../kernels/simd/sort';
import { Span } from '../../../../kernels/simd/span';
import { Column, SparseColumn, Table } from '../table';

/** Columns with more entries than this are not sorted by length: a branch misprediction is negligible for them. */
const MAX_SORT_KEY = 256;

/** A compressed sparse column matrix, shortest column first, so that the branch predictor learns the loop lengths. */
export class SparseMatrix {
  columnCount: i32 = 0;
  readonly slots: Span<i32>;
  /** Per column, the end offset of its entries. They start at the previous column's end offset. */
  readonly endOffsets: Span<i32>;
  readonly rows: Span<i32>;
  readonly values: Span<f32>;

  constructor(table: Table) {
    const entryCount = <i64>table.storedCellCount - <i64>table.rowCount * table.denseColumns.length;
    this.slots = Span.allocate<i32>(table.slotCount);
    this.endOffsets = Span.allocate<i32>(table.slotCount);
    this.rows = Span.allocate<i32>(entryCount);
    this.values = Span.allocate<f32>(entryCount);
    this.addSparseColumns(table.sparseColumns);
    const codes = Span.allocate<i32>(table.symbolicColumns.length > 0 ? table.paddedRowCount : 0);
    for (let index = 0; index < table.symbolicColumns.length; index++)
      this.addSymbolicColumn(table.symbolicColumns[index], codes, table.rowCount);
  }

  private get entryCount(): i32 {
    return this.columnCount > 0 ? this.endOffsets[this.columnCount - 1] : 0;
  }

  private addSparseColumns(columns: SparseColumn[]): void {
    const keys = Span.allocate<i32>(columns.length);
    for (let index = 0; index < columns.length; index++)
      keys[index] = min(columns[index].entryCount, MAX_SORT_KEY);
    const order = Span.allocate<i32>(columns.length);
    sortIndicesByKey(keys, columns.length, MAX_SORT_KEY + 1, order);
    for (let i = 0; i < columns.length; i++) {
      const column = columns[order[i]];
      const start = this.entryCount;
      this.rows.sliceFrom(start).copy(column.rows, column.entryCount);
      this.values.sliceFrom(start).copy(column.values, column.entryCount);
      this.slots[this.columnCount] = column.slot;
      this.endOffsets[this.columnCount++] = start + column.entryCount;
    }
  }

  private addSymbolicColumn(column: Column, codes: Span<i32>, rowCount: i32): void {
    const start = this.entryCount;
    column.readCodes(0, rowCount, codes);
    const endOffsets = sortIndicesByKey(codes, rowCount, column.slotCount, this.rows.sliceFrom(start));
    for (let i = 0; i < rowCount; i++) this.values[start + i] = 1;
    for (let code = 1; code < column.slotCount; code++) {
      this.slots[this.columnCount] = column.firstSlot + code;
      this.endOffsets[this.columnCount++] = start + endOffsets[code];
    }
  }
}

export function addSparseProduct(matrix: SparseMatrix, weights: Span<f32>, scores: Span<f32>): void {
  const rows = matrix.rows;
  const values = matrix.values;
  for (let index = 0, entry = 0, columnCount = matrix.columnCount; index < columnCount; index++) {
    const weight = weights[matrix.slots[index]];
    const end = matrix.endOffsets[index];
    for (; entry + 4 <= end; entry += 4) {
      const entryRows = rows.sliceFrom(entry);
      const sums = Lanes.multiplyAdd(
        values.getVector(entry),
        f32x4.splat(weight),
        Lanes.gather(scores, entryRows),
      );
      v128.store32_lane(scores.getAddress(entryRows[0]), sums, 0);
      v128.store32_lane(scores.getAddress(entryRows[1]), sums, 1);
      v128.store32_lane(scores.getAddress(entryRows[2]), sums, 2);
      v128.store32_lane(scores.getAddress(entryRows[3]), sums, 3);
    }
    for (; entry < end; entry++) scores[rows[entry]] += weight * values[entry];
  }
}

export function multiplySparseTransposed(
  matrix: SparseMatrix,
  rowValues: Span<f32>,
  sums: Span<f32>,
  shouldSquare: bool,
): void {
  const rows = matrix.rows;
  const values = matrix.values;
  for (let index = 0, entry = 0, columnCount = matrix.columnCount; index < columnCount; index++) {
    const end = matrix.endOffsets[index];
    let partialSums = f32x4.splat(0);
    for (; entry + 4 <= end; entry += 4) {
      const cells = shouldSquare
        ? f32x4.mul(values.getVector(entry), values.getVector(entry))
        : values.getVector(entry);
      partialSums = Lanes.multiplyAdd(cells, Lanes.gather(rowValues, rows.sliceFrom(entry)), partialSums);
    }
    let sum = Lanes.sum(partialSums);
    for (; entry < end; entry++)
      sum += rowValues[rows[entry]] * (shouldSquare ? values[entry] * values[entry] : values[entry]);
    sums[matrix.slots[index]] = sum;
  }
}

/** As `addSparseProduct`, from four planes of `weights` into interleaved `scores`. */
export function addInterleavedSparseProduct(
  matrix: SparseMatrix,
  weights: Span<f32>,
  stride: i32,
  scores: Span<f32>,
): void {
  const rows = matrix.rows;
  const values = matrix.values;
  for (let index = 0, entry = 0, columnCount = matrix.columnCount; index < columnCount; index++) {
    const slotWeights = weights.sliceFrom(matrix.slots[index]);
    const classWeights = f32x4(
      slotWeights[0],
      slotWeights[stride],
      slotWeights[2 * stride],
      slotWeights[3 * stride],
    );
    for (const end = matrix.endOffsets[index]; entry < end; entry++)
      scores.addVector(rows[entry] * 4, f32x4.mul(classWeights, v128.load32_splat(values.getAddress(entry))));
  }
}

/** As `multiplySparseTransposed`, from interleaved `rowValues` into four planes of `sums`. */
export function multiplyInterleavedSparseTransposed(
  matrix: SparseMatrix,
  rowValues: Span<f32>,
  sums: Span<f32>,
  stride: i32,
  shouldSquare: bool,
): void {
  const rows = matrix.rows;
  const values = matrix.values;
  for (let index = 0, entry = 0, columnCount = matrix.columnCount; index < columnCount; index++) {
    let partialSums = f32x4.splat(0);
    for (const end = matrix.endOffsets[index]; entry < end; entry++) {
      const cell = v128.load32_splat(values.getAddress(entry));
      partialSums = Lanes.multiplyAdd(
        rowValues.getVector(rows[entry] * 4),
        shouldSquare ? f32x4.mul(cell, cell) : cell,
        partialSums,
      );
    }
    const slotSums = sums.sliceFrom(matrix.slots[index]);
    slotSums[0] = f32x4.extract_lane(partialSums, 0);
    slotSums[stride] = f32x4.extract_lane(partialSums, 1);
    slotSums[2 * stride] = f32x4.extract_lane(partialSums, 2);
    slotSums[3 * stride] = f32x4.extract_lane(partialSums, 3);
  }
}

export function addFourColumns(
  columns: Span<Span<f32>>,
  slots: Span<i32>,
  weights: Span<f32>,
  scores: Span<f32>,
  start: i32,
  end: i32,
): void {
  const a = f32x4.splat(weights[slots[0]]);
  const b = f32x4.splat(weights[slots[1]]);
  const c = f32x4.splat(weights[slots[2]]);
  const d = f32x4.splat(weights[slots[3]]);
  const w = columns[0];
  const x = columns[1];
  const y = columns[2];
  const z = columns[3];
  for (let row = start; row < end; row += 4) {
    const firstPair = Lanes.multiplyAdd(w.getVector(row), a, f32x4.mul(x.getVector(row), b));
    const secondPair = Lanes.multiplyAdd(y.getVector(row), c, f32x4.mul(z.getVector(row), d));
    scores.addVector(row, f32x4.add(firstPair, secondPair));
  }
}

export function addFourDotProducts(
  columns: Span<Span<f32>>,
  slots: Span<i32>,
  rowValues: Span<f32>,
  sums: Span<f32>,
  start: i32,
  end: i32,
  shouldSquare: bool,
): void {
  const w = columns[0];
  const x = columns[1];
  const y = columns[2];
  const z = columns[3];
  let a = f32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  if (shouldSquare) {
    for (let row = start; row < end; row += 4) {
      const rowValue = rowValues.getVector(row);
      a = Lanes.multiplyAdd(f32x4.mul(w.getVector(row), w.getVector(row)), rowValue, a);
      b = Lanes.multiplyAdd(f32x4.mul(x.getVector(row), x.getVector(row)), rowValue, b);
      c = Lanes.multiplyAdd(f32x4.mul(y.getVector(row), y.getVector(row)), rowValue, c);
      d = Lanes.multiplyAdd(f32x4.mul(z.getVector(row), z.getVector(row)), rowValue, d);
    }
  } else {
    for (let row = start; row < end; row += 4) {
      const rowValue = rowValues.getVector(row);
      a = Lanes.multiplyAdd(w.getVector(row), rowValue, a);
      b = Lanes.multiplyAdd(x.getVector(row), rowValue, b);
      c = Lanes.multiplyAdd(y.getVector(row), rowValue, c);
      d = Lanes.multiplyAdd(z.getVector(row), rowValue, d);
    }
  }
  sums[slots[0]] += Lanes.sum(a);
  sums[slots[1]] += Lanes.sum(b);
  sums[slots[2]] += Lanes.sum(c);
  sums[slots[3]] += Lanes.sum(d);
}
