// The decision threshold: the minimum probability at which a row is predicted as the positive class.
import type { ClassPrediction } from '../data/prediction.ts';
import { range } from '../statistics/descriptive.ts';
import type { Tally } from './counts.ts';
import type { MetricInput } from './metric-input.ts';
import { computeScore } from './metrics.ts';
import type { CurvePoint } from './probabilistic.ts';
import type { MetricSpec } from './spec.ts';

/** A row below `threshold` is predicted as the most probable class other than `positive`. */
export function applyThreshold(
  { labels: argmaxLabels, probabilities }: ClassPrediction,
  positive: number,
  threshold: number,
): ClassPrediction {
  const classCount = probabilities!.length / argmaxLabels.length;
  const labels = argmaxLabels.map((label, row) => {
    const rowProbabilities = probabilities!.subarray(row * classCount, (row + 1) * classCount);
    if (rowProbabilities[positive] >= threshold) return positive;
    if (label !== positive) return label;
    return range(classCount).reduce(
      (best, other) =>
        other !== positive && rowProbabilities[other] > rowProbabilities[best] ? other : best,
      positive === 0 ? 1 : 0,
    );
  });
  return { labels, probabilities };
}

/** The threshold that maximizes `metric` over `points`. It lies halfway to the next lower probability. */
export function findBestThreshold(metric: MetricSpec, points: readonly CurvePoint[]): number {
  const { positives, negatives } = points.at(-1)!;
  const scores = points.map((point) => {
    const positiveTally: Tally = ['positive', positives, point.positives + point.negatives, point.positives];
    const negativeTally: Tally = [
      'rest',
      negatives,
      positives + negatives - positiveTally[2],
      negatives - point.negatives,
    ];
    return computeScore(metric, {
      positiveTally,
      classes: [positiveTally, negativeTally],
    } as MetricInput);
  });
  const best = scores.reduce((bestIndex, score, index) => (score > scores[bestIndex] ? index : bestIndex), 0);
  return (points[best].probability + (points[best + 1]?.probability ?? 0)) / 2;
}
