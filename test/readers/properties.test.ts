import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadData } from '../../shared/io/loading/load.ts';
import { readTags } from '../../shared/io/loading/predicted-tags.ts';
import { READERS } from '../../shared/io/loading/registry.ts';
import { parseNumber } from '../../shared/io/tables/numbers.ts';
import type { LoadedDataset, ReadOptions } from '../../shared/io/types.ts';
import { getCellsByColumn, expectWellFormed, createTempFile, ignoreInputError } from './support.ts';

const RUN_OPTIONS = { seed: 1, numRuns: 300 };

/** Returns a loader that reuses one temporary file for all contents. */
function createFileLoader(): (
  contents: string | Uint8Array,
  options?: ReadOptions,
) => Promise<LoadedDataset> {
  const path = createTempFile('');
  return (contents, options) => {
    writeFileSync(path, contents);
    return loadData(path, options);
  };
}

const FRAGMENTS = [
  ...',;\t "\'\\{}%?.-ab01é',
  '\n',
  '\n',
  '\r',
  ',',
  '1e999',
  ' 1:',
  ':',
  '{"a":',
  ' O\n',
  ' B-X\n',
  '-DOCSTART-',
  '@data\n',
];
const randomText = fc.string({ unit: fc.constantFrom(...FRAGMENTS), maxLength: 60, size: 'max' });
const filePrefix = fc.constantFrom(
  '',
  'a,b\n1,x\n',
  '1 1:2\n0 2:1\n',
  '{"a":1,"b":"x"}\n',
  '@relation r\n@attribute ',
  '@attribute a real\n@attribute b {a,b}\n@data\n',
);

test('any text in any format produces a well-formed dataset or an InputError', async () => {
  const loadContents = createFileLoader();
  const format = fc.constantFrom(undefined, undefined, undefined, ...READERS.map(({ format }) => format));
  const property = fc.property(filePrefix, randomText, format, async (prefix, suffix, format) => {
    expectWellFormed(
      await loadContents(prefix + suffix, { format, language: format === 'conll' ? 'en' : undefined }).catch(
        ignoreInputError,
      ),
    );
  });
  await fc.assert(property, { ...RUN_OPTIONS, numRuns: 600 });
});

test('any text produces as many gold as predicted tags, or an InputError', async () => {
  const path = createTempFile('');
  const property = fc.property(filePrefix, randomText, async (prefix, suffix) => {
    writeFileSync(path, prefix + suffix);
    const tags = await readTags(path).catch(ignoreInputError);
    expect(tags?.predicted.length).toBe(tags?.target.codes.length);
  });
  await fc.assert(property, RUN_OPTIONS);
});

const specialText = fc.string({ unit: fc.constantFrom(...',;\t "\'\\{}%\né') }).map((text) => `<${text}>`);
const specialRows = fc.array(fc.tuple(specialText, specialText), { minLength: 1, maxLength: 8 });

test.each([',', ';', '\t'])('values round-trip through CSV with delimiter %j', async (delimiter) => {
  const loadContents = createFileLoader();
  const property = fc.property(specialRows, async (rows) => {
    // A row with both tabs and line breaks in its values is indistinguishable from two rows with stray quotes.
    fc.pre(delimiter !== '\t' || !rows.some((row) => /\t.*\n|\n.*\t/s.test(row.join())));
    const text = stringify([['a', 'b', 'class'], ...rows.map((row) => [...row, 'x'])], { delimiter });
    expect(getCellsByColumn(await loadContents(text))).toMatchObject({
      a: rows.map(([a]) => a),
      b: rows.map(([, b]) => b),
    });
  });
  await fc.assert(property, { ...RUN_OPTIONS, numRuns: 150 });
});

test('values round-trip through dense and sparse ARFF', async () => {
  const loadContents = createFileLoader();
  const quoteArffValue = (value: string): string =>
    `'${value.replace(/['\\]/g, '\\$&').replaceAll('\n', '\\n')}'`;
  const property = fc.property(specialRows, fc.boolean(), async (rows, isSparse) => {
    const lines = rows
      .map((row) => row.map(quoteArffValue))
      .map(([a, b]) => (isSparse ? `{0 ${a},1 ${b}}` : `${a},${b}`));
    const loaded = await loadContents(
      `@relation r\n@attribute a string\n@attribute b string\n@data\n${lines.join('\n')}`,
    );
    expect(getCellsByColumn(loaded)).toEqual({ a: rows.map(([a]) => a), b: rows.map(([, b]) => b) });
  });
  await fc.assert(property, { ...RUN_OPTIONS, numRuns: 100 });
});

test('numbers are parsed bit for bit as by Number, with either decimal mark', async () => {
  const digits = fc.stringMatching(/^-?\d{1,10}(\.\d{1,12})?$/);
  const doubles = fc.double({ noNaN: true, noDefaultInfinity: true }).map(String);
  const property = fc.property(fc.oneof(digits, doubles), (text) => {
    expect(parseNumber(text, '.') + 0).toBe(Number(text) + 0);
    expect(parseNumber(text.replace('.', ','), ',') + 0).toBe(Number(text) + 0);
  });
  await fc.assert(property, { ...RUN_OPTIONS, numRuns: 3000 });
});

test.each<readonly [string, number]>([
  ['$1,234.50', 1234.5],
  ['(12.5)', -12.5],
  ['12.5-', -12.5],
  ['12.5%', 0.125],
  ['1\u00a0234 €', 1234],
  ['+.5E2', 50],
  ['８．４８', 8.48],
  ...['0x10', '1e999', ' 1:', ':', '{"a":', '12,34.5', '1.2.3', '2024-05-01', '--1', '1e2%'].map(
    (text) => [text, NaN] as const,
  ),
])('%s is %d', (text, value) => {
  expect(parseNumber(text, '.')).toBe(value);
});
