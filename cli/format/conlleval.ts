import type { FileScore } from '../../api/files.ts';
import { formatCountedNoun, formatCount, formatPercent } from '../../shared/text/format.ts';
import { escapeControlCharacters } from './output.ts';
import { formatTable } from './table.ts';

/** The layout of conlleval, the scorer of the CoNLL shared tasks. */
export function formatConlleval(score: FileScore): string {
  const formatPaddedPercent = (fraction: number): string => formatPercent(fraction).padStart(6);
  const formatMetrics = ({ precision, recall, f1 }: Pick<FileScore, 'precision' | 'recall' | 'f1'>): string =>
    `precision: ${formatPaddedPercent(precision)}%; recall: ${formatPaddedPercent(recall)}%; FB1: ${formatPaddedPercent(f1)}`;
  return [
    `processed ${score.rows} tokens with ${score.gold} phrases; found: ${score.predicted} phrases; correct: ${score.correct}.`,
    `accuracy: ${formatPaddedPercent(score.accuracy)}%; ${formatMetrics(score)}`,
    ...score.classes.map(
      (type) =>
        `${escapeControlCharacters(type.name).padStart(17)}: ${formatMetrics(type)}  ${type.predicted}`,
    ),
  ].join('\n');
}

/** For a table, which has no tokens or phrases. */
export function formatClassScores({ rows, accuracy, classes }: FileScore): string {
  const table = formatTable(
    ['class', 'rows', 'predicted', 'precision', 'recall', 'f1'],
    classes.map(({ name, gold, predicted, precision, recall, f1 }) => [
      escapeControlCharacters(name),
      ...[gold, predicted].map((count) => formatCount(count)),
      ...[precision, recall, f1].map((fraction) => formatPercent(fraction)),
    ]),
  );
  return `${formatCountedNoun(rows, 'row')}, accuracy ${formatPercent(accuracy)}\n\n${table}`;
}
