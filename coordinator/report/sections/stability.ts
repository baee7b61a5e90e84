// The stability of the selection: how often each feature is selected.
import { formatScore } from '../../../shared/metrics/format.ts';
import { formatCount, formatCountedNoun, formatTruncatedList } from '../../../shared/text/format.ts';
import type { NestedScore } from '../../assessment/result.ts';
import { renderCopyButton } from '../copy.ts';
import type { FrequenciesFigure } from '../figures.ts';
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
import { formatSettingsList } from '../settings.ts';
import { countFeatures } from '../subsets.ts';

const MAX_VISIBLE_FEATURES = 30;

function renderFrequencyChart(axisLabel: string, bars: FrequenciesFigure['bars']): Content {
  return [
    bars.length > 0 && renderFigure('frequencies', { axisLabel, bars: bars.slice(0, MAX_VISIBLE_FEATURES) }),
    bars.length > MAX_VISIBLE_FEATURES &&
      renderNote(`The first ${MAX_VISIBLE_FEATURES} of ${formatCount(bars.length)} features.`),
  ];
}

function renderNestedStability(report: ReportData, { stability, winners, foldScores }: NestedScore): Section {
  const { plan } = report;
  const fixedFeatures = new Set(plan.search ? plan.search.fixed : plan.features);
  const bars = stability.flatMap(({ feature, share: fraction }) =>
    fixedFeatures.has(feature) ? [] : [{ label: feature, fraction }],
  );
  const settingsLabels = formatSettingsList(
    winners.map((winner) => winner.settings),
    plan.grid,
  );
  const rows = winners.map(({ features }, fold) => [
    fold + 1,
    formatScore(plan.metric, foldScores[fold]),
    formatTruncatedList(
      features.filter((feature) => !fixedFeatures.has(feature)),
      MAX_VISIBLE_FEATURES,
    ),
    settingsLabels[fold],
    renderCopyButton(report, features),
  ]);
  const selectionTable = renderTable(
    ['#Outer fold', '#Test score', 'Selected features', 'Settings', '#List'],
    rows,
  );
  return renderSection(
    'stability',
    'Selection stability',
    `The search was repeated in ${formatCountedNoun(winners.length, 'outer fold')}. A feature selected in every fold does not depend on a few rows.`,
    renderFrequencyChart('% of outer folds that selected it', bars),
    bars.length > 0 ? renderCollapsible('Selection per outer fold', selectionTable) : selectionTable,
  );
}

/** Without outer folds, the subsets within one standard error of the best give weaker evidence of stability. */
function renderNearBestStability({
  plan,
  columnNames,
  subsets: { rows, commonFeatures },
}: ReportData): Section | undefined {
  if (!plan.search || rows.length < 2) return undefined;
  const [[bestScore, standardError]] = rows;
  const nearBestRows = rows.filter(([score]) => Math.abs(score - bestScore) <= standardError);
  const counts = countFeatures(nearBestRows, columnNames.length);
  for (const feature of commonFeatures) counts[feature] = nearBestRows.length;
  const fixedFeatures = new Set(plan.search.fixed);
  const bars = columnNames
    .map((label, feature) => ({ label, fraction: counts[feature] / nearBestRows.length }))
    .filter(({ label, fraction }) => fraction > 0 && !fixedFeatures.has(label))
    .sort((a, b) => b.fraction - a.fraction);
  const advice = html`To see how the selection varies with the training rows, run with
    <code>--nested</code>.`;
  if (nearBestRows.length < 2)
    return renderSection('stability', 'Selection stability', [
      'No other subset scores within one standard error of the best. ',
      advice,
    ]);
  return renderSection(
    'stability',
    'Selection stability',
    [
      `${formatCountedNoun(nearBestRows.length, 'subset')} score within one standard error of the best. They come from one search, so they share its early steps. `,
      advice,
    ],
    renderFrequencyChart('% of these subsets that contain it', bars),
  );
}

export function renderStabilitySection(report: ReportData): Section | undefined {
  const nested = report.result?.nested;
  return nested ? renderNestedStability(report, nested) : renderNearBestStability(report);
}
