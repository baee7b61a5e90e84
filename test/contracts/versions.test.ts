// Guards the versions in cache keys; see recorded-versions.ts.
import { expect, it, vi } from 'vitest';
import { computeCacheKey } from '../../coordinator/evaluation/cache-key.ts';
import type { Dataset, SymbolicColumn } from '../../shared/data/dataset.ts';
import { packDataset } from '../../shared/data/pack.ts';
import type { Prediction } from '../../shared/data/prediction.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import { LEARNERS } from '../../shared/learners/index.ts';
import { predictBaseline } from '../../shared/metrics/baseline.ts';
import { findMetric, METRIC_NAMES, scorePrediction } from '../../shared/metrics/metrics.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { TASK_CODECS } from '../../shared/tasks/codecs.ts';
import { encodeResiduals } from '../../shared/tasks/residuals.ts';
import type { TaskRequest, TaskType } from '../../shared/tasks/task.ts';
import { loadLearner } from '../../worker/learners/index.ts';
import { performTask } from '../../worker/tasks/perform.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import { expectAsRecorded } from './recorded-versions.ts';
import { createFirstSplit, collectPredictions, SAMPLES, getTargetKinds } from './samples.ts';

it.each(Object.values(LEARNERS))('the learner $name predicts what its version did', async (spec) => {
  const learner = await loadLearner(spec.name);
  const values: number[] = [];
  // Large, wide and two-class tables take separate code paths through the kernels.
  const extraTables = [
    generateTableDataset({ rowCount: 3300, numericCount: 4, categoricalCount: 2 }),
    generateTableDataset({ rowCount: 60, numericCount: 300 }),
  ];
  for (const data of [
    ...getTargetKinds(spec).map((kind) => SAMPLES[kind]()),
    ...(getTargetKinds(spec).includes('classes') ? extraTables : []),
  ]) {
    const [features, split] = [range(data.columns.length), createFirstSplit(data)];
    const grid = spec.createGrid(data, features);
    const entries = [
      {},
      grid[grid.length >> 1],
      grid.at(-1)!,
      ...(data.sentences ? [{ decode: 'viterbi' }] : []),
    ] as Settings[];
    const candidates = entries.map((entry) => ({ features, settings: spec.resolveSettings(entry, data) }));
    for (const prediction of await collectPredictions(learner, split, candidates))
      values.push(
        ...('labels' in prediction
          ? [...prediction.labels, ...prediction.probabilities!]
          : prediction.numbers),
      );
    values.push(...((await learner.explain?.(split, candidates[0], false))?.importances ?? []));
  }
  expectAsRecorded(spec.name, spec.version, values);
});

function createWeights(rowCount: number): Float64Array {
  return Float64Array.from(range(rowCount), (row) => 0.5 + (row % 4));
}

function scoreRandomPredictions(name: string, isWeighted: boolean): number[] {
  return findMetric(name).targets.map((kind) => {
    const [data, random] = [SAMPLES[kind](), createRandom(1)];
    const { target } = data;
    const prediction: Prediction =
      target.kind === 'numeric'
        ? { numbers: target.numbers.map((number) => number + random()) }
        : {
            labels: Uint16Array.from(target.codes, (code) =>
              random() < 0.8 ? code : Math.floor(random() * target.size),
            ),
            probabilities: Float64Array.from(
              { length: data.rows * target.size },
              () => Math.round(20 * random()) / 20,
            ),
          };
    const weights = isWeighted ? createWeights(data.rows) : undefined;
    return scorePrediction(
      findMetric(name, kind === 'classes' ? 'k1' : undefined),
      { ...data, weights },
      listAllRows(data),
      prediction,
    );
  });
}

it.each(METRIC_NAMES)('the metric %s scores as its version did', (name) => {
  expectAsRecorded(name, findMetric(name).version, scoreRandomPredictions(name, false));
});

it('the metrics score weighted rows as their versions did', () => {
  const versionSum = sum(METRIC_NAMES.map((name) => findMetric(name).version));
  expectAsRecorded(
    'weighted-metrics',
    versionSum,
    METRIC_NAMES.flatMap((name) => scoreRandomPredictions(name, true)),
  );
});

