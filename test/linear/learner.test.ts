import * as fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { densifyColumn, getLabels, type Dataset } from '../../shared/data/dataset.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { linear } from '../../shared/learners/linear.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { getNumbers } from '../../worker/learners/design/coding.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';
import { Ridge } from '../../worker/learners/linear/learner.ts';
import {
  toOracleInput,
  generateTable,
  sampleNormal,
  selectTableRows,
  createSplit,
  type TableSpec,
} from '../maxent/problems.ts';
import { hasPython, runPython } from '../support/peers.ts';

const learner = new Ridge();

function replaceTarget(data: Dataset, numbers: Iterable<number>): Dataset {
  return { ...data, target: { kind: 'numeric', name: 'y', numbers: Float64Array.from(numbers) } };
}

function createRegressionData(recipe: Omit<TableSpec, 'classCount'>): Dataset {
  const [data, random] = [generateTable({ ...recipe, classCount: 5 }), createRandom(2)];
  return replaceTarget(
    data,
    Array.from(getLabels(data).codes, (code) => 1000 + code + sampleNormal(random)),
  );
}

function createFullCandidate({ columns }: Dataset, alpha = 1): LearnerCandidate {
  return { features: range(columns.length), settings: { alpha } };
}

function predictTestRows(split: TrainTestSplit, candidate = createFullCandidate(split.data)): number[] {
  const [{ numbers }] = learner.evaluate(split, [candidate]);
  return [...numbers];
}

function computeSquaredError({ data, test }: TrainTestSplit, predictions: number[]): number {
  const targets = getNumbers(data.target);
  return sum(
    predictions.map(
      (value, index) => (data.weights?.[test[index]] ?? 1) * (value - targets[test[index]]) ** 2,
    ),
  );
}

describe.runIf(hasPython())('ridge against scikit-learn', () => {
  const mixedRecipe = { cardinalities: [2, 7, 40], missingFraction: 0.1, isWeighted: true };
  const cases: [name: string, recipe: Omit<TableSpec, 'classCount'>, alpha: number][] = [
    ['numeric columns of any scale', { rowCount: 2700, numericCount: 9 }, 1],
    ['nearly collinear columns', { rowCount: 300, numericCount: 70, sharedNoiseScale: 100 }, 0.001],
    ['only symbolic columns', { rowCount: 400, cardinalities: [3, 10, 300] }, 10],
    ['symbolic columns, missing values and weights', { rowCount: 1501, numericCount: 5, ...mixedRecipe }, 3],
    [
      'sparse and symbolic columns',
      { rowCount: 1501, numericCount: 20, zeroFraction: 0.9, ...mixedRecipe },
      1,
    ],
    ['more columns than rows', { rowCount: 61, numericCount: 301 }, 1],
    [
      'more columns than rows, of every kind',
      { rowCount: 90, numericCount: 300, zeroFraction: 0.88, ...mixedRecipe },
      0.1,
    ],
    ['enough columns to factorise in panels', { rowCount: 500, numericCount: 290 }, 1],
    ['enough rows to factorise in panels', { rowCount: 377, numericCount: 400, zeroFraction: 0.95 }, 1],
    ['many rows and many sparse columns', { rowCount: 1250, numericCount: 900, zeroFraction: 0.997 }, 1],
    [
      'many rows and many values',
      { rowCount: 1500, numericCount: 3, ...mixedRecipe, cardinalities: [5, 3000, 5000] },
      1,
    ],
  ];
  const splits = cases.map(([, recipe]) => createSplit(createRegressionData(recipe)));
  let oraclePredictions: number[][];

  beforeAll(() => {
    oraclePredictions = runPython(
      'test/maxent/oracle.py',
      cases.map(([, , alpha], index) => ({ ...toOracleInput(splits[index]), alpha })),
    );
  });

  it.each(cases.map(([name, , alpha], index) => [name, alpha, index] as const))(
    'predicts and scores the same with %s',
    (_, alpha, index) => {
      const [split, candidate] = [splits[index], createFullCandidate(splits[index].data, alpha)];
      predictTestRows(split, candidate).forEach((value, row) =>
        expect(value).toBeCloseTo(oraclePredictions[index][row], 6),
      );
      const [error] = learner.computeSquaredErrors(split, [candidate]);
      expect(error / computeSquaredError(split, oraclePredictions[index])).toBeCloseTo(1, 7);
    },
  );
});

