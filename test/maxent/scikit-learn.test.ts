import { beforeAll, describe, expect, it } from 'vitest';
import {
  getFeatureNames,
  countFrequencies,
  getLabels,
  type Column,
  type Dataset,
} from '../../shared/data/dataset.ts';
import { mean, range } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { matchNames } from '../../shared/text/names.ts';
import { MaxEnt } from '../../worker/learners/maxent/learner.ts';
import { hasPython, runPython } from '../support/peers.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';
import {
  createFullCandidate,
  toOracleInput,
  generateTable,
  computeObjective,
  predictSplit,
  selectTableRows,
  createSplit,
  type TableSpec,
} from './problems.ts';

interface OracleResult {
  objective: number;
  labels: number[];
  probabilities: number[];
}

type Case<Source = TableSpec> = [name: string, source: Source, C: number];

function selectFeatures(data: Dataset, patterns: string[]): Dataset {
  const features = matchNames('feature', patterns, getFeatureNames(data));
  return { ...data, columns: features.map((feature) => data.columns[feature]) };
}

const entityCorpus = selectFeatures(generateCorpusDataset({ tokenCount: 6000 }), [
  'word_*',
  'pos_*',
  '*Cap*',
  'suffix_FOCUS',
]);
const wordClassCorpus = selectFeatures(
  generateCorpusDataset({ tokenCount: 2500, tagCount: 43, hasEntities: false }),
  ['word_L1', '*_FOCUS'],
);

function createRepeatedSortedTable(): Dataset {
  const data = generateTable({ rowCount: 1100, classCount: 4, cardinalities: [3, 10, 500, 900] });
  const { codes } = getLabels(data);
  const rows = range(22_000).map((row) => Math.floor(row / 20));
  return selectTableRows(
    data,
    rows.sort((a, b) => codes[a] - codes[b]),
  );
}

function balanceClassWeights(data: Dataset): Dataset {
  const counts = countFrequencies(getLabels(data));
  return {
    ...data,
    weights: Float64Array.from(getLabels(data).codes, (code) => data.rows / counts.length / counts[code]),
  };
}

const SMALL_CASES: Case[] = [
  ['two classes', { rowCount: 500, classCount: 2, numericCount: 8 }, 1],
  ['three classes', { rowCount: 180, classCount: 3, numericCount: 6 }, 1],
  ['one column', { rowCount: 90, classCount: 4, numericCount: 1 }, 1],
  [
    'nearly collinear columns',
    { rowCount: 600, classCount: 3, numericCount: 20, sharedNoiseScale: 100 },
    100,
  ],
  ['separable classes', { rowCount: 300, classCount: 3, numericCount: 5, signal: 8 }, 1000],
  ['two separable classes', { rowCount: 300, classCount: 2, numericCount: 5, signal: 8 }, 1e5],
  ['a small C', { rowCount: 300, classCount: 5, numericCount: 4, cardinalities: [6] }, 1e-4],
  [
    'missing values',
    { rowCount: 1500, classCount: 2, numericCount: 5, cardinalities: [2, 7, 400], missingFraction: 0.2 },
    1,
  ],
  ['symbolic columns', { rowCount: 700, classCount: 6, cardinalities: [2, 3, 10, 40] }, 3],
  ['more columns than rows', { rowCount: 60, classCount: 3, numericCount: 300, signal: 0.2 }, 1],
  [
    'more correlated columns than rows',
    { rowCount: 100, classCount: 3, numericCount: 150, sharedNoiseScale: 10, signal: 0.2 },
    10,
  ],
  ['many classes', { rowCount: 1200, classCount: 45, numericCount: 6, cardinalities: [12] }, 1],
  [
    'weights and two classes',
    {
      rowCount: 700,
      classCount: 2,
      numericCount: 6,
      cardinalities: [5],
      missingFraction: 0.1,
      isWeighted: true,
    },
    1,
  ],
  [
    'weights and five classes',
    { rowCount: 700, classCount: 5, numericCount: 6, cardinalities: [5], isWeighted: true },
    1,
  ],
  [
    'a few sparse columns',
    { rowCount: 900, classCount: 3, numericCount: 6, zeroFraction: 0.93, missingFraction: 0.1 },
    1,
  ],
  ['many sparse columns', { rowCount: 400, classCount: 2, numericCount: 500, zeroFraction: 0.97 }, 1],
  [
    'sparse, dense and symbolic columns, and weights',
    {
      rowCount: 500,
      classCount: 6,
      numericCount: 60,
      cardinalities: [4, 50],
      zeroFraction: 0.9,
      missingFraction: 0.05,
      isWeighted: true,
    },
    1,
  ],
  [
    'many columns and weights',
    { rowCount: 300, classCount: 2, numericCount: 120, signal: 0.2, isWeighted: true },
    1,
  ],
  [
    'many nearly collinear columns',
    { rowCount: 600, classCount: 4, numericCount: 80, sharedNoiseScale: 30, signal: 0.15 },
    100,
  ],
  ['many separable columns', { rowCount: 100, classCount: 4, numericCount: 60, signal: 3 }, 1e6],
  ['many columns and a small C', { rowCount: 200, classCount: 3, numericCount: 60 }, 1e-4],
];

