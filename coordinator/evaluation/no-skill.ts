import { findRows, TRAIN } from '../../shared/folds/split.ts';
import { predictBaseline } from '../../shared/metrics/baseline.ts';
import { withBalancedClasses } from '../../shared/targets/class-weights.ts';
import {
  summarizePrediction,
  summaryNeedsProbabilities,
  type ScoreSummary,
} from '../../shared/tasks/summary.ts';
import { findTestRows, type Fold } from './fold.ts';
import type { RunContext } from './run-context.ts';

/** Scores the metric's no-skill baseline on `fold`. It needs no learner, so it runs in the coordinator. */
export function scoreNoSkill(
  { plan, evaluator: { metric } }: RunContext,
  fold: Fold,
  withJackknife = false,
): ScoreSummary {
  const { data, split } = fold;
  const [train, test] = [findRows(split.bytes, TRAIN), findTestRows(fold)];
  const weightedData = plan.classWeight ? withBalancedClasses(data, train) : data;
  const prediction = predictBaseline(
    metric,
    weightedData,
    train,
    test.length,
    summaryNeedsProbabilities(metric, data),
  );
  return summarizePrediction(metric, data, test, prediction, { withJackknife });
}
