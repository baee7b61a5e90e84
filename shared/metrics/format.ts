import { formatPercent, formatSigned } from '../text/format.ts';
import { findMetric } from './metrics.ts';

/** A score as its metric prints it. */
export function formatScore(metric: string, score: number): string {
  const { scale } = findMetric(metric);
  if (scale === 'fraction') return formatPercent(score);
  if (scale === 'plain') return score.toFixed(4);
  return Math.abs(score) >= 1000 && Math.abs(score) < 1e15 ? score.toFixed(0) : score.toPrecision(4);
}

export function formatDifference(metric: string, difference: number): string {
  return formatSigned(difference, (magnitude) => formatScore(metric, magnitude));
}
