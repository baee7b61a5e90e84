import type { Column } from '../../../shared/data/dataset.ts';
import { InputError } from '../../../shared/errors.ts';
import { sum } from '../../../shared/statistics/descriptive.ts';
import { computeStartOffsets } from './counts.ts';
import type { Kernel, Pointer } from './kernel.ts';
import { invertRowIndices } from './training.ts';

/** The size of an entry in 32-bit words, as kernel/compressed.ts lays it out. */
export const ENTRY_WORD_COUNT = 3;
/** More might exceed the kernel's 4 GB of memory. */
const MAX_ENTRIES = 120_000_000;
/** Dense columns are written in chunks of this many rows, so that a chunk stays in the CPU cache. */
const ROWS_PER_CHUNK = 128;

/** The columns to compress, and the value that replaces a missing value in each. */
export interface SourceColumns {
  readonly columns: readonly Column[];
  readonly fillValues: readonly number[];
}

/** Rows in kernel memory, each as the list of its non-zero cells. A symbol's number is its code. */
export class CompressedRows {
  readonly pointer: Pointer;
  readonly cellsPointer: Pointer;
  /** The start offset of each row, then the end offset of the last. */
  readonly starts: Int32Array;
  /** Per row of the dataset, its index in `rows`, or −1. Only sparse columns need it. */
  private rowIndices?: Int32Array;
  /** For the current column: the indices in `rows` that have an entry, and their numbers. */
  private readonly entryRows: Int32Array;
  private readonly numbers: Float64Array;
  private readonly rows: Uint32Array;

  constructor(
    kernel: Kernel,
    rows: Uint32Array,
    { columns, fillValues }: SourceColumns,
    getLabel: (row: number) => number = () => 0,
  ) {
    this.rows = rows;
    [this.entryRows, this.numbers] = [new Int32Array(rows.length + 1), new Float64Array(rows.length + 1)];
    const rowLengths = new Int32Array(rows.length).fill(1);
    const entryCount = sum(columns.map((column) => this.countEntries(column, rowLengths)));
    if (entryCount > MAX_ENTRIES) {
      throw new InputError(
        `k-NN cannot hold ${rows.length} rows of ${columns.length} features; use fewer of either`,
      );
    }
    this.starts = computeStartOffsets(rowLengths);
    this.cellsPointer = kernel.allocate(4 * this.starts[rows.length]);
    this.pointer = kernel.createRows(this.cellsPointer, rows.length, 0, kernel.copyToMemory(this.starts));
    const view = new DataView(kernel.memory.buffer, this.cellsPointer >>> 0, 4 * this.starts[rows.length]);
    const nextOffsets = this.starts.map((start) => 4 * start);
    const chunkLength = columns.some(({ kind }) => kind === 'sparse') ? rows.length : ROWS_PER_CHUNK;
    for (let start = 0; start < rows.length; start += chunkLength) {
      const end = Math.min(rows.length, start + chunkLength);
      columns.forEach((column, columnIndex) =>
        this.writeEntries(
          view,
          nextOffsets,
          columnIndex,
          fillValues[columnIndex],
          this.gatherEntries(column, start, end),
        ),
      );
    }
    rows.forEach((row, index) => view.setInt32(nextOffsets[index], -2 - getLabel(row), true));
  }

  private countEntries(column: Column, rowLengths: Int32Array): number {
    const entryCount = this.gatherEntries(column, 0, rowLengths.length);
    for (let index = 0; index < entryCount; index++) rowLengths[this.entryRows[index]] += ENTRY_WORD_COUNT;
    return entryCount;
  }

  /** Appends the current column's entries to their rows, at the byte offsets in `nextOffsets`. */
  private writeEntries(
    view: DataView,
    nextOffsets: Int32Array,
    column: number,
    fillValue: number,
    entryCount: number,
  ): void {
    const { entryRows, numbers } = this;
    for (let index = 0; index < entryCount; index++) {
      const offset = nextOffsets[entryRows[index]];
      nextOffsets[entryRows[index]] = offset + 4 * ENTRY_WORD_COUNT;
      view.setInt32(offset, column, true);
      view.setFloat64(offset + 4, numbers[index], true);
      if (Number.isNaN(numbers[index])) view.setFloat64(offset + 4, fillValue, true);
    }
  }

  /** Fills `entryRows` and `numbers` from `start` to `end`, or from a whole sparse column. Returns the entry count. */
  private gatherEntries(column: Column, start: number, end: number): number {
    const { rows, entryRows, numbers } = this;
    let entryCount = 0;
    if (column.kind === 'symbolic') {
      const { codes } = column;
      for (let index = start; index < end; index++) {
        entryRows[entryCount] = index;
        entryCount += +((numbers[entryCount] = codes[rows[index]]) !== 0);
      }
      return entryCount;
    }
    const cells = column.numbers;
    if (column.kind === 'numeric') {
      for (let index = start; index < end; index++) {
        entryRows[entryCount] = index;
        entryCount += +((numbers[entryCount] = cells[rows[index]]) !== 0);
      }
    } else {
      const storedRows = column.rows;
      const rowIndices = (this.rowIndices ??= invertRowIndices(rows, column.length));
      for (let index = 0; index < cells.length; index++) {
        numbers[entryCount] = cells[index];
        entryCount += +((entryRows[entryCount] = rowIndices[storedRows[index]]) >= 0);
      }
    }
    return entryCount;
  }
}
