// Applies correction rules to the final candidate's predictions, and analyses the remaining errors.
import { requireClassPrediction } from '../../shared/data/prediction.ts';
import type { MetricSpec } from '../../shared/metrics/spec.ts';
import { evaluateRules, filterSelectedRules, type RuleEffect } from '../../shared/stages/rule-selection.ts';
import { applyRules, type Rule, type Tagging } from '../../shared/stages/rules.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import { summarizePrediction } from '../../shared/tasks/summary.ts';
import { findTestRows, type FoldEvaluation } from '../evaluation/fold.ts';
import type { RunContext } from '../evaluation/run-context.ts';
import type { Plan } from '../planning/plan.ts';
import { analyseErrors, type Confusion } from './error-analysis.ts';
import type { FinalEvaluation } from './final-evaluation.ts';

export interface RuleReport {
  readonly verdicts: readonly RuleEffect[];
  /** The scores without any rule. The run's other scores are with the accepted rules. */
  readonly before: { readonly training: number; readonly development?: number; readonly test?: number };
}

export interface ErrorReport {
  /** The development set if there is one, because rules written from test errors would bias the test score. */
  readonly on: keyof FinalEvaluation;
  readonly confusions: readonly Confusion[];
}

export interface PostProcessing {
  /** After the accepted rules. */
  readonly evaluation: FinalEvaluation;
  readonly rules?: RuleReport;
  readonly errors?: ErrorReport;
}

function toTagging({ fold, prediction }: FoldEvaluation): Tagging {
  return { data: fold.data, rows: findTestRows(fold), predicted: requireClassPrediction(prediction!).labels };
}

function correctFold(evaluation: FoldEvaluation, rules: readonly Rule[], metric: MetricSpec): FoldEvaluation {
  const tagging = toTagging(evaluation);
  const prediction = { labels: applyRules(rules, tagging) };
  const options = { withJackknife: evaluation.withoutBlocks !== undefined };
  return {
    ...summarizePrediction(metric, tagging.data, tagging.rows, prediction, options),
    prediction,
    fold: evaluation.fold,
  };
}

function applyBestRules(
  rules: readonly Rule[],
  metric: MetricSpec,
  { training, development, test }: FinalEvaluation,
): PostProcessing {
  const verdicts = evaluateRules(
    rules,
    metric,
    training!.map(toTagging),
    development && toTagging(development[0]),
  );
  const acceptedRules = filterSelectedRules(rules, verdicts);
  const before = {
    training: mean(training!.map(({ score }) => score)),
    development: development?.[0].score,
    test: test?.[0].score,
  };
  const correctFolds = (folds?: readonly FoldEvaluation[]): FoldEvaluation[] | undefined =>
    folds?.map((fold) => correctFold(fold, acceptedRules, metric));
  return {
    evaluation: {
      training: correctFolds(training),
      development: correctFolds(development),
      test: correctFolds(test),
    },
    rules: { verdicts, before },
  };
}

export function postProcess(
  { plan, evaluator }: RunContext<Plan>,
  rawEvaluation: FinalEvaluation,
): PostProcessing {
  const corrected = plan.rules
    ? applyBestRules(plan.rules, evaluator.metric, rawEvaluation)
    : { evaluation: rawEvaluation };
  if (plan.errors === undefined) return corrected;
  const { evaluation } = corrected;
  const part = (['development', 'test', 'training'] as const).find((name) => evaluation[name])!;
  return {
    ...corrected,
    errors: { on: part, confusions: analyseErrors(evaluation[part]!.map(toTagging), plan.errors) },
  };
}
