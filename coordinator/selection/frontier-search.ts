// The steps that are common to the strategies which select from the frontier.
import type { LearnerConfig } from '../../shared/learners/candidate.ts';
import { listGrowingCostLimits, runJointSearch } from '../tuning/joint.ts';
import { runWithinBudget } from './budget.ts';
import type { SearchSpace } from './space.ts';
import type { SelectionContext, SelectionResult } from './strategy.ts';

/** Searches `space` with fixed settings. Returns true if it ended because no move was left, and not because gains did. */
export type SubsetSearch = (space: SearchSpace, config: LearnerConfig) => Promise<boolean>;

function runWithTuning(
  context: SelectionContext,
  searchSubsets: SubsetSearch,
  isForward: boolean,
): Promise<void> {
  const { space, config, frontier } = context;
  const initialCost = space.getCost([...new Set([...space.fixed, ...(space.start ?? [])])]);
  const maxUnitCost = space.units.reduce((max, unit) => Math.max(max, space.getCost(unit)), 1);
  return runJointSearch({
    costLimits: isForward ? listGrowingCostLimits(initialCost, maxUnitCost, space.maxCost) : [space.maxCost],
    selectFeatures: (maxCost, incumbent) =>
      searchSubsets({ ...space, maxCost, start: incumbent?.features ?? space.start }, incumbent ?? config),
    async tuneSettings(incumbent) {
      const chosen = await context.tuneSettings(incumbent);
      if (chosen && chosen.utility > incumbent.utility) context.reportStep({ action: 'retune', chosen });
    },
    findBest: () => frontier.findBest(),
  });
}

/**
 * Runs `searchSubsets`, alternating with tuning under `--joint`. Then selects the frontier's best candidate or, under
 * `--one-se`, the cheapest within one standard error of it. A forward search is also tuned while its subset grows.
 */
export async function runFrontierSearch(
  context: SelectionContext,
  searchSubsets: SubsetSearch,
  { isForward = false } = {},
): Promise<SelectionResult> {
  const { plan, space, config, frontier } = context;
  const stoppedBy = await runWithinBudget(() =>
    plan.joint ? runWithTuning(context, searchSubsets, isForward) : searchSubsets(space, config),
  );
  return { selected: plan.oneSe ? frontier.findWithinOneStandardError() : frontier.findBest(), stoppedBy };
}
