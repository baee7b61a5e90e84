import { Span } from '../../../../kernels/simd/span';
import { Column, Table } from '../table';

/** A bundle's weights and sums must stay in the L1 cache, and be cheap to process relative to its rows. */
const MAX_COMBINATIONS = 1024;
const MIN_ROWS_PER_COMBINATION = 32;
/** A column is bundled only if a second column with this many values could join it. */
const MIN_PARTNER_VALUES = 2;
/** Small enough that a block's codes stay in the L1 cache. */
const BLOCK_ROWS = 2048;

/**
 * Symbolic columns with few values, merged so that a row needs one lookup for several columns. Each combination of
 * values gets a slot after the table's slots, whose weight is the sum of those values' weights.
 */
export class Bundles {
  /** The table's slots plus the combinations' slots. */
  slotCount: i32;
  /** For each bundle or unbundled column, every row's slot. */
  readonly columns: Span<i32>[] = [];
  /** Pairs: a combination's slot, and the slot of one of its values. */
  private readonly slotPairs: i32[] = [];
  private readonly codes: Span<i32>;

  constructor(private readonly table: Table) {
    this.slotCount = table.slotCount;
    this.codes = Span.allocate<i32>(BLOCK_ROWS);
    const maxCombinationCount = min(MAX_COMBINATIONS, table.rowCount / MIN_ROWS_PER_COMBINATION);
    let members: Column[] = [];
    let combinationCount = 1;
    for (let index = 0; index < table.symbolicColumns.length; index++) {
      const column = table.symbolicColumns[index];
      const valueCount = column.slotCount - 1;
      if (valueCount * MIN_PARTNER_VALUES > maxCombinationCount) {
        this.columns.push(this.computeRowSlots([column], column.firstSlot + 1));
        continue;
      }
      if (combinationCount * valueCount > maxCombinationCount) {
        this.addBundle(members, combinationCount);
        members = [];
        combinationCount = 1;
      }
      members.push(column);
      combinationCount *= valueCount;
    }
    if (members.length > 0) this.addBundle(members, combinationCount);
  }

  private addBundle(members: Column[], combinationCount: i32): void {
    this.columns.push(this.computeRowSlots(members, this.slotCount));
    for (let combination = 0; combination < combinationCount; combination++) {
      for (let index = members.length - 1, quotient = combination; index >= 0; index--) {
        const valueCount = members[index].slotCount - 1;
        this.slotPairs.push(this.slotCount + combination);
        this.slotPairs.push(members[index].firstSlot + 1 + (quotient % valueCount));
        quotient /= valueCount;
      }
    }
    this.slotCount += combinationCount;
  }

  /** Each row's slot: `firstSlot` plus the mixed-radix number whose digits are the row's values in `members`. */
  private computeRowSlots(members: Column[], firstSlot: i32): Span<i32> {
    const paddedRowCount = this.table.paddedRowCount;
    const slots = Span.allocateZeroed<i32>(paddedRowCount);
    for (let index = 0; index < members.length; index++) {
      const offset = index === members.length - 1 ? firstSlot - 1 : -1;
      for (let start = 0; start < paddedRowCount; start += BLOCK_ROWS) {
        this.appendDigits(
          members[index],
          start,
          min(BLOCK_ROWS, paddedRowCount - start),
          offset,
          slots.sliceFrom(start),
        );
      }
    }
    slots.sliceFrom(this.table.rowCount).clear(paddedRowCount - this.table.rowCount);
    return slots;
  }

  private appendDigits(column: Column, start: i32, rowCount: i32, offset: i32, slots: Span<i32>): void {
    const codes = this.codes;
    const base = i32x4.splat(column.slotCount - 1);
    const offsets = i32x4.splat(offset);
    column.readCodes(start, rowCount, codes);
    for (let row = 0; row < rowCount; row += 4) {
      slots.setVector(
        row,
        i32x4.add(i32x4.mul(slots.getVector(row), base), i32x4.add(codes.getVector(row), offsets)),
      );
    }
  }

  /** Fills in the combinations' weights from the table's. */
  expandWeights(weights: Span<f32>): void {
    const slotPairs = changetype<Span<i32>>(this.slotPairs.dataStart);
    weights.sliceFrom(this.table.slotCount).clear(this.slotCount - this.table.slotCount);
    for (let i = 0, end = this.slotPairs.length; i < end; i += 2)
      weights[slotPairs[i]] += weights[slotPairs[i + 1]];
  }

  /** Adds the combinations' sums to those of their values. */
  reduceSums(sums: Span<f64>): void {
    const slotPairs = changetype<Span<i32>>(this.slotPairs.dataStart);
    for (let i = 0, end = this.slotPairs.length; i < end; i += 2)
      sums[slotPairs[i + 1]] += sums[slotPairs[i]];
  }
}
