import { InputError } from '../../../shared/errors.ts';
import { createCandidate } from '../../../shared/learners/candidate.ts';
import { findBest } from '../../evaluation/scored-candidate.ts';
import { runFrontierSearch } from '../frontier-search.ts';
import { toSubset, type SearchSpace } from '../space.ts';
import type { Strategy } from '../strategy.ts';

const MAX_SUBSETS = 100_000;

/** The non-empty subsets within the cost limit, as combinations of units, grouped by ascending unit count. */
export function listCombinations(space: SearchSpace): number[][][] {
  const levels: number[][][] = [];
  let subsetCount = 0;
  for (let level: number[][] = [[]]; level.length > 0;) {
    levels.push(level);
    level = level.flatMap((combination) => {
      const remainingCost = space.maxCost - space.getCost(toSubset(space, combination));
      const extended = [];
      for (let unit = (combination.at(-1) ?? -1) + 1; remainingCost > 0 && unit < space.units.length; unit++)
        if (space.getCost(space.units[unit]) <= remainingCost) extended.push([...combination, unit]);
      if ((subsetCount += extended.length) <= MAX_SUBSETS) return extended;
      throw new InputError(
        `An exhaustive search of ${space.units.length} features has more than ${MAX_SUBSETS} subsets, which is the limit. Narrow --features, lower --max-features, or use --search sffs.`,
      );
    });
  }
  return space.fixed.length > 0 ? levels : levels.slice(1);
}

/** Evaluates every subset, the smallest first. */
export const exhaustive: Strategy = {
  name: 'exhaustive',
  version: 1,
  checkSpace(space) {
    if (space.start)
      throw new InputError('--search exhaustive tries every subset and does not support --start');
    listCombinations(space);
  },
  run: (context) =>
    runFrontierSearch(context, async (space, config) => {
      for (const combinations of listCombinations(space)) {
        const candidates = combinations.map((units) => createCandidate(config, toSubset(space, units)));
        const chosen = findBest(await context.evaluateBatch(candidates));
        if (chosen) context.reportStep({ action: 'size', chosen });
      }
      return false;
    }),
};
