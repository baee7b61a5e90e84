import { mean, standardError } from '../../shared/statistics/descriptive.ts';
import type { Figures, ScoreSummary } from '../../shared/tasks/summary.ts';
import type { FoldScores } from './result.ts';

/** One predictor's scores on the cross-validation's folds, on the test rows, or on both. */
export interface PredictorScores {
  readonly folds?: readonly ScoreSummary[];
  readonly test?: ScoreSummary;
}

/** Per metric, the mean over the folds on which it is defined. */
export function averageFigures(folds: readonly ScoreSummary[]): Figures {
  const metricNames = [...new Set(folds.flatMap(({ figures }) => Object.keys(figures)))];
  return Object.fromEntries(
    metricNames.map((name) => [name, mean(folds.flatMap(({ figures }) => figures[name] ?? []))]),
  );
}

export function aggregateFolds(folds: readonly ScoreSummary[]): FoldScores {
  const foldScores = folds.map(({ score }) => score);
  return {
    score: mean(foldScores),
    standardError: standardError(foldScores),
    foldScores,
    figures: averageFigures(folds),
  };
}
