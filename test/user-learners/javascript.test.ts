// JavaScript learners, and the rule that a process runs only the user code that its options name.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, it } from 'vitest';
import { evaluate, experiment, resume, select, train, tune, type RunResult } from '../../api/index.ts';
import { runCli, writeTestFile } from '../support/cli.ts';
import { startCli } from '../support/process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

/**
 * Writes the file `loaded` to its directory when it is imported. Predicts `big` if x is at least the setting `from`.
 */
const THRESHOLD_LEARNER_SOURCE = `
import { writeFileSync } from 'node:fs';
import { offset } from './offset.mjs';
writeFileSync(new URL('loaded', import.meta.url), '');
export const fit = ({ settings: { from = 0 } }) => ({
  predict: (rows) => rows.map(([x]) => (x + offset >= from ? 'big' : 'small')),
});`;

const CSV_LINES = [
  'x,noise,size',
  ...Array.from({ length: 40 }, (_, x) => `${x + 0.5},${(x * 7) % 5},${x < 10 ? 'small' : 'big'}`),
];

function createFixture(source = THRESHOLD_LEARNER_SOURCE): {
  directory: string;
  dataPath: string;
  learner: URL;
  options: { db: string; threads: number };
} {
  const directory = createTempDirectory();
  writeTestFile(directory, 'offset.mjs', 'export const offset = 0;');
  const learner = pathToFileURL(writeTestFile(directory, 'custom.mjs', source));
  const options = { db: join(directory, 'featfarm.db'), threads: 1 };
  return {
    directory,
    dataPath: writeTestFile(directory, 'data.csv', CSV_LINES.join('\n')),
    learner,
    options,
  };
}

describe('a JavaScript learner', () => {
  it('selects with the example', async () => {
    const { dataPath, options } = createFixture();
    const result = await select(dataPath, {
      ...options,
      learner: `${resolve('examples/naive-bayes')}.mjs`,
      folds: 4,
    });
    expect(result).toMatchObject({ learner: './naive-bayes.mjs', features: ['x'], failures: { count: 0 } });
    expect(result.score).toBeLessThan(result.baselines!.guess.score / 2);
  });

  it('is tuned on a grid, which is required', async () => {
    const { dataPath, learner, options } = createFixture();
    await expect(tune(dataPath, { ...options, learner })).rejects.toThrow(/no default grid. Specify --grid/);
    const result = await tune(dataPath, {
      ...options,
      learner,
      grid: { from: [0, 10, 30] },
      metric: 'accuracy',
    });
    expect(result).toMatchObject({ settings: { from: 10 }, score: 1 });
  });

  it('supports regression with row weights', async () => {
    const { learner, options } = createFixture(`export function fit({ y, weights }) {
      const mean = y.reduce((sum, value, row) => sum + value * weights[row], 0) / weights.reduce((a, b) => a + b);
      return { predict: (rows) => rows.map(() => mean) };
    }`);
    const rows = [0, 4, 8, 12].map((y, x) => ({ x, y, weight: 1 + 2 * (x % 2), fold: x >> 1 }));
    const roles = { target: 'y', weight: 'weight', foldColumn: 'fold', task: 'regression' } as const;
    expect((await evaluate(rows, { ...options, ...roles, learner, metric: 'mae' })).foldScores).toEqual([
      8, 8,
    ]);
  });

  it('does not reuse cached scores after an edit to a file that it imports', async () => {
    const { directory, dataPath, learner, options } = createFixture();
    const evaluateScore = async (): Promise<number> =>
      (await evaluate(dataPath, { ...options, learner, settings: { from: 10 }, folds: 2 })).score;
    expect(await evaluateScore()).toBe(1);
    writeTestFile(directory, 'offset.mjs', 'export const offset = 10;');
    expect(await evaluateScore()).toBe(0.75);
  });

  it.each([
    [
      'export const fit = () => {\n  throw new RangeError("invalid value");\n}',
      /RangeError: invalid value\n.*custom\.mjs:2/,
    ],
    ['export const fit = () => ({ predict: () => ["big"] })', /predict returned 1 values? for 20 rows/],
    [
      'export const fit = () => ({ predict: (x) => x.map(() => 1) })',
      /predict returned 1, which is not one of the strings in y/,
    ],
    ['export default 1', /must export a function named fit/],
    ['import "absent-package"', /Cannot find package 'absent-package'/],
  ])('reports the error in: %s', async (source, message) => {
    const { dataPath, learner, options } = createFixture(source);
    await expect(evaluate(dataPath, { ...options, learner, folds: 2 })).rejects.toThrow(message);
  });

  it('keeps its output out of stdout, and gets a seeded Math.random', async () => {
    const { directory, dataPath } = createFixture(`export function fit() {
      console.log('drew', Math.random());
      return { predict: (rows) => rows.map(() => 'big') };
    }`);
    const { stdout, stderr } = await runCli(
      directory,
      'evaluate',
      dataPath,
      '--learner',
      './custom.mjs',
      '--threads=2',
      '--json',
    );
    expect((JSON.parse(stdout) as RunResult).score).toBe(0.75);
    expect(stderr.match(/The learner printed: drew/g)).toHaveLength(1);
  });
});

