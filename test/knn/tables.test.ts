// Wide, sparse, weighted and numeric-target tables, and models that stay loaded.
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createSymbolicColumn, densifyColumn, type Column, type Dataset } from '../../shared/data/dataset.ts';
import type { NumberPrediction, Prediction } from '../../shared/data/prediction.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import type { LearnerCandidate, Settings } from '../../shared/learners/candidate.ts';
import { listTableSettings } from '../../shared/learners/knn/grid.ts';
import { knn } from '../../shared/learners/knn/index.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { learner } from '../../worker/learners/knn/learner.ts';
import type { TrainTestSplit } from '../../worker/learners/learner.ts';
import { hasPython, runPython } from '../support/peers.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import {
  createCandidate,
  listBackwardSubsets,
  listForwardSubsets,
  splitAtRow,
  toSparseDataset,
} from './splits.ts';

const random = createRandom(1);

function createNumericColumn(
  name: string,
  rowCount: number,
  generateCell: (row: number) => number,
): Column & { kind: 'numeric' } {
  return { kind: 'numeric', name, numbers: Float64Array.from(range(rowCount), generateCell) };
}

function getNumbers(data: Dataset, column: number): Float64Array {
  return (data.columns[column] as { numbers: Float64Array }).numbers;
}

/** Mostly zeros, with ties, missing values, constants, duplicate rows, and test values out of range. */
function generateCountsTable(rowCount: number, columnCount: number): Dataset {
  const table = generateTableDataset({
    rowCount,
    numericCount: 2,
    categoricalCount: 2,
    classCount: 3,
    missingFraction: 0.05,
  });
  const generateCell = (column: number, row: number): number => {
    if (row % 5 === 0 || (column % 9 === 0 && row < rowCount - 20) || random() > 0.03 + (column % 4) / 12)
      return 0;
    if (column % 7 === 0 && random() < 0.2) return NaN;
    return Math.ceil(3 * random()) * (column % 5 === 0 ? -0.1 : 1) * (row > rowCount - 9 ? 40 : 1);
  };
  const countColumns = range(columnCount).map((column) =>
    createNumericColumn(`w${column}`, rowCount, (row) => generateCell(column, row)),
  );
  return { ...table, columns: [...countColumns, ...table.columns] };
}

function withNumericTarget(data: Dataset, unit = 1): Dataset {
  const [first, second] = [0, 1].map((column) => getNumbers(data, column));
  const target = createNumericColumn(
    'y',
    data.rows,
    (row) => (10 * (first[row] || 0) + (second[row] || 0) + random()) * unit,
  );
  return { ...data, target };
}

function withWeights(data: Dataset, getWeight: (row: number) => number): Dataset {
  return { ...data, weights: Float64Array.from(range(data.rows), getWeight) };
}

function predictCandidates(split: TrainTestSplit, candidates: readonly LearnerCandidate[]): Prediction[] {
  return [...learner.evaluate(split, candidates, true)];
}

function predictCandidate(split: TrainTestSplit, settings: Settings, features?: number[]): Prediction {
  return predictCandidates(split, [createCandidate(split.data, settings, features)])[0];
}

function flattenPrediction(prediction: Prediction): number[] {
  return 'labels' in prediction
    ? [...prediction.labels, ...prediction.probabilities!]
    : [...prediction.numbers];
}

function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>): void {
  expect(actual).toHaveLength(expected.length);
  expect(Math.max(...Array.from(actual, (value, index) => Math.abs(value - expected[index])))).toBeLessThan(
    1e-9,
  );
}

const countsTable = generateCountsTable(260, 44);
const mixedTable = generateTableDataset({
  rowCount: 400,
  numericCount: 5,
  categoricalCount: 7,
  classCount: 3,
  missingFraction: 0.04,
});
const voteArbitrary = fc.record({
  k: fc.constantFrom(1, 1, 2, 5, 20),
  weighting: fc.constantFrom('none', 'gain-ratio', 'chi-squared'),
  voting: fc.constantFrom('majority', 'inverse-distance', 'inverse-linear'),
});

