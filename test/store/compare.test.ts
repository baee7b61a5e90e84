import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { compare, evaluate, results, select } from '../../api/index.ts';
import { computePairedDifference } from '../../shared/statistics/intervals.ts';
import { runCli, writeTestFile } from '../support/cli.ts';
import { createStoreOptions, PUMPS_PATH, SFFS_OPTIONS } from './support.ts';
import { addSyntheticRun } from './synthetic-runs.ts';

const INFORMATIVE_FEATURES = ['age_years', 'vibration', '*_temp', 'fluid'];

describe('the paired difference', () => {
  it("has the corrected interval and p-value that SciPy's t distribution gives", () => {
    const { difference, interval, pValue } = computePairedDifference(
      [0.7, 0.72, 0.68, 0.75, 0.71],
      [0.73, 0.72, 0.72, 0.77, 0.76],
    );
    expect([difference, ...interval, pValue].map((value) => value.toFixed(7))).toEqual([
      '0.0280000',
      '-0.0078258',
      '0.0638258',
      '0.0958148',
    ]);
  });

  it('is exactly zero between equal scores', () => {
    expect(computePairedDifference([0.5, 0.7], [0.5, 0.7])).toMatchObject({ interval: [0, 0], pValue: 1 });
  });
});

describe('compare', () => {
  it.each(['accuracy', 'log-loss'] as const)('names the better subset by %s, across runs', async (metric) => {
    const store = createStoreOptions();
    const weakRun = await evaluate(PUMPS_PATH, { ...store, metric, features: ['site'] });
    const strongRun = await evaluate(PUMPS_PATH, { ...store, metric, features: INFORMATIVE_FEATURES });
    const comparison = await compare('site', INFORMATIVE_FEATURES, store);
    expect(comparison.foldDifferences).toEqual(
      strongRun.foldScores.map((score, fold) => score - weakRun.foldScores[fold]),
    );
    expect(comparison.better).toBe('second');
    expect(await compare(strongRun.run, weakRun.run, store)).toMatchObject({
      better: 'first',
      difference: -comparison.difference,
    });
    const { stdout } = await runCli(dirname(store.db), 'compare', 'site', INFORMATIVE_FEATURES.join());
    expect(stdout).toContain('better on 10 of 10 folds and worse on 0.\nThe second is better.');
  });

  it("accepts a prefix of a run's id, unless a feature has that name", async () => {
    const { db } = createStoreOptions();
    for (const [seed, id] of ['n1abc', 'n1def'].entries())
      await addSyntheticRun(db, { id, featureCount: 4, subsetCount: 7, seed });
    const { first, second } = await compare('n1a', 'n1d', { db });
    expect([first.run, second.run]).toEqual(['n1abc', 'n1def']);
    expect((await compare('n1', 'n2', { db, run: 'n1a' })).first).toMatchObject({
      run: 'n1abc',
      features: ['n1'],
    });
    await expect(compare('n', 'n2', { db })).rejects.toThrow(/Several run ids start with "n"/);
  });

  it('pairs scores of the same settings where there are any', async () => {
    const store = createStoreOptions();
    await select(PUMPS_PATH, { ...store, ...SFFS_OPTIONS, maxFeatures: 1, settings: { C: 1e-6 } });
    const tuned = await evaluate(PUMPS_PATH, { ...store, features: ['vibration'] });
    const { first, second } = await compare('vibration', 'flow', store);
    expect(first.score).toBeLessThan(tuned.score);
    expect([first.settings, second.settings]).toEqual([{ C: 1e-6 }, { C: 1e-6 }]);
  });

  it('rejects different folds, and subsets or runs that were not cross-validated', async () => {
    const store = createStoreOptions();
    await evaluate(PUMPS_PATH, { ...store, features: ['site'] });
    await evaluate(PUMPS_PATH, { ...store, features: ['flow'], seed: 2 });
    const { run } = await evaluate(PUMPS_PATH, { ...store, holdout: 0.2 });
    await expect(compare('site', 'flow', store)).rejects.toThrow(/different folds/);
    await expect(compare('site', 'fluid', store)).rejects.toThrow(/fluid has no cached score/);
    await expect(compare('site', 'flwo', store)).rejects.toThrow(/Did you mean "flow"/);
    await expect(compare('site', run, store)).rejects.toThrow(/no cross-validated result/);

    await evaluate(PUMPS_PATH, { ...store, features: ['flow'] });
    expect((await compare('site', 'flow', store)).better).toBeNull();
  });
});

describe('two files with the same labels and names', () => {
  /** Writes a copy of the pumps table in which the names `flow` and `vibration` are swapped. */
  function writeSwappedTable({ db }: { db: string }): string {
    const swapName = (name: string): string => (name === 'flow' ? 'vibration' : 'flow');
    return writeTestFile(
      dirname(db),
      'swapped.csv',
      readFileSync(PUMPS_PATH, 'utf8').replace(/\b(flow|vibration)\b/g, swapName),
    );
  }

  it('are listed separately, though a copy of a file is not', async () => {
    const store = createStoreOptions();
    const listRunIds = (): Set<string> => new Set(results(store).results.map(({ run }) => run));
    const search = await select(PUMPS_PATH, { ...store, ...SFFS_OPTIONS, maxFeatures: 1 });
    const other = await evaluate(writeSwappedTable(store), { ...store, features: ['vibration'] });
    expect(listRunIds()).toEqual(new Set([other.run]));
    const copy = writeTestFile(dirname(store.db), 'copy.csv', readFileSync(PUMPS_PATH));
    const pair = await evaluate(copy, { ...store, features: ['vibration', 'site'] });
    expect(listRunIds()).toEqual(new Set([pair.run, search.run]));
  });

  it('are not mixed in a comparison of subsets', async () => {
    const store = createStoreOptions();
    const search = await select(PUMPS_PATH, { ...store, ...SFFS_OPTIONS, maxFeatures: 1 });
    const other = await evaluate(writeSwappedTable(store), { ...store, features: ['flow'] });
    await evaluate(writeSwappedTable(store), { ...store, features: ['flow', 'site'] });
    const { first, second } = await compare('flow', 'fluid', store);
    expect([first.run, second.run]).toEqual([search.run, search.run]);
    expect(first.score).toBeLessThan(other.score);
    await expect(compare('fluid', ['flow', 'site'], store)).rejects.toThrow(/different data.*swapped.csv/);
    await expect(compare(other.run, 'fluid', store)).rejects.toThrow(/different data/);
  });

  it('can be compared by run id, which names the columns that differ', async () => {
    const store = { ...createStoreOptions(), features: ['vibration', 'site'] };
    const [original, other] = [
      await evaluate(PUMPS_PATH, store),
      await evaluate(writeSwappedTable(store), store),
    ];
    const { changed, difference } = await compare(original.run, other.run, { db: store.db });
    expect(changed).toEqual(['vibration']);
    expect(difference).toBeCloseTo(other.score - original.score, 12);
  });
});
