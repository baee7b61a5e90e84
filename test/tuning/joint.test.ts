import { expect, it } from 'vitest';
import { listGrowingCostLimits } from '../../coordinator/tuning/joint.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createSpace, runStrategy, type ScoreTable } from '../selection/score-table.ts';

it.each([
  [0, 1, 100, [4, 16, 64, 100]],
  [10, 1, 14, [14]],
  [10, 3, 60, [22, 58, 60]],
])('a subset that grows from %i by %i to %i is tuned at %j', (initialCost, stepCost, maxCost, expected) => {
  expect(listGrowingCostLimits(initialCost, stepCost, maxCost)).toEqual(expected);
});

it('finds features that help only under the settings that suit a larger subset', async () => {
  // Features 0 to 5 always help. k = 7 is better from four features on, and makes 6 and 7 useful.
  const table: ScoreTable = ({ features, settings }) => {
    const isLargeK = settings.k === 7;
    const usefulCount = features.filter((feature) => feature < (isLargeK ? 8 : 6)).length;
    return (
      usefulCount / 10 -
      (features.length - usefulCount) / 100 +
      (isLargeK ? (features.length - 3.5) / 1000 : 0)
    );
  };
  const grid = [1, 3, 5, 7].map((k) => ({ k }));
  const { selected, evaluated } = await runStrategy('sffs', table, createSpace(12), {
    grid,
    config: { learner: 'table', settings: grid[0] },
    plan: { joint: true, minGain: 0, patience: 2 },
  });
  expect(selected).toMatchObject({ features: range(8), settings: { k: 7 } });
  // Only tuning evaluates k = 3.
  const tunedSizes = evaluated
    .filter(({ settings }) => settings.k === 3)
    .map(({ features }) => features.length);
  expect(tunedSizes).toEqual([4, 8]);
});
