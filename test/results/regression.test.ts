import { describe, expect, it } from 'vitest';
import { evaluate, predict, results, select, train, tune } from '../../api/index.ts';
import { SEARCH_NAMES } from '../../coordinator/selection/find-strategy.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import { createStoreOptions, createTable, type Row } from './support.ts';

const createScaledTable = (scale: number): Row[] =>
  createTable(300, 7, (x, random) => scale * (3 * x[1] - 2 * x[4] + x[6] + 0.5 * random()));
const rows = createScaledTable(1);

describe('regression', () => {
  it.each(SEARCH_NAMES)('%s finds the relevant columns at any scale of the target', async (search) => {
    const options = { search, folds: 5, population: 12 };
    const [unscaled, scaled] = [
      await select(rows, { ...createStoreOptions(), ...options }),
      await select(createScaledTable(2 ** -60), { ...createStoreOptions(), ...options }),
    ];
    expect(unscaled).toMatchObject({
      task: 'regression',
      learner: 'linear',
      metric: 'rmse',
      features: expect.arrayContaining(['x1', 'x4', 'x6']) as string[],
    });
    expect(unscaled.figures!.r2).toBeGreaterThan(0.99);
    expect([scaled.features, scaled.steps.length]).toEqual([unscaled.features, unscaled.steps.length]);
  });

  it.each(['linear', 'knn'] as const)('%s is tuned, listed, trained and used', async (learner) => {
    const store = createStoreOptions();
    const tuned = await tune(rows, { ...store, learner, features: ['x1', 'x4', 'x6'], metric: 'mae' });
    expect(tuned.score).toBeLessThanOrEqual(tuned.baselines!.defaults!.score);
    expect(results(store).results[0].score).toBeCloseTo(tuned.score, 10);
    const { values } = await predict(rows, { model: await train(rows, { ...store, run: true }) });
    expect(mean(values!.map((value, row) => Math.abs(value - Number(rows[row].y))))).toBeLessThanOrEqual(
      tuned.score,
    );
  });

  it('rejects options for classification, and gives the reason', async () => {
    for (const options of [{ learner: 'maxent' }, { metric: 'f1' }, { classWeight: 'balanced' }] as const)
      await expect(evaluate(rows, { ...createStoreOptions(), ...options })).rejects.toThrow(
        /is continuous.*--task classification/,
      );
    await expect(
      evaluate(
        createTable(50, 2, (x) => Number(x[0] > 0)),
        { ...createStoreOptions(), metric: 'rmse' },
      ),
    ).rejects.toThrow(/--task regression/);
  });
});
