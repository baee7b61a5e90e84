import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import type { ModelSummary, RunResult } from '../../api/index.ts';
import { runCli, runCliJson, writeTestFile } from '../support/cli.ts';
import { generateCorpusText, generateTableCsv } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

it("trains a run's best candidate, and reproduces the run's test score", async () => {
  const directory = createTempDirectory();
  const documents = generateCorpusText({ tokenCount: 4000 }).split(/(?=^-DOCSTART-)/m);
  const testText = documents.slice(0, 5).join('');
  writeTestFile(directory, 'train', documents.slice(5).join(''));
  writeTestFile(directory, 'test', testText);
  const candidateFlags = [
    '--feature-set',
    'rich',
    '--features',
    'pos_FOCUS,suffix4_*,run*',
    '--set',
    'decode=viterbi',
  ];
  const run = await runCliJson<RunResult>(
    directory,
    'evaluate',
    'train',
    '--test',
    'test',
    '--threads',
    '1',
    ...candidateFlags,
  );
  const model = await runCliJson<ModelSummary>(directory, 'train', 'train', '--model', 'm', '--run');
  expect(model).toMatchObject({ learner: 'maxent', features: run.features, settings: run.settings });

  const { stdout } = await runCli(directory, 'predict', 'test', '--model', 'm');
  expect(stdout.replace(/ \S+$/gm, '')).toBe(testText);
  writeTestFile(directory, 'tagged', stdout);
  expect((await runCliJson<{ f1: number }>(directory, 'score', 'tagged')).f1).toBeCloseTo(run.score, 10);
});

it("prints a table in the input's CSV dialect, with probabilities before the prediction", async () => {
  const directory = createTempDirectory();
  writeTestFile(directory, 'train.csv', generateTableCsv({ numericCount: 2 }));
  writeTestFile(directory, 'new.csv', 'note;n1;n0\n"a;b";0,5;0,3\nc;1,5;-0,3\n');
  await runCliJson(directory, 'train', 'train.csv', '--model', 'm', '--timbl', '-k3');
  const { stdout } = await runCli(directory, 'predict', 'new.csv', '--model', 'm', '--probabilities');
  expect(stdout).toMatch(
    /^note;n1;n0;p_k0;p_k1;prediction\n"a;b";0,5;0,3;[\d.]+;[\d.]+;k[01]\nc;1,5;-0,3;.*\n$/,
  );
});

it('overwrites neither the input file nor, on failure, an existing model', async () => {
  const directory = createTempDirectory();
  writeTestFile(directory, 'train.csv', generateTableCsv());
  writeTestFile(directory, 'm', 'earlier');
  const overwriteResult = await runCli(directory, 'train', 'train.csv', '--model', 'train.csv');
  const failedResult = await runCli(directory, 'train', 'train.csv', '--model', 'm', '--learner', 'crf');
  expect([overwriteResult.status, failedResult.status]).toEqual([2, 2]);
  expect(readFileSync(join(directory, 'train.csv'), 'utf8')).toBe(generateTableCsv());
  expect(readFileSync(join(directory, 'm'), 'utf8')).toBe('earlier');
});
