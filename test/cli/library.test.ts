import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  evaluate,
  InterruptedError,
  results,
  resume,
  select,
  tune,
  type ProgressEvent,
  type SelectOptions,
  type Source,
} from '../../api/index.ts';
import { SEARCH_NAMES } from '../../coordinator/selection/find-strategy.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import { generateTableRows, type TableOptions } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

function generateRecords(options: TableOptions): Record<string, string | number>[] {
  const [names, ...rows] = generateTableRows(options);
  return rows.map((cells) =>
    Object.fromEntries(
      names.map((name, index) => [name, /^n\d/.test(name) ? Number(cells[index]) : cells[index]]),
    ),
  );
}

function createStoreOptions(): { db: string; threads: number } {
  return { db: join(createTempDirectory(), 'store.db'), threads: 1 };
}

const INFORMATIVE_COLUMNS = ['n1', 'n4', 'c0'];
const table = generateRecords({
  rowCount: 400,
  numericCount: 6,
  categoricalCount: 1,
  informativeColumns: INFORMATIVE_COLUMNS,
  noiseStandardDeviation: 0.2,
});

describe('select', () => {
  it.each(
    SEARCH_NAMES.flatMap((search) => [
      { search, learner: 'maxent' as const },
      { search, learner: 'knn' as const, race: true },
    ]),
  )('finds informative columns with %o', async (options) => {
    const result = await select(table, {
      ...createStoreOptions(),
      ...options,
      folds: 4,
      maxFeatures: 3,
      population: 12,
    });
    expect(result.features).toEqual(INFORMATIVE_COLUMNS);
  });

  it('reports raced scores only from full cross-validations, and repeats a race from the cache', async () => {
    const wideTable = generateRecords({
      rowCount: 1500,
      numericCount: 30,
      informativeColumns: ['n7', 'n21'],
    });
    const sffs = { search: 'sffs', maxFeatures: 4 } as const;
    const options = { ...createStoreOptions(), ...sffs, race: true };
    const racedResult = await select(wideTable, options);
    expect(await select(wideTable, options)).toMatchObject({
      steps: racedResult.steps,
      evaluations: { computed: 0 },
    });
    expect(
      results({ db: options.db, top: 1000 }).results.every(({ foldScores }) => foldScores.length === 10),
    ).toBe(true);

    const unracedResult = await select(wideTable, { ...createStoreOptions(), ...sffs });
    expect(racedResult.features).toEqual(expect.arrayContaining(['n7', 'n21']));
    expect(racedResult.evaluations.computed).toBeLessThan(unracedResult.evaluations.computed / 2);
    expect(
      (
        await evaluate(wideTable, {
          ...createStoreOptions(),
          metric: 'brier',
          features: racedResult.features,
        })
      ).foldScores,
    ).toEqual(racedResult.foldScores);
  });

  it('tunes jointly to a better score than the starting settings allow', async () => {
    const noisyTable = generateRecords({ rowCount: 400, numericCount: 5, noiseStandardDeviation: 1.5 });
    const options = {
      ...createStoreOptions(),
      learner: 'knn',
      search: 'sffs',
      metric: 'accuracy',
      folds: 4,
    } as const;
    const [untunedResult, jointResult] = [
      await select(noisyTable, options),
      await select(noisyTable, { ...options, joint: true, grid: { k: [1, 9, 25] } }),
    ];
    expect(jointResult.settings.k).toBeGreaterThan(1);
    expect(jointResult.score).toBeGreaterThan(untunedResult.score);
    expect(jointResult.steps.map(({ action }) => action)).toContain('retune');
  });

  it('minimises a loss', async () => {
    const { features, score, bestPerSize } = await select(table, {
      ...createStoreOptions(),
      metric: 'log-loss',
      maxFeatures: 3,
    });
    expect(features).toEqual(INFORMATIVE_COLUMNS);
    expect(score).toBe(Math.min(...bestPerSize!.map((subset) => subset.score)));
    expect(score).toBeGreaterThan(0);
  });

  it.each<[SelectOptions, string]>([
    [{ maxEvaluations: 9 }, 'evaluations'],
    [{ maxSeconds: 1e-6 }, 'time'],
  ])('ends cleanly on the budget %o', async (budget, stoppedBy) => {
    const result = await select(table, { ...createStoreOptions(), ...budget });
    expect(result.stoppedBy).toBe(stoppedBy);
    expect(result.evaluations.computed).toBeLessThanOrEqual(9);
    expect(result.foldScores).toHaveLength(10);
  });

  it('stops on an abort and resumes from the stored copy of the rows', async () => {
    const [store, controller, events] = [createStoreOptions(), new AbortController(), [] as ProgressEvent[]];
    const onProgress = (event: ProgressEvent): void => {
      events.push(event);
      if (event.type === 'step') controller.abort();
    };
    await expect(select(table, { ...store, onProgress, signal: controller.signal })).rejects.toThrow(
      InterruptedError,
    );
    expect(events.map(({ type }) => type).filter((type) => type !== 'tick')).toEqual([
      'data',
      'start',
      'step',
    ]);
    const { run, features, foldScores } = await select(table, createStoreOptions());
    expect(await resume(store)).toMatchObject({ run, features, foldScores });
  });
});

