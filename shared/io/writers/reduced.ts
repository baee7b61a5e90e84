// Writes a subset of a table's columns.
import type { Column } from '../../data/dataset.ts';
import type { Source } from '../../data/source.ts';
import { InputError } from '../../errors.ts';
import { detectFormat } from '../loading/detect-format.ts';
import { openTable } from '../loading/open-table.ts';
import { writeAtomically, type Contents } from '../output/atomic.ts';
import { TableCells, type ColumnRequest } from '../tables/columns.ts';
import {
  loadTableWithSchema,
  locateFeatures,
  getTableDecimalMark,
  requestFeatures,
} from '../tables/match-schema.ts';
import { getColumnIndex } from '../tables/roles.ts';
import { CSV, formatRows, readTextRows } from '../tables/table-text.ts';
import type { Table } from '../tables/table.ts';
import type { ColumnKind, Dialect, Schema, TableSchema } from '../types.ts';
import { formatLibsvm } from './libsvm.ts';
import { encodeParquet } from './parquet.ts';

const PARQUET_EXTENSION = /\.(parquet|pq)$/i;
const LIBSVM_EXTENSION = /\.(lib)?svm(light)?$/i;

/** A .csv or .tsv extension sets the dialect, but CSV input keeps its delimiter, which suits its decimal mark. */
function chooseOutputDialect(path: string, { formatName: title, dialect = CSV }: Table): Dialect {
  if (/\.tsv$/i.test(path)) return { delimiter: '\t', quotes: true };
  return /\.csv$/i.test(path) && title !== 'CSV' ? CSV : dialect;
}

async function* formatReducedTable(
  table: Table,
  columnIndices: number[],
  path: string,
): AsyncGenerator<string> {
  const dialect = chooseOutputDialect(path, table);
  if (!table.isHeaderless || /\.[ct]sv$/i.test(path))
    yield formatRows(table, dialect, [columnIndices.map((columnIndex) => table.names[columnIndex])]);
  for await (const rows of readTextRows(table, columnIndices)) yield formatRows(table, dialect, rows);
}

async function createReducedContents(
  table: Table,
  schema: TableSchema,
  names: readonly string[],
  path: string,
): Promise<Contents> {
  if (LIBSVM_EXTENSION.test(path))
    return formatLibsvm((await loadTableWithSchema(table, schema, { features: names, labelled: true })).data);
  const featureRequests = requestFeatures(locateFeatures(table, schema, names), schema);
  const requestColumn = (name: string | undefined, kind?: ColumnKind): ColumnRequest[] =>
    name === undefined
      ? []
      : [{ columnIndex: getColumnIndex(table, name), kind, decimal: getTableDecimalMark(schema) }];
  const otherRequests = [
    ...requestColumn(schema.weight, 'numeric'),
    ...requestColumn(schema.time),
    ...requestColumn(schema.target, schema.task ? 'numeric' : 'symbolic'),
  ];
  const columnIndices = [...featureRequests, ...otherRequests].map(({ columnIndex }) => columnIndex);
  if (!PARQUET_EXTENSION.test(path)) return formatReducedTable(table, columnIndices, path);
  const cells = await TableCells.read(table, [...featureRequests, ...otherRequests], {
    missing: schema.missing,
    decimal: schema.file.decimal,
  });
  const columns = (await cells.buildColumns(columnIndices)) as Column[];
  return encodeParquet(columns.slice(0, featureRequests.length), columns.slice(featureRequests.length));
}

/** Throws if `writeReduced` cannot write `path`, so that a caller can validate it before a long search. */
export function checkReducible(schema: Schema, path: string): TableSchema {
  if (schema.kind !== 'table')
    throw new InputError(
      '--out writes a table. Export the chosen features of a corpus with `featfarm features`.',
    );
  if (/\.(xlsx?|arff|gz|npz|jsonl?)$/i.test(path))
    throw new InputError(`Cannot write ${path}; name a .csv, .tsv, .parquet or .libsvm file`);
  if (LIBSVM_EXTENSION.test(path) && (schema.weight ?? schema.time) !== undefined)
    throw new InputError(`${path} cannot store weights or times; name a .csv, .tsv or .parquet file`);
  return schema;
}

/** Writes every row of the training table `source`, with only `features`, the weights and times, and the target. */
export async function writeReduced(
  source: Source,
  sourceSchema: Schema,
  features: readonly string[],
  path: string,
): Promise<void> {
  const schema = checkReducible(sourceSchema, path);
  const file = typeof source === 'string' ? await detectFormat(source, schema.file, 'table') : source;
  const table = await openTable(file, { ...schema.file, columns: schema.columns });
  await writeAtomically(path, await createReducedContents(table, schema, features, path), [source]);
}
