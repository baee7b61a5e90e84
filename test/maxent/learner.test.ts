import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { recodeColumn } from '../../shared/data/concat.ts';
import {
  densifyColumn,
  getLabels,
  createSymbolicColumn,
  type Column,
  type Dataset,
} from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { maxent } from '../../shared/learners/maxent.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { MaxEnt } from '../../worker/learners/maxent/learner.ts';
import { decodeColumn, encodeColumn } from '../support/columns.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import {
  createFullCandidate,
  generateTable,
  computeObjective,
  predictSplit,
  selectTableRows,
  createSplit,
  type TableSpec,
} from './problems.ts';

const learner = new MaxEnt();

const classCounts = fc.integer({ min: 2, max: 22 });
const seeds = fc.nat(1000);
const createSizeArbitrary = (max: number): fc.Arbitrary<number> => fc.integer({ min: 1, max });
const mixedSpecs = fc.record<TableSpec>({
  classCount: classCounts,
  seed: seeds,
  rowCount: fc.integer({ min: 5, max: 400 }),
  numericCount: createSizeArbitrary(4),
  cardinalities: fc.array(createSizeArbitrary(40), { maxLength: 4 }),
  missingFraction: fc.constantFrom(0, 0.3, 0.95),
  signal: fc.constantFrom(0, 1, 10),
  zeroFraction: fc.constantFrom(undefined, 0.5, 0.95),
  isWeighted: fc.boolean(),
});
/** Wide enough for Newton's method. */
const wideSpecs = fc
  .tuple(mixedSpecs, fc.integer({ min: 41, max: 70 }))
  .map(([spec, numericCount]): TableSpec => ({ ...spec, numericCount }));
/** Large enough for the dual solver. */
const sparseSpecs = fc.record<TableSpec>({
  classCount: classCounts,
  seed: seeds,
  rowCount: fc.integer({ min: 3000, max: 4000 }),
  cardinalities: fc
    .array(createSizeArbitrary(5), { minLength: 5, maxLength: 8 })
    .map((smallSizes) => [...smallSizes, 300, 3000]),
});
const tableSpecs = fc.oneof(
  { arbitrary: mixedSpecs, weight: 4 },
  { arbitrary: wideSpecs, weight: 2 },
  { arbitrary: sparseSpecs, weight: 1 },
);

async function checkAllTables(check: (data: Dataset, C: number) => void): Promise<void> {
  const property = fc.property(tableSpecs, fc.constantFrom(0.001, 1, 100), (spec, C) =>
    check(generateTable(spec), C),
  );
  await fc.assert(property, { seed: 7, numRuns: 25 });
}

function createNumericColumn(...cells: number[]): Column {
  return { kind: 'numeric', name: 'x', numbers: Float64Array.from(cells) };
}

/** Trains on the first `labels.length` rows of `column`, and predicts the remaining rows. */
function predictUnlabelledRows(
  column: Column,
  labels: string,
  C = 1,
): { labels: string; probabilities: number[] } {
  const rowCount = decodeColumn(column).length;
  const data = {
    rows: rowCount,
    columns: [column],
    target: encodeColumn('class', [...labels.padEnd(rowCount, labels[0])]),
  };
  const allRows = Uint32Array.from(range(rowCount));
  const split = { data, train: allRows.slice(0, labels.length), test: allRows.slice(labels.length) };
  const prediction = predictSplit(learner, split, createFullCandidate(data, C));
  const names = [...prediction.labels].map((code) => data.target.values[code]);
  return { labels: names.join(''), probabilities: [...prediction.probabilities] };
}

