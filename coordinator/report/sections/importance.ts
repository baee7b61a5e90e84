// The importance of each selected feature.
import { formatEffect } from '../../../shared/learners/effect.ts';
import { formatDifference } from '../../../shared/metrics/format.ts';
import { formatCount } from '../../../shared/text/format.ts';
import {
  renderCollapsible,
  renderFigure,
  renderNote,
  renderSection,
  renderTable,
  type Section,
} from '../html.ts';
import type { ReportData } from '../report-data.ts';

const MAX_CHART_FEATURES = 25;
const MAX_TABLE_FEATURES = 5000;

export function renderImportanceSection({ run: { metric }, result }: ReportData): Section | undefined {
  if (!result?.importance?.length) return undefined;
  const { importance, importanceKind, target } = result;
  const hasEffects = importance.some(({ effect }) => effect);
  const rows = importance
    .slice(0, MAX_TABLE_FEATURES)
    .map(({ feature, loss, low, high, effect }) => [
      feature,
      formatDifference(metric, loss),
      `${formatDifference(metric, low)} to ${formatDifference(metric, high)}`,
      ...(hasEffects ? [formatEffect(effect, target)] : []),
    ]);
  const formattedCount = formatCount(importance.length);
  return renderSection(
    'importance',
    'Feature importance',
    [
      `The degradation in ${metric} on the search's folds when the feature is removed, with its 95% confidence interval. A pale bar's interval includes 0: the feature may be redundant given the others.`,
      importanceKind === 'estimated' && ' These are estimated from one fit per fold.',
    ],
    renderFigure('importance', {
      metric,
      bars: importance
        .slice(0, MAX_CHART_FEATURES)
        .map(({ feature, loss, low, high }) => ({ feature, loss, low, high })),
    }),
    importance.length > MAX_CHART_FEATURES &&
      renderNote(`The first ${MAX_CHART_FEATURES} of ${formattedCount} features.`),
    renderCollapsible(
      `As a table${hasEffects ? ', with the direction of each effect' : ''}`,
      renderTable(['Feature', '#Degradation', '#95% interval', ...(hasEffects ? ['Effect'] : [])], rows),
      importance.length > MAX_TABLE_FEATURES && renderNote(`--json lists all ${formattedCount}.`),
    ),
  );
}
