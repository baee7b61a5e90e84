// How a search on the Dutch corpus scales with workers: npm run bench -- --corpus DIRECTORY farm
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { range } from '../../shared/statistics/descriptive.ts';
import { spawnCli, waitForOutput, REMOTE_FLAGS } from './farm-processes.ts';
import type { Suite } from './suite.ts';

const SEARCH_FLAGS = ['--search=sffs', '--features=firstCap_*,suffix_*', '--max-features=13'];

/** Times the whole search, start-up and data transfer included, on a new store. */
async function timeSearch(
  scratchDirectory: string,
  searchArgs: string[],
  workerCount: number,
): Promise<{ seconds: number; result: string }> {
  const directory = mkdtempSync(join(scratchDirectory, 'search-'));
  const startMs = performance.now();
  const coordinator = spawnCli(
    directory,
    ...searchArgs,
    '--json',
    ...(workerCount > 0 ? REMOTE_FLAGS : ['--threads=1']),
  );
  const workerOutputs = range(workerCount).map(() =>
    waitForOutput(spawnCli(directory, 'worker', '--join=join.json', '--threads=1', '--wait=60')),
  );
  const { features, foldScores } = JSON.parse(await waitForOutput(coordinator)) as Record<string, unknown>;
  const seconds = (performance.now() - startMs) / 1000;
  await Promise.all(workerOutputs);
  return { seconds, result: JSON.stringify([features, foldScores]) };
}

export const suite: Suite = async function* ({ corpus, tempDirectory }) {
  if (!corpus) return;
  const searchArgs = ['select', join(corpus, 'ned.train'), ...SEARCH_FLAGS];
  const measurements = [];
  for (const workerCount of [0, 1, 2])
    measurements.push(await timeSearch(tempDirectory, searchArgs, workerCount));
  if (new Set(measurements.map(({ result }) => result)).size > 1) throw new Error('The results differ');
  const [localSeconds, oneWorkerSeconds, twoWorkerSeconds] = measurements.map(({ seconds }) => seconds);
  const note = 'same subset and fold scores';
  yield {
    job: 'one remote worker',
    peer: 'one local thread',
    peerSeconds: localSeconds,
    featfarmSeconds: oneWorkerSeconds,
    note,
  };
  yield {
    job: 'two remote workers',
    peer: 'one remote worker',
    peerSeconds: oneWorkerSeconds,
    featfarmSeconds: twoWorkerSeconds,
    note,
  };
};
