import { describe, expect, it } from 'vitest';
import {
  countSurvivors,
  listSampleSizes,
  runProgressiveSampling,
  type SamplingRound,
  type ScoreOnSample,
} from '../../coordinator/tuning/progressive-sampling.ts';
import { range } from '../../shared/statistics/descriptive.ts';

describe('wrapped progressive sampling', () => {
  it('grows its samples as paramsearch does', () => {
    expect(listSampleSizes(2399)).toEqual([500, 506, 746, 1102, 1626, 2399]);
  });

  it.each([
    ['all equal', [50, 50, 50], 3],
    ['a smaller second bin', [90, 90, 70, 50, 50, 50], 2],
    ['bins that grow, then shrink', [90, 80, 80, 70, 70, 60, 50, 50, 50], 5],
    ['bins that only grow', [90, 70, 50], 3],
  ])('with %s', (_, scores, expected) => {
    expect(countSurvivors(scores.map((score) => score / 100))).toBe(expected);
  });

  const grid = range(8).map((k) => ({ k }));
  async function tuneOnTables(
    ...tables: (number | undefined)[][]
  ): Promise<{ best?: object; rounds: SamplingRound[] }> {
    const rounds: SamplingRound[] = [];
    const samples = tables.map(
      (table, round): ScoreOnSample =>
        (entrants) =>
          Promise.resolve({
            trainRows: round,
            testRows: 0,
            utilities: entrants.map(({ k }) => table[k as number]),
          }),
    );
    return { best: await runProgressiveSampling(grid, samples, (round) => rounds.push(round)), rounds };
  }

  const getRoundSizes = (rounds: SamplingRound[]): number[][] =>
    rounds.map((round) => [round.entrantCount, round.survivors.length]);

  it('ranks settings within one sample only', async () => {
    const { best, rounds } = await tuneOnTables(
      [0.1, 0.1, 0.99, 0.98, 0.98, 0.98, 0.98, 0.98],
      [1, 1, 0.1, 0.2, 0.5, 0.49, 0.1, 0.1],
      [1, 1, 1, 1, 0.2, 0.3, 1, 1],
    );
    expect(getRoundSizes(rounds)).toEqual([
      [8, 6],
      [6, 2],
      [2, 2],
    ]);
    expect(best).toEqual({ k: 5 });
  });

  it('does not let the smallest sample decide alone', async () => {
    const larger = [0, 0, 0.5, 0.9, 0, 0, 0, 0];
    const { best, rounds } = await tuneOnTables([0.9, 0.9, 0.5, 0.1, 0, 0, 0, 0], larger, larger);
    expect(getRoundSizes(rounds)[0]).toEqual([8, 4]);
    expect(best).toEqual({ k: 3 });
  });

  it('breaks the last tie by the order of the grid, and drops failures', async () => {
    const { best } = await tuneOnTables(
      [undefined, 0.98, 0.98, 0.99, 0.99, 0.99, 0.99, 0.1],
      grid.map(() => 0.5),
    );
    expect(best).toEqual({ k: 1 });
  });
});
