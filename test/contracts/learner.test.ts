// The contract of every learner.
import { describe, expect, it } from 'vitest';
import { getLabels, type Dataset } from '../../shared/data/dataset.ts';
import type { Prediction } from '../../shared/data/prediction.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import { LEARNERS } from '../../shared/learners/index.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { loadLearner } from '../../worker/learners/index.ts';
import { collectPredictions, createFirstSplit, getTargetKinds, SAMPLES } from './samples.ts';
import { toyLearner } from './toy-learner.ts';

const SUBJECTS = [
  ...Object.values(LEARNERS).map((spec) => ({ spec, createLearner: () => loadLearner(spec.name) })),
  toyLearner,
];

function flattenPrediction(prediction: Prediction): number[] {
  return 'labels' in prediction
    ? [...prediction.labels, ...prediction.probabilities!]
    : [...prediction.numbers];
}

function expectClosePredictions(actual: Prediction, expected: Prediction): void {
  const [actualValues, expectedValues] = [flattenPrediction(actual), flattenPrediction(expected)];
  expect(actualValues).toHaveLength(expectedValues.length);
  expect(
    Math.max(...actualValues.map((value, index) => Math.abs(value - expectedValues[index]))),
  ).toBeLessThan(1e-5);
}

/** `data` with the targets of `rows` rotated by one position. */
function rotateTargets(data: Dataset, rows: Uint32Array): Dataset {
  const { target } = data;
  const cells = target.kind === 'symbolic' ? target.codes : target.numbers;
  const rotated = cells.slice();
  rows.forEach((row, index) => (rotated[row] = cells[rows[(index + 1) % rows.length]]));
  return { ...data, target: { ...target, [target.kind === 'symbolic' ? 'codes' : 'numbers']: rotated } };
}

describe.each(
  SUBJECTS.flatMap((subject) =>
    getTargetKinds(subject.spec).map((kind) => ({ ...subject, name: subject.spec.name, kind })),
  ),
)('$name on $kind', ({ spec, createLearner, kind }) => {
  const data = SAMPLES[kind]();
  const split = createFirstSplit(data);
  const allFeatures = range(data.columns.length);
  const settings = spec.resolveSettings({}, data);
  const fullCandidate = { features: allFeatures, settings };

  it('resolves settings idempotently, from values or from strings', () => {
    for (const entry of [{}, ...spec.createGrid(data, allFeatures).slice(0, 20)]) {
      const resolved = spec.resolveSettings(entry, data);
      const textSettings = Object.fromEntries(
        Object.entries(resolved).map(([name, value]) => [name, String(value)]),
      );
      expect(JSON.stringify(spec.resolveSettings(textSettings, data))).toBe(JSON.stringify(resolved));
    }
    expect(() => spec.resolveSettings({ nonsense: 1 }, data)).toThrow(/nonsense/);
  });

  it('predicts in a batch what it predicts alone, and what a fitted model predicts', async () => {
    const learner = await createLearner();
    const candidates = [
      fullCandidate,
      ...allFeatures.map((removed) => ({
        features: allFeatures.filter((feature) => feature !== removed),
        settings,
      })),
    ];
    const batchPredictions = await collectPredictions(learner, split, candidates);
    for (const [index, candidate] of candidates.entries()) {
      expect(await collectPredictions(await createLearner(), { ...split }, [candidate])).toEqual([
        batchPredictions[index],
      ]);
      const model = structuredClone(await learner.fit(data, split.train, candidate));
      expectClosePredictions(
        await learner.predict(model, settings, selectRows(data, candidate.features, split.test), true),
        batchPredictions[index],
      );
    }
  });

  it('returns one prediction per test row, with probabilities that sum to one', async () => {
    const [prediction] = await collectPredictions(await createLearner(), split, [fullCandidate]);
    if ('numbers' in prediction)
      return expect(prediction.numbers.filter(Number.isFinite)).toHaveLength(split.test.length);
    const { size } = getLabels(data);
    expect(prediction.labels).toHaveLength(split.test.length);
    for (const row of split.test.keys())
      expect(sum([...prediction.probabilities!.subarray(row * size, (row + 1) * size)])).toBeCloseTo(1, 4);
  });

  it('never reads the target of a test row', async () => {
    const learner = await createLearner();
    const rotatedSplit = { ...split, data: rotateTargets(data, split.test) };
    const predictions = await collectPredictions(learner, split, [fullCandidate]);
    expect(await collectPredictions(learner, rotatedSplit, [fullCandidate])).toEqual(predictions);
    const explanation = await learner.explain?.(split, fullCandidate, true);
    if (!explanation) return;
    expectClosePredictions(explanation.prediction, predictions[0]);
    expect(explanation.importances).toHaveLength(allFeatures.length);
    const importances = [...explanation.importances];
    expect([...(await learner.explain!(rotatedSplit, fullCandidate, true))!.importances]).toEqual(
      importances,
    );
  });

  it("is independent of the columns outside the candidate's features", async () => {
    const narrowSplit = { ...split, data: { ...data, columns: data.columns.slice(1) } };
    expect(
      await collectPredictions(await createLearner(), narrowSplit, [
        { features: allFeatures.slice(0, -1), settings },
      ]),
    ).toEqual(
      await collectPredictions(await createLearner(), split, [{ features: allFeatures.slice(1), settings }]),
    );
  });
});
