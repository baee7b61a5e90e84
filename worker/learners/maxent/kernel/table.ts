import { STRIDE } from '../../../kernels/simd/floats';
import { reserveBytes } from '../../../kernels/simd/heap';
import { roundUp, Span } from '../../../kernels/simd/span';

/**
 * One feature. A numeric column holds standardised floats and has one slot of weights. A symbolic column holds codes of
 * 1, 2 or 4 bytes and has a slot per code; code 0 means a value that is absent from the training rows.
 */
export class Column {
  constructor(
    readonly cells: Span<u8>,
    readonly cellBytes: i32,
    readonly firstSlot: i32,
    readonly slotCount: i32,
    readonly isNumeric: bool,
  ) {}

  @inline
  get values(): Span<f32> {
    return changetype<Span<f32>>(this.cells);
  }

  @inline
  getCodes<Code>(): Span<Code> {
    return changetype<Span<Code>>(this.cells);
  }

  /** Widens the codes of `rowCount` rows from `startRow` into `target`, whose capacity must be a multiple of four. */
  readCodes(startRow: i32, rowCount: i32, target: Span<i32>): void {
    const address = this.cells.getAddress(startRow * this.cellBytes);
    if (this.cellBytes === 4) return target.copy(changetype<Span<i32>>(address), rowCount);
    if (this.cellBytes === 2) {
      for (let row = 0; row < rowCount; row += 4) target.setVector(row, v128.load16x4_u(address + row * 2));
      return;
    }
    for (let row = 0; row < rowCount; row += 4) {
      target.setVector(row, i32x4.extend_low_i16x8_u(v128.load8x8_u(address + row)));
    }
  }
}

/** A numeric column that stores only its non-zero cells. It has one slot. */
export class SparseColumn {
  /** The first entry that `scoreRows` has not reached. */
  nextEntry: i32 = 0;

  constructor(
    /** Ascending. */
    readonly rows: Span<i32>,
    readonly entryCount: i32,
    readonly slot: i32,
  ) {}

  @inline
  get values(): Span<f32> {
    return changetype<Span<f32>>(this.rows.sliceFrom(this.entryCount));
  }
}

/**
 * Rows to train on or to score. A model has `slotCount` weights per class, of which slot 0 is the intercept. Only
 * differences between classes matter, so class 0 scores zero and has no weights.
 */
export class Table {
  readonly denseColumns: Column[] = [];
  readonly symbolicColumns: Column[] = [];
  readonly sparseColumns: SparseColumn[] = [];
  slotCount: i32 = 1;
  /** Row weights, normalised to a mean of 1 and padded with zeros. Null if the rows are unweighted. */
  rowWeights: Span<f32> | null = null;

  constructor(
    readonly rowCount: i32,
    readonly classCount: i32,
  ) {}

  /** The row count including zero padding, which lets SIMD loops run past the last row. */
  get paddedRowCount(): i32 {
    return roundUp(this.rowCount, STRIDE);
  }

  /** The floats per slot in a trained model: one per class except class 0, rounded up to a multiple of four. */
  get laneCount(): i32 {
    return roundUp(this.classCount - 1, 4);
  }

  /** Returns the cells for the caller to fill. */
  addColumn(cellBytes: i32, slotCount: i32, isNumeric: bool): Span<u8> {
    const cells = Span.allocate<u8>(<i64>this.paddedRowCount * cellBytes);
    cells.sliceFrom(this.rowCount * cellBytes).clear((this.paddedRowCount - this.rowCount) * cellBytes);
    (isNumeric ? this.denseColumns : this.symbolicColumns).push(
      new Column(cells, cellBytes, this.slotCount, slotCount, isNumeric),
    );
    this.slotCount += slotCount;
    return cells;
  }

  /** Returns the buffer for the caller to fill: `entryCount` row indices, then as many values. */
  addSparseColumn(entryCount: i32): Span<i32> {
    const rows = changetype<Span<i32>>(reserveBytes(<i64>entryCount * 8));
    this.sparseColumns.push(new SparseColumn(rows, entryCount, this.slotCount++));
    return rows;
  }

  get numericColumnCount(): i32 {
    return this.denseColumns.length + this.sparseColumns.length;
  }

  /** The number of cells that a pass over the rows reads. */
  get storedCellCount(): f64 {
    let storedCellCount = <f64>this.rowCount * (this.denseColumns.length + this.symbolicColumns.length);
    for (let index = 0; index < this.sparseColumns.length; index++)
      storedCellCount += this.sparseColumns[index].entryCount;
    return storedCellCount;
  }

  /** The same table with its sparse columns converted to dense columns. */
  toDense(): Table {
    if (this.sparseColumns.length === 0) return this;
    const table = this.copySymbolicColumns();
    for (let index = 0; index < this.denseColumns.length; index++)
      table.denseColumns.push(this.denseColumns[index]);
    for (let index = 0; index < this.sparseColumns.length; index++) {
      const column = this.sparseColumns[index];
      const values = Span.allocateZeroed<f32>(this.paddedRowCount);
      for (let entry = 0; entry < column.entryCount; entry++)
        values[column.rows[entry]] = column.values[entry];
      table.denseColumns.push(new Column(changetype<Span<u8>>(values), 4, column.slot, 1, true));
    }
    return table;
  }

  private copySymbolicColumns(): Table {
    const table = new Table(this.rowCount, this.classCount);
    table.slotCount = this.slotCount;
    table.rowWeights = this.rowWeights;
    for (let index = 0; index < this.symbolicColumns.length; index++)
      table.symbolicColumns.push(this.symbolicColumns[index]);
    return table;
  }
}
