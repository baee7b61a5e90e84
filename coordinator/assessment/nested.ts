// Nested cross-validation: the search is repeated inside each outer fold, and its result is tested on that fold.
import { makeFolds } from '../../shared/folds/folds.ts';
import { findRows, TRAIN } from '../../shared/folds/split.ts';
import type { Candidate, Settings } from '../../shared/learners/candidate.ts';
import type { ScoreSummary } from '../../shared/tasks/summary.ts';
import { CrossValidator } from '../evaluation/cross-validator.ts';
import { scoreNoSkill } from '../evaluation/no-skill.ts';
import { createTrainingRows } from '../evaluation/partition.ts';
import { prepareFold, type RunContext } from '../evaluation/run-context.ts';
import type { Plan } from '../planning/plan.ts';
import { evaluateFinalCandidate } from './final-evaluation.ts';
import { aggregateFolds } from './fold-scores.ts';
import { postProcess } from './post-processing.ts';
import type { NestedScore } from './result.ts';

export interface OuterFold {
  readonly features: readonly string[];
  readonly settings: Settings;
  readonly test: ScoreSummary;
  readonly noSkill: ScoreSummary;
}

/** Runs `search` in all outer folds of `rows` concurrently. Returns undefined if the plan has no outer folds. */
export async function searchOuterFolds(
  context: RunContext<Plan>,
  rows: Uint32Array,
  search: (validator: CrossValidator) => Promise<Candidate>,
): Promise<OuterFold[] | undefined> {
  const { data, plan } = context;
  if (plan.outerFolds === undefined) return undefined;
  return Promise.all(
    makeFolds(data, rows, plan.outerFolds, plan.seed).map(async (split) => {
      const validator = await CrossValidator.create(
        context,
        createTrainingRows(plan, data, findRows(split, TRAIN)),
      );
      const selected = await search(validator);
      const testFold = await prepareFold(context, data, split);
      const folds = { test: [testFold], training: plan.rules && validator.folds };
      const { evaluation } = postProcess(context, await evaluateFinalCandidate(context, selected, folds));
      return {
        features: validator.toNames(selected.features),
        settings: selected.settings,
        test: evaluation.test![0],
        noSkill: scoreNoSkill(context, testFold),
      };
    }),
  );
}

/** `stability` lists the features of `pool` that any outer fold selected, and all of `finalFeatures`. */
export function describeNested(
  outerFolds: readonly OuterFold[],
  finalFeatures: readonly string[],
  pool: readonly string[],
): NestedScore {
  const selectionCounts = new Map(finalFeatures.map((feature) => [feature, 0]));
  for (const feature of outerFolds.flatMap(({ features }) => features))
    selectionCounts.set(feature, (selectionCounts.get(feature) ?? 0) + 1);
  return {
    ...aggregateFolds(outerFolds.map(({ test }) => test)),
    winners: outerFolds.map(({ features, settings }) => ({ features, settings })),
    stability: pool
      .flatMap((feature) =>
        selectionCounts.has(feature)
          ? { feature, share: selectionCounts.get(feature)! / outerFolds.length }
          : [],
      )
      .sort((a, b) => b.share - a.share),
  };
}
