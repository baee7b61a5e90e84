// The statistics that accompany a score, for the few candidates that a run's result describes.
import type { Dataset } from '../data/dataset.ts';
import type { Prediction } from '../data/prediction.ts';
import { findSmallestUnits, listAllRows } from '../folds/units.ts';
import type { Counts } from '../metrics/counts.ts';
import { MetricInput } from '../metrics/metric-input.ts';
import { computeScore, findMetric, scorePrediction } from '../metrics/metrics.ts';
import { UndefinedScoreError } from '../metrics/probabilistic.ts';
import type { MetricSpec } from '../metrics/spec.ts';
import { range } from '../statistics/descriptive.ts';
import { getTargetType } from '../targets/index.ts';

/** Scores by metric name. */
export type Figures = Readonly<Record<string, number>>;

export interface ScoreSummary {
  readonly score: number;
  readonly counts?: Counts;
  /** The secondary metrics that are defined on these rows. */
  readonly figures: Figures;
  /** Jackknife scores: per block of rows, the score without that block. */
  readonly withoutBlocks?: readonly number[];
}

export interface SummaryOptions {
  readonly withCounts?: boolean;
  readonly withJackknife?: boolean;
  /** The weighted sum of squared errors, if the learner has already computed it. */
  readonly squaredErrors?: number;
}

const JACKKNIFE_BLOCK_COUNT = 30;

/** The standard metrics that a summary reports in addition to `metric`. */
function listSecondaryMetrics({ parameters: { positive } }: MetricSpec, data: Dataset): MetricSpec[] {
  return getTargetType(data)
    .listStandardMetrics(data, positive)
    .map((name) => findMetric(name, positive));
}

/** Whether `summarizePrediction` needs a prediction with class probabilities. */
export function summaryNeedsProbabilities(metric: MetricSpec, data: Dataset): boolean {
  return [metric, ...listSecondaryMetrics(metric, data)].some(({ needs }) => needs === 'probabilities');
}

/** An undefined secondary statistic, such as ROC AUC on rows of one class, is omitted and is not an error. */
function computeIfDefined<Value>(compute: () => Value): Value | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof UndefinedScoreError) return undefined;
    throw error;
  }
}

/** Errors of related rows are correlated, so a block holds entire groups, or consecutive sentences of a corpus. */
function computeJackknifeScores(
  metric: MetricSpec,
  data: Dataset,
  rows: Uint32Array,
  prediction: Prediction,
): number[] | undefined {
  const { unitIndexes, sizes } = findSmallestUnits(data, rows);
  const blockCount = Math.min(JACKKNIFE_BLOCK_COUNT, sizes.length);
  if (blockCount < 2) return undefined;
  const rowBlocks = unitIndexes.map((unit) =>
    data.sentences ? Math.floor((unit * blockCount) / sizes.length) : unit % blockCount,
  );
  const indexes = listAllRows({ rows: rows.length });
  return range(blockCount).map((block) => {
    const remaining = indexes.filter((index) => rowBlocks[index] !== block);
    const remainingRows = remaining.map((index) => rows[index]);
    return scorePrediction(
      metric,
      data,
      remainingRows,
      getTargetType(data).selectRows(prediction, remaining),
    );
  });
}

export function summarizePrediction(
  metric: MetricSpec,
  data: Dataset,
  rows: Uint32Array,
  prediction: Prediction,
  { withCounts = true, withJackknife = false, squaredErrors }: SummaryOptions = {},
): ScoreSummary {
  const input = new MetricInput(data, rows, prediction, metric.parameters, squaredErrors);
  const score = computeScore(metric, input);
  // Read before the secondary metrics, so that the counts include entities only if `metric` counts them.
  const counts = withCounts ? input.counts : undefined;
  const figures = listSecondaryMetrics(metric, data).flatMap((secondary) => {
    const value = computeIfDefined(() => computeScore(secondary, input));
    return value === undefined ? [] : [[secondary.name, value] as const];
  });
  const withoutBlocks = withJackknife
    ? computeIfDefined(() => computeJackknifeScores(metric, data, rows, prediction))
    : undefined;
  return { score, counts, figures: Object.fromEntries(figures), withoutBlocks };
}
