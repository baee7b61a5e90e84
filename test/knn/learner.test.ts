import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { recodeColumn } from '../../shared/data/concat.ts';
import { createSymbolicColumn, getLabels, type Column, type Dataset } from '../../shared/data/dataset.ts';
import { requireClassPrediction } from '../../shared/data/prediction.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { learner } from '../../worker/learners/knn/learner.ts';
import { encodeColumn } from '../support/columns.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';
import {
  createCandidate,
  getClassNames,
  listBackwardSubsets,
  listForwardSubsets,
  predictSingleCandidate,
  selectColumns,
  splitAtRow,
} from './splits.ts';

const corpus = selectColumns(
  generateCorpusDataset({ tokenCount: 2500 }),
  'word_*,pos_*,firstCap_*,suffix_FOCUS,prefix_L1',
);
const DATASETS = [
  corpus,
  selectColumns(
    generateCorpusDataset({ tokenCount: 1500, tagCount: 15, hasEntities: false }),
    'word_*,pos_*,allCaps_*,suffix_*',
  ),
  generateTableDataset({
    rowCount: 900,
    numericCount: 9,
    categoricalCount: 7,
    classCount: 3,
    missingFraction: 0.05,
  }),
  generateTableDataset({ rowCount: 700, numericCount: 0, categoricalCount: 14, classCount: 4 }),
];

const distanceArbitrary = fc.record({
  metric: fc.constantFrom('overlap', 'mvdm', 'jeffrey', 'jensen-shannon'),
  weighting: fc.constantFrom('none', 'gain-ratio', 'information-gain', 'chi-squared', 'shared-variance'),
  threshold: fc.integer({ min: 1, max: 3 }),
});
const voteArbitrary = fc.record({
  k: fc.constantFrom(1, 1, 2, 3, 7),
  voting: fc.constantFrom('majority', 'inverse-distance', 'inverse-linear', 'exponential-decay'),
});

function createTable(columns: Record<string, number[] | string>, labels: string): Dataset {
  const createColumn = ([name, cells]: [string, number[] | string]): Column =>
    typeof cells === 'string'
      ? encodeColumn(name, [...cells])
      : { kind: 'numeric', name, numbers: Float64Array.from(cells) };
  return {
    rows: labels.length,
    columns: Object.entries(columns).map(createColumn),
    target: encodeColumn('class', [...labels]),
  };
}

function predictClasses(data: Dataset, trainRowCount: number, settings: Settings = {}): string {
  return getClassNames(
    data,
    predictSingleCandidate(splitAtRow(data, trainRowCount), createCandidate(data, settings)).labels,
  ).join('');
}

describe('a batched search', () => {
  it('gives each candidate of a step the same prediction as a separate search', async () => {
    const base = fc.subarray(range(14), { minLength: 1 });
    const votes = fc.array(voteArbitrary, { minLength: 1, maxLength: 2 });
    const property = fc.property(
      fc.nat(3),
      base,
      fc.boolean(),
      distanceArbitrary,
      votes,
      (datasetIndex, base, isForward, distance, votes) => {
        const data = DATASETS[datasetIndex];
        const split = splitAtRow(data, data.rows - 120);
        const subsets =
          isForward || base.length === 1 ? listForwardSubsets(data, base) : listBackwardSubsets(base);
        const candidates = votes.flatMap((vote) =>
          subsets.map((subset) => createCandidate(data, { ...distance, ...vote }, subset)),
        );
        const batchedPredictions = Array.from(
          learner.evaluate(split, candidates, true),
          requireClassPrediction,
        );
        expect(batchedPredictions).toHaveLength(candidates.length);
        candidates.forEach((candidate, index) => {
          const expected = predictSingleCandidate(split, candidate, true);
          expect(batchedPredictions[index].labels.join()).toBe(expected.labels.join());
          expect(batchedPredictions[index].probabilities!.join()).toBe(expected.probabilities!.join());
        });
      },
    );
    await fc.assert(property, { numRuns: 80, seed: 1 });
  });

  it.each([1, 5, 40])('equals separate searches for k = %i on ties, outliers and missing values', (k) => {
    const table = generateTableDataset({
      rowCount: 5200,
      numericCount: 3,
      categoricalCount: 2,
      classCount: 3,
      missingFraction: 0.02,
    });
    const rows = range(table.rows);
    const { columns } = createTable(
      {
        thirds: rows.map((row) => (row % 7) / 3 - 1),
        outlier: rows.map((row) => (row === 0 ? 1e12 : row % 1000)),
        outOfRange: rows.map((row) => (row < 5100 ? row % 97 : -50 * row)),
        rare: rows.map((row) => (row % 1700 === 1 ? row : NaN)),
      },
      '',
    );
    const data = { ...table, columns: [...table.columns, ...columns] };
    const split = splitAtRow(data, 5100);
    for (const base of [[0], [0, 5], [1, 3, 7], [2, 6, 8]]) {
      const settings = { k, weighting: 'none' };
      const candidates = listForwardSubsets(data, base).map((subset) =>
        createCandidate(data, settings, subset),
      );
      const expected = candidates.map((candidate) => predictSingleCandidate(split, candidate, true));
      expect([...learner.evaluate(split, candidates, true)]).toEqual(expected);
    }
  });
});