describe('a maxent prediction', () => {
  it('has a distribution per row, whose most probable class is the label', async () => {
    await checkAllTables((data, C) => {
      const { labels, probabilities } = predictSplit(
        learner,
        createSplit(data),
        createFullCandidate(data, C),
      );
      const { size } = getLabels(data);
      labels.forEach((label, row) => {
        const rowProbabilities = [...probabilities.subarray(row * size, (row + 1) * size)];
        expect(sum(rowProbabilities)).toBeCloseTo(1, 12);
        expect(rowProbabilities[label]).toBe(Math.max(...rowProbabilities));
      });
    });
  });

  it('does not depend on other candidates or on earlier fits', async () => {
    const reusedLearner = new MaxEnt();
    await checkAllTables((data, C) => {
      const candidates = [{ features: [0], settings: { C: 3 } }, createFullCandidate(data, C)];
      const split = createSplit(data);
      const expected = predictSplit(learner, createSplit(data), candidates[1]);
      expect([...reusedLearner.evaluate(split, candidates, true)][1]).toEqual(expected);
      expect(predictSplit(reusedLearner, split, candidates[1])).toEqual(expected);
    });
  });

  it.each([2, 3])('is the same whether or not its warm start was cached, with %i classes', (classCount) => {
    const data = generateTableDataset({ rowCount: 4000, numericCount: 5, categoricalCount: 3, classCount });
    const subsets = [
      [0, 1, 3, 5],
      [0, 1, 4, 5, 7],
      [7, 5, 1, 0],
      [0, 1, 5],
      [3, 4],
    ];
    const candidates = [1, 0.01].flatMap((C) => subsets.map((features) => ({ features, settings: { C } })));
    const split = createSplit(data);
    const batchPredictions = [...learner.evaluate(split, candidates, true)];
    candidates.forEach((candidate, index) => {
      const model = learner.fit(data, split.train, candidate);
      const columns = candidate.features.map((feature) => data.columns[feature]);
      const test = selectTableRows({ ...data, columns }, [...split.test]);
      expect(predictSplit(learner, createSplit(data), candidate)).toEqual(batchPredictions[index]);
      expect(learner.predict(model, candidate.settings, test, true)).toEqual(batchPredictions[index]);
    });
  });

  it('does not depend on the labels of the test rows', async () => {
    await checkAllTables((data, C) => {
      const split = createSplit(data);
      const codes = getLabels(data).codes.slice();
      for (const row of split.test) codes[row] = (codes[row] + 1) % getLabels(data).size;
      const relabelledSplit = { ...split, data: { ...data, target: { ...getLabels(data), codes } } };
      const candidate = createFullCandidate(data, C);
      expect(predictSplit(learner, relabelledSplit, candidate)).toEqual(
        predictSplit(learner, split, candidate),
      );
    });
  });

  it('does not depend on the order or the size of a dictionary', async () => {
    await checkAllTables((data, C) => {
      const columns = data.columns.map((column) =>
        column.kind === 'symbolic' ? recodeColumn(column, ['unused', ...column.values.toReversed()]) : column,
      );
      const candidate = createFullCandidate(data, C);
      const expected = predictSplit(learner, createSplit(data), candidate);
      expect(predictSplit(learner, createSplit({ ...data, columns }), candidate)).toEqual(expected);
    });
  });

  it('does not depend on whether zeros are stored', async () => {
    await checkAllTables((data, C) => {
      const [dense, candidate] = [
        { ...data, columns: data.columns.map(densifyColumn) },
        createFullCandidate(data, C),
      ];
      expect(predictSplit(learner, createSplit(dense), candidate)).toEqual(
        predictSplit(learner, createSplit(data), candidate),
      );
    });
  });

  it.each([3, 50])('counts a row of weight n as n rows, with %i numeric columns', (numericCount) => {
    const data = generateTable({
      rowCount: 300,
      classCount: 3,
      numericCount,
      cardinalities: [6],
      missingFraction: 0.1,
      signal: 0.3,
    });
    const weights = Float64Array.from(range(data.rows), (row) => 1 + (row % 4));
    const repeated = selectTableRows(
      data,
      range(data.rows).flatMap((row) => range(weights[row]).fill(row)),
    );
    const [weightedProbabilities, repeatedProbabilities] = [{ ...data, weights }, repeated].map(
      (table) =>
        learner.predict(learner.fit(table, listAllRows(table), createFullCandidate(data)), {}, data, true)
          .probabilities!,
    );
    weightedProbabilities.forEach((probability, index) =>
      expect(probability).toBeCloseTo(repeatedProbabilities[index], 3),
    );
  });

  it('is the same when there are too many columns to cache', () => {
    const data = generateTable({
      rowCount: 30,
      classCount: 2,
      numericCount: 5,
      cardinalities: [3],
      zeroFraction: 0.85,
    });
    const padded = {
      ...data,
      columns: [...data.columns, ...range(10_000).map(() => createNumericColumn(...range(30).fill(7)))],
    };
    const [cachedPrediction, uncachedPrediction] = [data, padded].map((table) =>
      predictSplit(learner, createSplit(table), createFullCandidate(table)),
    );
    cachedPrediction.probabilities.forEach((probability, index) =>
      expect(probability).toBeCloseTo(uncachedPrediction.probabilities[index], 4),
    );
  });

  it('equals the prediction of a stored model', async () => {
    await checkAllTables((data, C) => {
      const [split, candidate] = [createSplit(data), createFullCandidate(data, C)];
      const model = structuredClone(learner.fit(data, split.train, candidate));
      const expected = predictSplit(learner, split, candidate);
      expect(
        learner.predict(model, candidate.settings, selectTableRows(data, [...split.test]), true),
      ).toEqual(expected);
    });
  });

  it('has no higher objective with more columns', async () => {
    await checkAllTables((data, C) => {
      const [split, fullCandidate] = [createSplit(data), createFullCandidate(data, C)];
      const singleColumnObjective = computeObjective(learner, split, { ...fullCandidate, features: [0] });
      expect(computeObjective(learner, split, fullCandidate)).toBeLessThanOrEqual(
        singleColumnObjective * 1.001,
      );
    });
  });
});