it.each(Object.keys(TASK_CODECS) as TaskType[])(
  'the task %s encodes the results that its version did',
  async (type) => {
    const [classes, numbers] = [SAMPLES.classes(), SAMPLES.numbers()];
    const f1 = findMetric('f1', 'k1');
    const cases: [Dataset, 'maxent' | 'linear', Omit<TaskRequest, 'type'>][] = [
      [classes, 'maxent', { metric: f1 }],
      [classes, 'maxent', { metric: f1, threshold: 0.2 }],
      [classes, 'maxent', { metric: f1, classWeight: 'balanced' }],
      [{ ...classes, weights: createWeights(classes.rows) }, 'maxent', { metric: findMetric('brier') }],
      [{ ...numbers, weights: createWeights(numbers.rows) }, 'linear', { metric: findMetric('rmse') }],
    ];
    const values: number[] = [];
    for (const [data, learnerName, options] of cases) {
      const split = createFirstSplit(data);
      const candidate = {
        features: range(data.columns.length),
        settings: LEARNERS[learnerName].resolveSettings({}, data),
      };
      const baseline = predictBaseline(options.metric, data, split.train, split.test.length, true);
      const request = { type, interval: true, ...options } as TaskRequest;
      const results = performTask(
        await loadLearner(learnerName),
        split,
        [candidate],
        request,
        encodeResiduals(data, split.test, baseline),
      );
      for await (const { score, summary = '', payload = [] } of results)
        values.push(...(score === undefined ? [] : [score]), ...Buffer.from(summary), ...payload);
    }
    // A new version of a learner or a metric also invalidates these results.
    const versions = [
      TASK_CODECS[type],
      ...cases.flatMap(([, learnerName, { metric }]) => [LEARNERS[learnerName], metric]),
    ];
    expectAsRecorded(`task-${type}`, sum(versions.map(({ version }) => version)), values);
  },
);

it('a cache key changes with all that a result depends on, and with nothing else', () => {
  const data = SAMPLES.classes();
  const metric = findMetric('f1', 'k0');
  type Changes = {
    data?: Partial<Dataset>;
    learner?: object;
    request?: object;
    candidate?: object;
    attachment?: string;
  };
  const computeKey = (changes: Changes = {}): string =>
    computeCacheKey(
      { name: 'a', version: 1, ...changes.learner },
      { type: 'score', metric, ...changes.request },
      packDataset({ ...data, ...changes.data }).manifest,
      { features: [0, 1], settings: { C: 1 }, ...changes.candidate },
      changes.attachment,
    );
  const groups = listAllRows(data).map((row) => row % 7);
  const keys = [
    computeKey(),
    computeKey({ data: { columns: data.columns.toReversed() } }),
    computeKey({ data: { target: data.columns[3] as SymbolicColumn } }),
    computeKey({ data: { weights: createWeights(data.rows) } }),
    computeKey({ learner: { name: 'b' } }),
    computeKey({ learner: { version: 2 } }),
    computeKey({ learner: { fingerprint: 'edited' } }),
    computeKey({ request: { metric: findMetric('recall', 'k0') } }),
    computeKey({ request: { metric: findMetric('f1', 'k1') } }),
    computeKey({ request: { metric: { ...metric, version: metric.version + 1 } } }),
    computeKey({ request: { threshold: 0.2 } }),
    computeKey({ request: { threshold: 0.3 } }),
    computeKey({ request: { classWeight: 'balanced' } }),
    computeKey({ request: { type: 'summary' } }),
    computeKey({ request: { type: 'summary', interval: true } }),
    computeKey({ request: { type: 'summary', interval: true }, data: { groups } }),
    computeKey({ request: { type: 'gains' }, attachment: 'first' }),
    computeKey({ request: { type: 'gains' }, attachment: 'second' }),
    computeKey({ request: { type: 'gains', linear: true }, attachment: 'first' }),
    computeKey({ candidate: { features: [0] } }),
    computeKey({ candidate: { settings: { C: 2 } } }),
  ];
  expect(new Set(keys).size).toBe(keys.length);
  const renamedColumns = data.columns
    .slice(0, 2)
    .map((column) => ({ ...column, name: `new ${column.name}` }));
  expect([computeKey({ data: { columns: renamedColumns } }), computeKey({ data: { groups } })]).toEqual([
    keys[0],
    keys[0],
  ]);
});

it("a task's cache key includes its codec's version", () => {
  const { manifest } = packDataset(SAMPLES.classes());
  const computeKey = () =>
    computeCacheKey(
      { name: 'a', version: 1 },
      { type: 'summary', metric: findMetric('accuracy') },
      manifest,
      { features: [0], settings: {} },
    );
  const key = computeKey();
  using _ = vi.spyOn(TASK_CODECS.summary, 'version', 'get').mockReturnValue(TASK_CODECS.summary.version + 1);
  expect(computeKey()).not.toBe(key);
});
