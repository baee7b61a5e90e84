import * as fc from 'fast-check';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  compare,
  evaluate,
  results,
  runs,
  select,
  type CachedResult,
  type ResultQuery,
} from '../../api/index.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { runCli, writeTestFile } from '../support/cli.ts';
import { generateTableCsv } from '../support/synthetic.ts';
import { createStoreOptions, PUMPS_PATH, queryColumn } from './support.ts';
import { addSyntheticRun } from './synthetic-runs.ts';

type Row = Pick<CachedResult, 'run' | 'learner' | 'features' | 'score'>;

const listColumnNames = (start: number, end: number): string[] =>
  range(end - start).map((index) => `n${start + index}`);

/** The reference implementation of `query`: a scan of all rows of the `results` view. */
function queryByScan(rows: readonly Row[], query: ResultQuery): Row[] {
  const matchingRows = rows.filter(
    ({ run, learner, features }) =>
      (query.run ?? run) === run &&
      (query.learner ?? learner) === learner &&
      (query.size ?? features.length) === features.length &&
      (query.features ?? features).join() === features.join() &&
      (query.with ?? []).every((name) => features.includes(name)) &&
      !query.without?.some((name) => features.includes(name)),
  );
  if (!query.bestPerSize) return matchingRows.slice(0, query.top ?? 20);
  const best = range(100).flatMap(
    (size) => matchingRows.find(({ features }) => features.length === size) ?? [],
  );
  return best.slice(0, query.top);
}

describe('results', () => {
  it('matches a full scan for every combination of filters', async () => {
    const { db } = createStoreOptions();
    await addSyntheticRun(db, { id: 'other', featureCount: 120, subsetCount: 50, problem: 'another' });
    await addSyntheticRun(db, { id: 'narrow', featureCount: 9, subsetCount: 100, learner: 'knn' });
    await addSyntheticRun(db, {
      id: 'fixed',
      featureCount: 120,
      subsetCount: 200,
      fixedCount: 40,
      maxFreeCount: 3,
      seed: 2,
    });
    await addSyntheticRun(db, { id: 'wide', featureCount: 120, subsetCount: 400, seed: 3 });
    const rows = queryColumn<string>(
      db,
      `SELECT json_object('run', run, 'learner', learner, 'features', json(features), 'score', score)
       FROM results WHERE run <> 'other' ORDER BY merit DESC`,
    ).map((text) => JSON.parse(text) as Row);
    const featureList = fc.oneof(
      fc.subarray([...listColumnNames(0, 13), 'n101', 'n119'], { maxLength: 2 }),
      fc.constantFrom(listColumnNames(0, 40), listColumnNames(0, 41), listColumnNames(50, 120)),
    );
    const filters = fc.oneof(
      fc.record({ run: fc.constantFrom('wide', 'fixed') }),
      fc.record({ top: fc.integer({ min: 1, max: 40 }) }),
      fc.record({ bestPerSize: fc.constant(true) }),
      fc.record({ with: featureList }),
      fc.record({ without: featureList }),
      fc.record({ features: fc.constantFrom(...rows.map(({ features }) => features)) }),
      fc.record({ learner: fc.constantFrom('knn', 'maxent') }),
      fc.record({ size: fc.constantFrom(1, 2, 3, 41, 42) }),
    );
    const queries = fc
      .array(filters, { maxLength: 4 })
      .map((filterList) => Object.assign({}, ...filterList) as ResultQuery);
    let nonEmptyCount = 0;
    const property = fc.property(queries, (query) => {
      const formatRow = ({ run, features }: Row): string => `${run}: ${features.join()}`;
      const actual = results({ db, ...query }).results;
      expect(actual.map(formatRow)).toEqual(queryByScan(rows, query).map(formatRow));
      nonEmptyCount += Math.sign(actual.length);
    });
    const examples = [[{ with: listColumnNames(0, 41) }], [{ without: listColumnNames(50, 120) }]] as [
      object,
    ][];
    await fc.assert(property, { seed: 1, numRuns: 500, examples });
    expect(nonEmptyCount).toBeGreaterThan(250);
  });

  it('accepts globs that match thousands of features, and suggests a correction for a misspelt name', async () => {
    const { db } = createStoreOptions();
    await addSyntheticRun(db, { featureCount: 3000, subsetCount: 500, maxFreeCount: 2 });
    const actual = results({ db, without: ['n????'], top: 500 }).results.flatMap(({ features }) => features);
    expect(actual.length).toBeGreaterThan(20);
    expect(actual.filter((name) => name.length === 5)).toEqual([]);
    expect(() => results({ db, with: ['m2999'] })).toThrow('Did you mean "n2999"');
  });

  it('ranks the lowest loss first, lists a result of two runs once, and skips a run without folds', async () => {
    const store = { ...createStoreOptions(), metric: 'log-loss' as const };
    const best = await select(PUMPS_PATH, { ...store, search: 'sffs', maxFeatures: 1 });
    await evaluate(PUMPS_PATH, { ...store, features: best.features });
    await evaluate(PUMPS_PATH, { ...store, holdout: 0.2 });
    const scores = results({ db: store.db }).results.map(({ score }) => score);
    expect(scores).toHaveLength(11);
    expect(scores).toEqual(scores.toSorted((a, b) => a - b));
    expect(runs({ db: store.db }).at(-1)).toMatchObject({ score: scores[0], evaluations: 11 });
  });

  it('lists a user-defined learner by its name, and suggests a correction for a misspelt one', async () => {
    const { db } = createStoreOptions();
    const learner = 'python:lightgbm.LGBMClassifier';
    await addSyntheticRun(db, { featureCount: 4, subsetCount: 7, learner });
    expect(results({ db, learner }).results).toHaveLength(7);
    expect((await compare('n0', 'n1', { db, learner })).first.learner).toBe(learner);
    expect(() => results({ db, learner: learner.toLowerCase() })).toThrow(/Unknown learner.*LGBMClassifier/);
  });

  it('omits the scores of a learner whose fingerprint has changed', async () => {
    const { db } = createStoreOptions();
    await addSyntheticRun(db, { id: 'earlier', featureCount: 9, subsetCount: 5, seed: 2 });
    await addSyntheticRun(db, { featureCount: 9, subsetCount: 6 });
    expect(results({ db }).results).toHaveLength(11);
    await addSyntheticRun(db, { featureCount: 9, subsetCount: 2, seed: 3, fingerprint: 'second' });
    expect(results({ db }).results).toHaveLength(2);
    expect(results({ db, run: 'earlier' }).results).toHaveLength(5);
  });

  it('exports names that look like formulas as text', async () => {
    const directory = dirname(createStoreOptions().db);
    const header = '=SUM(A1),+1,-2,@cmd,"a;=b",class';
    const table = writeTestFile(
      directory,
      'table.csv',
      generateTableCsv({ rowCount: 60, numericCount: 5 }).replace(/.*/, header),
    );
    await runCli(
      directory,
      'select',
      table,
      '--search',
      'sffs',
      '--max-features',
      '1',
      '--folds',
      '2',
      '--threads',
      '1',
    );
    const { stdout } = await runCli(directory, 'results', '--csv');
    const cells = stdout
      .trim()
      .split('\n')
      .map((line) => line.split(',')[6]);
    expect(cells.sort()).toEqual(['"a;=b"', "'+1", "'-2", "'=SUM(A1)", "'@cmd", 'features']);
  });
});