describe('a step', () => {
  const createVariants = (data: Dataset): Dataset[] => [
    data,
    withWeights(data, () => 0.1 + random()),
    withNumericTarget(data),
  ];

  // Separately, a wide subset is searched by brute force; in a step, through a tree.
  it('on a wide table predicts the same as separate searches', async () => {
    const property = fc.property(
      fc.constantFrom(...createVariants(countsTable)),
      voteArbitrary,
      fc.boolean(),
      (data, settings, useAllColumns) => {
        const split = splitAtRow(data, 220);
        const candidates = listBackwardSubsets(range(useAllColumns ? 48 : 44))
          .filter((_, index) => index % 9 === 0)
          .map((features) => createCandidate(data, settings, features));
        expect(predictCandidates(split, candidates)).toEqual(
          candidates.flatMap((candidate) => predictCandidates(split, [candidate])),
        );
      },
    );
    await fc.assert(property, { numRuns: 30, seed: 1 });
  });

  it('with weights or a numeric target predicts the same as separate searches', async () => {
    const base = fc.subarray(range(12), { minLength: 1, maxLength: 11 });
    const metric = fc.constantFrom('overlap', 'jeffrey');
    const property = fc.property(
      fc.constantFrom(...createVariants(mixedTable).slice(1)),
      voteArbitrary,
      base,
      metric,
      (data, vote, base, metric) => {
        const split = splitAtRow(data, 350);
        const subsets = base.length > 8 ? listBackwardSubsets(base) : listForwardSubsets(data, base);
        const candidates = subsets.map((features) => createCandidate(data, { ...vote, metric }, features));
        expect(predictCandidates(split, candidates)).toEqual(
          candidates.flatMap((candidate) => predictCandidates(split, [candidate])),
        );
      },
    );
    await fc.assert(property, { numRuns: 30, seed: 1 });
  });
});

it('the sorted search on one numeric column equals the tree search with a constant column added', async () => {
  const columns = [...countsTable.columns, createNumericColumn('constant', countsTable.rows, () => 1)];
  const datasets = fc.constantFrom(
    { ...countsTable, columns },
    withNumericTarget({ ...countsTable, columns }),
  );
  const property = fc.property(
    datasets,
    voteArbitrary,
    fc.constantFrom(1, 7, 35, 44, 45),
    (data, vote, column) => {
      const split = splitAtRow(data, 220);
      expect(predictCandidate(split, vote, [column])).toEqual(predictCandidate(split, vote, [column, 48]));
    },
  );
  await fc.assert(property, { numRuns: 40, seed: 1 });
});

describe('sparse columns', () => {
  it('give the predictions and importances of their dense form', async () => {
    const distance = fc.constantFrom<Settings[]>(
      {},
      { metric: 'cosine' },
      { metric: 'dot-product' },
      { metric: 'mvdm', numbers: 'symbolic' },
      { algorithm: 'igtree' },
    );
    const features = fc.subarray(range(44), { minLength: 1, maxLength: 44, size: 'max' } as never);
    const datasets = fc.constantFrom(
      countsTable,
      withWeights(countsTable, () => 0.1 + random()),
    );
    const property = fc.property(
      datasets,
      distance,
      voteArbitrary,
      features,
      (data, distance, vote, features) => {
        const [dense, sparse] = [data, toSparseDataset(data)].map((variant) =>
          learner.explain!(
            splitAtRow(variant, 220),
            createCandidate(variant, { ...vote, ...distance }, features),
            true,
          ),
        );
        expect(sparse).toEqual(dense);
      },
    );
    await fc.assert(property, { numRuns: 50, seed: 1 });
  });

  it('stay sparse in a model', () => {
    const data = toSparseDataset(countsTable);
    const model = learner.fit(data, Uint32Array.from(range(data.rows)), createCandidate(data, {}, range(44)));
    const storedCellCount = range(44).reduce((sum, column) => sum + getNumbers(data, column).length, 0);
    expect(Object.values(model).reduce((sum, array) => sum + array.byteLength, 0)).toBeLessThan(
      12 * storedCellCount,
    );
  });
});

