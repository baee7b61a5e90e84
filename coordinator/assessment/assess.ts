// Assesses a run's final candidate: its scores, its baselines, and the warnings that follow from comparing them.
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import type { Candidate } from '../../shared/learners/candidate.ts';
import type { ScoreSummary } from '../../shared/tasks/summary.ts';
import type { CrossValidator } from '../evaluation/cross-validator.ts';
import type { Partition } from '../evaluation/partition.ts';
import { resolveThreshold, type RunContext } from '../evaluation/run-context.ts';
import type { Plan } from '../planning/plan.ts';
import type { Elimination } from '../selection/strategy.ts';
import { describeBaselines, scoreBaselines, type BaselineScores } from './baselines.ts';
import { computeDetailedScores, describeHeldOut } from './breakdown.ts';
import { describeElimination, scoreChosenLevel } from './elimination-score.ts';
import { evaluateFinalCandidate, prepareFinalFolds, type FinalEvaluation } from './final-evaluation.ts';
import { aggregateFolds, type PredictorScores } from './fold-scores.ts';
import { describeNested, type OuterFold } from './nested.ts';
import { postProcess } from './post-processing.ts';
import type { Findings } from './result.ts';
import { checkAgainstAllFeatures, checkAgainstNoSkill, checkRecall } from './score-warnings.ts';

/** Part of every run id: increment it with any change that can alter a result's estimates, baselines or warnings. */
export const ASSESSMENT_VERSION = 1;

export interface AssessmentInput {
  readonly candidate: Candidate;
  readonly partition: Partition;
  /** Absent if the candidate is scored on held-out rows only. */
  readonly validator?: CrossValidator;
  /** The candidate was chosen on the validator's folds, so its scores on them are optimistic. */
  readonly isSelected: boolean;
  readonly elimination?: Elimination;
  readonly outerFolds?: readonly OuterFold[];
  /** The values of `--fold-column`, by fold number. */
  readonly foldNames?: readonly string[];
  readonly withPredictions: boolean;
}

export interface Assessment {
  readonly findings: Findings;
  /** After post-processing. */
  readonly evaluation: FinalEvaluation;
  /** Before post-processing. */
  readonly rawEvaluation: FinalEvaluation;
}

/** Compares the least biased of the candidate's scores with each baseline. */
function collectWarnings(
  { plan, evaluator: { metric } }: RunContext,
  { candidate, isSelected, elimination, outerFolds }: AssessmentInput,
  finalScores: PredictorScores,
  baselines: BaselineScores,
  eliminationFolds?: readonly ScoreSummary[],
): Warning[] {
  const unbiasedScores = { ...finalScores, folds: eliminationFolds ?? finalScores.folds };
  const [predictor, noSkill] =
    outerFolds && !finalScores.test
      ? [{ folds: outerFolds.map(({ test }) => test) }, { folds: outerFolds.map((fold) => fold.noSkill) }]
      : [unbiasedScores, baselines.noSkill];
  // If floating improved on the elimination's subset, the elimination's score understates the candidate's.
  const isEliminationSubset = elimination?.chosen?.subsets.at(-1)!.join() === candidate.features.join();
  return [
    ...checkAgainstNoSkill(metric, predictor, noSkill, eliminationFolds !== undefined || !isSelected),
    ...(baselines.allFeatures
      ? checkAgainstAllFeatures(
          metric,
          isEliminationSubset ? unbiasedScores : finalScores,
          baselines.allFeatures,
          noSkill,
        )
      : []),
    ...(plan.positive !== undefined && plan.threshold === undefined
      ? checkRecall(plan.positive, predictor)
      : []),
  ];
}

export async function assessCandidate(
  context: RunContext<Plan>,
  input: AssessmentInput,
): Promise<Assessment> {
  const { plan, data, evaluator } = context;
  const { candidate, partition, validator, elimination, outerFolds } = input;
  const folds = await prepareFinalFolds(context, partition, validator?.folds);

  // The fits of these steps are independent, so they are submitted together to keep the farm busy.
  const evaluationPromise = evaluateFinalCandidate(context, candidate, folds, input.withPredictions).then(
    (rawEvaluation) => {
      const processed = postProcess(context, rawEvaluation);
      const { training, test } = processed.evaluation;
      return { ...processed, rawEvaluation, scores: { folds: validator && training, test: test?.[0] } };
    },
  );
  const scoresPromise = evaluationPromise.then(({ scores }) => scores);
  const [{ evaluation, rawEvaluation, rules, errors }, scores, baselines, eliminationFolds] =
    await Promise.all([
      evaluationPromise,
      scoresPromise,
      scoreBaselines(
        context,
        candidate,
        scoresPromise,
        { folds: validator?.folds, test: folds.test?.[0] },
        elimination,
      ),
      elimination && scoreChosenLevel(validator!, elimination, candidate),
    ]);

  const features = candidate.features.map((feature) => data.columns[feature].name);
  const mainEvaluations = validator ? evaluation.training! : evaluation.test!;
  const isRegression = data.target.kind === 'numeric';
  const findings: Findings = {
    learner: candidate.learner,
    features,
    settings: candidate.settings,
    threshold: folds.test?.[0].threshold ?? (await resolveThreshold(context, partition.rows)),
    ...aggregateFolds(mainEvaluations),
    scoreKind: !validator
      ? partition.test!.kind
      : input.isSelected || plan.rules
        ? 'selection'
        : 'cross-validation',
    spelling: isRegression
      ? undefined
      : evaluator.findLearner(candidate.learner).formatSettings?.(candidate, data),
    task: isRegression ? 'regression' : plan.stages?.task,
    ceiling: plan.stages?.task === 'perfect-chunks' || undefined,
    development:
      partition.development &&
      describeHeldOut(evaluator.metric, partition.development, evaluation.development!),
    test:
      partition.test && describeHeldOut(evaluator.metric, partition.test, evaluation.test!, input.foldNames),
    nested: outerFolds && describeNested(outerFolds, features, plan.features),
    elimination: eliminationFolds && describeElimination(validator!, elimination!, eliminationFolds),
    baselines: describeBaselines(baselines),
    warnings: collectWarnings(context, input, scores, baselines, eliminationFolds),
    ...computeDetailedScores(mainEvaluations, plan.positive),
    rules,
    errors,
  };
  return { findings, evaluation, rawEvaluation };
}