describe('a ridge fit', () => {
  const recipes = fc.record({
    rowCount: fc.oneof(fc.integer({ min: 5, max: 60 }), fc.integer({ min: 1300, max: 1400 })),
    numericCount: fc.integer({ min: 3, max: 12 }),
    cardinalities: fc.array(fc.constantFrom(1, 2, 9, 600), { maxLength: 3 }),
    missingFraction: fc.constantFrom(0, 0.3),
    zeroFraction: fc.constantFrom(undefined, 0.5, 0.9),
    isWeighted: fc.boolean(),
    seed: fc.nat(1000),
  });
  const assertForAllTables = (check: (data: Dataset) => void): Promise<void> =>
    fc.assert(
      fc.property(recipes, (recipe) => check(createRegressionData(recipe))),
      { seed: 3, numRuns: 25 },
    );

  it('is bit-identical regardless of other candidates and earlier tasks', async () => {
    await assertForAllTables((data) => {
      const allFeatures = range(data.columns.length);
      const subsets = [[1], [0, 2], allFeatures.slice(-2), allFeatures.slice(1), allFeatures, [2]];
      const candidates = subsets.map((features, index) => ({ features, settings: { alpha: 1 + index } }));
      const split = createSplit(data);
      const batchedErrors = [candidates.slice(0, 2), candidates.slice(2)].flatMap((task) => [
        ...learner.computeSquaredErrors(split, task),
      ]);
      candidates.forEach((candidate, index) => {
        expect([...learner.computeSquaredErrors(createSplit(data), [candidate])]).toEqual([
          batchedErrors[index],
        ]);
        expect(predictTestRows(split, candidate)).toEqual(predictTestRows(createSplit(data), candidate));
        expect(
          batchedErrors[index] / computeSquaredError(split, predictTestRows(split, candidate)),
        ).toBeCloseTo(1, 8);
      });
    });
  });

  it('does not depend on the targets of the test rows, or on whether zeros are stored', async () => {
    await assertForAllTables((data) => {
      const changedData = replaceTarget(
        data,
        getNumbers(data.target).map((value, row) => (row % 5 === 4 ? 1e30 : value)),
      );
      expect(
        predictTestRows(createSplit({ ...changedData, columns: data.columns.map(densifyColumn) })),
      ).toEqual(predictTestRows(createSplit(data)));
    });
  });

  it('predicts exactly the same from a stored model', async () => {
    await assertForAllTables((data) => {
      const split = createSplit(data);
      const model = structuredClone(learner.fit(data, split.train, createFullCandidate(data)));
      expect([...learner.predict(model, {}, selectTableRows(data, [...split.test])).numbers]).toEqual(
        predictTestRows(split),
      );
    });
  });

  const numericData = createRegressionData({ rowCount: 2000, numericCount: 3 });

  it.each([1e-200, 1e200])('scales its predictions when the target is scaled by %d', (scale) => {
    const expected = predictTestRows(createSplit(numericData));
    const scaled = replaceTarget(
      numericData,
      getNumbers(numericData.target).map((value) => value * scale),
    );
    predictTestRows(createSplit(scaled)).forEach((value, index) =>
      expect(value / scale).toBeCloseTo(expected[index], 8),
    );
  });

  it.each([0, 7])('predicts a constant training target of %i, and sums the squared errors', (value) => {
    const split = createSplit(
      replaceTarget(
        numericData,
        range(numericData.rows).map((row) => (row === 4 ? value + 3 : value)),
      ),
    );
    expect(new Set(predictTestRows(split))).toEqual(new Set([value]));
    expect([...learner.computeSquaredErrors(split, [createFullCandidate(numericData)])]).toEqual([9]);
  });

  it('fits a mostly zero target like the same target shifted by 1', () => {
    const sparseTargets = getNumbers(numericData.target).map((value) => Math.max(value - 1004, 0));
    const expected = predictTestRows(
      createSplit(
        replaceTarget(
          numericData,
          sparseTargets.map((value) => value + 1),
        ),
      ),
    );
    predictTestRows(createSplit(replaceTarget(numericData, sparseTargets))).forEach((value, index) =>
      expect(value + 1).toBeCloseTo(expected[index], 10),
    );
  });

  it('computes the squared error of a nearly perfect fit accurately', () => {
    const split = createSplit(replaceTarget(numericData, getNumbers(numericData.columns[2])));
    const candidate = createFullCandidate(numericData, 1e-6);
    const [error] = learner.computeSquaredErrors(split, [candidate]);
    expect(error / computeSquaredError(split, predictTestRows(split, candidate))).toBeCloseTo(1, 6);
  });
});

describe('linear settings', () => {
  const data = createRegressionData({ rowCount: 5, numericCount: 1 });

  it('default to alpha = 1, which the grid tries first', () => {
    expect(linear.resolveSettings({}, data)).toEqual({ alpha: 1 });
    expect(linear.createGrid(data, [0])[0]).toEqual({ alpha: 1 });
  });

  it('reject an alpha of 0', () => {
    expect(() => linear.resolveSettings({ alpha: '0' }, data)).toThrow('alpha must be a number from 1e-8');
  });
});