/** A table that a row sample misrepresents: it has outliers, a rare flag, a periodic order and rare values. */
function createHardToSampleTable(): Dataset {
  const data = generateTable({
    rowCount: 8000,
    classCount: 2,
    numericCount: 2,
    cardinalities: [30],
    missingFraction: 0.1,
  });
  const random = createRandom(3);
  const cellGenerators: ((label: number, row: number) => number)[] = [
    (label) => (random() + label / 4) / random(),
    (label) => Number(random() < 0.001 * (1 + label)),
    (_, row) => row % 8,
  ];
  const addedColumns = cellGenerators.map((generateCell, index): Column => ({
    kind: 'numeric',
    name: `added${index}`,
    numbers: Float64Array.from(getLabels(data).codes, generateCell),
  }));
  return { ...data, columns: [...data.columns, ...addedColumns] };
}

const LARGE_CASES: Case<Dataset>[] = [
  [
    'many rows of mixed columns',
    generateTable({ rowCount: 12_000, classCount: 3, numericCount: 4, cardinalities: [2, 3, 5, 8, 30] }),
    1,
  ],
  [
    'numeric columns and rare values',
    generateTable({ rowCount: 6000, classCount: 2, numericCount: 2, cardinalities: [70_000] }),
    1,
  ],
  [
    'irrelevant columns and two classes',
    generateTableDataset({ rowCount: 10_000, numericCount: 6, categoricalCount: 4 }),
    1,
  ],
  [
    'irrelevant columns and four classes',
    generateTableDataset({ rowCount: 6000, numericCount: 5, categoricalCount: 3, classCount: 4 }),
    10,
  ],
  [
    'columns that are relevant only together',
    generateTable({ rowCount: 6000, classCount: 2, numericCount: 9, sharedNoiseScale: 20 }),
    1,
  ],
  ['rows that are hard to sample', createHardToSampleTable(), 100],
  [
    'many weighted rows',
    generateTable({ rowCount: 8000, classCount: 2, numericCount: 5, cardinalities: [3], isWeighted: true }),
    1,
  ],
  [
    'a numeric column, rare values and many classes',
    generateTable({ rowCount: 2000, classCount: 30, numericCount: 1, cardinalities: [3000] }),
    1,
  ],
];

/** Tables for which the dual solver is selected. */
const DUAL_CASES: [name: string, data: Dataset, C: number][] = [
  ['entity tags', entityCorpus, 1],
  ['entity tags and a small C', entityCorpus, 0.01],
  ['entity tags and a large C', entityCorpus, 300],
  ['43 tags of similar frequency', wordClassCorpus, 1],
  [
    'two classes and rare values',
    generateTable({ rowCount: 8000, classCount: 2, cardinalities: [2, 5, 300, 2000, 4000] }),
    1,
  ],
  ['rows that are repeated and sorted by class', createRepeatedSortedTable(), 1],
  [
    'weighted rows',
    generateTable({ rowCount: 4000, classCount: 4, cardinalities: [2, 5, 300, 2000], isWeighted: true }),
    1,
  ],
  ['entity tags with balanced class weights', balanceClassWeights(entityCorpus), 1],
  [
    'numeric columns, rare values and 64 classes',
    generateTable({ rowCount: 2000, classCount: 64, numericCount: 2, cardinalities: [9000, 9000, 9000] }),
    1,
  ],
];

describe.runIf(hasPython())('maxent against scikit-learn', () => {
  const tables = SMALL_CASES.map(([name, spec, C]) => [name, generateTable(spec), C] as const);
  const cases = [...tables, ...LARGE_CASES, ...DUAL_CASES];
  const splits = cases.map(([, data]) => createSplit(data));
  let learner: MaxEnt;
  let oracleResults: OracleResult[];

  beforeAll(() => {
    learner = new MaxEnt();
    const oracleInputs = cases.map(([, , C], index) => ({ ...toOracleInput(splits[index]), C }));
    oracleResults = runPython<OracleResult[]>('test/maxent/oracle.py', oracleInputs);
  });

  /** The differences between featfarm's fit and scikit-learn's for the case `name`. */
  function compareWithOracle(name: string): {
    relativeExcess: number;
    errors: number[];
    disagreementRate: number;
  } {
    const index = cases.findIndex(([caseName]) => caseName === name);
    const [split, oracleResult] = [splits[index], oracleResults[index]];
    const candidate = createFullCandidate(split.data, cases[index][2]);
    const { labels, probabilities } = predictSplit(learner, split, candidate);
    return {
      relativeExcess: computeObjective(learner, split, candidate) / oracleResult.objective - 1,
      errors: oracleResult.probabilities.map((expected, offset) =>
        Math.abs(probabilities[offset] - expected),
      ),
      disagreementRate:
        oracleResult.labels.filter((label, row) => label !== labels[row]).length / labels.length,
    };
  }

  it.each(SMALL_CASES)('finds the same model with %s', (name) => {
    const { relativeExcess, errors, disagreementRate } = compareWithOracle(name);
    expect(Math.abs(relativeExcess)).toBeLessThan(1e-5);
    expect(Math.max(...errors)).toBeLessThan(1e-3);
    expect(disagreementRate).toBe(0);
  });

  it.each(LARGE_CASES)('matches its objective to rounding error with %s', (name) => {
    const { relativeExcess, errors, disagreementRate } = compareWithOracle(name);
    expect(Math.abs(relativeExcess)).toBeLessThan(1e-5);
    expect(mean(errors)).toBeLessThan(2e-4);
    expect(disagreementRate).toBeLessThan(0.001);
  });

  it.each(DUAL_CASES)('matches its objective to 0.2% with %s', (name) => {
    const { relativeExcess, errors, disagreementRate } = compareWithOracle(name);
    expect(relativeExcess).toBeGreaterThan(-1e-6);
    expect(relativeExcess).toBeLessThan(0.002);
    expect(mean(errors)).toBeLessThan(0.005);
    expect(disagreementRate).toBeLessThan(0.01);
  });
});
