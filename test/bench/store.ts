// The store's size per candidate, and the process time of queries on a million subsets, compared with their budgets.
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { results } from '../../api/index.ts';
import { addSyntheticRun, addSyntheticSearch } from '../store/synthetic-runs.ts';
import { CLI_PATH } from '../support/cli.ts';
import type { Comparison, Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const MAX_QUERY_SECONDS = 0.5;
const MAX_REPORT_SECONDS = 3;
const MAX_CANDIDATE_BYTES = 400;
const REPEAT_COUNT = 3;

async function timeCommand(
  job: string,
  maxSeconds: number,
  db: string,
  args: readonly string[],
): Promise<Comparison> {
  const runCommand = (): unknown =>
    execFileSync(process.execPath, [CLI_PATH, ...args, '--db', db], { stdio: 'pipe' });
  const seconds: number[] = [];
  while (seconds.length < REPEAT_COUNT) seconds.push((await measureWallTime(runCommand))[1]);
  return {
    job,
    peer: 'time allowed',
    peerSeconds: maxSeconds,
    featfarmSeconds: Math.min(...seconds),
    note: `best of ${REPEAT_COUNT}`,
  };
}

/** The store's size after a five-step search on 1,000 columns, minus its size before the first step. */
async function* measureBytesPerCandidate(tempDirectory: string): AsyncGenerator<Comparison> {
  for (const [action, start] of [
    ['add', 0],
    ['add', 500],
    ['remove', 1000],
    ['remove', 500],
  ] as const) {
    const [emptyDb, fullDb] = ['empty', 'full'].map((name) =>
      join(tempDirectory, `${name}-${action}-${start}.db`),
    );
    await addSyntheticSearch(emptyDb, { action, start, steps: 0 });
    const candidateCount = await addSyntheticSearch(fullDb, { action, start, steps: 5 });
    yield {
      job: `store per candidate, ${action === 'add' ? 'forward' : 'backward'} from ${start} of 1,000 columns`,
      peer: 'bytes allowed',
      peerSeconds: MAX_CANDIDATE_BYTES,
      featfarmSeconds: (statSync(fullDb).size - statSync(emptyDb).size) / candidateCount,
      note: 'in bytes, with ten folds',
    };
  }
}

export const suite: Suite = async function* ({ tempDirectory }) {
  yield* measureBytesPerCandidate(tempDirectory);

  // Modelled on a corpus search: 100 features, of which 10 are fixed. No subset contains n99.
  const db = join(tempDirectory, 'million.db');
  await addSyntheticRun(db, { featureCount: 100, fixedCount: 10, maxFreeCount: 15, subsetCount: 1_000_000 });
  const [firstSubset, secondSubset] = results({ db, top: 2 }).results.map(({ features }) => features.join());
  const queries = {
    runs: ['runs'],
    'results, top 20': ['results'],
    'results, best per size': ['results', '--best-per-size'],
    'results, one exact subset': ['results', '--features', secondSubset],
    'results, a filter that few pass': ['results', '--with', 'n20,n40,n60,n80,n90'],
    'results, a filter that none pass': ['results', '--with', 'n?,n99'],
    'results, without 80 features': ['results', '--without', 'n1?,n2?,n3?,n4?,n5?,n6?,n7?,n8?'],
    'results, best per size that none pass': ['results', '--best-per-size', '--without', 'n9'],
    compare: ['compare', firstSubset, secondSubset],
  };
  for (const [job, args] of Object.entries(queries))
    yield timeCommand(`${job} (1,000,000 subsets)`, MAX_QUERY_SECONDS, db, args);

  const wideDb = join(tempDirectory, 'wide.db');
  await addSyntheticRun(wideDb, { featureCount: 20_000, subsetCount: 100_000, stepCount: 5 });
  const reportArgs = ['report', '--out', join(tempDirectory, 'report.html')];
  yield timeCommand('report (100,000 subsets of 20,000 features)', MAX_REPORT_SECONDS, wideDb, reportArgs);
};
