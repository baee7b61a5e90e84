// Python estimators get the same scores in featfarm as in scikit-learn, locally and on workers.
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { results } from '../../api/index.ts';
import { openUserLearners } from '../../api/user-learner.ts';
import type { Dataset } from '../../shared/data/dataset.ts';
import { SILENT_LOG } from '../../shared/diagnostics/log.ts';
import { makeFolds } from '../../shared/folds/folds.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import { findRows, TEST, TRAIN } from '../../shared/folds/split.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import { findMetric, scorePrediction } from '../../shared/metrics/metrics.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { loadLearner } from '../../worker/learners/index.ts';
import type { Learner, TrainTestSplit } from '../../worker/learners/learner.ts';
import {
  formatFoldScores,
  LOOPBACK_FLAGS,
  parseDeterministicResult,
  readStore,
  WORKER_ARGS,
} from '../cluster/processes.ts';
import { collectPredictions, createFirstSplit, SAMPLES } from '../contracts/samples.ts';
import { runCli } from '../support/cli.ts';
import { hasPython, PYTHON, runPython } from '../support/peers.ts';
import { startCli } from '../support/process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { writeMixedTable } from './support.ts';

const LEARNER = `python:${resolve('test/python/estimators.py')}:make_estimator`;

interface OracleCase {
  readonly kind: string;
  /** How the oracle encodes the table. */
  readonly encoding: 'native' | 'frame' | 'one-hot' | 'imputed';
  readonly metric: 'log-loss' | 'accuracy' | 'rmse';
  readonly weighted?: boolean;
  readonly settings?: Settings;
}

const ORACLE_CASES: OracleCase[] = [
  { kind: 'lightgbm', encoding: 'native', metric: 'log-loss' },
  { kind: 'lightgbm', encoding: 'native', metric: 'accuracy', weighted: true },
  { kind: 'lightgbm-regressor', encoding: 'native', metric: 'rmse' },
  { kind: 'xgboost', encoding: 'native', metric: 'log-loss' },
  { kind: 'histogram', encoding: 'native', metric: 'log-loss' },
  { kind: 'forest', encoding: 'one-hot', metric: 'accuracy' },
  { kind: 'forest', encoding: 'one-hot', metric: 'log-loss', settings: { max_depth: 2, bootstrap: false } },
  {
    kind: 'scaled',
    encoding: 'imputed',
    metric: 'log-loss',
    weighted: true,
    settings: { logisticregression__C: 0.1 },
  },
  { kind: 'encoding', encoding: 'frame', metric: 'log-loss' },
  { kind: 'ridge', encoding: 'imputed', metric: 'rmse', weighted: true },
  { kind: 'svm', encoding: 'imputed', metric: 'accuracy' },
];

let sharedLearnerPromise: Promise<Learner> | undefined;

/** One process serves all tests that need no farm. */
function getSharedLearner(): Promise<Learner> {
  return (sharedLearnerPromise ??= openUserLearners({ learner: LEARNER, python: PYTHON }, SILENT_LOG)
    .describe()
    .then((described) => loadLearner(described[0].name, described)));
}

async function computeFoldScores(
  path: string,
  { kind, metric, weighted, settings }: OracleCase,
): Promise<number[]> {
  const [target, otherTarget] = metric === 'rmse' ? ['amount', 'class'] : ['class', 'amount'];
  const roles = weighted ? { weight: 'weight', ignore: [otherTarget] } : { ignore: [otherTarget, 'weight'] };
  const { data } = await loadData(path, { target, foldColumn: 'fold', ...roles });
  const candidate = { features: range(data.columns.length), settings: { kind, ...settings } };
  const scores: number[] = [];
  for (const assignment of makeFolds(data, listAllRows(data), 3, 1)) {
    const split = { data, train: findRows(assignment, TRAIN), test: findRows(assignment, TEST) };
    const [prediction] = await collectPredictions(await getSharedLearner(), split, [candidate]);
    scores.push(scorePrediction(findMetric(metric), data, split.test, prediction));
  }
  return scores;
}

async function computeImportances(split: TrainTestSplit, kind: string): Promise<number[] | undefined> {
  const candidate = { features: range(split.data.columns.length), settings: { kind } };
  const explanation = await (await getSharedLearner()).explain!(split, candidate, true);
  return explanation && [...explanation.importances];
}

