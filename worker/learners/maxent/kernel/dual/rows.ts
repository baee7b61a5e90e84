import { Span } from '../../../../kernels/simd/span';
import { Column, Table } from '../table';

const BLOCK_ROWS = 256;
/** The code of a column's mode, its most frequent value. */
export const MODE_CODE = 1;
/** Small enough that every code is positive as a signed byte. */
const MAX_REFERENCE_CODED_SLOTS = 64;
const SAMPLE_ROW_COUNT = 4096;

/** A training row: its length, weight, slots, dual variables and dense values, contiguous for cache locality. */
@unmanaged
export class Row {
  length: i32;
  weight: f32;

  @inline
  get slots(): Span<i32> {
    return changetype<Span<i32>>(changetype<usize>(this) + offsetof<Row>());
  }

  /**
   * A distribution over the classes, omitting class 0, which has the remainder. At the optimum it equals the model's.
   */
  @inline
  get duals(): Span<f32> {
    return changetype<Span<f32>>(this.slots.sliceFrom(this.length));
  }

  @inline
  getDenseValues(laneCount: i32): Span<f32> {
    return this.duals.sliceFrom(laneCount);
  }
}

/**
 * Whether rows omit the column's mode. Its weight then moves into the intercept, and the column's other weights are
 * relative to it. This removes most binary features from most rows.
 */
function isReferenceCoded(column: Column, rowCount: i32): bool {
  if (column.slotCount > MAX_REFERENCE_CODED_SLOTS) return false;
  const codes = column.getCodes<u8>();
  const stride = max(1, rowCount / SAMPLE_ROW_COUNT);
  let majorityMargin = 0;
  for (let row = 0; row < rowCount; row += stride) majorityMargin += codes[row] === MODE_CODE ? 1 : -1;
  return majorityMargin > 0;
}

/** Turns columns into rows of slots, a block at a time. */
export class RowBuilder {
  readonly referenceCodedColumns: Column[] = [];
  private readonly oneHotColumns: Column[] = [];
  private readonly codes: Span<i32> = Span.allocate<i32>(BLOCK_ROWS);
  private readonly lengths: Span<i32> = Span.allocate<i32>(BLOCK_ROWS);

  constructor(
    private readonly table: Table,
    private readonly labels: Span<u16>,
  ) {
    for (let index = 0; index < table.symbolicColumns.length; index++) {
      const column = table.symbolicColumns[index];
      (isReferenceCoded(column, table.rowCount) ? this.referenceCodedColumns : this.oneHotColumns).push(
        column,
      );
    }
  }

  build(): Span<Row> {
    const rows = Span.allocate<Row>(this.table.rowCount);
    for (let startRow = 0; startRow < this.table.rowCount; startRow += BLOCK_ROWS) {
      const rowCount = min(BLOCK_ROWS, this.table.rowCount - startRow);
      this.countSlots(startRow, rowCount);
      this.allocateRows(rows.sliceFrom(startRow), startRow, rowCount);
      for (let index = 0; index < this.oneHotColumns.length; index++)
        this.addOneHotColumn(index, rows.sliceFrom(startRow), startRow, rowCount);
      for (let index = 0; index < this.referenceCodedColumns.length; index++) {
        this.addReferenceCodedColumn(
          this.referenceCodedColumns[index],
          rows.sliceFrom(startRow),
          startRow,
          rowCount,
        );
      }
    }
    return rows;
  }

  /**
   * Counts each row's slots: the intercept, the one-hot columns, and the reference-coded values other than the mode.
   */
  private countSlots(startRow: i32, rowCount: i32): void {
    const lengths = this.lengths;
    const codes = this.codes;
    const maxLength = i32x4.splat(1 + this.table.symbolicColumns.length);
    for (let row = 0; row < rowCount; row += 4) lengths.setVector(row, maxLength);
    for (let index = 0; index < this.referenceCodedColumns.length; index++) {
      this.referenceCodedColumns[index].readCodes(startRow, rowCount, codes);
      for (let row = 0; row < rowCount; row += 4) {
        const decrement = i32x4.eq(codes.getVector(row), i32x4.splat(MODE_CODE));
        lengths.setVector(row, i32x4.add(lengths.getVector(row), decrement));
      }
    }
  }

  /** Allocates the rows, with the dual variables set to the one-hot label, which corresponds to zero weights. */
  private allocateRows(rows: Span<Row>, startRow: i32, rowCount: i32): void {
    const denseColumns = this.table.denseColumns;
    const overheadWordCount = <i32>offsetof<Row>() / 4 + this.table.laneCount + denseColumns.length;
    const rowWeights = this.table.rowWeights;
    let wordCount = 0;
    for (let i = 0; i < rowCount; i++) wordCount += overheadWordCount + this.lengths[i];
    let cursor = Span.allocateZeroed<i32>(wordCount);
    for (let i = 0; i < rowCount; i++) {
      const row = changetype<Row>(cursor);
      rows[i] = row;
      const label = this.labels[startRow + i];
      row.length = this.lengths[i];
      row.weight = rowWeights ? rowWeights[startRow + i] : 1;
      if (label > 0) row.duals[label - 1] = 1;
      for (let index = 0; index < denseColumns.length; index++)
        row.getDenseValues(this.table.laneCount)[index] = denseColumns[index].values[startRow + i];
      cursor = cursor.sliceFrom(overheadWordCount + row.length);
    }
  }

  private addOneHotColumn(index: i32, rows: Span<Row>, startRow: i32, rowCount: i32): void {
    const codes = this.codes;
    const firstSlot = this.oneHotColumns[index].firstSlot;
    this.oneHotColumns[index].readCodes(startRow, rowCount, codes);
    for (let i = 0; i < rowCount; i++) rows[i].slots[1 + index] = firstSlot + codes[i];
  }

  /** Fills rows from their ends, counting `lengths` down. */
  private addReferenceCodedColumn(column: Column, rows: Span<Row>, startRow: i32, rowCount: i32): void {
    const codes = column.getCodes<u8>().sliceFrom(startRow);
    const lengths = this.lengths;
    for (let vectorStart = 0; vectorStart < rowCount; vectorStart += 16) {
      let nonReferenceMask = i8x16.bitmask(
        i8x16.gt_s(codes.getVector(vectorStart), i8x16.splat(<i8>MODE_CODE)),
      );
      for (; nonReferenceMask !== 0; nonReferenceMask &= nonReferenceMask - 1) {
        const i = vectorStart + ctz(nonReferenceMask);
        lengths[i] -= 1;
        rows[i].slots[lengths[i]] = column.firstSlot + codes[i];
      }
    }
  }
}
