import type { NestedScore, RunResult, ScoreKind } from '../../api/types.ts';
import { formatSettings } from '../../shared/learners/candidate.ts';
import { formatScore } from '../../shared/metrics/format.ts';
import {
  formatCount,
  formatCountedNoun,
  formatDuration,
  formatList,
  formatTruncatedList,
  quoteValue,
} from '../../shared/text/format.ts';
import { formatBaselines, formatImportance } from './baselines.ts';
import { escapeControlCharacters } from './output.ts';
import { CEILING_LABEL, formatErrors, formatRules, TASK_LABELS } from './stages.ts';
import { formatStep } from './step.ts';

const SCORE_KIND_LABELS: Record<ScoreKind, string> = {
  selection: 'cross-validated; optimistic, as these folds were also used for selection',
  'cross-validation': 'cross-validated',
  test: 'on the test file',
  holdout: 'on held-out rows',
  development: 'on the development set',
};

/** Longer lists of names are truncated, so that a result fits on one screen. */
const MAX_LISTED_NAMES = 40;

/** The warnings about the result. Those about reading the data are printed before the search. */
const RESULT_WARNING_CODES = [
  'no-better-than-guessing',
  'few-test-rows',
  'worse-than-all-features',
  'finds-no-positives',
  'try-knn',
  'leaking-column',
];

function formatTarget({ target, positive, guessedTarget, threshold }: RunResult): string {
  const parts = [
    target,
    positive !== undefined && `positive class ${quoteValue(positive)}`,
    threshold !== undefined && `threshold ${Number(threshold.toPrecision(4))}`,
  ];
  return parts.filter(Boolean).join(', ') + (guessedTarget ? '  (inferred; override with --target)' : '');
}

function formatFeatures({ features, importance }: RunResult): string {
  if (features.length <= MAX_LISTED_NAMES) return `${formatList(features)}  (${features.length})`;
  const listedNames = (importance?.map(({ feature }) => feature) ?? features).slice(0, 10);
  return `${formatList(listedNames)},…  (${formatCount(features.length)}; --json has all)`;
}

/** How many outer folds selected each of `features`, followed by the most frequently selected other features. */
function formatStability(
  { stability, foldScores: { length: outerFoldCount } }: NestedScore,
  features: readonly string[],
): string {
  const selectedFeatures = new Set(features);
  const otherFeatures = stability.filter(({ feature }) => !selectedFeatures.has(feature));
  const formatFrequencies = (entries: typeof stability, maxCount: number): string =>
    formatTruncatedList(
      entries.map(
        ({ feature, share: fraction }) =>
          `${feature} ${Math.round(fraction * outerFoldCount)}/${outerFoldCount}`,
      ),
      maxCount,
    );
  return (
    formatFrequencies(
      stability.filter(({ feature }) => selectedFeatures.has(feature)),
      MAX_LISTED_NAMES,
    ) + (otherFeatures.length > 0 ? `; not selected: ${formatFrequencies(otherFeatures, 6)}` : '')
  );
}

function formatScoreLines(result: RunResult): string[][] {
  const {
    command,
    metric,
    score,
    standardError,
    scoreKind,
    foldScores,
    development,
    test,
    nested,
    elimination,
    ceiling,
  } = result;
  const formatMetricScore = (value: number, error?: number): string =>
    `${metric} ${formatScore(metric, value)}${error === undefined ? '' : ` ± ${formatScore(metric, error)}`}${ceiling ? ` ${CEILING_LABEL}` : ''}`;
  const interval = test?.interval
    ? `; 95% interval ${test.interval.map((bound) => formatScore(metric, bound)).join(' to ')}`
    : '';
  const lines = [
    scoreKind !== test?.kind && [
      'Score',
      `${formatMetricScore(score, standardError)}  (${foldScores.length} folds, ${SCORE_KIND_LABELS[scoreKind]})`,
    ],
    elimination &&
      !test &&
      !nested && [
        'Expected',
        `${formatMetricScore(elimination.score, elimination.standardError)}  (${formatCountedNoun(elimination.size, 'feature')} selected within each fold; report this score)`,
      ],
    development && [
      'Dev score',
      `${formatMetricScore(development.score)}  (${SCORE_KIND_LABELS.development}, ${formatCountedNoun(development.rows, 'row')})`,
    ],
    test && [
      'Test score',
      `${formatMetricScore(test.score)}  (${test.kind === 'holdout' ? `on ${formatCountedNoun(test.rows, 'held-out row')}` : `${SCORE_KIND_LABELS[test.kind]}, ${formatCountedNoun(test.rows, 'row')}`}${test.folds ? ` of fold ${formatTruncatedList(test.folds)}` : ''}; unbiased${interval})`,
    ],
    nested && [
      'Nested',
      `${formatMetricScore(nested.score, nested.standardError)}  (${nested.foldScores.length} outer folds; unbiased)`,
    ],
    nested && command === 'select' && ['Chosen', formatStability(nested, result.features)],
  ];
  return lines.filter((line) => !!line);
}

/** The selected features that the search added, in the order in which it added them. */
export function getSelectionOrder({ steps, features }: RunResult): string[] {
  const added = [...new Set(steps.flatMap((step) => (step.action === 'add' ? step.moved! : [])))];
  return added.filter((feature) => features.includes(feature));
}

export function formatEvaluationCounts({ computed, cached }: RunResult['evaluations']): string {
  return `${formatCountedNoun(computed, 'evaluation')} computed, ${formatCount(cached)} cached`;
}

export function formatResult(result: RunResult): string {
  const { run, learner, settings, spelling, evaluations, stoppedBy, failures, steps } = result;
  const order = getSelectionOrder(result);
  const lines = [
    ['Target', formatTarget(result)],
    result.task && ['Task', TASK_LABELS[result.task]],
    ['Features', formatFeatures(result)],
    order.length > 1 &&
      order.length <= MAX_LISTED_NAMES &&
      !result.elimination && ['Added', order.join(', then ')],
    ['Learner', `${learner} ${formatSettings(settings)}`],
    spelling !== undefined && ['TiMBL', spelling],
    ...formatScoreLines(result),
    stoppedBy && [
      'Stopped',
      `${stoppedBy === 'user' ? 'by --accept' : `the budget of ${stoppedBy} was exhausted`}; this is the best so far`,
    ],
    failures.count > 0 && [
      'Failed',
      `${formatCountedNoun(failures.count, 'evaluation')}; the first: ${failures.first[0].error}`,
    ],
    [
      'Run',
      `${run}: ${formatCountedNoun(result.rows, 'row')}, ${formatEvaluationCounts(evaluations)}, ${formatDuration(result.seconds)}`,
    ],
  ];
  const rounds = result.command === 'tune' ? steps.map((step) => formatStep(result.metric, step)) : [];
  const warnings = result.warnings
    .filter(({ code }) => RESULT_WARNING_CODES.includes(code))
    .map(({ message }) => escapeControlCharacters(message));
  const summary = [
    lines[0],
    ...rounds.map((round, index) => [`Round ${index + 1}`, round]),
    ...lines.slice(1),
  ]
    .flatMap((line) => (line ? `${line[0].padEnd(10)}  ${escapeControlCharacters(line[1])}` : []))
    .join('\n');
  return [
    summary,
    formatBaselines(result),
    formatImportance(result),
    warnings.join('\n'),
    formatRules(result),
    formatErrors(result),
  ]
    .filter(Boolean)
    .join('\n\n');
}