describe.runIf(hasPython())('a Python estimator', () => {
  it("matches scikit-learn's fold scores, with categories, missing values, weights and pipelines", async () => {
    const path = writeMixedTable(createTempDirectory());
    const expected = runPython<number[][]>(
      'test/python/oracle.py',
      ORACLE_CASES.map((oracleCase) => ({ path, ...oracleCase })),
    );
    for (const [caseIndex, oracleCase] of ORACLE_CASES.entries()) {
      const expectedScores = expected[caseIndex].map((score): unknown => expect.closeTo(score, 6));
      expect(await computeFoldScores(path, oracleCase), JSON.stringify(oracleCase)).toEqual(expectedScores);
    }
  });

  it('ranks the informative feature first, whatever its scale, if the estimator has importances', async () => {
    const { data } = createFirstSplit(SAMPLES.classes());
    const signal = Float64Array.from(listAllRows(data), (row) => 1000 * (row % 2) + (row % 5));
    const target = {
      kind: 'symbolic',
      name: 'y',
      codes: Uint8Array.from(listAllRows(data), (row) => row % 2),
      size: 2,
      values: ['a', 'b'],
    } as const;
    const split = createFirstSplit({
      ...data,
      target,
      columns: [...data.columns, { kind: 'numeric', name: 'signal', numbers: signal }],
    });
    for (const kind of ['lightgbm', 'xgboost', 'forest', 'scaled', 'svm']) {
      const importances = (await computeImportances(split, kind))!;
      expect([importances.length, importances.indexOf(Math.max(...importances))], kind).toEqual([6, 5]);
    }
    expect(await computeImportances(split, 'neighbours')).toBeUndefined();
    expect(await computeImportances(split, 'encoding')).toBeUndefined();
  });

  it('predicts the same with fit and predict as with evaluate, on a corpus and on sparse columns', async () => {
    const table = SAMPLES.classes();
    const columns = range(300).map((columnIndex) => {
      const rows = listAllRows(table).filter((row) => (row * 7 + columnIndex) % 23 === 0);
      return {
        kind: 'sparse',
        name: `s${columnIndex}`,
        length: table.rows,
        rows,
        numbers: Float64Array.from(rows, (row) => 1 + (row % 3)),
      } as const;
    });
    const learner = await getSharedLearner();
    for (const data of [SAMPLES.tags(), { ...table, columns: [...table.columns, ...columns] }] as Dataset[]) {
      for (const kind of ['xgboost', 'svm']) {
        const [split, features] = [createFirstSplit(data), range(data.columns.length)];
        const candidate = { features, settings: { kind } };
        const model = await learner.fit(data, split.train, candidate);
        const prediction = await learner.predict(
          model,
          candidate.settings,
          selectRows(data, features, split.test),
          true,
        );
        expect([prediction]).toEqual(await collectPredictions(learner, split, [candidate]));
      }
    }
  });

  it('gives the same scores on one thread as on two workers with a SIGKILL and a resume', async () => {
    const [localDirectory, farmDirectory] = [createTempDirectory(), createTempDirectory()];
    const learnerFlags = ['--learner', LEARNER, '--python', PYTHON];
    const selectArgs = [
      ...[
        'select',
        writeMixedTable(localDirectory),
        ...learnerFlags,
        '--grid',
        'kind=lightgbm,unseeded-forest',
      ],
      ...'--search genetic --population 4 --generations 4 --target class --ignore amount,weight --fold-column fold'.split(
        ' ',
      ),
    ];
    const singleThreadOutput = await startCli(
      localDirectory,
      ...selectArgs,
      '--threads',
      '1',
      '--json',
    ).waitForOutput();

    const coordinator = startCli(farmDirectory, ...selectArgs, ...LOOPBACK_FLAGS);
    const workers = range(2).map(() => startCli(farmDirectory, ...WORKER_ARGS, ...learnerFlags));
    await coordinator.waitForLog('Step');
    await coordinator.kill('SIGKILL');
    expect((await runCli(farmDirectory, 'resume')).stderr).toContain(
      'add --learner python:estimators.py:make_estimator',
    );
    const resumedOutput = await startCli(
      farmDirectory,
      'resume',
      ...learnerFlags,
      ...LOOPBACK_FLAGS,
      '--json',
    ).waitForOutput();
    expect(parseDeterministicResult(resumedOutput)).toEqual(parseDeterministicResult(singleThreadOutput));
    expect(formatFoldScores(readStore(farmDirectory))).toEqual(formatFoldScores(readStore(localDirectory)));
    const evaluatedKinds = results({ db: join(farmDirectory, 'featfarm.db') }).results.map(
      ({ settings }) => settings.kind,
    );
    expect(new Set(evaluatedKinds)).toEqual(new Set(['lightgbm', 'unseeded-forest']));
    expect(await Promise.all(workers.map(({ exited }) => exited))).toEqual([0, 0]);
  });
});
