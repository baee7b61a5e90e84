// Per-class scores, the most frequent confusions, and the confusion matrix.
import { sum } from '../../../shared/statistics/descriptive.ts';
import { formatCount, formatPercent } from '../../../shared/text/format.ts';
import type { Breakdown } from '../../assessment/result.ts';
import type { ConfusionFigure } from '../figures.ts';
import {
  html,
  renderCollapsible,
  renderFigure,
  renderNote,
  renderSection,
  renderTable,
  type Content,
  type Section,
} from '../html.ts';
import type { ReportData } from '../report-data.ts';
import { renderOptimismNotice } from './predictions.ts';

const MAX_MATRIX_CLASSES = 20;
const MAX_SIDE_BY_SIDE_CLASSES = 5;
const MAX_LISTED_CONFUSIONS = 10;

/** Returns the confusion matrix of the MAX_MATRIX_CLASSES classes with the most errors, and the total class count. */
function buildConfusionMatrix({ confusion }: Breakdown): [ConfusionFigure, number] {
  const [goldCounts, errorCounts] = [new Map<string, number>(), new Map<string, number>()];
  for (const [gold, predicted, rowCount] of confusion) {
    goldCounts.set(gold, (goldCounts.get(gold) ?? 0) + rowCount);
    for (const name of [gold, predicted])
      errorCounts.set(name, (errorCounts.get(name) ?? 0) + (gold === predicted ? 0 : rowCount));
  }
  const classesByErrorCount = [...errorCounts].sort((a, b) => b[1] - a[1]).slice(0, MAX_MATRIX_CLASSES);
  const classes = classesByErrorCount.map(([name]) => name).sort();
  const cells = confusion
    .filter(([gold, predicted]) => classes.includes(gold) && classes.includes(predicted))
    .map(
      ([gold, predicted, rowCount]) => [gold, predicted, rowCount, rowCount / goldCounts.get(gold)!] as const,
    );
  return [{ classes, cells }, errorCounts.size];
}

function renderTopConfusions({ confusion }: Breakdown): Content {
  const misclassifications = confusion.filter(([gold, predicted]) => gold !== predicted);
  if (misclassifications.length === 0) return renderNote('No row was misclassified.');
  const errorCount = sum(misclassifications.map(([, , rowCount]) => rowCount));
  const rows = misclassifications
    .slice(0, MAX_LISTED_CONFUSIONS)
    .map(([gold, predicted, rowCount]) => [
      gold,
      predicted,
      formatCount(rowCount),
      formatPercent(rowCount / errorCount),
    ]);
  return html`<div class="confusions">
    <h4>Most frequent confusions</h4>
    ${renderTable(['True class', 'Predicted as', '#Rows', '#% of errors'], rows)}
  </div>`;
}

function renderClassResults(breakdown: Breakdown): Content {
  const [matrix, classCount] = buildConfusionMatrix(breakdown);
  const rows = breakdown.classes.map(({ name, gold: goldCount, precision, recall, f1 }) => [
    name,
    formatCount(goldCount),
    ...[precision, recall, f1].map(formatPercent),
  ]);
  const scoreTable = html`<div class="per-class">
    ${renderTable(['Class', '#Count', '#Precision', '#Recall', '#F1'], rows)}
  </div>`;
  const chart = [
    html`<h4>Confusion matrix</h4>`,
    renderFigure('confusion', matrix),
    classCount > MAX_MATRIX_CLASSES &&
      renderNote(`The ${MAX_MATRIX_CLASSES} of ${formatCount(classCount)} classes with the most errors.`),
  ];
  const confusions = renderTopConfusions(breakdown);
  return classCount <= MAX_SIDE_BY_SIDE_CLASSES
    ? html`<div class="two-columns">
        <div>${scoreTable}${confusions}</div>
        <div>${chart}</div>
      </div>`
    : [scoreTable, confusions, chart];
}

export function renderClassesSection({ result, origin }: ReportData): Section | undefined {
  if (!result?.confusion.length) return undefined;
  const { test, development, scoreKind } = result;
  const breakdowns: (readonly [title: string, Breakdown] | false | undefined)[] = [
    test && [test.kind === 'test' ? 'On the test file' : 'On the held-out rows', test],
    development && ['On the development set', development],
    scoreKind !== test?.kind && [
      `Pooled over the folds${scoreKind === 'selection' ? ' (optimistic)' : ''}`,
      result,
    ],
  ];
  const [[title, headlineBreakdown], ...otherBreakdowns] = breakdowns.filter((entry) => !!entry);
  return renderSection(
    'classes',
    'Results per class',
    [
      'Each cell of the matrix is a row count, shaded by its fraction of the true class.',
      origin.schema.kind === 'corpus' &&
        ' Under an entity metric such as F1, the table counts whole entities.',
    ],
    renderOptimismNotice(result),
    html`<h3>${title}</h3>`,
    renderClassResults(headlineBreakdown),
    otherBreakdowns.map(([summary, breakdown]) => renderCollapsible(summary, renderClassResults(breakdown))),
  );
}
