// The result's predictions: ROC and precision-recall curves, or a scatter plot of predicted against actual values.
import { sum } from '../../../shared/statistics/descriptive.ts';
import { formatCountedNoun, formatPercent, quoteValue } from '../../../shared/text/format.ts';
import type { Breakdown, RunResult } from '../../assessment/result.ts';
import type { CurvesFigure } from '../figures.ts';
import {
  html,
  renderCollapsible,
  renderFigure,
  renderSection,
  renderTable,
  type Content,
  type Section,
} from '../html.ts';
import type { ReportData } from '../report-data.ts';
import { roundForEmbedding } from '../rounding.ts';

/** Returns the run's least biased predictions, and a sentence that names their rows. */
function getHeadlineBreakdown(result: RunResult): [Breakdown, string] {
  const { test } = result;
  if (!test) return [result, 'Pooled over the folds.'];
  return [test, test.kind === 'test' ? 'On the test file.' : 'On the held-out rows.'];
}

/** With many features, the folds used for selection can score perfectly although the held-out score is poor. */
export function renderOptimismNotice({ test, scoreKind }: RunResult): Content {
  return (
    !test &&
    scoreKind === 'selection' &&
    html`<p class="notice">
      Optimistic: these rows were also used for selection. With <code>--holdout</code>, this section shows
      held-out rows.
    </p>`
  );
}

/** Computed from the confusion counts, which are exact, whereas the curve is downsampled. */
function computeOperatingPoint(
  { confusion }: Breakdown,
  positive: string,
): Pick<CurvesFigure, 'point' | 'prevalence'> {
  const countRows = (isGoldPositive: boolean, isPredictedPositive: boolean): number =>
    sum(
      confusion.map(([gold, predicted, rowCount]) =>
        (gold === positive) === isGoldPositive && (predicted === positive) === isPredictedPositive
          ? rowCount
          : 0,
      ),
    );
  const [truePositiveCount, falsePositiveCount] = [countRows(true, true), countRows(false, true)];
  const [positiveCount, negativeCount] = [
    truePositiveCount + countRows(true, false),
    falsePositiveCount + countRows(false, false),
  ];
  return {
    point: {
      recall: truePositiveCount / positiveCount,
      falsePositiveRate: falsePositiveCount / negativeCount,
      precision:
        truePositiveCount + falsePositiveCount > 0
          ? truePositiveCount / (truePositiveCount + falsePositiveCount)
          : undefined,
    },
    prevalence: positiveCount / (positiveCount + negativeCount),
  };
}

export function renderCurvesSection({ result }: ReportData): Section | undefined {
  if (result?.positive === undefined) return undefined;
  const [breakdown, rowsDescription] = getHeadlineBreakdown(result);
  const { curve, classes } = breakdown;
  if (!curve) return undefined;
  const { point, prevalence } = computeOperatingPoint(breakdown, result.positive);
  const threshold = result.threshold ?? (classes.length > 2 ? undefined : 0.5);
  const label =
    threshold === undefined ? 'most probable class' : `threshold ${Number(threshold.toPrecision(4))}`;
  const data = { curve, point, prevalence, label };
  const pointDescription =
    point.precision === undefined
      ? 'no row is predicted positive'
      : `recall is ${formatPercent(point.recall)}% and precision is ${formatPercent(point.precision)}%`;
  return renderSection(
    'curves',
    'ROC and precision-recall curves',
    `${rowsDescription} The positive class is ${quoteValue(result.positive)}. At the circled operating point (${label}), ${pointDescription}. The dashed lines show a random classifier.`,
    renderOptimismNotice(result),
    html`<div class="two-columns">
      ${renderFigure('roc', data)} ${renderFigure('precisionRecall', data)}
    </div>`,
    renderCollapsible(
      'Other thresholds, as a table',
      renderTable(
        ['#Threshold', '#Recall', '#False positive rate', '#Precision'],
        curve.map(([curveThreshold, ...rates]) => [curveThreshold, ...rates.map(formatPercent)]),
      ),
    ),
  );
}

export function renderScatterSection({ result }: ReportData): Section | undefined {
  if (!result) return undefined;
  const [{ scatter }, rowsDescription] = getHeadlineBreakdown(result);
  if (!scatter) return undefined;
  return renderSection(
    'predictions',
    'Predicted against actual',
    `${rowsDescription} The dots are ${formatCountedNoun(scatter.length, 'row')}, evenly spaced in the dataset. A perfect prediction lies on the dashed line.`,
    renderOptimismNotice(result),
    renderFigure('scatter', {
      target: result.target,
      points: scatter.map(
        ([actual, predicted]) => [roundForEmbedding(actual), roundForEmbedding(predicted)] as const,
      ),
    }),
  );
}
