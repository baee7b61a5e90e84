import { InputError } from '../../../shared/errors.ts';
import { runFrontierSearch } from '../frontier-search.ts';
import { checkStartCost, findUnits, type SearchSpace } from '../space.ts';
import type { Strategy } from '../strategy.ts';
import { runSequentialSearch, type SequentialVariant } from './sequential-search.ts';

/** The time of a backward step grows with the square of the subset's size, and that of the search with its cube. */
const MAX_BACKWARD_UNITS = 1000;

function checkBackwardSpace(space: SearchSpace): void {
  const unitCount = (space.start ? findUnits(space, space.start) : space.units).length;
  if (unitCount > MAX_BACKWARD_UNITS)
    throw new InputError(
      `A backward search starts from at most ${MAX_BACKWARD_UNITS} features, not ${unitCount}. Narrow --features, give --start, or use --search rfe.`,
    );
}

function defineSequentialStrategy(name: string, variant: SequentialVariant): Strategy {
  return {
    name,
    version: 1,
    checkSpace: variant.isForward ? checkStartCost : checkBackwardSpace,
    run(context) {
      // A race may miss the best subset of a size, so floating steps could keep improving on its records indefinitely.
      const raceVariant = { ...variant, mustImproveCurrent: context.plan.race };
      return runFrontierSearch(
        context,
        (space, config) => runSequentialSearch(context, space, config, raceVariant, context.plan),
        variant,
      );
    },
  };
}

export const sffs = defineSequentialStrategy('sffs', { isForward: true, isFloating: true });
export const sfs = defineSequentialStrategy('sfs', { isForward: true, isFloating: false });
export const sbs = defineSequentialStrategy('sbs', { isForward: false, isFloating: false });
export const sbfs = defineSequentialStrategy('sbfs', { isForward: false, isFloating: true });
