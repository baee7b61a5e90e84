// The contract of every registered selection strategy, tested on tables of scores.
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findStrategy, SEARCH_NAMES } from '../../coordinator/selection/find-strategy.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { createRandom } from '../../shared/statistics/random.ts';
import {
  createInteractingScores,
  createSpace,
  createSumTable,
  createTableContext,
  runStrategy,
  toBitmask,
  type ScoreTable,
} from '../selection/score-table.ts';
import { expectAsRecorded } from './recorded-versions.ts';

function createNoisyTable(seed: number): ScoreTable {
  const scores = createInteractingScores(10, seed);
  return ({ features }) => {
    const random = createRandom(toBitmask(features));
    return range(4).map(() => scores[toBitmask(features)] / 10 + random() / 100);
  };
}

describe.each(SEARCH_NAMES)('the strategy %s', (name) => {
  const strategy = findStrategy(name);

  it('is registered under its name', () => {
    expect(strategy.name).toBe(name);
  });

  it('selects exactly the relevant features', async () => {
    const { selected } = await runStrategy(
      name,
      createSumTable([-0.01, 0.3, -0.01, -0.01, 0.2, -0.01]),
      createSpace(6),
    );
    expect(selected?.features).toEqual([1, 4]);
  });

  it('selects within a limit on any cost, and keeps the fixed features and groups', () =>
    fc.assert(
      fc.property(
        fc.nat(1000),
        fc.array(fc.integer({ min: 1, max: 4 }), { minLength: 7, maxLength: 7 }),
        async (seed, costs) => {
          const getCost = (features: readonly number[]) => sum(features.map((feature) => costs[feature]));
          const space = createSpace(7, {
            fixed: [4],
            units: [[0, 6], [1], [2], [3], [5]],
            getCost,
            maxCost: 9,
          });
          const { features } = (await runStrategy(name, createNoisyTable(seed), space)).selected!;
          expect(getCost(features)).toBeLessThanOrEqual(9);
          expect([features.includes(4), features.includes(0)]).toEqual([true, features.includes(6)]);
        },
      ),
      { seed: 1, numRuns: 10 },
    ));

  it('returns a candidate when the evaluation budget runs out', async () => {
    const { selected, stoppedBy } = await runStrategy(name, createNoisyTable(1), createSpace(10), {
      plan: { maxEvaluations: 2 },
    });
    expect([selected?.features.length, stoppedBy]).toEqual([expect.any(Number), 'evaluations']);
  });

  it('takes the steps that its version did', async () => {
    const values: number[] = [];
    for (const seed of range(6)) {
      const [table, space] = [createNoisyTable(seed), createSpace(10, { maxCost: seed < 4 ? 10 : 4 })];
      const dataShape = { ...createTableContext(table, space).dataShape, isCorpus: seed % 2 === 1 };
      const { evaluated, selected } = await runStrategy(name, table, space, { dataShape });
      values.push(...[...evaluated, selected!].map(({ features }) => toBitmask(features)));
    }
    expectAsRecorded(`strategy-${name}`, strategy.version, values);
  });
});
