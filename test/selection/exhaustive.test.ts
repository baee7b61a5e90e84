import { expect, it } from 'vitest';
import { listCombinations } from '../../coordinator/selection/exhaustive/strategy.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createInteractingScores, createSpace, runStrategy, toBitmask } from './score-table.ts';

it('evaluates every subset once and selects the best', async () => {
  const scores = createInteractingScores(7, 3);
  const { evaluated, selected } = await runStrategy(
    'exhaustive',
    ({ features }) => scores[toBitmask(features)],
    createSpace(7),
  );
  expect(evaluated.map(({ features }) => toBitmask(features)).sort((a, b) => a - b)).toEqual(
    range(128).slice(1),
  );
  expect(selected?.utility).toBe(Math.max(...scores));
});

it('counts only subsets within the size limit, and rejects too many', () => {
  expect(listCombinations(createSpace(100, { maxCost: 3, fixed: [0] })).map(({ length }) => length)).toEqual([
    1, 99, 4851,
  ]);
  expect(() => listCombinations(createSpace(17))).toThrow(/more than 100000 subsets/);
});
