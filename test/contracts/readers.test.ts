// The contract of every table reader. A new reader is tested once reader-samples.ts can write its format.
import * as fc from 'fast-check';
import { readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { loadData, loadWithSchema } from '../../shared/io/loading/load.ts';
import { READERS } from '../../shared/io/loading/registry.ts';
import type { ReadOptions, Schema } from '../../shared/io/types.ts';
import { writeReduced } from '../../shared/io/writers/reduced.ts';
import {
  getCellsByColumn,
  expectWellFormed,
  createTempFile,
  ignoreInputError,
  getInputErrorMessage,
  concatChunks,
} from '../readers/support.ts';
import { FORMAT_WRITERS, type Columns } from './reader-samples.ts';
import { toyReader } from './toy-reader.ts';

READERS.unshift(toyReader);

const MIXED_TABLE: Columns = {
  size: [1.5, -2.25, NaN, 1200, 1e-7, 0, 7, 8],
  town: ['Zürich', 'Oslo', 'Oslo', '', 'Zürich', 'Oslo', 'Oslo', 'Oslo'],
  count: [0, 0, 3, 0, 0, 0, 0, 0],
  y: ['1', '0', '1', '0', '0', '1', '0', '1'],
};

function pickColumns(columns: Columns, names: readonly string[]): Columns {
  return Object.fromEntries(names.map((name) => [name, columns[name]]));
}

/** `columns` as `getCellsByColumn` returns them. */
function toExpectedCells(columns: Columns): Columns {
  return Object.fromEntries(
    Object.entries(columns).map(([name, cells]) => [name, cells.map((cell) => (cell === '' ? '?' : cell))]),
  );
}

const FORMATS = READERS.filter(({ kind }) => kind === 'table').map(({ format }) => format);

describe.each(FORMATS)('the %s reader', (format) => {
  const writer = FORMAT_WRITERS[format];
  const table = writer.isNumericOnly ? pickColumns(MIXED_TABLE, ['size', 'count', 'y']) : MIXED_TABLE;
  const getNameOptions = (columns: Columns): ReadOptions =>
    writer.isHeaderless ? { columns: Object.keys(columns) } : {};
  const writeTable = (columns: Columns): string => createTempFile(writer.encode(columns));

  test('reads the type and value of each cell, with the format specified, detected or gzipped', async () => {
    const path = writeTable(table);
    const files = [[path, format], [path], [createTempFile(gzipSync(readFileSync(path)))]];
    for (const [file, format] of files)
      expect(getCellsByColumn(await loadData(file, { ...getNameOptions(table), format }))).toEqual(
        toExpectedCells(table),
      );
  });

  test('produces the same dataset as in-memory records, for any numbers', async () => {
    const path = createTempFile('');
    const numberArbitrary = fc.oneof(
      fc.constant(0),
      fc.constant(0),
      fc.double({ noDefaultInfinity: true }).map((value) => value + 0),
    );
    const property = fc.property(
      fc.array(fc.tuple(numberArbitrary, numberArbitrary), { maxLength: 40, size: 'max' }),
      async (pairs) => {
        const records = [[1, 2], [3, 4], [5, 6], [7, 8], ...pairs].map(([a, b], row) => ({
          a,
          b,
          y: `${row % 2}`,
        }));
        const columns = {
          a: records.map(({ a }) => a),
          b: records.map(({ b }) => b),
          y: records.map((record) => record.y),
        };
        writeFileSync(path, writer.encode(columns));
        const { data } = await loadData(path, { ...getNameOptions(columns), format });
        expect(data).toEqual((await loadData(records)).data);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test('supports ignoring columns and overriding their types', async () => {
    const loaded = await loadData(writeTable(table), {
      ...getNameOptions(table),
      ignore: ['size'],
      categorical: ['count'],
    });
    expect(getCellsByColumn(loaded)).toMatchObject({ count: table.count.map(String) });
    expect(getCellsByColumn(loaded)).not.toHaveProperty('size');
  });

  test('reads data with a stored schema, and writes it back with a column appended', async () => {
    const path = writeTable(table);
    const schema = JSON.parse(JSON.stringify((await loadData(path, getNameOptions(table))).schema)) as Schema;
    const matched = await loadWithSchema(path, schema, { features: ['count'] });
    expect(getCellsByColumn(matched)).toEqual(pickColumns(table, ['count', 'y']));
    const lines = (await concatChunks(matched.appendColumn('guess', [...'abcdefgh']))).trimEnd().split('\n');
    expect(
      lines
        .slice(-8)
        .map((line) => line.at(-1))
        .join(''),
    ).toBe('abcdefgh');
  });

  test('round-trips selected columns through a CSV file', async () => {
    const path = writeTable(table);
    await writeReduced(path, (await loadData(path, getNameOptions(table))).schema, ['size'], `${path}.csv`);
    expect(getCellsByColumn(await loadData(`${path}.csv`))).toEqual(pickColumns(table, ['size', 'y']));
  });

  test('reads a corrupt file or throws an InputError', async () => {
    const [path, bytes] = [createTempFile(''), Buffer.from(writer.encode(table))];
    const property = fc.property(
      fc.nat(bytes.length - 1),
      fc.nat(255),
      fc.boolean(),
      async (offset, byte, isTruncated) => {
        writeFileSync(path, isTruncated ? bytes.subarray(0, offset) : bytes.with(offset, byte));
        expectWellFormed(await loadData(path, { format }).catch(ignoreInputError));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test('includes the path in its error messages', async () => {
    const path = writeTable(table);
    const ignore = Object.keys(table).slice(0, -1);
    expect(await getInputErrorMessage(loadData(path, { ...getNameOptions(table), ignore }))).toContain(path);
  });
});
