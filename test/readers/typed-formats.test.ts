// Parquet, libsvm, JSON and NumPy files, as the Python libraries write and read them.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getFeatureNames } from '../../shared/data/dataset.ts';
import { loadData, loadWithSchema } from '../../shared/io/loading/load.ts';
import { writeReduced } from '../../shared/io/writers/reduced.ts';
import { hasPython, runPython } from '../support/peers.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import {
  getCellsByColumn,
  createTempFile,
  loadContents,
  getInputErrorMessage,
  concatChunks,
} from './support.ts';

function runFormatsPeer(job: string, directory: string): unknown {
  return runPython(join(import.meta.dirname, 'formats_peer.py'), [job, directory]);
}

describe.runIf(hasPython())('with pandas, SciPy and scikit-learn', () => {
  test("Parquet's types are read under every codec, and preserved by --out", async () => {
    const directory = createTempDirectory();
    runFormatsPeer('typed', directory);
    const expected = {
      real: [1.5, NaN, -2, 0],
      integer: [1, 2, NaN, 2 ** 40],
      money: [0.3, 1.1, NaN, 2],
      zip: ['01234', '7', '?', '7'],
      zone: ['3', '1', '3', '1'],
      flag: ['true', 'false', 'true', '?'],
      when: ['2024-03-01T08:00:00.000Z', '2024-01-01', '?', '2024-01-01'],
      kind: ['a', 'b', 'a', 'b'],
    };
    for (const codec of ['none', 'snappy', 'gzip', 'brotli', 'zstd', 'lz4'])
      expect(getCellsByColumn(await loadData(join(directory, codec))), codec).toEqual(expected);

    const source = join(directory, 'none');
    const { data, schema, warnings } = await loadData(source);
    expect(warnings.map(({ code }) => code)).toEqual(['nested-columns']);
    await writeReduced(source, schema, getFeatureNames(data), join(directory, 'out.parquet'));
    await writeReduced(source, schema, ['real', 'zone'], join(directory, 'out.libsvm'));
    expect(getCellsByColumn(await loadData(join(directory, 'out.parquet')))).toEqual(expected);
    expect(runFormatsPeer('read', directory)).toEqual({
      types: [...'fffOOOMO'],
      first: [1.5, 1, 0.3, '01234', '3', true, expect.stringContaining('2024-03-01T08:00:00'), 'a'],
      x: [
        [1.5, 1, 0],
        [-1, 0, 1],
        [-2, 1, 0],
        [0, 0, 1],
      ],
      y: [0, 1, 0, 1],
    });
  });

  test('the same numbers produce the same dataset in every format', async () => {
    const directory = createTempDirectory();
    runFormatsPeer('numeric', directory);
    const loadUnnamedColumns = async (file: string): Promise<unknown> => {
      const { columns, target } = (await loadData(join(directory, file))).data;
      return [...columns, target].map((column) => ({ ...column, name: '' }));
    };
    const expected = await loadUnnamedColumns('csv');
    const archives = ['rows', 'columns', 'csr', 'csc', 'roles'].map((name) => `${name}.npz`);
    for (const file of ['parquet', 'jsonl', 'json', 'zero-based', 'one-based', ...archives])
      expect(await loadUnnamedColumns(file), file).toEqual(expected);

    const { data } = await loadData(join(directory, 'roles.npz'));
    expect([getFeatureNames(data).join(''), data.target.name, data.weights![1], data.groups![5]]).toEqual([
      'abcdy',
      'y_',
      2,
      2,
    ]);
    expect(getCellsByColumn(await loadData(join(directory, 'coded.npz'))).x0).toEqual(['blå', 'red', '?']);
    expect(await getInputErrorMessage(loadData(join(directory, 'objects.npz')))).toContain(
      'y.npy must contain numbers or strings',
    );
  });
});

describe('libsvm', () => {
  test('queries are groups, and comments and tabs are skipped', async () => {
    const loaded = await loadContents('# synthetic\n1 qid:7 1:0.5\t3:1e-3 # first\n0 qid:7\n1 qid:9 2:4\n');
    expect(getCellsByColumn(loaded)).toEqual({
      1: [0.5, 0, 0],
      2: [0, 0, 4],
      3: [0.001, 0, 0],
      label: ['1', '0', '1'],
    });
    expect([[...loaded.data.groups!], loaded.guessedTarget]).toEqual([[0, 0, 1], undefined]);
  });

  test("a test file has the training file's indices, whatever its own range", async () => {
    const { schema } = await loadContents('+1 0:1 2:5\n-1 1:2\n');
    const matched = await loadWithSchema(createTempFile('1 1:7\n-1 4:1\n'), schema);
    expect(getCellsByColumn(matched)).toEqual({ 0: [0, 0], 1: [7, 0], 2: [0, 0], label: ['+1', '-1'] });
    expect(matched.warnings.map(({ code }) => code)).toEqual(['unseen-columns']);
    expect(await concatChunks(matched.appendColumn('predicted', ['a', 'b']))).toBe(
      'label,predicted\n1,a\n-1,b\n',
    );
  });

  test.each([
    ['1 2:1 1:1', ':2: index 1 follows 2'],
    ['1 1:1 7', ':2: expected index:value, but found "7"'],
    ['1 1:x', ':2: "x" in the numeric column "1"'],
  ])('%s is rejected with its line number', async (line, message) => {
    expect(await getInputErrorMessage(loadContents(`0 1:1 2:1\n${line}\n`, { format: 'libsvm' }))).toContain(
      message,
    );
  });
});

describe('JSON records', () => {
  test('keep their types, and may hold NaN and lists', async () => {
    const loaded = await loadContents(
      '{"zip":"01","n":NaN,"tags":[1],"y":true}\n\n{"n":2,"zip":"NaN","y":false}\n',
    );
    expect(getCellsByColumn(loaded)).toEqual({ zip: ['01', 'NaN'], n: [NaN, 2], y: ['true', 'false'] });
    expect(loaded.warnings[0].message).toContain('nested values: "tags"');
  });

  test('are rejected with the line number if malformed, or if column-oriented', async () => {
    expect(await getInputErrorMessage(loadContents('{"a":1,"y":0}\n{"a":2,\n'))).toContain(
      'data:2: expected JSON records',
    );
    expect(await getInputErrorMessage(loadContents(`# by hand\n${'{"a":1,"y":0}\n'.repeat(3)}`))).toContain(
      'data:1: expected JSON',
    );
    expect(await getInputErrorMessage(loadContents('{"a":{"0":1},"y":{"0":0}}'))).toContain(
      "orient='records'",
    );
  });
});
