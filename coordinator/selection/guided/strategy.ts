// The default strategy. A corpus is searched forward from its fixed features. A table is first reduced by elimination,
// which keeps columns that help only together; a floating search then refines the subset, if there are enough rows.
import { createCandidate } from '../../../shared/learners/candidate.ts';
import { getRemainingLoss } from '../../../shared/metrics/spec.ts';
import type { ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import {
  createSizeRule,
  improveResult,
  refineSelection,
  selectByElimination,
} from '../elimination/strategy.ts';
import { runFrontierSearch } from '../frontier-search.ts';
import { checkStartCost, getStartSubset } from '../space.ts';
import type { SelectionContext, SelectionResult, Strategy } from '../strategy.ts';
import type { Tolerance } from '../tolerance.ts';
import { NEGLIGIBLE_GAIN_FRACTION, runFloatingSearch, type FloatingOptions } from './floating-search.ts';

/** Floating overfits the folds that score it, so it needs this many minority rows in total, and this many per unit. */
const MIN_FLOATING_ROWS = 100;
const MIN_FLOATING_ROWS_PER_UNIT = 3;

/** On a table, a move must gain significantly. */
const TABLE_OPTIONS = { maxRounds: 2, minStandardErrors: 1.5 };
/** On a table, a move is fitted only if its estimated gain is at least this fraction of the required gain. */
const MIN_ESTIMATED_GAIN_FRACTION = 0.3;
/** On a corpus every gain is accepted, because many small gains add up. */
const CORPUS_OPTIONS = {
  maxRounds: 4,
  minStandardErrors: 0,
  minAdditionGain: 0,
  minEstimatedGain: -Infinity,
};

function hasRowsForFloating({ dataShape, space }: SelectionContext): boolean {
  return (
    dataShape.minorityRowCount >= Math.max(MIN_FLOATING_ROWS, MIN_FLOATING_ROWS_PER_UNIT * space.units.length)
  );
}

/** The lowest-cost candidate whose utility is within a negligible gain, or one standard error, of the best. */
function selectFromFrontier({ plan, frontier }: SelectionContext): ScoredCandidate | undefined {
  if (plan.oneSe) return frontier.findWithinOneStandardError();
  const best = frontier.findBest();
  return (
    best &&
    frontier
      .listCandidates()
      .find(({ utility }) => utility >= best.utility - NEGLIGIBLE_GAIN_FRACTION * plan.minGain)
  );
}

function createTableOptions(
  { plan, metric }: SelectionContext,
  tolerance: Tolerance,
  { selected, elimination }: SelectionResult,
): FloatingOptions {
  const minGain = selected ? tolerance(selected.utility) : plan.minGain;
  const loss = selected && getRemainingLoss(metric, selected.utility);
  return {
    ...TABLE_OPTIONS,
    minGain,
    patience: plan.patience,
    shortlistLength: plan.shortlist!,
    minAdditionGain: minGain,
    minEstimatedGain: loss ? (MIN_ESTIMATED_GAIN_FRACTION * minGain) / loss : 0,
    pruningSlack: Math.min(elimination?.slack ?? minGain, minGain),
  };
}

async function evaluateStart(context: SelectionContext): Promise<SelectionResult> {
  const features = getStartSubset(context.space);
  return features.length > 0
    ? { selected: await context.evaluateFinal(createCandidate(context.config, features)) }
    : {};
}

async function searchTable(context: SelectionContext): Promise<SelectionResult> {
  const { space, config, moveEstimator } = context;
  const sizeRule = createSizeRule(context);
  const initial = await (space.start ? evaluateStart(context) : selectByElimination(context, sizeRule));
  const refined = await refineSelection(context, initial);
  if (!space.start && !hasRowsForFloating(context)) return refined;
  const options = createTableOptions(context, sizeRule.tolerance, refined);
  const result = await improveResult(refined, (selected) =>
    runFloatingSearch(
      context,
      moveEstimator,
      { ...space, start: selected?.features },
      selected ?? config,
      options,
    ),
  );
  return { ...result, selected: result.selected ?? selectFromFrontier(context) };
}

async function searchCorpus(context: SelectionContext): Promise<SelectionResult> {
  const { minGain, patience, shortlist } = context.plan;
  const options = { ...CORPUS_OPTIONS, minGain, patience, shortlistLength: shortlist! };
  const { stoppedBy } = await runFrontierSearch(
    context,
    async (space, config) => {
      const last = await runFloatingSearch(context, context.moveEstimator, space, config, options);
      return last !== undefined && space.getCost(last.features) >= space.maxCost;
    },
    { isForward: true },
  );
  return { selected: selectFromFrontier(context), stoppedBy };
}

export const guided: Strategy = {
  name: 'guided',
  version: 1,
  usesShortlist: true,
  tunesByDefault: ['table', 'corpus'],
  checkSpace: checkStartCost,
  run: (context) => (context.dataShape.isCorpus ? searchCorpus(context) : searchTable(context)),
};
