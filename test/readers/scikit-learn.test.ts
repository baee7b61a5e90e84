import { expect, test } from 'vitest';
import type { RunResult } from '../../api/index.ts';
import { runCliJson } from '../support/cli.ts';
import { hasPython } from '../support/peers.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { LEARNER_FLAGS, prepareTables, runTablePeer } from './table-peer.ts';

/** Each metric's name in scikit-learn, and the tolerance for a fold's score. */
const METRICS = {
  accuracy: ['accuracy', 1e-9],
  'balanced-accuracy': ['balanced_accuracy', 1e-9],
  'macro-f1': ['f1_macro', 1e-9],
  mcc: ['matthews_corrcoef', 1e-9],
  'roc-auc': ['roc_auc_ovr', 2e-3],
  'log-loss': ['neg_log_loss', 2e-3],
} as const;

type Metric = keyof typeof METRICS;

test.runIf(hasPython())("the CLI's fold scores match scikit-learn's on the same folds", async () => {
  const directory = createTempDirectory();
  const mixedTableOptions = {
    rowCount: 400,
    numericCount: 5,
    categoricalCount: 3,
    classCount: 3,
    noiseStandardDeviation: 1.5,
  };
  const [wine, cancer, mixed] = prepareTables(directory, ['wine', 'breast_cancer', mixedTableOptions]);
  const cases: { path: string; learner: 'maxent' | 'knn'; metrics: Metric[] }[] = [
    { path: mixed, learner: 'maxent', metrics: Object.keys(METRICS) as Metric[] },
    { path: wine, learner: 'maxent', metrics: ['accuracy'] },
    { path: cancer, learner: 'maxent', metrics: ['accuracy', 'roc-auc', 'log-loss'] },
    { path: cancer, learner: 'knn', metrics: ['accuracy', 'mcc'] },
  ];
  const expected = runTablePeer<number[][]>(
    cases.map(({ metrics, ...testCase }) => ({
      do: 'evaluate',
      ...testCase,
      scorings: metrics.map((name) => METRICS[name][0]),
    })),
  );
  for (const [caseIndex, { path, learner, metrics }] of cases.entries()) {
    for (const [index, metric] of metrics.entries()) {
      const flags = [
        '--fold-column',
        'fold',
        '--metric',
        metric,
        '--threads',
        '1',
        ...LEARNER_FLAGS[learner],
      ];
      const { foldScores } = await runCliJson<RunResult>(directory, 'evaluate', path, ...flags);
      const sign = metric === 'log-loss' ? -1 : 1;
      const absoluteErrors = expected[caseIndex][index].map((score, fold) =>
        Math.abs(sign * score - foldScores[fold]),
      );
      expect(Math.max(...absoluteErrors), `${learner} ${metric} on ${path}`).toBeLessThan(METRICS[metric][1]);
    }
  }
});
