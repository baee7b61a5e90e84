import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Dataset } from '../../shared/data/dataset.ts';
import { createHoldoutSplit, makeFolds } from '../../shared/folds/folds.ts';
import { makeSampler } from '../../shared/folds/samples.ts';
import { countRows, findRows, TEST, TRAIN, type Split } from '../../shared/folds/split.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { encodeColumn } from '../support/columns.ts';
import { generateCorpusDataset } from '../support/synthetic.ts';

const corpus = generateCorpusDataset({ tokenCount: 6000 });
const sentenceByRow = range(corpus.rows).map((row) =>
  corpus.sentences!.findLastIndex((start) => start <= row),
);

function createTable(labels: readonly number[]): Dataset {
  return { rows: labels.length, columns: [], target: encodeColumn('class', labels.map(String)) };
}

function preservesGroups(split: Split, keys: ArrayLike<number>): boolean {
  return (
    new Set(Array.from(split, (role, row) => `${keys[row]} ${role}`)).size === new Set(Array.from(keys)).size
  );
}

function computeRange(counts: number[]): number {
  return Math.max(...counts) - Math.min(...counts);
}

describe('folds', () => {
  it('test every row of a table once, and are stratified and balanced', () =>
    fc.assert(
      fc.property(
        fc.array(fc.nat(3), { minLength: 10, maxLength: 200 }),
        fc.integer({ min: 2, max: 10 }),
        fc.nat(),
        (labels, foldCount, seed) => {
          const data = createTable(labels);
          const testRowsByFold = makeFolds(data, listAllRows(data), foldCount, seed).map((split) => [
            ...findRows(split, TEST),
          ]);
          expect(testRowsByFold.flat().sort((a, b) => a - b)).toEqual(range(labels.length));
          expect(computeRange(testRowsByFold.map(({ length }) => length))).toBeLessThanOrEqual(1);
          for (const label of range(4))
            expect(
              computeRange(testRowsByFold.map((rows) => rows.filter((row) => labels[row] === label).length)),
            ).toBeLessThanOrEqual(1);
        },
      ),
      { seed: 1, numRuns: 60 },
    ));

  it('never divide a document, and are balanced by size', () => {
    const folds = makeFolds(corpus, listAllRows(corpus), 5, 1);
    expect(folds.every((split) => preservesGroups(split, corpus.groups!))).toBe(true);
    expect(computeRange(folds.map((split) => countRows(split, TEST)))).toBeLessThan(150);
    expect(makeFolds(corpus, listAllRows(corpus), 5, 2)).not.toEqual(folds);
  });

  it('never divide a sentence when there are too few documents', () => {
    const data = { ...corpus, groups: new Uint32Array(corpus.rows) };
    const folds = makeFolds(data, listAllRows(data), 10, 1);
    expect(
      folds.every((split) => preservesGroups(split, sentenceByRow) && countRows(split, TEST) > 400),
    ).toBe(true);
  });

  it('keep groups together, follow a fold column, and reject too few groups', () => {
    const table = createTable(range(60).map((row) => row % 2));
    const keys = Uint32Array.from(range(60), (row) => row % 7);
    const grouped = { ...table, groups: keys };
    expect(makeFolds(grouped, listAllRows(table), 3, 1).every((split) => preservesGroups(split, keys))).toBe(
      true,
    );
    expect(() => makeFolds(grouped, listAllRows(table), 10, 1)).toThrow('Cannot make 10 folds from 7 groups');
    const predefinedFolds = makeFolds({ ...table, folds: keys }, listAllRows(table), 10, 1);
    expect(predefinedFolds.map((split) => split.indexOf(TEST))).toEqual(range(7));
  });

  it('reject a fold column with more than MAX_FOLD_COUNT values', () => {
    const table = createTable(range(1001).map((row) => row % 2));
    const rows = listAllRows(table);
    expect(() => makeFolds({ ...table, folds: rows }, rows, 10, 1)).toThrow(/1,001 values.*use --group/);
  });

  it('exclude held-out rows', () => {
    const split = createHoldoutSplit(corpus, listAllRows(corpus), 0.25, 1);
    expect(countRows(split, TEST) / corpus.rows).toBeCloseTo(0.25, 1);
    for (const fold of makeFolds(corpus, findRows(split, TRAIN), 5, 1))
      expect(findRows(split, TEST).every((row) => fold[row] === 0)).toBe(true);
  });
});

describe('samples', () => {
  it('contain every class, even when the rare one comes last', () => {
    const data = createTable(range(5000).map((row) => Number(row >= 4990)));
    const sample = makeSampler(data, createHoldoutSplit(data, listAllRows(data), 0.2, 1), 1)(50, 10);
    for (const role of [TRAIN, TEST]) expect(findRows(sample, role).some((row) => row >= 4990)).toBe(true);
    expect([countRows(sample, TRAIN), countRows(sample, TEST)]).toEqual([50, 10]);
  });

  it('consist of complete sentences, and are nested', () => {
    const createSample = makeSampler(corpus, createHoldoutSplit(corpus, listAllRows(corpus), 0.2, 1), 1);
    const [small, large] = [createSample(500, 100), createSample(2000, 400)];
    expect(preservesGroups(small, sentenceByRow)).toBe(true);
    expect(small.every((role, row) => role === 0 || role === large[row])).toBe(true);
  });
});
