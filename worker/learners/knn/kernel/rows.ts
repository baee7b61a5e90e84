import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';

/** 2⁶⁴ divided by the golden ratio. */
const HASH_MULTIPLIER: u64 = ((<u64>0x9e3779b9) << 32) | 0x7f4a7c15;

function hashRow(row: Span<i32>, cellCount: i32): u32 {
  let hash: u64 = cellCount & 1 ? <u64>row[cellCount - 1] * HASH_MULTIPLIER : 0;
  for (let column = 1; column < cellCount; column += 2)
    hash = (rotl<u64>(hash, 23) ^ load<u64>(row.getAddress(column - 1))) * HASH_MULTIPLIER;
  return <u32>(hash >>> 32);
}

function areEqual(first: Span<i32>, second: Span<i32>, cellCount: i32): bool {
  for (let column = 0; column < cellCount; column++) if (first[column] !== second[column]) return false;
  return true;
}

/** Rows of 32-bit cells, as README.md lays them out. Training rows have their class as a last cell. */
@unmanaged
export class Rows {
  cells: Span<i32>;
  rowCount: i32;
  /** The number of cells per row, unless the rows are compressed. */
  columnCount: i32;
  /** For compressed rows: the start offset of each row, then the end offset of the last. */
  starts: Span<i32> | null;
  /** Set by `mergeDuplicates`: per row, the first row that equals it. */
  representatives: Span<i32>;
  /** Set by `computeAggregates`: per representative row, the aggregate of all rows that equal it. */
  aggregates: Span<v128>;

  static create(cells: Span<i32>, rowCount: i32, columnCount: i32, starts: Span<i32> | null = null): Rows {
    const rows = allocateZeroedObject<Rows>();
    rows.cells = cells;
    rows.rowCount = rowCount;
    rows.columnCount = columnCount;
    rows.starts = starts;
    return rows;
  }

  /**
   * An aggregate is two 64-bit integers: the total weight of a set of rows, and their weighted sum of a numeric target.
   */
  @inline
  static addAggregate(aggregates: Span<v128>, index: i32, aggregate: v128): void {
    aggregates.setVector(index, i64x2.add(aggregates.getVector(index), aggregate));
  }

  /** Only for uncompressed rows, as are `getLabel` and `copyRow`. */
  @inline
  getRow(row: i32): Span<i32> {
    return this.cells.sliceFrom(row * this.columnCount);
  }

  @inline
  getLabel(row: i32): i32 {
    return this.getRow(row)[this.columnCount - 1];
  }

  @inline
  copyRow(row: i32, source: Rows, sourceRow: i32): void {
    const sourceCells = source.getRow(sourceRow);
    const destinationCells = this.getRow(row);
    for (let column = 0; column < this.columnCount; column += 4)
      destinationCells.setVector(column, sourceCells.getVector(column));
    this.aggregates.setVector(row, source.aggregates.getVector(sourceRow));
  }

  @inline
  getRowStart(row: i32): i32 {
    const starts = this.starts;
    return starts ? starts[row] : row * this.columnCount;
  }

  mergeDuplicates(): void {
    const hashBitCount = 33 - clz(this.rowCount);
    const slots = Span.allocateZeroed<u64>(1 << hashBitCount);
    this.representatives = Span.allocate<i32>(this.rowCount);
    for (let row = 0; row < this.rowCount; row++)
      this.representatives[row] = this.findOrInsertRow(slots, hashBitCount, row);
  }

  /** `rowAggregates` has the two integer components of each row's aggregate. If it is null, every row has weight 1. */
  computeAggregates(rowAggregates: Span<f64> | null): void {
    this.aggregates = Span.allocateZeroed<v128>(this.rowCount);
    for (let row = 0; row < this.rowCount; row++) {
      const aggregate = rowAggregates
        ? i64x2(<i64>rowAggregates[2 * row], <i64>rowAggregates[2 * row + 1])
        : i64x2(1, 0);
      Rows.addAggregate(this.aggregates, this.representatives[row], aggregate);
    }
  }

  /** A slot holds a row's hash in its high 32 bits, and the row index plus one in its low 32 bits. */
  findOrInsertRow(slots: Span<u64>, hashBitCount: i32, row: i32): i32 {
    const cells = this.cells.sliceFrom(this.getRowStart(row));
    const cellCount = this.getRowStart(row + 1) - this.getRowStart(row);
    const hash = hashRow(cells, cellCount);
    let slot = <i32>(hash >>> (32 - hashBitCount));
    for (; slots[slot] !== 0; slot = (slot + 1) & ((1 << hashBitCount) - 1)) {
      if (<u32>(slots[slot] >>> 32) !== hash) continue;
      const otherRow = <i32>slots[slot] - 1;
      const start = this.getRowStart(otherRow);
      if (
        this.getRowStart(otherRow + 1) - start === cellCount &&
        areEqual(cells, this.cells.sliceFrom(start), cellCount)
      )
        return otherRow;
    }
    slots[slot] = ((<u64>hash) << 32) | (<u64>(row + 1));
    return row;
  }
}
