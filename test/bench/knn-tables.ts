// k-NN on sparse columns against scikit-learn, and single-row latency of a loaded model of a million rows.
import { join } from 'node:path';
import type { RunResult } from '../../api/index.ts';
import type { Column, Dataset } from '../../shared/data/dataset.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { learner } from '../../worker/learners/knn/learner.ts';
import { createCandidate, splitAtRow } from '../knn/splits.ts';
import { runCliJson } from '../support/cli.ts';
import { runPython } from '../support/peers.ts';
import type { Comparison, Suite } from './suite.ts';
import { measureWallTime } from './timing.ts';

const MODEL_ROW_COUNT = 1_000_000;
const CALL_COUNT = 500;
const BUDGET_SECONDS = 0.002;

/** Times both as whole processes. The peer is fastest on one core, because its workers are slow to start. */
async function compareOnBasehock(
  tablesDirectory: string,
  tempDirectory: string,
  metric: 'cosine' | 'manhattan',
): Promise<Comparison> {
  const path = join(tablesDirectory, 'basehock.csv.gz');
  const [peerScore, peerSeconds] = await measureWallTime(() =>
    runPython<number>(join(import.meta.dirname, 'knn_peer.py'), { path, metric }),
  );
  const flags = [
    '--learner=knn',
    '--metric=accuracy',
    `--db=${metric}.db`,
    ...(metric === 'cosine' ? ['--set=metric=cosine'] : []),
  ];
  const [{ score }, featfarmSeconds] = await measureWallTime(() =>
    runCliJson<RunResult>(tempDirectory, 'evaluate', path, ...flags),
  );
  return {
    job: `evaluate basehock, k-NN, ${metric === 'cosine' ? metric : 'default metric'}`,
    peer: 'scikit-learn, sparse',
    peerSeconds,
    featfarmSeconds,
    note: `accuracy ${score.toFixed(4)} with gain ratio, peer ${peerScore.toFixed(4)} without`,
  };
}

/** The class depends on the first two columns, with noise. */
function generateTable(numericCount: number, symbolicCount: number): Dataset {
  const [rowCount, random] = [MODEL_ROW_COUNT + CALL_COUNT + 1, createRandom(1)];
  const values = ['a', 'b', 'c', 'd'];
  const cells = range(numericCount + symbolicCount).map(() =>
    new Float64Array(rowCount).map(() => 4 * random()),
  );
  const columns = cells.map((numbers, index): Column =>
    index < numericCount
      ? { kind: 'numeric', name: `x${index}`, numbers }
      : { kind: 'symbolic', name: `x${index}`, codes: new Uint8Array(numbers), size: 4, values },
  );
  const codes = new Uint8Array(rowCount).map((_, row) => (cells[0][row] + cells[1][row]) / 3 + random());
  return { rows: rowCount, columns, target: { kind: 'symbolic', name: 'class', codes, size: 4, values } };
}

async function measureSingleRowLatency(numericCount: number, symbolicCount: number): Promise<Comparison> {
  const data = generateTable(numericCount, symbolicCount);
  const { train, test } = splitAtRow(data, MODEL_ROW_COUNT);
  const candidate = createCandidate(data, {});
  const model = learner.fit(data, train, candidate);
  const [firstRow, ...remainingRows] = Array.from(test, (row) =>
    selectRows(data, candidate.features, Uint32Array.of(row)),
  );
  const predictRow = (row: Dataset): unknown => learner.predict(model, candidate.settings, row, true);
  const [, firstSeconds] = await measureWallTime(() => predictRow(firstRow));
  const [, seconds] = await measureWallTime(() => remainingRows.map(predictRow));
  return {
    job: `k-NN, one row through a loaded model of 1,000,000 × (${numericCount} numbers, ${symbolicCount} categories)`,
    peer: 'a budget of 2 ms',
    peerSeconds: BUDGET_SECONDS,
    featfarmSeconds: seconds / CALL_COUNT,
    note: `the learner alone, mean of ${CALL_COUNT} calls; the first call took ${firstSeconds.toFixed(2)} s`,
  };
}

export const suite: Suite = async function* ({ tables, tempDirectory }) {
  yield measureSingleRowLatency(8, 2);
  yield measureSingleRowLatency(0, 6);
  if (!tables) return;
  yield compareOnBasehock(tables, tempDirectory, 'cosine');
  yield compareOnBasehock(tables, tempDirectory, 'manhattan');
};
