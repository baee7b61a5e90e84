import type { Dataset } from '../../shared/data/dataset.ts';
import { requireClassPrediction } from '../../shared/data/prediction.ts';
import type { FailedEvaluation } from '../../shared/diagnostics/progress.ts';
import { makeFolds } from '../../shared/folds/folds.ts';
import { findRows, TRAIN, type Split } from '../../shared/folds/split.ts';
import type { Candidate, LearnerConfig, Settings } from '../../shared/learners/candidate.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { findBestThreshold } from '../../shared/metrics/threshold.ts';
import { fillStages, resolveCandidate, type Predict } from '../../shared/stages/fill.ts';
import type { Stages } from '../../shared/stages/stages.ts';
import { Evaluator, UNCOUNTED_OPTIONS, type EvaluationResources } from './evaluator.ts';
import { computePooledCurve, createFold, type Fold } from './fold.ts';

/** The part of a plan that decides how candidates are evaluated. Its learner and settings are a search's initial ones. */
export interface EvaluationPlan extends LearnerConfig {
  /** The subset to evaluate or tune; for `select`, all features that may be selected. */
  readonly features: readonly string[];
  readonly metric: string;
  /** A table's positive class. */
  readonly positive?: string;
  readonly classWeight?: 'balanced';
  /** The decision threshold, or the metric by which to choose it from out-of-fold predictions. */
  readonly threshold?: number | { readonly metric: string };
  readonly folds: number;
  readonly seed: number;
  /** The fraction of the rows to hold out. */
  readonly holdout?: number;
  /** The settings that tuning tries. */
  readonly grid?: readonly Settings[];
  readonly stages?: Stages;
}

/** What all searches of a run share, including those inside outer folds. */
export interface RunContext<Plan extends EvaluationPlan = EvaluationPlan> {
  readonly plan: Plan;
  readonly data: Dataset;
  readonly evaluator: Evaluator;
  /** The learner of the stages' base models, if it is not the plan's. */
  readonly baseLearner?: string;
  /** Aborts with a BudgetExhaustedError when the time budget runs out. */
  readonly deadline?: AbortSignal;
  readonly onFailure?: (failure: FailedEvaluation) => void;
}

/** A threshold is chosen on at most this many inner folds of the training rows. */
const MAX_THRESHOLD_FOLDS = 5;

export function createRunContext<Plan extends EvaluationPlan>(
  resources: EvaluationResources,
  plan: Plan,
  data: Dataset,
): RunContext<Plan> {
  return {
    plan,
    data,
    evaluator: new Evaluator(resources, findMetric(plan.metric, plan.positive), plan.classWeight),
  };
}

/** The candidate that a plan or a result names, with its features as column indexes of `data`. */
export function toCandidate(
  data: Dataset,
  named: Pick<EvaluationPlan, 'learner' | 'features' | 'settings'>,
): Candidate {
  return { learner: named.learner, ...resolveCandidate(data, named) };
}

/** The decision threshold for a model trained on `rows`. An automatic one is chosen from predictions of those rows alone. */
export async function resolveThreshold(
  { plan, data, evaluator }: RunContext,
  rows: Uint32Array,
): Promise<number | undefined> {
  if (typeof plan.threshold !== 'object') return plan.threshold;
  const splits = makeFolds(data, rows, Math.min(plan.folds, MAX_THRESHOLD_FOLDS), plan.seed);
  const folds = splits.map((split) => createFold(data, split));
  const evaluations = await evaluator
    .withMetric('brier')
    .runOnFolds({ type: 'probabilities' }, toCandidate(data, plan), folds, UNCOUNTED_OPTIONS);
  return findBestThreshold(
    findMetric(plan.threshold.metric),
    computePooledCurve(evaluations, plan.positive!),
  );
}

/** The fold for `split`, with its stage columns filled and its threshold chosen. `data` may end with test rows. */
export async function prepareFold(
  context: RunContext,
  data: Dataset,
  split: Split,
  { isHeldOut = false } = {},
): Promise<Fold> {
  const { plan, evaluator, baseLearner = plan.learner } = context;
  const predictStage: Predict = (stageData, baseModel, stageSplits, withProbabilities) =>
    Promise.all(
      stageSplits.map(async (stageSplit) => {
        // A run of the base model alone scores held-out rows with an interval. The same task reuses its cached fit.
        const interval = (isHeldOut && stageSplit === split) || undefined;
        const [{ prediction }] = await evaluator.runOnFolds(
          { type: withProbabilities ? 'probabilities' : 'predictions', interval },
          { learner: baseLearner, ...baseModel },
          [createFold(stageData, stageSplit)],
          { fitsPerEvaluation: stageSplits.length },
        );
        return requireClassPrediction(prediction);
      }),
    );
  const fold = createFold(
    plan.stages ? await fillStages(data, plan.stages, split, predictStage) : data,
    split,
  );
  return plan.threshold === undefined
    ? fold
    : { ...fold, threshold: await resolveThreshold(context, findRows(split, TRAIN)) };
}

export function prepareFolds(context: RunContext, splits: readonly Split[]): Promise<Fold[]> {
  return Promise.all(splits.map((split) => prepareFold(context, context.data, split)));
}