describe('a row of weight n', () => {
  const SETTINGS: Settings[] = [
    {},
    { k: 4, metric: 'jeffrey', threshold: 60, weighting: 'chi-squared', voting: 'inverse-distance' },
    { k: 3, weighting: 'none' },
    { algorithm: 'igtree' },
  ];

  it.each(SETTINGS)('counts as n rows under %j', (settings) => {
    const data = withWeights(mixedTable, (row) => 1 + (row % 3));
    const repeatedRows = range(400).flatMap((row) =>
      range(row < 300 ? data.weights![row] : 1).map(() => row),
    );
    const repeatedTable = selectRows(mixedTable, range(12), Uint32Array.from(repeatedRows));
    for (const features of [range(12), [5, 6, 7]]) {
      expect(predictCandidate(splitAtRow(data, 300), settings, features)).toEqual(
        predictCandidate(splitAtRow(repeatedTable, 600), settings, features),
      );
    }
  });

  it.each([1e-300, 0.01, 1e300])('may be measured in units of %d', (unit) => {
    const [scaled, unscaled] = [unit, 1].map((factor) =>
      withWeights(mixedTable, (row) => factor * (1 + Math.sin(row) ** 2)),
    );
    const settings = { k: 3, metric: 'mvdm' };
    expectClose(
      flattenPrediction(predictCandidate(splitAtRow(scaled, 300), settings)),
      flattenPrediction(predictCandidate(splitAtRow(unscaled, 300), settings)),
    );
  });
});

describe('regression', () => {
  it.runIf(hasPython())("predicts what scikit-learn's KNeighborsRegressor does, by default too", () => {
    const tables = [4, 60].map((columnCount) => {
      const columns = range(columnCount).map((column) =>
        createNumericColumn(`x${column}`, 300, () => (1 + column) * random() - 1),
      );
      return withNumericTarget({ ...mixedTable, rows: 300, columns });
    });
    const cases: [Settings, object][] = [
      [{}, { p: 1 }],
      [
        { k: 9, voting: 'inverse-distance' },
        { p: 1, n_neighbors: 9, weights: 'distance' },
      ],
      [
        { k: 3, metric: 'cosine' },
        { n_neighbors: 3, metric: 'cosine' },
      ],
    ];
    const input = {
      tables: tables.map((data) =>
        [...data.columns, data.target].map((column) => [...(column as { numbers: Float64Array }).numbers]),
      ),
      trainRowCount: 250,
      settings: cases.map(([, peerSettings]) => peerSettings),
    };
    const actual = tables.flatMap((data) =>
      cases.flatMap(([settings]) => flattenPrediction(predictCandidate(splitAtRow(data, 250), settings))),
    );
    expectClose(actual, runPython<number[]>('test/knn/regression_peer.py', input));
  });

  it('takes the weighted mean of all rows at the nearest distances', () => {
    const data: Dataset = {
      rows: 6,
      columns: [createSymbolicColumn('c', [0, 0, 0, 1, 0, 1], ['a', 'b'])],
      target: createNumericColumn('y', 6, (row) => [1, 2, 6, 0, NaN, NaN][row]),
    };
    expect(flattenPrediction(predictCandidate(splitAtRow(data, 4), { k: 1 }))).toEqual([3, 0]);
    const weighted = withWeights(data, (row) => [0.5, 1, 0.5, 2, 1, 1][row]);
    expectClose(flattenPrediction(predictCandidate(splitAtRow(weighted, 4), { k: 2 })), [1.375, 1.375]);
    expectClose(flattenPrediction(predictCandidate(splitAtRow(weighted, 4), { k: 1 })), [2.75, 0]);
  });

  it.each([1e-300, 1e305])('scales with a target in units of %d', (unit) => {
    const data = withNumericTarget(mixedTable);
    const scaled = {
      ...data,
      target: createNumericColumn(
        'y',
        data.rows,
        (row) => (data.target as { numbers: Float64Array }).numbers[row] * unit,
      ),
    };
    const [actual, expected] = [scaled, data].map((variant) =>
      flattenPrediction(predictCandidate(splitAtRow(variant, 300), { weighting: 'gain-ratio' })),
    );
    expectClose(
      actual.map((number) => number / unit),
      expected,
    );
  });

  it('has a lower error with feature weights when most columns are noise', () => {
    const data = withNumericTarget(generateTableDataset({ rowCount: 600, numericCount: 12 }));
    const targets = (data.target as { numbers: Float64Array }).numbers.subarray(500);
    const [unweighted, weighted] = ['none', 'gain-ratio'].map((weighting) => {
      const { numbers } = predictCandidate(splitAtRow(data, 500), { weighting }) as NumberPrediction;
      return numbers.reduce((sum, number, index) => sum + (number - targets[index]) ** 2, 0);
    });
    expect(weighted).toBeLessThan(unweighted / 2);
  });

  it('rejects IGTREE', () => {
    expect(() => knn.resolveSettings({ algorithm: 'igtree' }, withNumericTarget(mixedTable))).toThrow(
      'IGTREE predicts classes',
    );
  });
});

