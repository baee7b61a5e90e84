// Prepares the data for a model's final fits, with the same code that prepares a run's folds.
import { createLeadingSplit } from '../../shared/folds/split.ts';
import { fillStages } from '../../shared/stages/fill.ts';
import { filterSelectedRules } from '../../shared/stages/rule-selection.ts';
import { listBaseModelFeatures } from '../../shared/stages/stages.ts';
import { evaluateFinalCandidate, prepareFinalFolds } from '../assessment/final-evaluation.ts';
import { postProcess } from '../assessment/post-processing.ts';
import type { Fold } from '../evaluation/fold.ts';
import { partitionRows } from '../evaluation/partition.ts';
import { createRunContext, prepareFold, toCandidate, type RunContext } from '../evaluation/run-context.ts';
import type { Plan } from '../planning/plan.ts';
import type { TrainingPlan } from '../planning/training.ts';
import { openEvaluationResources, type Session } from './attempt.ts';

/** The id under which a model's inner fits are cached. No run has this id. */
const TRAINING_RUN_ID = 'train';

type PreparedTraining = Pick<Fold, 'data' | 'threshold'> & Pick<Plan, 'rules'>;

/** Whether out-of-fold predictions are needed before the final fits. */
export function needsFarm({ plan, shouldSelectRules }: TrainingPlan): boolean {
  return (
    shouldSelectRules || typeof plan.threshold === 'object' || listBaseModelFeatures(plan.stages).length > 0
  );
}

/** The rules that `evaluate` would accept. */
async function selectRules(context: RunContext<Plan>, training: TrainingPlan): Promise<Plan['rules']> {
  const { plan, data } = training;
  const folds = await prepareFinalFolds(context, partitionRows(plan, training));
  const { rules } = postProcess(
    context,
    await evaluateFinalCandidate(context, toCandidate(data, plan), folds),
  );
  return filterSelectedRules(plan.rules!, rules!.verdicts);
}

/** Fills the stage columns for training on all rows, and chooses the threshold and rules. Pass `session` if `needsFarm`. */
export async function prepareTraining(training: TrainingPlan, session?: Session): Promise<PreparedTraining> {
  const { plan, data, baseLearner } = training;
  const fullSplit = createLeadingSplit(data.rows, data.rows);
  if (!session)
    return {
      data: await fillStages(data, plan.stages ?? {}, fullSplit, () => Promise.resolve([])),
      rules: plan.rules,
      threshold: plan.threshold as number | undefined,
    };
  using resources = openEvaluationResources(session, TRAINING_RUN_ID);
  const context = { ...createRunContext(resources, plan, data), baseLearner };
  const [fold, rules] = await Promise.all([
    prepareFold(context, data, fullSplit),
    training.shouldSelectRules ? selectRules(context, training) : plan.rules,
  ]);
  return { data: fold.data, threshold: fold.threshold, rules };
}
