// `select` with default flags on very wide tables with known informative columns, and on a tenth of the columns.
import { execFile } from 'node:child_process';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import type { RunResult } from '../../coordinator/assessment/result.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { CLI_PATH } from '../support/cli.ts';
import type { Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const INFORMATIVE_COLUMNS = [3, 1414, 2718, 5000, 9973];

function* generateDenseLines(columnCount: number): Generator<string> {
  const random = createRandom(1);
  yield `${range(columnCount)
    .map((column) => `x${column}`)
    .join()},y\n`;
  for (let row = 0; row < 500; row++) {
    const cells = range(columnCount).map(() => Math.round(200 * (random() + random() - 1)));
    yield `${cells.join()},${Number(sum(INFORMATIVE_COLUMNS.map((column) => cells[column])) > 100 * (random() - 0.5))}\n`;
  }
}

/** The density is 0.1%, except in the informative columns, each of which is non-zero in 10% of the rows. */
function* generateSparseLines(columnCount: number): Generator<string> {
  const random = createRandom(1);
  for (let row = 0; row < 100_000; row++) {
    const activeInformative = INFORMATIVE_COLUMNS.filter(() => random() < 0.1);
    const noiseColumns = range(columnCount / 1000)
      .map(() => 1 + Math.floor(random() * columnCount))
      .filter((column) => !INFORMATIVE_COLUMNS.includes(column));
    const cells = [...new Set([...activeInformative, ...noiseColumns])]
      .sort((a, b) => a - b)
      .map((column) => `${column}:1`);
    yield `${Number(random() < (activeInformative.length > 0 ? 0.9 : 0.1))} ${cells.join(' ')}\n`;
  }
}

export const suite: Suite = async function* ({ tempDirectory }) {
  for (const [job, file, generateLines] of [
    ['500 rows, dense', 'dense.csv', generateDenseLines],
    ['100,000 rows, sparse', 'sparse.libsvm', generateSparseLines],
  ] as const) {
    const runs: { seconds: number; note: string }[] = [];
    for (const columnCount of [10_000, 100_000]) {
      const path = join(tempDirectory, `${columnCount}${file}`);
      await pipeline(generateLines(columnCount), createWriteStream(path));
      const command = [
        '-f',
        '%M',
        process.execPath,
        CLI_PATH,
        'select',
        path,
        '--json',
        '--db',
        `${path}.db`,
      ];
      const [{ stdout, stderr }, seconds] = await measureWallTime(() =>
        promisify(execFile)('/usr/bin/time', command, { maxBuffer: Infinity }),
      );
      const { features } = JSON.parse(stdout) as RunResult;
      const recoveredFeatures = features.filter((name) =>
        INFORMATIVE_COLUMNS.includes(Number(/\d+/.exec(name)![0])),
      );
      const megabytes = Math.round(Number(stderr.trim().split('\n').at(-1)) / 1000);
      runs.push({
        seconds,
        note: `${megabytes} MB; ${recoveredFeatures.length} of ${INFORMATIVE_COLUMNS.length} informative among ${features.length} selected`,
      });
    }
    yield {
      job: `select, ${job}, 100,000 columns`,
      peer: '10,000 columns',
      peerSeconds: runs[0].seconds,
      featfarmSeconds: runs[1].seconds,
      note: runs[1].note,
    };
  }
};
