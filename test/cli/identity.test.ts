// Runs and rows are identified correctly: which run `train --run` uses, and which rows an output refers to.
import { copyFileSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, resume, select, train } from '../../api/index.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { formatSuggestion } from '../../shared/text/names.ts';
import { runCli, runCliJson, writeTestFile } from '../support/cli.ts';
import { generateTableRows, generateTableCsv } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

describe('train --run', () => {
  it('uses the run on its own data, not one on a file of the same name in another directory', async () => {
    const [firstDirectory, secondDirectory, storeDirectory] = [
      createTempDirectory(),
      createTempDirectory(),
      createTempDirectory(),
    ];
    const dbFlags = ['--db', join(storeDirectory, 'shared.db')];
    for (const [directory, informativeColumn] of [
      [firstDirectory, 'n0'],
      [secondDirectory, 'n3'],
    ]) {
      writeTestFile(
        directory,
        'data.csv',
        generateTableCsv({ numericCount: 4, informativeColumns: [informativeColumn] }),
      );
      await runCliJson(directory, 'select', 'data.csv', '--max-features', '1', ...dbFlags);
    }
    const trainArgs = ['train', 'data.csv', '--model', 'm', ...dbFlags, '--run'];
    expect(await runCliJson(firstDirectory, ...trainArgs)).toMatchObject({ features: ['n0'] });

    writeTestFile(storeDirectory, 'data.csv', generateTableCsv({ numericCount: 4, seed: 9 }));
    expect(await runCli(storeDirectory, ...trainArgs)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no run on data.csv') as string,
    });
    renameSync(join(firstDirectory, 'data.csv'), join(storeDirectory, 'data.csv'));
    expect(await runCliJson(storeDirectory, ...trainArgs)).toMatchObject({ features: ['n0'] });
  });

  it('rejects options that apply only to a run', async () => {
    await expect(train('examples/pumps.csv', { holdout: 0.2 } as object)).rejects.toThrow(
      '"holdout" does not apply to train',
    );
  });
});

it('a run that its time budget stopped always returns the same result', async () => {
  const store = { db: join(createTempDirectory(), 'featfarm.db'), threads: 1 };
  const budgetOptions = { ...store, search: 'sffs', maxSeconds: 1e-6 } as const;
  const { run, features, foldScores, stoppedBy } = await select('examples/pumps.csv', budgetOptions);
  // The cache now holds the rest of the search path, which a replay would follow without computing.
  expect((await select('examples/pumps.csv', { ...store, search: 'sffs' })).features).not.toEqual(features);
  for (const repeated of [await resume({ ...store, run }), await select('examples/pumps.csv', budgetOptions)])
    expect(repeated).toMatchObject({ run, features, foldScores, stoppedBy });
});

it("predictions have the file's row numbers", async () => {
  const directory = createTempDirectory();
  copyFileSync('test/fixtures/inputs/gaps.csv', join(directory, 'gaps.csv'));
  await evaluate(join(directory, 'gaps.csv'), {
    db: join(directory, 'db'),
    predictions: join(directory, 'out'),
  });
  const rowNumbers = readFileSync(join(directory, 'out'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => parseInt(line));
  expect(rowNumbers).toEqual(range(197).map((row) => row + 4));
});

it('a holdout names the folds of the fold column that it holds out', async () => {
  const [names, ...rows] = generateTableRows({ rowCount: 100, numericCount: 2 });
  const lines = [['site', ...names], ...rows.map((cells, row) => [`site${row % 5}`, ...cells])];
  const directory = createTempDirectory();
  writeTestFile(directory, 'table.csv', lines.join('\n'));
  const { stdout } = await runCli(
    directory,
    'evaluate',
    'table.csv',
    '--fold-column',
    'site',
    '--holdout',
    '0.2',
    '--predictions',
    'out',
  );
  const firstRowNumber = parseInt(readFileSync(join(directory, 'out'), 'utf8'));
  expect(stdout).toContain(`20 held-out rows of fold site${(firstRowNumber - 1) % 5}`);
});

it.each([
  ['precission', ['precision', 'recall'], 'precision'],
  ['ROC_AUC', ['roc-auc'], 'roc-auc'],
  ['knm', ['knn', 'crf'], 'knn'],
  ['average-precision', ['precision', 'recall'], undefined],
  ['threshold', ['C'], undefined],
  ['k', ['C'], undefined],
])('"%s" among %j suggests %s', (input, validNames, expected) => {
  expect(formatSuggestion(input, validNames)).toBe(expected ? ` Did you mean "${expected}"?` : '');
});
