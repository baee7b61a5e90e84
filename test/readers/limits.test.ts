import { zipSync } from 'fflate';
import type { RowGroup } from 'hyparquet';
import { ByteWriter, parquetWriteBuffer, ParquetWriter, schemaFromColumnData } from 'hyparquet-writer';
import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { getFeatureNames } from '../../shared/data/dataset.ts';
import type { Source } from '../../shared/data/source.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import { LIMITS } from '../../shared/limits.ts';
import { CLI_PATH } from '../support/cli.ts';
import { createTempFile, getInputErrorMessage } from './support.ts';
import { formatSheetRows, createWorkbook } from './workbooks.ts';

/** A small gzip file that decompresses to `head`, then `chunk` repeated `repeatCount` times. */
function createRepeatingGzip(head: string, chunk: string, repeatCount: number): string {
  return createTempFile(Buffer.concat([gzipSync(head), ...Array<Buffer>(repeatCount).fill(gzipSync(chunk))]));
}

function createOversizedFile(): string {
  const path = createTempFile('a,class\n');
  truncateSync(path, LIMITS['bytes, unpacked'] + 1);
  return path;
}

function createOversizedWorkbook(): string {
  const bytes = Buffer.from(
    createWorkbook({
      Data: formatSheetRows([[Array.from({ length: 400_000 }, (_, index) => index).join()]]),
    }),
  );
  // An entry's uncompressed size is at offset 24 of its central directory record.
  bytes.writeUInt32LE(LIMITS['bytes in a pipe or workbook'] + 1, bytes.lastIndexOf('PK\x01\x02') + 24);
  return createTempFile(bytes);
}

/** A small Parquet file whose row group metadata `editMetadata` has changed. */
function createOversizedParquet(editMetadata: (group: RowGroup) => void): string {
  const columnData = Array.from({ length: 100 }, (_, index) => ({
    name: `c${index}`,
    data: Int32Array.of(0, 1),
  }));
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema: schemaFromColumnData({ columnData }) });
  void file.write({ columnData });
  editMetadata(file.row_groups[0]);
  void file.finish();
  return createTempFile(new Uint8Array(writer.getBuffer()));
}

/** A page whose header declares 2 GB, in a file whose metadata declares a few bytes. */
function createOversizedPageParquet(): string {
  const columnData = ['a', 'class'].map((name) => ({
    name,
    data: Array.from({ length: 500 }, (_, row) => `${row % 2}`),
  }));
  const bytes = Buffer.from(parquetWriteBuffer({ columnData }));
  // The first page header starts with its type and its uncompressed size, as varints.
  bytes.set([0xfe, 0xff, 0xff, 0xff, 0x0f, 0x15, 0x02, 0x4c, 0x15, 0x02, 0x15, 0x00, 0x00, 0x00], 7);
  return createTempFile(bytes);
}

function createOversizedNpz(): string {
  const archive = Buffer.from(zipSync({ 'X.npy': randomBytes(2 * MEGABYTE) }));
  archive.writeUInt32LE(LIMITS['bytes in a NumPy archive'] + 1, archive.lastIndexOf('PK\x01\x02') + 24);
  return createTempFile(archive);
}

const LAST_SHEET_CELL = '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>';
const WIDE_ARFF = `${Array.from({ length: 1000 }, (_, index) => `@attribute a${index} {no,yes}\n`).join('')}@data\n`;
const MEGABYTE = 2 ** 20;

test.each<[string, keyof typeof LIMITS, () => string]>([
  [
    'an oversized line',
    'characters in a line',
    () => createRepeatingGzip('a,class\n', 'x'.repeat(MEGABYTE), 4000),
  ],
  [
    'an oversized quoted value',
    'characters in a line',
    () => createRepeatingGzip('a,class\n1,x\n"', `${'x'.repeat(1023)}\n`.repeat(1024), 4000),
  ],
  ['a line of commas', 'columns', () => createRepeatingGzip('', 'a,'.repeat(MEGABYTE / 2), 15)],
  ['a line of words', 'columns', () => createRepeatingGzip('', 'ab '.repeat(MEGABYTE / 4), 20)],
  [
    'a class per row',
    'classes',
    () => createTempFile(`a,class\n${Array.from({ length: 2000 }, (_, row) => `1,c${row}\n`).join('')}`),
  ],
  ['too many rows', 'rows', () => createRepeatingGzip('a,class\n', '1,x\n'.repeat(MEGABYTE), 100)],
  [
    'blank lines',
    'spaces and line ends in a row',
    () => createRepeatingGzip('a,class\n1,x\n', '\n'.repeat(MEGABYTE), 9000),
  ],
  ['too many tokens', 'rows', () => createRepeatingGzip('-DOCSTART-\n', 'a O\n'.repeat(MEGABYTE), 100)],
  ['sparse rows of categories', 'cells', () => createRepeatingGzip(WIDE_ARFF, '{}\n'.repeat(MEGABYTE), 1)],
  ['a libsvm index in the billions', 'columns', () => createTempFile('1 1:1 4000000000:1\n')],
  [
    'an oversized JSON record',
    'characters in a line',
    () => createRepeatingGzip('{"a":1}\n{', '"b":1,'.repeat(MEGABYTE), 100),
  ],
  [
    'Parquet with too many rows',
    'rows',
    () => createOversizedParquet((group) => (group.num_rows = 10n ** 10n)),
  ],
  [
    'Parquet with too many cells',
    'cells',
    () => createOversizedParquet((group) => (group.num_rows = 10n ** 7n)),
  ],
  [
    'an oversized Parquet column',
    'bytes in a Parquet column chunk',
    () =>
      createOversizedParquet(({ columns }) => (columns[0].meta_data!.total_uncompressed_size = 10n ** 9n)),
  ],
  [
    'a Parquet page with an oversized declared size',
    'bytes in a Parquet column chunk',
    createOversizedPageParquet,
  ],
  ['an oversized NumPy archive', 'bytes in a NumPy archive', createOversizedNpz],
  ['a huge file', 'bytes, unpacked', createOversizedFile],
  ['an oversized workbook', 'bytes in a pipe or workbook', createOversizedWorkbook],
  [
    'a value in the last cell of a sheet',
    'cells in a sheet',
    () => createTempFile(createWorkbook({ Data: LAST_SHEET_CELL })),
  ],
])('%s is rejected within a heap of 128 MB', (_, limitName, createFile) => {
  const path = createFile();
  const command = ['--max-old-space-size=128', CLI_PATH, 'features', path, '--out', `${path}.csv`];
  const { status, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8' });
  expect(stderr).toContain(`more than ${LIMITS[limitName].toLocaleString('en')} ${limitName}`);
  expect(status).toBe(2);
});

describe('a column of long texts', () => {
  function createRecords(distinctCount: number): Source {
    const filler = 'x'.repeat(10_000);
    return Array.from({ length: 24_000 }, (_, row) => ({
      note: `${Math.max(row, 24_000 - distinctCount)}${filler}`,
      n: row % 7,
      class: row % 2,
    }));
  }

  test('is dropped early if it is an identifier', async () => {
    const { data, warnings } = await loadData(createRecords(24_000));
    expect([getFeatureNames(data), warnings[0].code]).toEqual([['n'], 'identifier']);
  });

  test('is otherwise rejected, with its name in the error', async () => {
    expect(await getInputErrorMessage(loadData(createRecords(23_000)))).toMatch(
      /"note" \(--ignore.*characters of different values/,
    );
  });
});
