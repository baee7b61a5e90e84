// Evaluates the final candidate by cross-validation and on the held-out rows.
import type { Candidate } from '../../shared/learners/candidate.ts';
import { UNCOUNTED_OPTIONS } from '../evaluation/evaluator.ts';
import { chooseFinalTaskType, type Fold, type FoldEvaluation } from '../evaluation/fold.ts';
import type { HeldOutSplit, Partition } from '../evaluation/partition.ts';
import { prepareFold, prepareFolds, type RunContext } from '../evaluation/run-context.ts';
import type { Plan } from '../planning/plan.ts';

export interface FinalEvaluation {
  /** The cross-validation of the training rows. */
  readonly training?: readonly FoldEvaluation[];
  readonly development?: readonly FoldEvaluation[];
  readonly test?: readonly FoldEvaluation[];
}

/** The folds of each part to evaluate. */
export type FinalFolds = { readonly [Part in keyof FinalEvaluation]?: readonly Fold[] };

/**
 * `trainingFolds` are the cross-validation's folds, if they have been prepared. Without them, `evaluate` with held-out
 * rows cross-validates only if it must judge rules.
 */
export async function prepareFinalFolds(
  context: RunContext<Plan>,
  partition: Partition,
  trainingFolds?: readonly Fold[],
): Promise<FinalFolds> {
  const { command, rules } = context.plan;
  const needsTraining = command !== 'evaluate' || !partition.test || rules !== undefined;
  const prepareHeldOut = async (heldOut?: HeldOutSplit): Promise<Fold[] | undefined> =>
    heldOut && [await prepareFold(context, heldOut.data, heldOut.split, { isHeldOut: true })];
  // Sequential, so that the test fold finds the development fold's inner fits in the cache.
  return {
    training:
      trainingFolds ?? (needsTraining ? await prepareFolds(context, partition.getSplits()) : undefined),
    development: await prepareHeldOut(partition.development),
    test: await prepareHeldOut(partition.test),
  };
}

/** `withPredictions` requests the predictions of the test rows or, without any, of the cross-validation. */
export async function evaluateFinalCandidate(
  { plan, data, evaluator }: RunContext<Plan>,
  candidate: Candidate,
  folds: FinalFolds,
  withPredictions = false,
): Promise<FinalEvaluation> {
  const defaultType = chooseFinalTaskType(data);
  const chooseTaskType = (needsPredictions: boolean): typeof defaultType => {
    if (defaultType !== 'summary' || !needsPredictions) return defaultType;
    return withPredictions && !data.sentences ? 'probabilities' : 'predictions';
  };
  const needsTrainingPredictions =
    plan.rules !== undefined || (!folds.test && (withPredictions || plan.errors !== undefined));
  const needsTestPredictions = withPredictions || data.sentences !== undefined;
  // A search has already counted its selected candidate.
  const trainingOptions = plan.command === 'evaluate' ? {} : UNCOUNTED_OPTIONS;
  const [training, development, test] = await Promise.all([
    folds.training &&
      evaluator.runOnFolds(
        { type: chooseTaskType(needsTrainingPredictions) },
        candidate,
        folds.training,
        trainingOptions,
      ),
    folds.development &&
      evaluator.runOnFolds({ type: chooseTaskType(true), interval: true }, candidate, folds.development),
    folds.test &&
      evaluator.runOnFolds(
        { type: chooseTaskType(needsTestPredictions), interval: true },
        candidate,
        folds.test,
      ),
  ]);
  return { training, development, test };
}