describe('a loaded model', () => {
  it.each<[string, Dataset, Settings, number]>([
    ['mixed columns', mixedTable, { k: 3, metric: 'mvdm' }, 12],
    ['numbers as symbols', countsTable, { metric: 'mvdm', numbers: 'symbolic' }, 20],
    ['sparse columns', toSparseDataset(countsTable), {}, 44],
    ['few sparse columns', toSparseDataset(countsTable), {}, 3],
    ['cosine', toSparseDataset(countsTable), { metric: 'cosine' }, 44],
    ['IGTREE', countsTable, { algorithm: 'igtree' }, 48],
    ['weighted regression', withWeights(withNumericTarget(mixedTable), () => 0.1 + random()), {}, 12],
  ])('predicts the same as an evaluation on repeated calls: %s', (_, data, settings, columnCount) => {
    const split = splitAtRow(data, data.rows - 50);
    const candidate = createCandidate(data, settings, range(columnCount));
    const model = learner.fit(data, split.train, candidate);
    for (const test of [split.test.subarray(49), split.test, split.test.subarray(3, 9)]) {
      const selectedData = selectRows(data, candidate.features, test);
      // A column may be sparse in training and dense in prediction, or the reverse.
      const rows =
        test.length === 1
          ? toSparseDataset(selectedData)
          : { ...selectedData, columns: selectedData.columns.map(densifyColumn) };
      expect([learner.predict(model, candidate.settings, rows, true)]).toEqual(
        predictCandidates({ ...split, test }, [candidate]),
      );
    }
  });
});

describe('importances', () => {
  const rowCount = 800;
  const columns = range(30).map((index): Column =>
    index % 3 === 2
      ? createSymbolicColumn(
          `c${index}`,
          range(rowCount).map(() => +(random() < 0.5)),
          ['no', 'yes'],
        )
      : createNumericColumn(`x${index}`, rowCount, () => (index === 0 ? 7 : random() - 0.5)),
  );
  const getSign = (index: number, row: number): number => {
    const column = columns[index];
    return column.kind === 'symbolic' ? 2 * column.codes[row] - 1 : Math.sign(column.numbers[row]);
  };

  it.each([
    ['classes', [4, 9]],
    ['classes', [5, 12]],
    ['classes', [2, 8, 17]],
    ['numbers', [4, 9]],
  ])(
    'for %s rank the interacting columns %j first, and a constant column last',
    (kind, informativeColumns) => {
      const signs = range(rowCount).map((row) =>
        informativeColumns.reduce((product, index) => product * getSign(index, row), 1),
      );
      const target =
        kind === 'numbers'
          ? createNumericColumn('y', rowCount, (row) => signs[row] + random())
          : createSymbolicColumn(
              'y',
              signs.map((sign) => +(sign > 0)),
              ['a', 'b'],
            );
      const data = { rows: rowCount, columns, target };
      const { importances } = learner.explain!(
        splitAtRow(data, rowCount - 1),
        createCandidate(data, {}),
        false,
      )!;
      const order = range(30).sort((a, b) => importances[b] - importances[a]);
      expect(order.slice(0, informativeColumns.length).sort((a, b) => a - b)).toEqual(informativeColumns);
      expect(order.at(-1)).toBe(0);
    },
  );
});

it.each([
  [mixedTable, 3],
  [generateTableDataset(), 2],
])('the settings for tables share a few searches', (data, searchCount) => {
  const candidates = listTableSettings(data).map((settings) => createCandidate(data, settings));
  expect(new Set(candidates.map(({ settings }) => JSON.stringify(settings))).size).toBe(12);
  expect(knn.bundleCandidates!(candidates)).toHaveLength(searchCount);
});
