import { expect, it } from 'vitest';
import { range } from '../../shared/statistics/descriptive.ts';
import { createAdditiveTable, createSpace, runStrategy, type ScoreTable } from './score-table.ts';

const GRID = [1, 3, 5, 7].flatMap((k) => ['a', 'b'].map((voting) => ({ k, voting })));
const RELEVANT_FEATURES = [2, 7, 11, 19];

function runGenetic(seed: number, maxCost = 24) {
  const table: ScoreTable = (candidate) => {
    const { k, voting } = candidate.settings;
    return (
      createAdditiveTable(RELEVANT_FEATURES, seed)(candidate) -
      Math.abs(Number(k) - 5) / 50 +
      (voting === 'b' ? 0.03 : 0)
    );
  };
  return runStrategy('genetic', table, createSpace(24, { maxCost }), {
    grid: GRID,
    seed,
    plan: { patience: 10 },
  });
}

it('recovers the relevant features and the best settings for ten seeds', async () => {
  for (const seed of range(10))
    expect((await runGenetic(seed)).selected).toMatchObject({
      features: RELEVANT_FEATURES,
      settings: { k: 5, voting: 'b' },
    });
});

it('is determined by its seed, respects the size limit and evaluates no candidate twice', async () => {
  const { evaluated } = await runGenetic(1, 3);
  expect((await runGenetic(1, 3)).evaluated).toEqual(evaluated);
  expect(Math.max(...evaluated.map(({ features }) => features.length))).toBe(3);
  expect(new Set(evaluated.map((candidate) => JSON.stringify(candidate))).size).toBe(evaluated.length);
});

it('ends when a small space is exhausted', async () => {
  const { evaluated } = await runStrategy('genetic', ({ features }) => features.length, createSpace(3), {
    plan: { minGain: 0, patience: 100 },
  });
  expect(evaluated).toHaveLength(7);
});
