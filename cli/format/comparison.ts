import type { Comparison } from '../../api/types.ts';
import { formatDifference } from '../../shared/metrics/format.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { toUtility } from '../../shared/metrics/spec.ts';
import { formatCountedNoun } from '../../shared/text/format.ts';
import {
  describeCandidates,
  escapeNames,
  excludeNames,
  formatListToWidth,
  formatNote,
} from './candidates.ts';
import { formatColumns, getRemainingWidth } from './table.ts';

function formatCandidates({ first, second, changed }: Comparison): string[] {
  const description = describeCandidates([first, second]);
  const columns = [{ header: '', cells: ['first', 'second'] }, ...description.columns];
  const cells = [
    excludeNames(first.features, second.features),
    excludeNames(second.features, first.features),
  ].map((names) => formatListToWidth(escapeNames(names), getRemainingWidth(columns)));
  const warning =
    changed.length > 0 ? [formatNote('Same name, but different data', escapeNames(changed))] : [];
  return [
    formatColumns([...columns, { header: 'only in this one', cells }]),
    '',
    ...description.notes,
    ...warning,
  ];
}

export function formatComparison(comparison: Comparison): string {
  const { metric, difference, foldDifferences, interval, confidence, pValue, better } = comparison;
  const [low, high] = interval.map((bound) => formatDifference(metric, bound));
  const countFolds = (sign: number): number =>
    foldDifferences.filter(
      (foldDifference) => Math.sign(toUtility(findMetric(metric), foldDifference)) === sign,
    ).length;
  const formattedPValue = pValue < 0.001 ? 'p < 0.001' : `p = ${pValue.toFixed(3)}`;
  return [
    ...formatCandidates(comparison),
    '',
    `Second minus first: ${formatDifference(metric, difference)}, ${confidence * 100}% interval ${low} to ${high} (${formattedPValue})`,
    `The second is better on ${countFolds(1)} of ${formatCountedNoun(foldDifferences.length, 'fold')} and worse on ${countFolds(-1)}.`,
    better ? `The ${better} is better.` : 'The difference is not statistically significant.',
    '',
    "The interval has Nadeau and Bengio's correction for the training rows that folds share.",
    'It does not correct for the selection bias of a search on these same folds.',
  ].join('\n');
}
