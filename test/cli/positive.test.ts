// The choice of the positive class for two-class metrics.
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate } from '../../api/index.ts';
import type { RunResult } from '../../coordinator/assessment/result.ts';
import { resolvePositiveClass } from '../../shared/targets/positive.ts';
import { runCli, runCliJson } from '../support/cli.ts';
import { encodeColumn } from '../support/columns.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const getInputPath = (name: string): string => resolve('test/fixtures/inputs', name);
const createStoreOptions = (): { db: string; threads: number } => ({
  db: join(createTempDirectory(), 'featfarm.db'),
  threads: 1,
});

describe('the positive class', () => {
  it.each([
    [['+1', '+1', '-1'], '+1'],
    [['2', '10', '10'], '10'],
    [['Yes', 'Yes', 'No'], 'Yes'],
    [['false', 'true', 'true'], 'true'],
    [['stayed', 'stayed', 'churned'], 'churned'],
    [['a', 'b', 'c'], undefined],
  ])('of %j is %s', (cells, expected) => {
    expect(resolvePositiveClass({ rows: 3, columns: [], target: encodeColumn('class', cells) })).toBe(
      expected,
    );
  });

  it('is on the first line of the result, and can be set with --positive', async () => {
    const directory = createTempDirectory();
    const command = ['evaluate', getInputPath('bad-good.csv'), '--metric', 'recall'];
    expect((await runCli(directory, ...command)).stdout).toMatch(/^Target +\w+.*positive class "bad"/);
    const [bad, good] = [
      await runCliJson<RunResult>(directory, ...command),
      await runCliJson<RunResult>(directory, ...command, '--positive', 'good'),
    ];
    expect([bad.positive, good.positive]).toEqual(['bad', 'good']);
    expect(bad.warnings.map(({ code }) => code)).toEqual(['no-better-than-guessing']);
    expect(bad.score).toBeCloseTo(0.2, 1);
    expect(good.score).toBeCloseTo(0.9833, 4);
    expect((await runCli(directory, ...command, '--positive', 'bda')).stderr).toContain(
      'Did you mean "bad"?',
    );
  });

  it('is a class, though it looks like a chunk tag', async () => {
    expect(
      await evaluate(getInputPath('cells.csv'), { ...createStoreOptions(), metric: 'recall' }),
    ).toMatchObject({
      positive: 'T-cell',
      score: 0.125,
    });
  });

  it('is determined by the training data, whatever classes the test file adds', async () => {
    const { positive, score, classes, warnings } = await evaluate(getInputPath('fraud-train.csv'), {
      ...createStoreOptions(),
      metric: 'f1',
      test: getInputPath('fraud-test.csv'),
    });
    expect(score).toBeCloseTo(3 / 14, 10);
    expect(score).toBe(classes.find(({ name }) => name === positive)!.f1);
    expect(warnings.map(({ code }) => code)).toContain('unseen-classes');
  });
});
