// Feature importances, effects and ablation for MaxEnt and ridge.
import { describe, expect, it } from 'vitest';
import { createSymbolicColumn, type Column, type Dataset } from '../../shared/data/dataset.ts';
import type { Prediction } from '../../shared/data/prediction.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { Ridge } from '../../worker/learners/linear/learner.ts';
import { MaxEnt } from '../../worker/learners/maxent/learner.ts';
import { createSparseColumn, sampleNormal, createSplit } from './problems.ts';

const ROW_COUNT = 4000;
const [maxent, ridge] = [new MaxEnt(), new Ridge()];

/**
 * The first five columns are informative, strongest first; the others are noise. Empty `classes` gives a numeric
 * target.
 */
function createPlantedDataset(classes: string[], seed = 1): Dataset {
  const random = createRandom(seed);
  const generateCells = (createCell: (row: number) => number): Float64Array =>
    Float64Array.from(range(ROW_COUNT), createCell);
  const createNumeric = (name: string, numbers = generateCells(() => sampleNormal(random))): Column => ({
    kind: 'numeric',
    name,
    numbers,
  });
  const createSymbolic = (
    name: string,
    size: number,
    codes = generateCells(() => Math.floor(size * random())),
  ): Column =>
    createSymbolicColumn(
      name,
      codes,
      range(size).map((code) => `v${code}`),
    );
  const [strong, weak] = [
    generateCells(() => sampleNormal(random)),
    generateCells(() => sampleNormal(random)),
  ];
  const [threeValued, town] = [3, 100].map((size) => generateCells(() => Math.floor(size * random())));
  const flag = generateCells(() => Number(random() < 0.1));
  const scores = generateCells(
    (row) =>
      2.5 * strong[row] +
      1.8 * [0, 1, -1][threeValued[row]] +
      (town[row] % 2 ? 0.9 : -0.9) -
      2 * flag[row] +
      0.3 * weak[row] +
      1.7 * sampleNormal(random),
  );
  const columns = [
    createNumeric(
      'strong',
      strong.map((cell) => 1e-6 * cell),
    ),
    createSymbolic('three', 3, threeValued),
    createSymbolic('town', 100, town),
    createSparseColumn('flag', flag),
    createNumeric('weak', weak),
    createSymbolic(
      'id',
      ROW_COUNT,
      generateCells((row) => row),
    ),
    createSymbolic('family', 800),
    createSymbolic('street', 100),
    createSymbolic('coin', 2),
    createNumeric('noise'),
  ];
  const codes = scores.map((score) => Number(score > 1) + Number(classes.length > 2 && score > 3));
  return {
    rows: ROW_COUNT,
    columns,
    target: classes.length
      ? createSymbolicColumn('y', codes, classes)
      : { kind: 'numeric', name: 'y', numbers: scores },
  };
}

function createFullCandidate({ columns }: Dataset): LearnerCandidate {
  return { features: range(columns.length), settings: { C: 1, alpha: 1 } };
}

describe.each([
  ['two classes', maxent, ['no', 'yes']],
  ['three classes', maxent, ['low', 'middle', 'high']],
  ['a numeric target', ridge, []],
])('the importances for %s', (_, learner, classes) => {
  it.each([1, 2, 3])(
    'rank every informative column above noise columns of any cardinality (seed %i)',
    (seed) => {
      const data = createPlantedDataset(classes, seed);
      const { importances } = learner.explain(createSplit(data), createFullCandidate(data), true);
      expect(Math.min(...importances.subarray(0, 5))).toBeGreaterThan(Math.max(...importances.subarray(5)));
      expect(importances[0]).toBeGreaterThan(importances[1]);
      expect(importances[1]).toBeGreaterThan(importances[2]);
    },
  );

  it('come with the same prediction as evaluate, and depend only on the training rows', () => {
    const data = createPlantedDataset(classes);
    const [split, candidate] = [createSplit(data), createFullCandidate(data)];
    const { prediction, importances } = learner.explain(split, candidate, true);
    expect([...learner.evaluate(createSplit(data), [candidate], true)]).toEqual([prediction]);
    expect(learner.explain({ ...split, test: new Uint32Array() }, candidate, true).importances).toEqual(
      importances,
    );
  });

  it('are the same for a binary symbolic column as for a 0/1 numeric column', () => {
    const data = createPlantedDataset(classes);
    const flag = data.columns[3] as Column & { kind: 'sparse' };
    const symbolicFlag = createSymbolicColumn(
      'flag',
      range(ROW_COUNT).map((row) => Number(flag.rows.includes(row))),
      ['0', '1'],
    );
    const [numericImportance, symbolicImportance] = [flag, symbolicFlag].map((column) => {
      const table = { ...data, columns: [column] };
      return learner.explain(createSplit(table), createFullCandidate(table), false).importances[0];
    });
    expect(numericImportance / symbolicImportance).toBeCloseTo(1, 1);
  });
});

