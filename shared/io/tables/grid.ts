// The raw rows of a text file or a sheet, before the header is detected.
import type { Cell } from '../../data/source.ts';
import { InputError } from '../../errors.ts';
import { fillRow, type Batch, type Sinks, type Table } from './table.ts';
import { UnquotedRow } from './unquoted-row.ts';

export interface Row {
  /** The 1-based line where the row starts. */
  readonly line: number;
  /** As written, padding included. */
  readonly cells: string[];
  /** A sheet's cells with their types. */
  readonly typedCells?: readonly Cell[];
}

export interface Grid extends Omit<Table, 'names' | 'readBatches'> {
  /** Reads from the start, in batches. */
  readRows(): AsyncIterable<Row[]> | Iterable<Row[]>;
}

const MAX_HEAD_ROWS = 500;

export function isNonBlank(cell: string | undefined): boolean {
  return cell !== undefined && cell.trim() !== '';
}

export function isEmptyRow(row: Row): boolean {
  return !(row instanceof UnquotedRow && row.endsNonBlank) && !row.cells.some(isNonBlank);
}

export function getTrimmedColumn(rows: readonly Row[], columnIndex: number): string[] {
  return rows.map(({ cells }) => (cells[columnIndex] ?? '').trim());
}

/** The first non-empty rows; fewer than `MAX_HEAD_ROWS` if they are very wide. */
export async function readHeadRows(grid: Grid): Promise<Row[]> {
  const head: Row[] = [];
  let cellCount = 0;
  for await (const batch of grid.readRows()) {
    for (const row of batch) {
      if (isEmptyRow(row)) continue;
      head.push(row);
      cellCount += row.cells.length;
      if (head.length === MAX_HEAD_ROWS || (cellCount > 100_000 && head.length >= 10)) return head;
    }
  }
  return head;
}

/** The number of cells up to and including the last non-blank one. */
export function getUsedWidth({ cells }: Pick<Row, 'cells'>): number {
  return cells.findLastIndex(isNonBlank) + 1;
}

function getFirstCell(row: Row): string {
  return row instanceof UnquotedRow ? row.firstCell : row.cells[0];
}

export function isRepeatedHeader(row: Row, header: Row): boolean {
  return (
    getFirstCell(row) === header.cells[0] &&
    row.cells.every((cell, columnIndex) => cell === header.cells[columnIndex])
  );
}

const TOTAL_LABEL = /^\s*(grand )?(totals?|sum):?\s*$/i;

/** The rows from `firstLine` on, without empty rows and repeated headers. Each must have `columnCount` cells. */
export async function* readDataBatches(
  grid: Grid,
  firstLine: number,
  columnCount: number,
  header?: Row,
): AsyncGenerator<Batch> {
  const checkWidth = (row: Row): void => {
    if (
      row.cells.length === columnCount ||
      (row.cells.length > columnCount && getUsedWidth(row) <= columnCount)
    )
      return;
    const actualCount = row.cells.length < columnCount ? row.cells.length : getUsedWidth(row);
    const expected = `expected ${columnCount} cells, like the ${header ? 'header' : 'other rows'}`;
    throw InputError.atLine(grid.path, row.line, `${expected}, but found ${actualCount}`);
  };
  const writeRow = (sinks: Sinks, index: number, row: Row): void => {
    if (!(row instanceof UnquotedRow)) {
      checkWidth(row);
      fillRow(sinks, index, row.typedCells ?? row.cells);
    } else if (row.fill(sinks, index) !== columnCount) {
      checkWidth(row);
    }
  };
  for await (const allRows of grid.readRows()) {
    const rows = allRows.filter(
      (row) => row.line >= firstLine && !isEmptyRow(row) && !(header && isRepeatedHeader(row, header)),
    );
    yield {
      lines: rows.map(({ line }) => line),
      totalsRowLineNumbers: rows.filter((row) => TOTAL_LABEL.test(getFirstCell(row))).map(({ line }) => line),
      fill: (sinks, firstRow) => rows.forEach((row, index) => writeRow(sinks, firstRow + index, row)),
    };
  }
}