describe('code that the caller did not name', () => {
  it('is not loaded for a stored run, which cannot be trained either', async () => {
    const { directory, dataPath, learner, options } = createFixture();
    const otherFixture = createFixture();
    const { run } = await evaluate(dataPath, { ...options, learner: otherFixture.learner });
    await expect(resume(options)).rejects.toMatchObject({ code: 'learner-not-named' });
    await expect(train(dataPath, { ...options, run })).rejects.toThrow(/contain no code.*--out/);
    await expect(train(dataPath, { learner })).rejects.toThrow(/contain no code.*--out/);
    expect(existsSync(join(directory, 'loaded'))).toBe(false);
    expect(await resume({ ...options, learner })).toMatchObject({ run, evaluations: { computed: 0 } });
  });

  it('is not loaded for an experiment file', async () => {
    const { directory, learner, options } = createFixture();
    const file = writeTestFile(
      directory,
      'plan.yaml',
      'train: data.csv\nstages:\n  - { name: custom, command: evaluate, learner: ./custom.mjs }\n',
    );
    await expect(experiment(file, options)).rejects.toThrow(/plan\.yaml:3: .*add --learner \.\/custom\.mjs/);
    expect(existsSync(join(directory, 'loaded'))).toBe(false);
    expect((await experiment(file, { ...options, learner })).stages[0].score).toBe(0.75);
  });

  it('is not loaded by a worker, and a worker with another version of it is rejected by name', async () => {
    const [{ directory, dataPath }, editedFixture] = [
      createFixture(),
      createFixture(`${THRESHOLD_LEARNER_SOURCE}// edited`),
    ];
    const remoteFlags = ['--threads=0', '--listen=127.0.0.1:0', '--join-file=join'];
    const run = startCli(directory, 'evaluate', dataPath, '--learner', './custom.mjs', ...remoteFlags);
    const workerArgs = ['worker', '--join=join', '--threads=1'];
    await startCli(directory, ...workerArgs, '--name=bare').waitForStderr(
      /worker bare does not offer \.\/custom\.mjs/,
    );
    await startCli(
      directory,
      ...workerArgs,
      '--name=edited',
      `--learner=${editedFixture.learner.href}`,
    ).waitForStderr(/worker edited has another version of \.\/custom\.mjs/);
    expect(existsSync(join(directory, 'loaded'))).toBe(false);
    await run.kill('SIGINT');
    expect(run.stderr).toMatch(/Continue with: featfarm resume \w+ --learner \.\/custom\.mjs --threads 0/);
  });
});
