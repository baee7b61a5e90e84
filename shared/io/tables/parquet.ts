// Apache Parquet. Declared column types are used, and only the requested columns are decompressed.
import type { ColumnChunk, Compressors, FileMetaData, RowGroup, SchemaElement } from 'hyparquet';
import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from 'node:zlib';
import type { Cell } from '../../data/source.ts';
import { checkLimit } from '../../limits.ts';
import { quoteValue } from '../../text/format.ts';
import { wrapReadError, openRandomAccess, type Input, type RandomAccessFile } from '../input/input.ts';
import type { TableReader } from '../reader.ts';
import type { ColumnKind } from '../types.ts';
import {
  normalizeColumnNames,
  fillColumn,
  getNestedColumnWarnings,
  createRowNumbers,
  type Batch,
  type CellSink,
  type Sinks,
  type Table,
} from './table.ts';

/** hyparquet's time is quadratic in the number of columns per call, and its memory is linear in their size. */
const MAX_COLUMNS_PER_CALL = 256;
const MAX_BYTES_PER_CALL = 16_000_000;

/** The metadata that pandas stores with a DataFrame. */
interface PandasMetadata {
  readonly index_columns?: readonly unknown[];
  readonly columns?: readonly { readonly field_name?: string; readonly pandas_type?: string }[];
}

/** The kind of a scalar column; undefined for any other. */
function getColumnKind({
  type,
  converted_type,
  logical_type,
  repetition_type,
}: SchemaElement): ColumnKind | undefined {
  const annotation = logical_type?.type ?? converted_type ?? '';
  if (!type || repetition_type === 'REPEATED' || /SON$|^GEO|INTERVAL/.test(annotation)) return undefined;
  if (/DECIMAL|FLOAT16/.test(annotation)) return 'numeric';
  if (type === 'FIXED_LEN_BYTE_ARRAY' && annotation !== 'UUID') return undefined;
  return /^(INT(32|64)|FLOAT|DOUBLE)$/.test(type) && !/DATE|TIMESTAMP/.test(annotation)
    ? 'numeric'
    : 'symbolic';
}

/** hyparquet trusts a page's declared size, so these codecs check it against the limit and bound their output by it. */
async function loadBoundedCodecs(path: string): Promise<Compressors> {
  const { compressors } = await import('hyparquet-compressors');
  const codecs: Compressors = {
    ...compressors,
    GZIP: (bytes, size) => gunzipSync(bytes, { maxOutputLength: size + 1 }),
    BROTLI: (bytes, size) => brotliDecompressSync(bytes, { maxOutputLength: size + 1 }),
    ZSTD: (bytes, size) => zstdDecompressSync(bytes, { maxOutputLength: size + 1 }),
  };
  const boundedCodecs = Object.entries(codecs).map(([codec, decompress]): [string, typeof decompress] => [
    codec,
    (bytes, size) => {
      checkLimit('bytes in a Parquet column chunk', size, path);
      return decompress(bytes, size);
    },
  ]);
  return Object.fromEntries(boundedCodecs);
}

interface ParquetFile {
  readonly path: string;
  readonly file: RandomAccessFile;
  readonly metadata: FileMetaData;
  readonly compressors: Compressors;
  /** The table's columns. */
  readonly elements: readonly SchemaElement[];
}

interface ChunkRequest {
  readonly element: SchemaElement;
  readonly chunk: ColumnChunk;
  readonly sink: CellSink;
}

/** Reads the requested columns of one row group, through metadata that lists nothing else. */
async function readChunks(
  source: ParquetFile,
  group: RowGroup,
  requests: readonly ChunkRequest[],
  firstRow: number,
): Promise<void> {
  const { parquetRead } = await import('hyparquet');
  const { file, compressors } = source;
  const metadata: FileMetaData = {
    ...source.metadata,
    num_rows: group.num_rows,
    schema: [{ name: 'root', num_children: requests.length }, ...requests.map(({ element }) => element)],
    row_groups: [{ ...group, columns: requests.map(({ chunk }) => chunk) }],
  };
  const columns = new Map(requests.map(({ element, sink }) => [element.name, { sink, rowCount: 0 }]));
  const rowCount = Number(group.num_rows);
  await parquetRead({
    file,
    metadata,
    compressors,
    onPage({ pathInSchema: [name], columnData, rowStart, rowEnd }) {
      if (rowEnd > rowCount) throw new Error(`column ${quoteValue(name)} has too many rows`);
      const column = columns.get(name)!;
      fillColumn(column.sink, firstRow + rowStart, columnData as ArrayLike<Cell>);
      column.rowCount = rowEnd;
    },
  });
  for (const [name, column] of columns)
    if (column.rowCount < rowCount) throw new Error(`column ${quoteValue(name)} is truncated`);
}