describe('the effects', () => {
  const candidate = { features: [0, 1, 3], settings: { C: 1, alpha: 1 } };
  const positiveEffects = [{ direction: 'raises' }, { highest: 'v1', lowest: 'v2' }, { direction: 'lowers' }];
  const negativeEffects = [{ direction: 'lowers' }, { highest: 'v2', lowest: 'v1' }, { direction: 'raises' }];
  const addClassName = (name: string, effects: object[]): object[] =>
    effects.map((effect) => ({ class: name, ...effect }));

  it('have no class for a numeric target', () => {
    expect(ridge.computeEffects(createSplit(createPlantedDataset([])), candidate)).toEqual(positiveEffects);
  });

  it('refer to the positive class, or by default to the rarer of two', () => {
    const split = createSplit(createPlantedDataset(['no', 'yes']));
    expect(maxent.computeEffects(split, candidate, 'no')).toEqual(addClassName('no', negativeEffects));
    expect(maxent.computeEffects(split, candidate)).toEqual(addClassName('yes', positiveEffects));
  });

  it('refer to the most affected of three classes', () => {
    expect(
      maxent.computeEffects(createSplit(createPlantedDataset(['low', 'middle', 'high'])), candidate),
    ).toEqual(addClassName('low', negativeEffects));
  });

  it('have no direction for a constant column', () => {
    const columns = [
      createSparseColumn('zero', new Float64Array(ROW_COUNT)),
      createSymbolicColumn('same', new Uint8Array(ROW_COUNT), ['a']),
    ];
    const data = { ...createPlantedDataset([]), columns };
    expect(ridge.computeEffects(createSplit(data), createFullCandidate(data))).toEqual([{}, {}]);
  });
});

describe.each([
  ['two classes', maxent, ['no', 'yes'], 0.5],
  ['three classes', maxent, ['low', 'middle', 'high'], 0.5],
  ['a numeric target', ridge, [], 1e-6],
])('ablation for %s', (_, learner, classes, tolerance) => {
  const getPredictedValues = (prediction: Prediction): number[] => [
    ...('numbers' in prediction ? prediction.numbers : prediction.probabilities!),
  ];

  /** Per feature, the mean absolute difference from a refit without it: for `ablate`, and for the full model. */
  function measureDistances(data: Dataset): { ablationError: number; fullModelError: number }[] {
    const [split, candidate] = [createSplit(data), createFullCandidate(data)];
    const predictValues = (subset: LearnerCandidate): number[] =>
      getPredictedValues([...learner.evaluate(split, [subset], true)][0]);
    return Array.from<Prediction, number[]>(learner.ablate(split, candidate, true), getPredictedValues).map(
      (ablatedValues, omittedIndex) => {
        const refitted = predictValues({
          ...candidate,
          features: candidate.features.toSpliced(omittedIndex, 1),
        });
        const computeDistance = (values: number[]): number =>
          mean(values.map((value, index) => Math.abs(value - refitted[index])));
        return {
          ablationError: computeDistance(ablatedValues),
          fullModelError: computeDistance(predictValues(candidate)),
        };
      },
    );
  }

  it('approximates a refit, in which a duplicate column compensates for the omitted column', () => {
    const data = createPlantedDataset(classes);
    const weights = Float64Array.from(range(ROW_COUNT), (row) => 1 + (row % 3));
    const distances = measureDistances({
      ...data,
      weights,
      columns: [0, 0, 1, 2, 3, 4, 9].map((index) => data.columns[index]),
    });
    expect(distances).toHaveLength(7);
    for (const { ablationError } of distances.slice(0, 2))
      expect(ablationError).toBeLessThan(tolerance / 250);
    for (const { ablationError, fullModelError } of distances.slice(2))
      expect(ablationError).toBeLessThan(tolerance * fullModelError);
  });

  it('approximates a refit when there are too many slots for compensation', () => {
    const data = createPlantedDataset(classes);
    const distances = measureDistances({
      ...data,
      columns: [0, 1, 3, 6].map((index) => data.columns[index]),
    });
    for (const { ablationError, fullModelError } of distances.slice(1, 3))
      expect(ablationError).toBeLessThan(0.7 * fullModelError);
  });
});

it.each([
  ['MaxEnt', maxent, ['no', 'yes']],
  ['ridge', ridge, []],
])('%s reports no importance or effect with a single training row', (_, learner, classes) => {
  const data = createPlantedDataset(classes);
  const [split, candidate] = [
    { data, train: Uint32Array.of(0), test: Uint32Array.of(1, 2) },
    createFullCandidate(data),
  ];
  const { prediction, importances } = learner.explain(split, candidate, true);
  expect([...importances]).toEqual(data.columns.map(() => 0));
  expect(
    learner.computeEffects(split, candidate).filter(({ direction, highest }) => direction ?? highest),
  ).toEqual([]);
  expect([...learner.ablate(split, candidate, true)]).toEqual(data.columns.map(() => prediction));
});
