// MaxEnt on tables of difficult shapes: sparse, nearly square, and with many values and classes.
import { join } from 'node:path';
import type { RunResult } from '../../api/index.ts';
import type { Dataset } from '../../shared/data/dataset.ts';
import { MaxEnt } from '../../worker/learners/maxent/learner.ts';
import {
  createFullCandidate,
  toOracleInput,
  generateTable,
  computeObjective,
  createSplit,
} from '../maxent/problems.ts';
import { runCliJson } from '../support/cli.ts';
import { runPython } from '../support/peers.ts';
import type { Comparison, Suite } from './suite.ts';
import { measureCpuTime, measureWallTime } from './timing.ts';

const PEER_SCRIPT = 'test/bench/linear_peer.py';
const CORE_COUNT = 2;
const learner = new MaxEnt();

async function evaluateSparse(csvPath: string, tempDirectory: string): Promise<Comparison> {
  const path = join(tempDirectory, 'sparse.csv');
  runPython(PEER_SCRIPT, { do: 'prepare', path, csv: csvPath });
  // For this job, the peer's worker processes cost more time than they save.
  const [peerScore, peerSeconds] = await measureWallTime(() =>
    runPython<number>(PEER_SCRIPT, { do: 'evaluate', path, jobs: 1 }),
  );
  const flags = [
    '--learner=maxent',
    '--metric=accuracy',
    '--target=y',
    '--fold-column=fold',
    `--threads=${CORE_COUNT}`,
  ];
  const [{ score }, featfarmSeconds] = await measureWallTime(() =>
    runCliJson<RunResult>(tempDirectory, 'evaluate', path, ...flags),
  );
  const note = `accuracy ${score.toFixed(4)}, peer ${peerScore.toFixed(4)}; whole processes`;
  return {
    job: 'evaluate, MaxEnt, basehock',
    peer: 'scikit-learn, sparse',
    peerSeconds,
    featfarmSeconds,
    note,
  };
}

async function measureFitSeconds(data: Dataset, repeatCount: number): Promise<number> {
  const split = createSplit(data);
  const runFit = (): unknown => [...learner.evaluate(split, [createFullCandidate(data)], false)];
  runFit();
  const [, seconds] = await measureCpuTime(() => Array.from({ length: repeatCount }, runFit));
  return seconds / repeatCount;
}

/** `similarTable` has nearly the same shape as `data`, so its fit should take about as long. */
async function compareFits(
  name: string,
  data: Dataset,
  similarTable: [name: string, data: Dataset],
  repeatCount: number,
): Promise<Comparison> {
  const split = createSplit(data);
  const peer = runPython<{ seconds: number; objective: number }>(PEER_SCRIPT, {
    do: 'fit',
    repeats: repeatCount,
    ...toOracleInput(split),
  });
  const objective = computeObjective(learner, split, createFullCandidate(data));
  return {
    job: `MaxEnt fit, ${name}`,
    peer: 'scikit-learn lbfgs',
    peerSeconds: peer.seconds,
    featfarmSeconds: await measureFitSeconds(data, repeatCount),
    note:
      `objective ${objective.toPrecision(6)} against ${peer.objective.toPrecision(6)}; processor time; ` +
      `${similarTable[0]}, featfarm takes ${(await measureFitSeconds(similarTable[1], repeatCount)).toPrecision(3)} s`,
  };
}

export const suite: Suite = async function* ({ tables, tempDirectory }) {
  if (tables) yield evaluateSparse(join(tables, 'basehock.csv.gz'), tempDirectory);
  const createSquareTable = (numericCount: number): Dataset =>
    generateTable({ rowCount: 625, classCount: 2, numericCount, signal: 0.1 });
  yield compareFits(
    '500 rows, 250 numeric columns',
    createSquareTable(250),
    ['with 270 columns', createSquareTable(270)],
    200,
  );
  const createManyClassTable = (numericCount: number): Dataset =>
    generateTable({ rowCount: 25_000, classCount: 300, numericCount, cardinalities: [5000, 20] });
  yield compareFits(
    '20,000 rows, 300 classes, 1 numeric column, 5,000 symbolic values',
    createManyClassTable(1),
    ['without the numeric column', createManyClassTable(0)],
    1,
  );
};