describe('a prediction', () => {
  const SETTINGS: Settings[] = [
    {},
    { metric: 'jeffrey', k: 5, voting: 'inverse-linear' },
    { algorithm: 'igtree' },
  ];
  const trainRowCount = corpus.rows - 300;

  it.each(SETTINGS)('ignores the labels of the test rows under %j', (settings) => {
    const codes = getLabels(corpus).codes.map((code, row) =>
      row < trainRowCount ? code : row % getLabels(corpus).size,
    );
    const relabelled = { ...corpus, target: createSymbolicColumn('tag', codes, getLabels(corpus).values) };
    expect(predictClasses(relabelled, trainRowCount, settings)).toBe(
      predictClasses(corpus, trainRowCount, settings),
    );
  });

  it.each(SETTINGS)('ignores the order and the unused values of dictionaries under %j', (settings) => {
    const reverseDictionary = <Cells extends Column>(column: Cells): Cells =>
      column.kind === 'symbolic'
        ? (recodeColumn(column, ['unused', ...column.values.toReversed()]) as Cells)
        : column;
    const recoded = {
      ...corpus,
      columns: corpus.columns.map(reverseDictionary),
      target: reverseDictionary(corpus.target),
    };
    expect(predictClasses(recoded, trainRowCount, settings)).toBe(
      predictClasses(corpus, trainRowCount, settings),
    );
  });

  it.each(SETTINGS)('ignores the other test rows under %j', (settings) => {
    const split = splitAtRow(corpus, trainRowCount);
    const candidate = createCandidate(corpus, settings);
    const actual = predictSingleCandidate({ ...split, test: split.test.subarray(200) }, candidate);
    expect(actual.labels).toEqual(predictSingleCandidate(split, candidate).labels.subarray(200));
  });

  it.each(SETTINGS)('is the same from a stored model under %j', (settings) => {
    for (const data of DATASETS) {
      const split = splitAtRow(data, 500);
      const candidate = createCandidate(data, settings, [1, 2, 5, 10, 12]);
      const model = learner.fit(data, split.train, candidate);
      const selectedData = { ...data, columns: candidate.features.map((feature) => data.columns[feature]) };
      const actual = requireClassPrediction(learner.predict(model, candidate.settings, selectedData, true));
      const expected = predictSingleCandidate(split, candidate, true);
      expect(actual.labels.slice(500)).toEqual(expected.labels);
      expect(actual.probabilities!.slice(500 * getLabels(data).size)).toEqual(expected.probabilities);
    }
  });
});

describe('numeric columns', () => {
  it('match a missing value with other missing values only', () => {
    expect(predictClasses(createTable({ x: [0, 1, 9, 10, NaN, NaN, 2, 8] }, 'aabbm???'), 5)).toBe('mab');
  });

  it('impute the median for a missing value under cosine', () => {
    const data = createTable({ x: [1, 5, 9, NaN], y: [5, 5, 5, 5] }, 'abc?');
    expect(predictClasses(data, 3, { metric: 'cosine', weighting: 'none' })).toBe('b');
  });

  it('may be all missing, constant, or so large that differences overflow', () => {
    const columns = {
      missing: Array<number>(6).fill(NaN),
      constant: [3, 3, 3, 3, 3, 4],
      x: [0, 1, 8, 9, 2, 7],
    };
    const huge = [1.7e308, -1.7e308, 1.7e308, -1.7e308, 0, 0];
    expect(predictClasses(createTable({ ...columns, huge }, 'aabb??'), 4, { weighting: 'none' })).toBe('ab');
  });

  it.each(['numeric', 'cosine', 'dot-product'])('give the same classes in any unit under %s', (metric) => {
    const table = generateTableDataset({
      rowCount: 300,
      numericCount: 4,
      classCount: 3,
      missingFraction: 0.03,
    });
    const predictInUnit = (unit: number): string => {
      const columns = table.columns.map((column) =>
        column.kind === 'numeric'
          ? { ...column, numbers: column.numbers.map((x) => Math.tanh(x) * unit) }
          : column,
      );
      return predictClasses({ ...table, columns }, 250, { metric, k: 3 });
    };
    for (const unit of [1.7e308, 1e200, 1e100, 1e-9, 1e-100, 1e-200, 1e-312]) {
      expect(predictInUnit(unit), String(unit)).toBe(predictInUnit(1));
    }
  });

  it('may have test values arbitrarily far outside the training range', () => {
    const columns = {
      x: [0, 1e-300, 5e-301, 5e-301, 1e308, -1e308, 1e-270],
      y: [0, 1, 1, 0, 1e308, -1e308, 0.9],
    };
    expect(predictClasses(createTable(columns, 'abcc???'), 4, { weighting: 'none' })).toBe('bab');
  });

  it('may differ in magnitude from row to row under cosine and dot product', () => {
    const columns = { x: [1e300, 1e-300, -1, -2, 5, 1e-9, -1e200], y: [1e299, 1e-299, 0, 0.1, 1, 1e-8, 0] };
    expect(predictClasses(createTable(columns, 'abcd???'), 4, { metric: 'cosine', weighting: 'none' })).toBe(
      'abc',
    );
    expect(
      predictClasses(createTable(columns, 'abcd???'), 4, { metric: 'dot-product', weighting: 'none' }),
    ).toBe('aad');
  });

  it('give the nearest row when one outlier compresses all other distances', () => {
    const x = [
      1e12,
      ...range(3000).map((row) => 1e6 + row),
      ...range(50).map((row) => 1e6 + 60 * row + 1.25),
    ];
    const data = createTable({ x }, `a${'abc'.repeat(1000)}${'?'.repeat(50)}`);
    expect(predictClasses(data, 3001, { weighting: 'none' })).toBe('b'.repeat(50));
  });

  it('are required by cosine', () => {
    const data = createTable({ x: [1, 2, 3], colour: 'rgb' }, 'ab?');
    expect(() => predictClasses(data, 2, { metric: 'cosine' })).toThrow('"colour" is symbolic');
  });
});

it('learns from a single row', () => {
  expect(predictClasses(createTable({ x: [1, 2], colour: 'rg' }, 'ab'), 1, { metric: 'jeffrey', k: 3 })).toBe(
    'a',
  );
});
