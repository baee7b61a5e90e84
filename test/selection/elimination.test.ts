import { describe, expect, it } from 'vitest';
import {
  eliminateFeatures,
  getNextSize,
  selectTopFeatures,
} from '../../coordinator/selection/elimination/eliminate.ts';
import type { FeatureRanking } from '../../coordinator/selection/estimators.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { createSpace, createSumTable, formatSteps, runStrategy, type ScoreTable } from './score-table.ts';

describe('the size schedule', () => {
  it.each([
    [12, 12, [12, 10, 8, 6, 5, 4, 3, 2, 1]],
    [500, 500, [500, 333, 222, 148, 118, 94, 75, 60, 48, 38, 30, 24, 19, 15, 12, 10, 8, 6, 5, 4, 3, 2, 1]],
    [5000, 10, [5000, 2500, 1250, 833, 555, 370, 247, 165, 82, 41, 20, 13, 10, 8, 6, 5, 4, 3, 2, 1]],
    [20, 9, [20, 13, 10, 9, 7, 6, 5, 4, 3, 2, 1]],
  ])('from %i features with a limit of %i is %j', (featureCount, maxSize, expected) => {
    const sizes = [featureCount];
    while (sizes.at(-1)! > 1) sizes.push(getNextSize(sizes.at(-1)!, maxSize));
    expect(sizes).toEqual(expected);
  });
});

describe('selectTopFeatures', () => {
  const space = { fixed: [0], units: [[1], [2, 3], [4], [5]] };

  it.each([
    ['keeps the fixed features, whatever their importance', [0, 9, 1, 1, 8, 7], 3, [0, 1, 4]],
    ["ranks a group by the sum of its features' importances", [0, 5, 3, 3, 4, 0], 3, [0, 2, 3]],
    ['skips a group that exceeds the limit, and takes the next unit', [0, 9, 4, 4, 1, 2], 3, [0, 1, 5]],
    ['breaks ties by column order', [0, 1, 0, 0, 1, 1], 3, [0, 1, 4]],
    ['treats a NaN importance as 0', [0, NaN, -1, -1, 1, -0.5], 3, [0, 1, 4]],
  ])('%s', (_, importances, limit, expected) => {
    expect(selectTopFeatures(space, range(6), importances, limit)).toEqual(expected);
  });

  it('measures the limit in costs if it is given a cost function', () => {
    const getCost = (features: readonly number[]) =>
      sum(features.map((feature) => [1, 5, 1, 1, 1, 1][feature]));
    expect(selectTopFeatures(space, range(6), [0, 9, 1, 1, 8, 7], 5, getCost)).toEqual([0, 2, 3, 4, 5]);
  });
});

describe('eliminateFeatures', () => {
  /** Fold 0 prefers low columns. Fold 1 and the model of all rows prefer high ones. */
  function createRanker(utilityBySize: (size: number) => number) {
    return (subsets: readonly (readonly number[])[]): Promise<FeatureRanking> =>
      Promise.resolve({
        importances: subsets.map((subset, fold) =>
          subset.map((feature) => (fold === 0 ? -feature : feature)),
        ),
        foldUtilities: [0, 1].map((fold) => utilityBySize(subsets[fold].length)),
        foldFigures: [{}, {}],
      });
  }
  const listLevels = (
    utilityBySize: (size: number) => number,
    trainingRowCount: number,
    space = createSpace(6),
  ) =>
    Array.fromAsync(
      eliminateFeatures(createRanker(utilityBySize), space, { foldCount: 2, trainingRowCount }, () => 0.01),
    );

  it("reduces each fold's subset by that fold's own ranking", async () => {
    const levels = await listLevels(() => 0.5, 1000);
    expect(levels.map(({ size }) => size)).toEqual([6, 5, 4, 3, 2, 1]);
    expect(levels[3].subsets).toEqual([
      [0, 1, 2],
      [3, 4, 5],
      [3, 4, 5],
    ]);
  });

  it.each([
    ['stops at a loss of more than three tolerances', 0.031, 1000, [6, 5, 4]],
    ['continues after a smaller loss', 0.029, 1000, [6, 5, 4, 3, 2, 1]],
    ['continues with fewer than 20 rows per feature', 0.031, 79, [6, 5, 4, 3, 2, 1]],
  ])('%s', async (_, loss, rowCount, expected) => {
    const levels = await listLevels((size) => (size > 4 ? 0.9 : 0.9 - loss), rowCount);
    expect(levels.map(({ size }) => size)).toEqual(expected);
  });

  it('compares only levels within the size limit when it decides to stop', async () => {
    const levels = await listLevels((size) => size / 10, 1000, createSpace(6, { maxCost: 3 }));
    expect(levels.map(({ size }) => size)).toEqual([6, 4, 3, 2]);
  });

  it('ends at the fixed features', async () => {
    const levels = await listLevels(() => 0.5, 1000, createSpace(6, { fixed: [1, 2] }));
    expect(levels.at(-1)!.subsets).toEqual([
      [1, 2],
      [1, 2],
      [1, 2],
    ]);
  });
});

describe('the rfe strategy', () => {
  const table = createSumTable([0, 0.3, 0, 0, 0.2, 0, 0, 0.1]);

  it('selects the smallest level that loses nothing, and returns all levels', async () => {
    const { selected, elimination, stoppedBy } = await runStrategy('rfe', table, createSpace(8));
    expect(selected).toMatchObject({ features: [1, 4, 7], utility: 0.6 });
    expect(elimination!.levels.map(({ size }) => size)).toEqual([8, 6, 5, 4, 3, 2]);
    expect([elimination!.chosen!.size, stoppedBy]).toEqual([3, undefined]);
  });

  it('selects the top features of the last level if the budget ends above the size limit', async () => {
    const { selected, elimination, stoppedBy } = await runStrategy(
      'rfe',
      table,
      createSpace(8, { maxCost: 2 }),
      { plan: { maxEvaluations: 1 } },
    );
    expect([selected?.features, elimination!.chosen, stoppedBy]).toEqual([[1, 4], undefined, 'evaluations']);
  });

  it("switches to better settings from the learner's short list", async () => {
    const tunableTable: ScoreTable = (candidate) =>
      table(candidate) + (candidate.settings.k === 5 ? 0.05 : 0);
    const { selected, steps } = await runStrategy('rfe', tunableTable, createSpace(8), {
      plan: { settings: [{ k: 1 }, { k: 5 }] },
    });
    expect(selected).toMatchObject({ features: [1, 4, 7], settings: { k: 5 } });
    expect(formatSteps(steps)).toEqual(['retune']);
  });
});
