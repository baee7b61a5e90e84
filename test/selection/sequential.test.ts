import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { range } from '../../shared/statistics/descriptive.ts';
import { createRandom, shuffleArray } from '../../shared/statistics/random.ts';
import {
  createAdditiveTable,
  createInteractingScores,
  createSpace,
  NO_EARLY_STOPPING,
  runStrategy,
  toBitmask,
  type ScoreTable,
} from './score-table.ts';

/** Feature 0 is the best alone, but 1 and 2 together make it redundant. */
const scoreNestedSubsets: ScoreTable = ({ features }) => {
  const [has0, has1, has2] = [0, 1, 2].map((feature) => Number(features.includes(feature)));
  return has1 && has2 ? 0.9 : 0.5 * has0 + 0.1 * has1 + 0.05 * has2;
};
const scoreBySize: ScoreTable = ({ features }) => features.length / 10;

describe.each(['sffs', 'sfs', 'sbs', 'sbfs'])('%s', (name) => {
  it('recovers the relevant features for ten seeds', async () => {
    for (const seed of range(10)) {
      const relevant = shuffleArray(range(20), createRandom(seed))
        .slice(0, 4)
        .sort((a, b) => a - b);
      const { selected } = await runStrategy(name, createAdditiveTable(relevant, seed), createSpace(20));
      expect(selected?.features).toEqual(relevant);
    }
  });

  it('selects the full set when every feature helps', async () => {
    expect((await runStrategy(name, scoreBySize, createSpace(6))).selected?.features).toEqual(range(6));
  });

  it('breaks ties by fewer features, then by column order', async () => {
    expect((await runStrategy(name, () => 0.5, createSpace(6))).selected?.features).toEqual([0]);
  });

  it('never selects a candidate that failed', async () => {
    const table: ScoreTable = (candidate) =>
      candidate.features.join() === '1,3' ? undefined : createAdditiveTable([1, 3], 1)(candidate);
    expect((await runStrategy(name, table, createSpace(5))).selected?.features).toHaveLength(3);
  });

  it('respects fixed features, groups and the size limit on any table', () =>
    fc.assert(
      fc.property(fc.nat(1000), fc.integer({ min: 3, max: 8 }), async (seed, maxCost) => {
        const scores = createInteractingScores(8, seed);
        const space = createSpace(8, { fixed: [4], units: [[0, 7], [1], [2, 3], [5], [6]], maxCost });
        const { evaluated, selected } = await runStrategy(
          name,
          ({ features }) => scores[toBitmask(features)],
          space,
        );
        for (const { features } of evaluated) {
          expect(features).toContain(4);
          expect([features.includes(0), features.includes(2)]).toEqual([
            features.includes(7),
            features.includes(3),
          ]);
        }
        expect(selected!.features.length).toBeLessThanOrEqual(maxCost);
      }),
      { seed: 1, numRuns: 30 },
    ));
});

describe('floating', () => {
  it('removes an early choice that plain forward selection keeps', async () => {
    expect((await runStrategy('sfs', scoreNestedSubsets, createSpace(5))).selected?.features).toEqual([
      0, 1, 2,
    ]);
    expect((await runStrategy('sffs', scoreNestedSubsets, createSpace(5))).selected?.features).toEqual([
      1, 2,
    ]);
  });

  it('works with fixed features, and never removes them', async () => {
    const { selected, steps } = await runStrategy(
      'sffs',
      scoreNestedSubsets,
      createSpace(6, { fixed: [4, 5] }),
    );
    expect(selected?.features).toEqual([1, 2, 4, 5]);
    expect(steps.filter(({ action }) => action === 'remove').map(({ moved }) => moved)).toEqual([[0]]);
  });

  it('can remove features of the initial subset', async () => {
    const { selected, steps } = await runStrategy(
      'sffs',
      createAdditiveTable([0, 1], 1),
      createSpace(8, { start: [0, 5, 6] }),
    );
    expect(steps[0].chosen.features).toEqual([0, 5, 6]);
    expect(selected?.features).toEqual([0, 1]);
  });
});

describe('stopping', () => {
  const scorePlateau: ScoreTable = ({ features }) =>
    [0.5, 0.6, 0.6, 0.6, 0.7, 0.7, 0.7, 0.7, 0.7, 0.7][features.length - 1];

  it.each([
    [{ minGain: 0, patience: 2 }, 4, 2],
    [{ minGain: 0, patience: 3 }, 8, 5],
    [{ minGain: 0.15, patience: 3 }, 4, 2],
  ])('with %o takes %i steps and selects %i features', async (plan, stepCount, size) => {
    const { steps, selected } = await runStrategy('sfs', scorePlateau, createSpace(10), { plan });
    expect([steps.length, selected?.features.length]).toEqual([stepCount, size]);
  });

  it('continues backward to the size limit, whatever that loses', async () => {
    expect(
      (await runStrategy('sbs', scoreBySize, createSpace(9, { maxCost: 2 }))).selected?.features,
    ).toEqual([0, 1]);
  });

  it('selects the smallest subset within one standard error under --one-se', async () => {
    const table: ScoreTable = ({ features }) =>
      [-0.02, 0.02].map((offset) => [0.5, 0.69, 0.7, 0.6][features.length - 1] + offset);
    const { frontier, selected } = await runStrategy('sfs', table, createSpace(4), {
      plan: { ...NO_EARLY_STOPPING, oneSe: true },
    });
    expect([frontier.findBest()?.features.length, selected?.features.length]).toEqual([3, 2]);
  });

  it('returns the best candidate so far when the evaluation budget runs out', async () => {
    const { stoppedBy, evaluated, selected } = await runStrategy(
      'sfs',
      createAdditiveTable([1, 3, 9], 1),
      createSpace(10),
      { plan: { maxEvaluations: 14 } },
    );
    expect(stoppedBy).toBe('evaluations');
    expect(evaluated).toHaveLength(14);
    expect(selected?.features).toHaveLength(2);
  });
});
