// The score by subset size, and the smallest subset within one standard error of the best.
import { formatScore } from '../../../shared/metrics/format.ts';
import { findMetric } from '../../../shared/metrics/metrics.ts';
import { toUtility } from '../../../shared/metrics/spec.ts';
import { formatCount, formatCountedNoun, formatTruncatedList } from '../../../shared/text/format.ts';
import { renderCopyButton } from '../copy.ts';
import {
  html,
  renderChips,
  renderCollapsible,
  renderFigure,
  renderNote,
  renderSection,
  renderTable,
  type Content,
  type Section,
} from '../html.ts';
import type { ReportData } from '../report-data.ts';

interface SizeScore {
  readonly size: number;
  readonly score: number;
  readonly standardError: number;
  /** Empty for a large size while the elimination is unfinished. */
  readonly features: readonly string[];
}

function listEliminationScores({ steps, result }: ReportData): SizeScore[] {
  const order = result?.elimination?.order;
  return steps
    .filter((step) => step.action === 'eliminate')
    .map((step) => ({ ...step, features: order?.slice(0, step.size) ?? step.features }))
    .sort((a, b) => a.size - b.size);
}

/** Returns the smallest size within one standard error of the best, and the best, among sizes up to `maxFeatures`. */
function findOneSeAndBestSizes({ plan }: ReportData, sizes: readonly SizeScore[]): SizeScore[] {
  const getUtility = ({ score }: SizeScore): number => toUtility(findMetric(plan.metric), score);
  const allowedSizes = sizes.filter(({ size }) => size <= (plan.search?.maxFeatures ?? Infinity));
  const best = allowedSizes.toSorted((a, b) => getUtility(b) - getUtility(a)).at(0);
  return best
    ? [
        allowedSizes.find((sizeScore) => getUtility(sizeScore) >= getUtility(best) - best.standardError)!,
        best,
      ]
    : [];
}

function renderSmallestSubset(report: ReportData, smallest: SizeScore, best: SizeScore): Content {
  const { selected, run } = report;
  const formatSizeScore = ({ size, score }: SizeScore): string =>
    `${formatScore(run.metric, score)} with ${formatCountedNoun(size, 'feature')}`;
  const selectedFeatures = new Set(selected?.features);
  const { features } = smallest;
  const isSelected =
    selectedFeatures.size === smallest.size && features.every((name) => selectedFeatures.has(name));
  return html`<div id="smallest">
    <h3>Smallest subset within one standard error</h3>
    ${renderNote([
      smallest === best
        ? `No smaller subset is within one standard error of the best score, ${formatSizeScore(best)}.`
        : `${formatSizeScore(smallest)} is within one standard error of the best score, ${formatSizeScore(best)}.`,
      isSelected && ' This is the selected subset.',
    ])}
    ${features.length > 0 && [renderChips(features), renderNote(renderCopyButton(report, features, 'Copy the list'))]}
  </div>`;
}

export function renderSizeSection(report: ReportData): Section | undefined {
  const { run, bestPerSize, selected, result } = report;
  const { metric } = run;
  const eliminationScores = listEliminationScores(report);
  const isUnbiased = eliminationScores.length > 0;
  const sizes = isUnbiased
    ? eliminationScores
    : bestPerSize.map((best) => ({ ...best, size: best.features.length }));
  if (sizes.length < 2) return undefined;
  const [smallest, best] = findOneSeAndBestSizes(report, sizes);
  const selectedSize = result?.elimination?.size ?? selected?.features.length;
  const rows = sizes.map(({ size, score, standardError, features }) => [
    formatCount(size),
    formatScore(metric, score),
    formatScore(metric, standardError),
    formatTruncatedList(features),
    features.length > 0 && renderCopyButton(report, features),
  ]);
  const isRetuned = eliminationScores.length > 0 && report.steps.some(({ action }) => action === 'retune');
  return renderSection(
    'size',
    'Score against subset size',
    [
      isUnbiased
        ? 'Each fold eliminated features without seeing its test rows, so these scores are unbiased.'
        : 'The selection score of the best subset found at each size, which is optimistic.',
      ' The band is ± one standard error.',
      isRetuned && ' The settings were tuned afterwards.',
      selected &&
        selectedSize !== selected.features.length &&
        ` From the ${formatCountedNoun(selectedSize!, 'feature')} selected by elimination, the search continued to a subset of ${formatCount(selected.features.length)}.`,
    ],
    renderFigure('size', {
      metric,
      points: sizes.map(({ size, score, standardError }) => ({ size, score, standardError })),
      selectedSize,
      oneSeSize: smallest?.size,
    }),
    smallest && renderSmallestSubset(report, smallest, best),
    renderCollapsible(
      'Every size, as a table',
      renderTable(['#Size', `#${metric}`, '#±', 'Features', '#List'], rows),
    ),
  );
}
