import { describe, expect, it } from 'vitest';
import { getFeatureNames } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import type { Settings } from '../../shared/learners/candidate.ts';
import { knn } from '../../shared/learners/knn/index.ts';
import { parseTimblOptions } from '../../shared/learners/knn/timbl-options.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { encodeColumn } from '../support/columns.ts';
import { generateCorpusDataset, generateTableDataset } from '../support/synthetic.ts';
import { createCandidate, listBackwardSubsets, listForwardSubsets } from './splits.ts';
import { parseTimblCandidate } from './timbl.ts';

const corpus = generateCorpusDataset({ tokenCount: 300 });
const table = generateTableDataset({ numericCount: 3, categoricalCount: 3 });

describe('settings', () => {
  it("default to TiMBL's", () => {
    const defaults = {
      algorithm: 'ib1',
      k: 1,
      metric: 'overlap',
      weighting: 'gain-ratio',
      voting: 'majority',
    };
    expect(knn.resolveSettings({}, corpus)).toEqual(defaults);
    expect(knn.formatSettings!(createCandidate(table, {}), table)).toBe('-mO:N1-3 -w1 -k1');
  });

  it.each<[Settings, Settings]>([
    [
      { k: '7', metric: 'J', weighting: 'ig', voting: 'id' },
      { voting: 'inverse-distance', weighting: 2, metric: 'jeffrey', k: 7 },
    ],
    [{ voting: 'ED:2:3' }, { voting: 'exponential-decay', decay: 2, power: 3 }],
    [{ threshold: 2, decay: 3, 'metric.n0': 'numeric' }, {}],
    [{ algorithm: 'igtree', k: 5 }, { algorithm: 1 }],
  ])('%j and %j resolve to the same settings, idempotently', (first, second) => {
    const resolved = knn.resolveSettings(first, table);
    expect(JSON.stringify(knn.resolveSettings(second, table))).toBe(JSON.stringify(resolved));
    expect(JSON.stringify(knn.resolveSettings(resolved, table))).toBe(JSON.stringify(resolved));
  });

  it('escape the separators of a settings list in a feature name', () => {
    const data = { ...table, columns: [{ ...table.columns[3], name: 'a,b=5%' }] };
    const resolved = knn.resolveSettings({ 'metric.a,b=5%': 'mvdm' }, data);
    expect(resolved['metric.a%2Cb%3D5%25']).toBe('mvdm');
    expect(knn.resolveSettings(resolved, data)).toEqual(resolved);
  });

  it.each<[Settings, string]>([
    [{ k: 0 }, 'k must be an integer from 1'],
    [{ k: 'many' }, 'not "many"'],
    [{ metric: 'jefrey' }, 'Did you mean "jeffrey"'],
    [{ votng: 'ID' }, 'Did you mean "voting"'],
    [{ voting: 'ED:-1' }, 'decay must be a number from 1e-9'],
    [{ 'metric.c00': 'mvdm' }, 'Did you mean "metric.c0"'],
    [{ 'metric.c0': 'numeric' }, '"c0" is a symbolic column'],
    [{ 'metric.n0': 'cosine' }, 'compare whole rows'],
  ])('reject %j', (settings, message) => {
    expect(() => knn.resolveSettings(settings, table)).toThrow(InputError);
    expect(() => knn.resolveSettings(settings, table)).toThrow(message);
  });
});

describe("TiMBL's options", () => {
  it('resolve to the same candidate as the named settings', () => {
    const settings = { k: 7, metric: 'jeffrey', voting: 'inverse-distance' };
    expect(parseTimblCandidate(corpus, '-mJ -w1 -k7 -dID')).toEqual(createCandidate(corpus, settings));
    expect(parseTimblCandidate(corpus, ' -m J  -w gr -k 7 -d ID -a IB1')).toEqual(
      createCandidate(corpus, settings),
    );
  });

  it('number features by their index in featureNames', () => {
    const { settings, ignored } = parseTimblOptions('-mM:O1,3:I2,4-5', ['a', 'b', 'c', 'd', 'e']);
    expect(settings).toMatchObject({ metric: 'mvdm', 'metric.a': 'overlap', 'metric.c': 'overlap' });
    expect(ignored).toEqual(['b', 'd', 'e']);
  });

  it.each(['-mO -w0 -k1', '-mM:N1,3:J5-6 -w2 -k3 -dED:2:0.5 -L2 -B10', '-mS -w4 -k9 -dIL', '-a1 -w3'])(
    'round-trip through parsing and formatting: %s',
    (options) => expect(knn.formatSettings!(parseTimblCandidate(table, options), table)).toBe(options),
  );

  it.each([
    ['-k3 +x', 'option +x is not supported'],
    ['-R 1', 'option -R is not supported'],
    ['--Diversify', 'option --Diversify is not supported'],
    ['-a2', '-a2 (TRIBL) is not supported'],
    ['-mL', 'Levenshtein'],
    ['-mO:DC1', 'Dice'],
    ['-mO:N7', 'from 1 to 6, not "7"'],
    ['-k', '-k needs a value'],
    ['-k1 -k3', '-k is given twice'],
  ])('reject %s', (options, message) => {
    expect(() => parseTimblOptions(options, getFeatureNames(table))).toThrow(message);
  });
});

describe('the grid', () => {
  it.each([
    ['words', corpus, [0, 1, 2], 555, 15],
    ['frequent categories', table, [0, 3, 4], 333, 9],
    ['numbers', table, [0, 1], 111, 3],
  ])(
    'on %s has distinct settings, the default first, in few searches',
    (_, data, features, settingsCount, searchCount) => {
      const candidates = knn
        .createGrid(data, features)
        .map((settings) => createCandidate(data, settings, features));
      expect(new Set(candidates.map(({ settings }) => JSON.stringify(settings))).size).toBe(settingsCount);
      expect(candidates[0].settings).toEqual(knn.resolveSettings({}, data));
      expect(knn.bundleCandidates!(candidates)).toHaveLength(searchCount);
    },
  );

  it('tries a threshold of 2 as soon as one value is unique', () => {
    const data = {
      ...table,
      columns: [
        encodeColumn(
          'c',
          range(table.rows).map((row) => (row ? 'a' : 'b')),
        ),
      ],
    };
    expect(knn.createGrid(data, [0])).toHaveLength(555);
  });
});

it('bundles the candidates of each step, and no others', () => {
  const subsets = [
    ...listForwardSubsets(corpus, range(10)),
    [20, 30],
    ...listBackwardSubsets([40, 41, 42, 43, 44]),
  ];
  const bundles = knn.bundleCandidates!(subsets.map((subset) => createCandidate(corpus, {}, subset)));
  expect(bundles).toEqual([range(90), [90], [91, 92, 93, 94, 95]]);
});