describe('unbiased scores', () => {
  it('on random labels, the nested score is at chance while the selection score is optimistic', async () => {
    const random = createRandom(1);
    const noiseTable = generateRecords({ rowCount: 120, numericCount: 80, informativeColumns: [] }).map(
      (row, index) => ({
        ...row,
        n0: random(),
        class: `k${index % 2}`,
      }),
    );
    const { score, nested } = await select(noiseTable, {
      ...createStoreOptions(),
      threads: 2,
      nested: 6,
      folds: 5,
      maxFeatures: 5,
      search: 'sfs',
      metric: 'accuracy',
    });
    expect(score).toBeGreaterThan(0.66);
    expect(Math.abs(nested!.score - 0.5)).toBeLessThan(0.1);
    expect(nested!.winners).toHaveLength(6);
  });

  it('nested runs select the informative columns in every outer fold', async () => {
    const { nested } = await select(table, { ...createStoreOptions(), nested: 3, folds: 4, maxFeatures: 3 });
    expect(nested!.stability).toEqual(INFORMATIVE_COLUMNS.map((feature) => ({ feature, share: 1 })));
  });

  it('a test file does not affect the search, and its unseen class counts as an error', async () => {
    const options = { ...createStoreOptions(), metric: 'accuracy', maxFeatures: 3 } as const;
    const unseenClassRows: Source = table.slice(0, 20).map((row) => ({ ...row, class: 'other' }));
    const { foldScores } = await select(table, options);
    const result = await select(table, { ...options, test: unseenClassRows });
    expect(result).toMatchObject({
      foldScores,
      evaluations: { computed: 1 },
      test: { kind: 'test', score: 0, rows: 20 },
    });
  });
});

describe('the cache', () => {
  it('hits when an unrelated column is added, and misses when a selected one changes', async () => {
    const options = { ...createStoreOptions(), features: ['n1', 'c0'] };
    const countComputed = async (rows: Source): Promise<number> =>
      (await evaluate(rows, options)).evaluations.computed;
    expect(await countComputed(table)).toBe(1);
    expect(await countComputed(table.map((row, index) => ({ extra: index % 7, ...row })))).toBe(0);
    expect(await countComputed(table.map((row, index) => (index === 5 ? { ...row, n1: 99 } : row)))).toBe(1);
  });
});

describe('tune', () => {
  it("runs rounds of growing samples over the learner's grid, and cross-validates the winner", async () => {
    const rows = generateRecords({
      rowCount: 3000,
      numericCount: 0,
      categoricalCount: 5,
      informativeColumns: ['c0', 'c1', 'c3'],
    });
    const { steps, settings, foldScores } = await tune(rows, { ...createStoreOptions(), learner: 'knn' });
    expect(steps[0]).toMatchObject({ action: 'round', trainRows: 500, entrants: 333 });
    expect(
      (await evaluate(rows, { ...createStoreOptions(), learner: 'knn', metric: 'brier', settings }))
        .foldScores,
    ).toEqual(foldScores);
  });
});
