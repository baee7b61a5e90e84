// Folds keep duplicate rows together, and respect the order of time.
import * as fc from 'fast-check';
import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, select } from '../../api/index.ts';
import { findDuplicateGroups } from '../../shared/folds/duplicates.ts';
import { selectRows } from '../../shared/folds/select-rows.ts';
import { countRows, findRows, TEST, TRAIN, type Split } from '../../shared/folds/split.ts';
import { createForwardChainingFolds } from '../../shared/folds/time.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import { createStoreOptions, createTable, getWarningCodes } from './support.ts';

describe('duplicate rows', () => {
  it('do not leak their labels into the test rows', async () => {
    const result = await select(resolve('test/fixtures/inputs/repeats.csv'), {
      ...createStoreOptions(),
      learner: 'knn',
      holdout: 0.2,
    });
    expect(Math.abs(result.test!.figures!.accuracy - 0.5)).toBeLessThan(0.15);
    expect(getWarningCodes(result)).toEqual(
      expect.arrayContaining(['repeated-rows', 'no-better-than-guessing']),
    );
  });

  it('are grouped with their duplicates and with no other row', async () => {
    const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 40 }), (seed, duplicateCount) => {
      const data = generateTableDataset({
        rowCount: 200,
        numericCount: 3,
        categoricalCount: 2,
        missingFraction: 0.05,
        seed,
      });
      const rows = Uint32Array.from([...range(200), ...range(duplicateCount)]);
      expect(findDuplicateGroups(data)).toBeUndefined();
      expect(findDuplicateGroups(selectRows(data, range(5), rows))).toEqual({
        groups: rows,
        duplicateCount,
      });
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  it.each([2, 4, 7])('are expected by chance with %i low-cardinality columns', (categorical) => {
    expect(
      findDuplicateGroups(
        generateTableDataset({ rowCount: 2000, numericCount: 0, categoricalCount: categorical }),
      ),
    ).toBeUndefined();
  });
});

describe('with --time', () => {
  it('every fold trains on earlier times than it tests, and the test rows are disjoint', async () => {
    const property = fc.property(
      fc.array(fc.nat(30), { minLength: 40, maxLength: 200 }),
      fc.integer({ min: 2, max: 5 }),
      (cells, foldCount) => {
        const times = Uint32Array.from(cells);
        fc.pre(new Set(cells).size > foldCount);
        const splits = createForwardChainingFolds(times, listAllRows({ rows: times.length }), foldCount);
        const getTimes = (split: Split, role: number): number[] =>
          Array.from(findRows(split, role), (row) => times[row]);
        for (const split of splits)
          expect(Math.max(...getTimes(split, TRAIN))).toBeLessThan(Math.min(...getTimes(split, TEST)));
        expect(sum(splits.map((split) => countRows(split, TEST))) + countRows(splits[0], TRAIN)).toBe(
          times.length,
        );
        expect(splits.every((split) => split.includes(TRAIN) && split.includes(TEST))).toBe(true);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 50 });
  });

  it('the latest rows are held out, and the time column is not a feature', async () => {
    const rows = createTable(200, 2, (x, _, row) => (x[0] > 0 === row >= 50 ? 'yes' : 'no')).map(
      (row, index) => ({
        day: 200 - index,
        ...row,
      }),
    );
    const { features, test } = await evaluate(rows, { ...createStoreOptions(), time: 'day', holdout: 0.25 });
    expect(features).toEqual(['x0', 'x1']);
    expect(test!.score).toBeLessThan(0.1);
  });
});
