// The `rfe` strategy, whose phases the guided strategy reuses on tables.
import { InputError } from '../../../shared/errors.ts';
import { createCandidate } from '../../../shared/learners/candidate.ts';
import { findMetric } from '../../../shared/metrics/metrics.ts';
import { toUtility } from '../../../shared/metrics/spec.ts';
import { mapOptional } from '../../../shared/util/optional.ts';
import { findBest, type ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import { runWithinBudget } from '../budget.ts';
import { isWithinLimit, toSubset } from '../space.ts';
import type { SelectionContext, SelectionResult, Strategy } from '../strategy.ts';
import { createTolerance } from '../tolerance.ts';
import { eliminateFeatures, selectTopFeatures, type RankedLevel } from './eliminate.ts';
import { chooseSize, type SizeRule } from './size-rule.ts';

/** Up to this many cells, each level's final subset is also cross-validated, so that `results` can list it. */
const MAX_SMALL_TABLE_CELLS = 20_000;

/** If `maxCost` excludes the full feature set, the tolerance ignores the no-skill score. */
export function createSizeRule(context: SelectionContext): SizeRule {
  const { plan, space, metric, dataShape } = context;
  const noSkill = isWithinLimit(space, toSubset(space, space.units.keys()))
    ? context.scoreNoSkill()
    : undefined;
  const brier = findMetric('brier');
  const noSkillBrier = mapOptional(noSkill?.figures.brier, (score) => toUtility(brier, score));
  return {
    maxCost: space.maxCost,
    rowCount: dataShape.trainingRowCount,
    tolerance: createTolerance(metric, plan.minGain, noSkill && toUtility(metric, noSkill.score)),
    brierTolerance: plan.tieBreak ? createTolerance(brier, 0, noSkillBrier) : undefined,
    oneSe: plan.oneSe,
  };
}

/** Eliminates features and selects a level by `sizeRule`. If a budget runs out, it selects from the levels so far. */
export async function selectByElimination(
  context: SelectionContext,
  sizeRule: SizeRule,
): Promise<SelectionResult> {
  const { space, config, dataShape } = context;
  const levels: RankedLevel[] = [];
  const stoppedBy = await runWithinBudget(async () => {
    for await (const level of eliminateFeatures(
      (subsets) => context.rankFeatures(config, subsets),
      space,
      dataShape,
      sizeRule.tolerance,
    )) {
      levels.push(level);
      context.reportLevel(level, config);
    }
  });
  const choice = chooseSize(levels, sizeRule);
  const { subsets, importances } = levels.at(-1)!;
  const features =
    choice?.chosen.subsets.at(-1) ??
    selectTopFeatures(space, subsets.at(-1)!, importances, space.maxCost, space.getCost);
  const selected = await context.evaluateFinal(createCandidate(config, features));
  return { selected, stoppedBy, elimination: { levels, config, ...choice } };
}

/** `result` after `improve`. It is unchanged if it has been stopped, or if a budget runs out during `improve`. */
export async function improveResult(
  result: SelectionResult,
  improve: (selected?: ScoredCandidate) => Promise<ScoredCandidate | undefined>,
): Promise<SelectionResult> {
  if (result.stoppedBy) return result;
  let { selected } = result;
  const stoppedBy = await runWithinBudget(async () => (selected = (await improve(selected)) ?? selected));
  return { ...result, selected, stoppedBy };
}

/** Tries the learner's short list of settings on the selected subset or, under `--joint`, its whole grid. */
async function retuneSettings(
  context: SelectionContext,
  selected: ScoredCandidate,
): Promise<ScoredCandidate> {
  const { joint, settings: shortList = [] } = context.plan;
  const { learner, features } = selected;
  const chosen = joint
    ? await context.tuneSettings(selected)
    : findBest(await context.evaluateBatch(shortList.map((settings) => ({ learner, features, settings }))));
  if (!chosen || chosen.utility <= selected.utility) return selected;
  context.reportStep({ action: 'retune', chosen });
  return chosen;
}

/** Retunes the selected subset and, on a small table, cross-validates each level's final subset to store its score. */
export async function refineSelection(
  context: SelectionContext,
  result: SelectionResult,
): Promise<SelectionResult> {
  const { space, dataShape, isFitExpensive } = context;
  const retuned = await improveResult(
    result,
    async (selected) => selected && (await retuneSettings(context, selected)),
  );
  if (isFitExpensive || dataShape.datasetRowCount * space.units.length > MAX_SMALL_TABLE_CELLS)
    return retuned;
  return improveResult(retuned, async (selected) => {
    const levels = result.elimination?.levels ?? [];
    await context.evaluateBatch(levels.map(({ subsets }) => createCandidate(selected!, subsets.at(-1)!)));
    return selected;
  });
}

export const rfe: Strategy = {
  name: 'rfe',
  version: 1,
  tunesByDefault: ['table'],
  checkSpace({ start }) {
    if (start) throw new InputError('--search rfe starts from all features and does not support --start');
  },
  run: async (context) =>
    refineSelection(context, await selectByElimination(context, createSizeRule(context))),
};
