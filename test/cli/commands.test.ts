// The command line, as real processes.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { FileScore, RunResult } from '../../api/index.ts';
import { formatSettings } from '../../shared/learners/candidate.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import { runCli, runCliJson, writeTestFile } from '../support/cli.ts';
import { generateCorpusText, generateTableCsv } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

function createDataDirectory(): string {
  const directory = createTempDirectory();
  writeTestFile(
    directory,
    'table.csv',
    generateTableCsv({ rowCount: 300, numericCount: 5, categoricalCount: 2 }),
  );
  writeTestFile(directory, 'train', generateCorpusText({ tokenCount: 2000 }));
  writeTestFile(
    directory,
    'test',
    generateCorpusText({ tokenCount: 2600 })
      .slice(generateCorpusText({ tokenCount: 2000 }).length)
      .replace(/^[^]*?\n\n/, ''),
  );
  return directory;
}

describe('select', () => {
  it('finds the informative columns of a table with no flags, and computes nothing the second time', async () => {
    const directory = createDataDirectory();
    const first = await runCliJson<RunResult>(directory, 'select', 'table.csv');
    expect(first).toMatchObject({
      metric: 'brier',
      rows: 300,
      scoreKind: 'selection',
      settings: { C: 1 },
    });
    expect(first.features).toEqual(expect.arrayContaining(['n0', 'n1', 'n2', 'c0', 'c1']));
    expect(first.foldScores).toHaveLength(10);
    expect(first.score).toBe(mean(first.foldScores));

    const repeated = await runCliJson<RunResult>(directory, 'select', 'table.csv', '--threads', '1');
    const { run, features, foldScores, evaluations } = first;
    const cachedCount = evaluations.computed + evaluations.cached;
    expect(repeated).toMatchObject({
      run,
      features,
      foldScores,
      evaluations: { computed: 0, cached: cachedCount },
    });
  });

  it("fixes a corpus's word and POS features, labels the kind of each score, and logs to standard error", async () => {
    const featureFlags = ['--features', 'suffix_FOCUS,firstCap_FOCUS,isURL_R2'];
    const { status, stdout, stderr } = await runCli(
      createDataDirectory(),
      'select',
      'train',
      ...featureFlags,
      '--folds',
      '3',
      '--holdout',
      '0.2',
    );
    expect(status).toBe(0);
    expect(stdout).toMatch(/^Target +tag .*\nFeatures +word_L2,.*pos_R2,.*suffix_FOCUS/);
    expect(stdout).toMatch(/^Score +f1 \d+\.\d\d ± .*optimistic/m);
    expect(stdout).toMatch(/^Test score +f1 .*held-out rows; unbiased/m);
    const messages = stderr
      .trim()
      .split('\n')
      .map((line) => (JSON.parse(line) as { msg: string }).msg);
    expect(messages).toEqual(expect.arrayContaining(['Starting the run', 'Step']));
  });

  it('writes the table with only the selected columns', async () => {
    const directory = createDataDirectory();
    const { features } = await runCliJson<RunResult>(
      directory,
      'select',
      'table.csv',
      '--max-features',
      '2',
      '--out',
      'few.csv',
    );
    expect(readFileSync(join(directory, 'few.csv'), 'utf8').split('\n')[0]).toBe(`${features.join()},class`);
  });
});

describe('evaluate', () => {
  it('scores a test file, and writes predictions that score the same', async () => {
    const directory = createDataDirectory();
    const flags = [
      '--features',
      'word_*,suffix_FOCUS,firstCap_FOCUS',
      '--test',
      'test',
      '--predictions',
      'out',
    ];
    const result = await runCliJson<RunResult>(directory, 'evaluate', 'train', ...flags);
    const fileScore = await runCliJson<FileScore>(directory, 'score', 'out');
    expect(result.scoreKind).toBe('test');
    expect([fileScore.f1, fileScore.rows]).toEqual([result.score, result.test?.rows]);
    expect(fileScore.correct).toBeGreaterThan(0);
  });

  it('writes one prediction per row under cross-validation', async () => {
    const directory = createDataDirectory();
    const result = await runCliJson<RunResult>(directory, 'evaluate', 'table.csv', '--predictions', 'out');
    const fileScore = await runCliJson<FileScore>(directory, 'score', 'out');
    expect(fileScore.rows).toBe(300);
    expect(fileScore.accuracy).toBeCloseTo(result.score, 12);
  });

  it("accepts a result's settings as JSON, as text and as TiMBL options", async () => {
    const directory = createDataDirectory();
    const runEvaluate = (...flags: string[]): Promise<RunResult> =>
      runCliJson(directory, 'evaluate', 'train', '--features', 'word_*,suffix_FOCUS', ...flags);
    const { run, settings, spelling } = await runEvaluate('--timbl', '-mJ -w1 -k7 -dID');
    expect(settings).toMatchObject({ k: 7, metric: 'jeffrey' });
    for (const flags of [
      ['--set', JSON.stringify(settings)],
      ['--set', formatSettings(settings)],
      ['--timbl', spelling!],
    ])
      expect(await runEvaluate('--learner', 'knn', ...flags)).toMatchObject({
        run,
        evaluations: { computed: 0 },
      });
  });
});

describe('tune', () => {
  it("shows each round of the user's grid", async () => {
    const gridFlags = [
      '--grid',
      'k=1,3,5,7,9,metric=overlap,mvdm',
      '--features',
      'word_FOCUS,suffix_FOCUS,firstCap_FOCUS',
    ];
    const { stdout } = await runCli(createDataDirectory(), 'tune', 'train', '--learner', 'knn', ...gridFlags);
    expect(stdout).toMatch(
      /^Target +tag .*\nRound 1 +train 5\d\d, test [\d,]+ rows: \d+ of 10 settings survive/,
    );
    expect(stdout).toMatch(/^TiMBL +-m/m);
  });
});

it("scores a table's predictions by class, not in conlleval's format", async () => {
  const directory = createTempDirectory();
  const { stdout } = await runCli(
    directory,
    'score',
    writeTestFile(directory, 'p.csv', 'y,predicted\na,a\na,b\nb,b\nb,b\n'),
  );
  expect(stdout).toMatch(/^4 rows, accuracy 75.00\n\nclass .*\na +2 +1 +100.00 +50.00 +66.67\n/);
});

describe('invalid usage', () => {
  it.each([
    ['select missing.csv', /missing\.csv/],
    ['select train --features sufix_FOCUS', /Did you mean "suffix_FOCUS"/],
    ['select train --max-features 4', /below the 10 fixed features/],
    ['select train --search exhaustive', /more than 100000 subsets/],
    ['select table.csv --folds 1', /--folds must be an integer from 2/],
    ['select table.csv --folds ten', /must be an integer/],
    ['select table.csv --folds 400', /Cannot make 400 folds from 300 rows/],
    ['evaluate table.csv --set C=-1', /\bC\b/],
    ['evaluate table.csv --predictions table.csv', /would overwrite the input/],
    ['evaluate train --function-words table.csv --predictions table.csv', /would overwrite the input/],
    ['features train --function-words table.csv --out table.csv', /would overwrite the input/],
    ['features table.csv --out ./table.csv', /would overwrite the input/],
    ['resume', /no store at featfarm\.db/],
    ['choose table.csv', /unknown command/],
  ])('%s exits with 2 and names the cause', async (command, message) => {
    const directory = createDataDirectory();
    const { status, stdout, stderr } = await runCli(directory, ...command.split(' '));
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    if (!command.includes('400')) expect(existsSync(join(directory, 'featfarm.db'))).toBe(false);
  });
});
