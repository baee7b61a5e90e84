// Writes a table's cells as text, preserving their original form.
import { stringify } from 'csv-stringify/sync';
import type { Cell } from '../../data/source.ts';
import { escapeFormula } from '../output/spreadsheet.ts';
import type { ExtraColumns, Dialect } from '../types.ts';
import { formatCell, type CellSink, type Table } from './table.ts';

export const CSV: Dialect = { delimiter: ',', quotes: true };

const CELLS_PER_CHUNK = 100_000;

/** The cells of the columns at `columnIndices`, in column-major batches. */
async function* readColumnBatches(table: Table, columnIndices: readonly number[]): AsyncGenerator<Cell[][]> {
  let firstRow = 0;
  for await (const batch of table.readBatches()) {
    const columns = columnIndices.map(() => Array<Cell>(batch.lines.length).fill(0));
    const sinks = table.names.map((): CellSink | undefined => undefined);
    columnIndices.forEach(
      (columnIndex, index) =>
        (sinks[columnIndex] = { add: (row, cell) => void (columns[index][row - firstRow] = cell) }),
    );
    await batch.fill(sinks, firstRow);
    firstRow += batch.lines.length;
    yield columns;
  }
}

/** The cells of the columns at `columnIndices`, in batches of text rows. */
export async function* readTextRows(
  table: Table,
  columnIndices: readonly number[],
): AsyncGenerator<string[][]> {
  const rowsPerChunk = Math.ceil(CELLS_PER_CHUNK / columnIndices.length);
  for await (const columns of readColumnBatches(table, columnIndices)) {
    for (let start = 0; start < columns[0].length; start += rowsPerChunk)
      yield columns[0]
        .slice(start, start + rowsPerChunk)
        .map((_, offset) => columns.map((cells) => formatCell(cells[start + offset])));
  }
}

export function formatRows(table: Table, { delimiter, quotes }: Dialect, rows: string[][]): string {
  // A string from a workbook, an ARFF file or a record must not become a formula in a CSV file.
  const escapedRows = table.dialect ? rows : rows.map((cells) => cells.map(escapeFormula));
  return quotes
    ? stringify(escapedRows, { delimiter })
    : escapedRows.map((cells) => `${cells.join(delimiter)}\n`).join('');
}

interface AddedColumn {
  readonly name: string;
  readonly cells: readonly string[];
  readonly extraColumns?: ExtraColumns;
  /** The rows that `cells` covers, by default all. Other rows are omitted. */
  readonly retainedRows?: Uint32Array;
}

/** The table with a last column appended. Input that is not delimited text is written as CSV. */
export async function* formatTableWithColumn(
  table: Table,
  { name, cells, extraColumns, retainedRows }: AddedColumn,
): AsyncGenerator<string> {
  const { dialect = CSV } = table;
  // A sparse file could be a thousand times larger in dense form, so only its last column is written.
  const columnIndices = table.isSparse ? [table.names.length - 1] : [...table.names.keys()];
  const names = columnIndices.map((columnIndex) => table.names[columnIndex]);
  let uniqueName = name;
  for (let suffix = 2; names.includes(uniqueName); suffix++) uniqueName = `${name}${suffix}`;
  if (!table.isHeaderless)
    yield formatRows(table, dialect, [[...names, ...(extraColumns?.names ?? []), uniqueName]]);
  let [row, outputRow] = [0, 0];
  const extendRow = (rowCells: string[]): string[][] =>
    retainedRows && retainedRows[outputRow] !== row++
      ? []
      : [[...rowCells, ...(extraColumns?.getCells(outputRow) ?? []), cells[outputRow++]]];
  for await (const rows of readTextRows(table, columnIndices))
    yield formatRows(table, dialect, rows.flatMap(extendRow));
}
