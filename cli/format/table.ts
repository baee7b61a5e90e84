import Table from 'cli-table3';
import { escapeControlCharacters } from './output.ts';

const NUMERIC_CELL = /^[-+±]?[\d.,]*[%×]?$/;
const BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'right',
];

/** A table without borders, in which numeric columns are right-aligned. */
export function formatTable(headers: readonly string[], rows: readonly (readonly string[])[]): string {
  const table = new Table({
    chars: { ...Object.fromEntries(BORDERS.map((border) => [border, ''])), middle: '  ' },
    style: { border: [], 'padding-left': 0, 'padding-right': 0, compact: true },
    colAligns: headers.map((_, column) =>
      rows.every((row) => NUMERIC_CELL.test(row[column])) ? 'right' : 'left',
    ),
  });
  for (const row of [headers, ...rows]) table.push(row.map(escapeControlCharacters));
  return table.toString().replace(/ +$/gm, '');
}

/** A column of a table. */
export interface Column {
  readonly header: string;
  readonly cells: readonly string[];
}

const COLUMN_GAP = 2;
/** Used when standard output is not a terminal. */
const DEFAULT_WIDTH = 120;

export function getTerminalWidth(): number {
  return process.stdout.columns || DEFAULT_WIDTH;
}

export function getColumnWidth({ header, cells }: Column): number {
  return cells.reduce((maxWidth, cell) => Math.max(maxWidth, cell.length), header.length);
}

/** The width that is available for one more column beside `columns`. */
export function getRemainingWidth(columns: readonly Column[]): number {
  return columns.reduce(
    (remainingWidth, column) => remainingWidth - getColumnWidth(column) - COLUMN_GAP,
    getTerminalWidth(),
  );
}

export function formatColumns(columns: readonly Column[]): string {
  const rows = columns[0].cells.map((_, row) => columns.map(({ cells }) => cells[row]));
  return formatTable(
    columns.map(({ header }) => header),
    rows,
  );
}