describe('maxent on edge cases', () => {
  it('gives an unseen value no weight', () => {
    const { probabilities } = predictUnlabelledRows(encodeColumn('x', [...'ppqqz']), 'aabb');
    expect(probabilities[0]).toBeCloseTo(0.5, 6);
  });

  it('predicts the only class in the training rows', () => {
    expect(predictUnlabelledRows(createNumericColumn(1, 2, 3, 4), 'aa')).toEqual({
      labels: 'aa',
      probabilities: [1, 1],
    });
  });

  it('breaks a tie between classes by name', () => {
    expect(predictUnlabelledRows(createNumericColumn(5, 5, 5, 5, 9), 'baba').labels).toBe('a');
  });

  it.each([
    ['constant', createNumericColumn(0.1, 0.1, 0.1, 0.1, 7)],
    ['empty', createNumericColumn(NaN, NaN, NaN, NaN, 7)],
  ])('ignores a column that is %s in training', (_, column) => {
    expect(predictUnlabelledRows(column, 'aaab').probabilities[0]).toBeCloseTo(0.75, 6);
  });

  it.each([1e-300, 1e300])('is invariant to scaling a column by %d', (scale) => {
    const cells = [-3, -1, 2, 4, 0, 3];
    const expected = predictUnlabelledRows(createNumericColumn(...cells), 'abab').probabilities;
    const { probabilities } = predictUnlabelledRows(
      createNumericColumn(...cells.map((cell) => cell * scale)),
      'abab',
    );
    probabilities.forEach((probability, index) => expect(probability).toBeCloseTo(expected[index], 6));
  });

  it('stays finite on extreme test values', () => {
    const prediction = predictUnlabelledRows(
      createNumericColumn(1e-9, 2e-9, 3e-9, 4e-9, -1e308, 1e308),
      'aabb',
      1e6,
    );
    expect(prediction).toEqual({ labels: 'ab', probabilities: [1, 0, 0, 1] });
  });

  it('learns from a column with more than 65,536 values', () => {
    const values = range(70_000).map(String);
    const codes = [...range(70_000), ...range(70_000), 3, 69_998, 69_999];
    const { labels } = predictUnlabelledRows(createSymbolicColumn('x', codes, values), 'ab'.repeat(70_000));
    expect(labels).toBe('bab');
  });

  it('names the column that makes a fit exceed 4 GB', () => {
    const ids = createSymbolicColumn('id', range(400_000), range(400_000).map(String));
    const target = createSymbolicColumn(
      'class',
      range(400_000).map((row) => row % 999),
      range(999).map(String),
    );
    const data = { rows: 400_000, columns: [ids, ids, ids, ids], target };
    const runFit = (): unknown => predictSplit(new MaxEnt(), createSplit(data), createFullCandidate(data));
    expect(runFit).toThrow(InputError);
    expect(runFit).toThrow('more than its 4 GB of memory. Each of the 400,000 values of "id"');
  });

  it.each([1e-6, 1e6])('fits wide tables with extreme weights and outliers, under C = %d', async (C) => {
    const tableSpecs = fc.record<TableSpec>({
      classCount: fc.integer({ min: 2, max: 5 }),
      seed: seeds,
      rowCount: fc.integer({ min: 8, max: 150 }),
      signal: fc.constantFrom(0, 3),
      zeroFraction: fc.constantFrom(undefined, 0.9),
    });
    const property = fc.property(tableSpecs, fc.constantFrom(1, 1000), (spec, weightRatio) => {
      const table = generateTable({ ...spec, numericCount: 45, cardinalities: [9] });
      const outlier = createNumericColumn(...range(table.rows).map((row) => (row === 1 ? 1e9 : row)));
      const weights = Float64Array.from(range(table.rows), (row) => weightRatio ** ((row % 3) - 1));
      const data = { ...table, weights, columns: [outlier, ...table.columns] };
      const [split, fullCandidate] = [createSplit(data), createFullCandidate(data, C)];
      expect(computeObjective(learner, split, fullCandidate)).toBeLessThanOrEqual(
        1.001 * computeObjective(learner, split, { ...fullCandidate, features: range(8) }),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 15 });
  });

  it('converges on rare values under the largest C', () => {
    const data = generateTable({ rowCount: 1500, classCount: 6, cardinalities: [4, 800, 900, 2000] });
    const [split, candidate] = [createSplit(data), createFullCandidate(data, 1e6)];
    // A constant numeric column does not change the optimum, and forces the primal solver.
    const padded = { ...data, columns: [...data.columns, createNumericColumn(...range(data.rows).fill(0))] };
    const optimum = computeObjective(learner, createSplit(padded), createFullCandidate(padded, 1e6));
    expect(computeObjective(learner, split, candidate) / optimum).toBeCloseTo(1, 2);
  });
});

describe('maxent settings', () => {
  const data = generateTable({ rowCount: 5, classCount: 2, numericCount: 1 });

  it('default to C = 1, which the grid tries first', () => {
    expect(maxent.resolveSettings({}, data)).toEqual({ C: 1 });
    expect(maxent.createGrid(data, [0])[0]).toEqual({ C: 1 });
  });

  it('parse C from a string', () => {
    expect(maxent.resolveSettings({ C: '1e-2' }, data)).toEqual({ C: 0.01 });
  });

  it.each([0, -1, '', 'large', true, 1e7])('reject C = %j', (C) => {
    expect(() => maxent.resolveSettings({ C }, data)).toThrow(InputError);
    expect(() => maxent.resolveSettings({ C }, data)).toThrow('C must be a number from 0.000001 to 1000000');
  });

  it('reject a setting of another learner', () => {
    expect(() => maxent.resolveSettings({ k: 3 }, data)).toThrow('Unknown maxent setting "k"');
  });
});
