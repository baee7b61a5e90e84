// Times `select` through each entry point. For Python the time is that of `fit`; for the others, of the process.
import { execFile } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { formatTable } from '../../cli/format/table.ts';
import { runCliJson, CLI_PATH, writeTestFile } from '../support/cli.ts';
import { PYTHON } from '../support/peers.ts';
import { generateTableCsv, type TableOptions } from '../support/synthetic.ts';
import { spawnCli, waitForOutput, REMOTE_FLAGS } from './farm-processes.ts';
import type { Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const execFileAsync = promisify(execFile);
const SMALL_TABLE: TableOptions = { rowCount: 500, numericCount: 12, categoricalCount: 3, seed: 11 };
const LARGE_TABLE: TableOptions = { rowCount: 100_000, numericCount: 40, categoricalCount: 10, seed: 12 };
const LIGHTGBM = { learner: 'python:lightgbm.LGBMClassifier', python: PYTHON, folds: 5, maxFeatures: 8 };

const JOBS: [name: string, recipe: TableOptions, options: Record<string, string | number>][] = [
  ['MaxEnt, 500 × 15', SMALL_TABLE, {}],
  ['MaxEnt, 100,000 × 50', LARGE_TABLE, {}],
  ['MaxEnt, 500 × 10,000', { rowCount: 500, numericCount: 10_000, seed: 13 }, {}],
  ['MaxEnt, 10,000 × 50, 20 classes', { ...LARGE_TABLE, rowCount: 10_000, classCount: 20 }, {}],
  ['Ridge, 500 × 15', SMALL_TABLE, { target: 'n0' }],
  ['Ridge, 100,000 × 50', LARGE_TABLE, { target: 'n0' }],
  ['k-NN, 500 × 15', SMALL_TABLE, { learner: 'knn' }],
  ['k-NN, 10,000 × 50', { ...LARGE_TABLE, rowCount: 10_000 }, { learner: 'knn' }],
  ['LightGBM, 500 × 15', SMALL_TABLE, LIGHTGBM],
  ['LightGBM, 10,000 × 50', { ...LARGE_TABLE, rowCount: 10_000 }, LIGHTGBM],
];

const SELECTOR_SCRIPT = `
import json, sys, time, pandas
from featfarm import FeatureSelector
X, options = pandas.read_csv(sys.argv[1]), json.loads(sys.argv[2])
y = X.pop(options.pop("target", "class"))
model = __import__("lightgbm").LGBMClassifier() if options.pop("python", None) and options.pop("learner") else None
selector = FeatureSelector(model, cv=options.pop("folds", 10), max_features=options.pop("maxFeatures", None), options=options)
start = time.perf_counter()
selector.fit(X, y)
print(time.perf_counter() - start)`;

function formatFlags(options: object): string[] {
  return Object.entries(options).map(
    ([name, value]) => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}=${value}`,
  );
}

// oxlint-disable-next-line require-yield -- The suite has no peer, and prints a separate table.
export const suite: Suite = async function* ({ tempDirectory }) {
  symlinkSync(CLI_PATH, join(tempDirectory, 'featfarm'));
  const env = { ...process.env, PATH: `${tempDirectory}:${process.env.PATH}`, PYTHONPATH: resolve('python') };
  const rows: string[][] = [];
  for (const [index, [name, recipe, options]] of JOBS.entries()) {
    const cwd = join(tempDirectory, String(index));
    mkdirSync(cwd);
    const path = writeTestFile(cwd, 'data.csv', generateTableCsv(recipe));
    const runSelect = (...extraFlags: string[]): Promise<unknown> =>
      runCliJson(cwd, 'select', path, ...formatFlags(options), ...extraFlags);
    const script = `await (await import(${JSON.stringify(resolve('dist/api/index.js'))})).select('data.csv', ${JSON.stringify({ ...options, db: 'library.db' })})`;
    const workerFlags = 'python' in options ? formatFlags({ learner: options.learner, python: PYTHON }) : [];
    const entryPoints = [
      () => runSelect(),
      () => execFileAsync(process.execPath, ['--input-type=module', '-e', script], { cwd }),
      () =>
        Promise.all([
          runSelect('--db=remote.db', ...REMOTE_FLAGS),
          waitForOutput(spawnCli(cwd, 'worker', '--join=join.json', ...workerFlags)),
        ]),
    ];
    const seconds: number[] = [];
    for (const runEntryPoint of entryPoints) seconds.push((await measureWallTime<unknown>(runEntryPoint))[1]);
    seconds.push(
      Number(
        (await execFileAsync(PYTHON, ['-c', SELECTOR_SCRIPT, path, JSON.stringify(options)], { cwd, env }))
          .stdout,
      ),
    );
    rows.push([name, ...seconds.map((duration) => duration.toFixed(2))]);
    console.error(rows.at(-1)!.join('  '));
  }
  console.log(formatTable(['select (s)', 'command', 'library', 'remote worker', 'Python'], rows));
};
