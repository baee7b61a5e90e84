// Writes one table in each format that has a reader.
import { zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { formatSheetRows, createWorkbook } from '../readers/workbooks.ts';

/** NaN and the empty string are missing values. The last column is the target. */
export type Columns = Readonly<Record<string, readonly (string | number)[]>>;

export interface FormatWriter {
  /** The format has no column names. */
  readonly isHeaderless?: true;
  /** The format supports only numeric features. */
  readonly isNumericOnly?: true;
  encode(columns: Columns): string | Uint8Array;
}

function toRows<Missing>(columns: Columns, missingValue: Missing): (string | number | Missing)[][] {
  const columnCells = Object.values(columns);
  return columnCells[0].map((_, row) =>
    columnCells.map((cells) => (cells[row] === '' || Number.isNaN(cells[row]) ? missingValue : cells[row])),
  );
}

function joinRows(rows: readonly (readonly unknown[])[], delimiter: string, lineSuffix = ''): string {
  return rows.map((cells) => `${cells.join(delimiter)}${lineSuffix}\n`).join('');
}

function encodeArff(columns: Columns): string {
  const formatType = (cells: Columns[string]): string =>
    typeof cells[0] === 'number' ? 'numeric' : `{${[...new Set(cells)].filter(Boolean).join()}}`;
  const attributes = Object.entries(columns).map(([name, cells]) => ['@attribute', name, formatType(cells)]);
  return `@relation r\n${joinRows(attributes, ' ')}@data\n${joinRows(toRows(columns, '?'), ',')}`;
}

function encodeLibsvm(columns: Columns): string {
  const formatPairs = (cells: unknown[]): string[] =>
    cells.flatMap((cell, index) => (cell === 0 ? [] : `${index + 1}:${String(cell)}`));
  return joinRows(
    toRows(columns, 'nan').map((cells) => [cells.at(-1), ...formatPairs(cells.slice(0, -1))]),
    ' ',
  );
}

function encodeParquet(columns: Columns): Uint8Array {
  const columnData = Object.entries(columns).map(([name, cells]) => ({
    name,
    type: typeof cells[0] === 'number' ? ('DOUBLE' as const) : ('STRING' as const),
    data: toRows({ cells }, null).flat(),
  }));
  return new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 5 }));
}

function encodeNpy(type: string, shape: readonly number[], cells: ArrayBufferView): Uint8Array {
  const header = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join()},), }`.padEnd(118);
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\0\x76\0${header}`, 'latin1'),
    new Uint8Array(cells.buffer),
  ]);
}

function encodeNpz(columns: Columns): Uint8Array {
  const [names, rows] = [Object.keys(columns).slice(0, -1), toRows(columns, NaN)];
  const encodeStrings = (items: unknown[]): Uint8Array =>
    encodeNpy(
      '|S8',
      [items.length],
      new TextEncoder().encode(items.map((item) => String(item).padEnd(8, '\0')).join('')),
    );
  return zipSync({
    'X.npy': encodeNpy(
      '<f8',
      [rows.length, names.length],
      Float64Array.from(
        rows.flatMap((cells) => cells.slice(0, -1)),
        Number,
      ),
    ),
    'y.npy': encodeStrings(rows.map((cells) => cells.at(-1))),
    'columns.npy': encodeStrings(names),
  });
}

function encodeJsonLines(columns: Columns): string {
  const toRecord = (cells: unknown[]): object =>
    Object.fromEntries(Object.keys(columns).map((name, index) => [name, cells[index]]));
  return toRows(columns, null)
    .map((cells) => `${JSON.stringify(toRecord(cells))}\n`)
    .join('');
}

export const FORMAT_WRITERS: Record<string, FormatWriter> = {
  csv: { encode: (columns) => joinRows([Object.keys(columns), ...toRows(columns, '')], ',') },
  tsv: { encode: (columns) => joinRows([Object.keys(columns), ...toRows(columns, '')], '\t') },
  columns: { isHeaderless: true, encode: (columns) => joinRows(toRows(columns, '?'), ' ') },
  tabbed: { isHeaderless: true, encode: (columns) => joinRows(toRows(columns, '?'), '\t') },
  'c4.5': { isHeaderless: true, encode: (columns) => joinRows(toRows(columns, '?'), ',', '.') },
  arff: { encode: encodeArff },
  libsvm: { isHeaderless: true, isNumericOnly: true, encode: encodeLibsvm },
  parquet: { encode: encodeParquet },
  npz: { isNumericOnly: true, encode: encodeNpz },
  jsonl: { encode: encodeJsonLines },
  xlsx: {
    encode: (columns) =>
      createWorkbook({ Data: formatSheetRows([Object.keys(columns), ...toRows(columns, '')]) }),
  },
  toy: {
    encode: (columns) =>
      `toy\n${[Object.keys(columns), ...toRows(columns, null)].map((row) => JSON.stringify(row)).join('\n')}`,
  },
};
