// Formats a result's scores beside its baselines, and the importance of its features.
import type { Baseline, FoldScores, RunResult } from '../../api/types.ts';
import { formatEffect } from '../../shared/learners/effect.ts';
import { formatDifference, formatScore } from '../../shared/metrics/format.ts';
import { formatCount, formatCountedNoun } from '../../shared/text/format.ts';
import { formatTable } from './table.ts';

const MAX_LISTED_FEATURES = 12;

type Row = readonly [name: string, scores?: Pick<FoldScores, 'score' | 'figures'>];

/** The result's least biased scores that the baselines also have, with a heading that names their kind. */
function buildBaselineRows({
  test,
  elimination,
  baselines,
  scoreKind,
  features,
  ...resultScores
}: RunResult): {
  heading: string;
  rows: Row[];
} {
  const { all: allFeatures, guess, defaults } = baselines ?? {};
  const name = features.length === 1 ? 'This feature' : `These ${formatCount(features.length)} features`;
  const buildOtherRows = (getScores: (baseline: Baseline) => Row[1]): Row[] =>
    (
      [
        ['Default settings', defaults],
        ['All features', allFeatures],
        ['Guessing', guess],
      ] as const
    ).map(([label, baseline]) => [label, baseline && getScores(baseline)]);
  if (test)
    return {
      heading: test.kind === 'test' ? 'On the test file' : 'On held-out rows',
      rows: [[name, test], ...buildOtherRows((baseline) => baseline.test)],
    };
  const resultRow: Row = elimination
    ? [`${formatCountedNoun(elimination.size, 'feature')}, chosen in each fold`, elimination]
    : [`${name}${scoreKind === 'selection' ? ' (optimistic)' : ''}`, resultScores];
  return { heading: 'Cross-validated', rows: [resultRow, ...buildOtherRows((baseline) => baseline)] };
}

export function formatBaselines(result: RunResult): string {
  const { heading, rows } = buildBaselineRows(result);
  const [[, resultScores]] = rows;
  if (!result.baselines || !resultScores) return '';
  const standardMetrics = Object.keys(resultScores.figures ?? {}).filter(
    (metric) => metric !== result.metric && metric !== 'brier',
  );
  const formatCell = (metric: string, score?: number): string =>
    score === undefined ? '' : formatScore(metric, score);
  return formatTable(
    [heading, result.metric, ...standardMetrics],
    rows.flatMap(([name, scores]) =>
      scores
        ? [
            [
              name,
              formatCell(result.metric, scores.score),
              ...standardMetrics.map((metric) => formatCell(metric, scores.figures?.[metric])),
            ],
          ]
        : [],
    ),
  );
}

export function formatImportance({ importance = [], importanceKind, metric, target }: RunResult): string {
  if (importance.length === 0) return '';
  const hasEffects = importance.some(({ effect }) => effect);
  const table = formatTable(
    [
      'Feature',
      `Loss if removed${importanceKind === 'estimated' ? ' (estimated)' : ''}`,
      '95% interval',
      ...(hasEffects ? ['Effect'] : []),
    ],
    importance
      .slice(0, MAX_LISTED_FEATURES)
      .map(({ feature, loss, low, high, effect }) => [
        feature,
        formatDifference(metric, loss),
        `${formatDifference(metric, low)} to ${formatDifference(metric, high)}`,
        ...(hasEffects ? [formatEffect(effect, target)] : []),
      ]),
  );
  const omittedCount = importance.length - MAX_LISTED_FEATURES;
  return omittedCount > 0 ? `${table}\nand ${formatCount(omittedCount)} more: --json has all` : table;
}