async function readGroup(
  source: ParquetFile,
  group: RowGroup,
  sinks: Sinks,
  firstRow: number,
): Promise<void> {
  const chunks = new Map(group.columns.map((chunk) => [chunk.meta_data?.path_in_schema[0], chunk]));
  let [requests, byteCount] = [[] as ChunkRequest[], 0];
  for (const [columnIndex, element] of source.elements.entries()) {
    const [sink, chunk] = [sinks[columnIndex], chunks.get(element.name)!];
    if (!sink) continue;
    const size = Number(chunk.meta_data?.total_uncompressed_size);
    const location = `${source.path}, column ${quoteValue(element.name)} (--ignore excludes it)`;
    checkLimit('bytes in a Parquet column chunk', size, location);
    requests.push({ element, chunk, sink });
    byteCount += Math.max(size, 8 * Number(group.num_rows));
    if (requests.length < MAX_COLUMNS_PER_CALL && byteCount < MAX_BYTES_PER_CALL) continue;
    await readChunks(source, group, requests, firstRow);
    [requests, byteCount] = [[], 0];
  }
  if (requests.length > 0) await readChunks(source, group, requests, firstRow);
}

function* readBatches(source: ParquetFile): Generator<Batch> {
  let rowOffset = 0;
  for (const group of source.metadata.row_groups.filter(({ num_rows }) => num_rows > 0)) {
    const lines = createRowNumbers(rowOffset, Number(group.num_rows));
    rowOffset += lines.length;
    yield {
      lines,
      fill: (sinks, firstRow) =>
        wrapReadError(source.path, 'Parquet file', () => readGroup(source, group, sinks, firstRow)),
    };
  }
}

async function openParquetTable(input: Input): Promise<Table> {
  const { path } = input;
  const { parquetMetadataAsync, parquetSchema } = await import('hyparquet');
  const file = await openRandomAccess(input);
  const metadata = await parquetMetadataAsync(file);
  const sumOverGroups = (getCount: (group: RowGroup) => bigint): number =>
    metadata.row_groups.reduce((sum, group) => sum + Math.max(0, Number(getCount(group))), 0);
  const rowCount = sumOverGroups(({ num_rows }) => num_rows);
  checkLimit('rows', rowCount, path);
  checkLimit(
    'bytes, unpacked',
    sumOverGroups(({ total_byte_size }) => total_byte_size),
    path,
  );

  const pandasJson = metadata.key_value_metadata?.find(({ key }) => key === 'pandas')?.value;
  const { index_columns: indexColumns = [], columns = [] } = JSON.parse(pandasJson ?? '{}') as PandasMetadata;
  const categoricalNames = new Set(
    columns.filter(({ pandas_type }) => pandas_type === 'categorical').map(({ field_name }) => field_name),
  );
  // pandas stores the index as the last columns, where it would be inferred as the target. An unnamed index is dropped.
  const allElements = parquetSchema(metadata)
    .children.map(({ element }) => element)
    .filter(({ name }) => !/^__index_level_\d+__$/.test(name));
  const elements = allElements
    .filter(getColumnKind)
    .sort((a, b) => Number(indexColumns.includes(b.name)) - Number(indexColumns.includes(a.name)));
  const source: ParquetFile = { path, file, metadata, elements, compressors: await loadBoundedCodecs(path) };
  return {
    path,
    formatName: 'Parquet',
    names: normalizeColumnNames(
      path,
      1,
      elements.map(({ name }) => name),
    ),
    kinds: elements.map((element) =>
      categoricalNames.has(element.name) ? 'symbolic' : getColumnKind(element),
    ),
    rowCount,
    warnings: getNestedColumnWarnings(
      allElements.filter((element) => !getColumnKind(element)).map(({ name }) => name),
    ),
    readBatches: () => readBatches(source),
  };
}

export const parquetReader: TableReader = {
  kind: 'table',
  format: 'parquet',
  isBinary: true,
  rule: {
    reason: 'it starts with PAR1 and a page header',
    matches: ({ magic }) => /^PAR1[^ -~\t\r\n]/.test(magic),
  },
  open: ({ input }) => wrapReadError(input.path, 'Parquet file', () => openParquetTable(input)),
};
