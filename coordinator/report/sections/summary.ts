// The top of the page: the target, the headline score compared with the baselines, and the warnings.
import { basename } from 'node:path';
import { formatScore } from '../../../shared/metrics/format.ts';
import { findMetric } from '../../../shared/metrics/metrics.ts';
import { toUtility } from '../../../shared/metrics/spec.ts';
import {
  formatCount,
  formatCountedNoun,
  formatDuration,
  formatMinute,
  quoteValue,
} from '../../../shared/text/format.ts';
import type { SubsetScore } from '../../assessment/result.ts';
import {
  html,
  renderCollapsible,
  renderFigure,
  renderNote,
  renderTable,
  Section,
  type Content,
  type Markup,
} from '../html.ts';
import type { ReportData } from '../report-data.ts';
import { listBaselines, listScores, type Estimate, type NamedBaseline, type Score } from '../scores.ts';

const TITLES = { select: 'Feature selection', tune: 'Tuning', evaluate: 'Evaluation' };
const MAX_VISIBLE_WARNINGS = 4;

export function formatTitle({ run, plan, origin: { schema } }: ReportData): string {
  return [
    TITLES[plan.command],
    schema.target && `for ${quoteValue(schema.target)}`,
    `in ${basename(run.source)}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function renderHeader(report: ReportData): Markup {
  const { run, plan, rowCount, origin } = report;
  const { search } = plan;
  const metadata = [
    origin.guessedTarget && 'target inferred',
    plan.positive !== undefined && `positive class ${quoteValue(plan.positive)}`,
    origin.stage && `stage: ${origin.stage}`,
    plan.stages?.task && `task: ${plan.stages.task}`,
    search &&
      [`${search.name} search`, search.race && 'with racing', search.joint && 'with tuning']
        .filter(Boolean)
        .join(', '),
    rowCount !== undefined && formatCountedNoun(rowCount, 'row'),
    search && formatCountedNoun(plan.features.length, 'candidate feature'),
    formatDuration(run.seconds),
    `started ${formatMinute(run.startedAt)} UTC`,
    `run ${run.id}`,
  ];
  return html`<header>
    <h1>${formatTitle(report)}</h1>
    <p class="metadata">
      <span class="status ${run.status}">${run.status}</span> ${metadata.filter(Boolean).join(' · ')}
    </p>
  </header>`;
}

function renderNotices({ run, result, selected }: ReportData): Content {
  const partialResultNote = selected
    ? 'This is the best so far.'
    : 'No candidate within the size limit has a full score yet.';
  const { stoppedBy, failures } = result ?? {};
  return [
    run.ceiling &&
      'Every score here is a ceiling (an upper bound): the learner used gold chunks, which new text does not have.',
    result?.rules &&
      `The scores at the top are after the ${formatCountedNoun(result.rules.verdicts.filter(({ kept: isKept }) => isKept).length, 'post-processing rule')} that the run kept.`,
    run.status === 'running' &&
      `This run is still running. ${partialResultNote} Regenerate the report to update it.`,
    run.status === 'interrupted' && `This run was interrupted. ${partialResultNote}`,
    run.status === 'failed' && `This run failed (${run.error}). ${partialResultNote}`,
    stoppedBy &&
      `${stoppedBy === 'user' ? 'The search was stopped early' : `The ${stoppedBy} budget was exhausted`}, so this is the best found until then.`,
    failures?.first[0] &&
      `${formatCountedNoun(failures.count, 'evaluation')} failed and could not be selected. The first error: ${failures.first[0].error}`,
  ].map((text) => text && html`<p class="notice">${text}</p>`);
}

/** Warnings about the result come before warnings about the dataset. */
function renderWarnings({ origin: { warnings: datasetWarnings }, result }: ReportData): Content {
  const datasetMessages = new Set(datasetWarnings.map(({ message }) => message));
  const warnings = [
    ...(result?.warnings ?? []).filter(({ message }) => !datasetMessages.has(message)),
    ...datasetWarnings,
  ].map(({ message }) => html`<p class="notice warning">${message}</p>`);
  const hiddenWarnings = warnings.slice(MAX_VISIBLE_WARNINGS);
  return [
    warnings.slice(0, MAX_VISIBLE_WARNINGS),
    hiddenWarnings.length > 0 &&
      renderCollapsible(formatCountedNoun(hiddenWarnings.length, 'more warning'), hiddenWarnings),
  ];
}

/** Returns how the score was measured, and what was scored. */
function describeScore(
  { plan, result }: ReportData,
  { features: { length: featureCount } }: SubsetScore,
  { kind, rows: rowCount = 0, foldScores = [] }: Score,
): [method: string, subject: string] {
  const features = featureCount === 1 ? 'this feature' : `these ${formatCount(featureCount)} features`;
  const candidateDescription = plan.command === 'tune' ? 'the tuned settings' : features;
  const crossValidation = `In ${foldScores.length}-fold cross-validation`;
  if (kind === 'holdout') return [`On ${formatCountedNoun(rowCount, 'held-out row')}`, candidateDescription];
  if (kind === 'test')
    return [`On the test file's ${formatCountedNoun(rowCount, 'row')}`, candidateDescription];
  if (kind === 'nested') return ['In nested cross-validation', "each outer fold's selection"];
  if (kind === 'elimination')
    return [
      crossValidation,
      `${formatCountedNoun(result!.elimination!.size, 'feature')} selected in each fold`,
    ];
  return [kind === 'selection' ? 'On the folds used for selection' : crossValidation, candidateDescription];
}

/**
 * A favourable conclusion needs an unbiased score with an interval or a standard error. An unfavourable one comes from
 * the result's warning codes.
 */
function getConclusion(
  { run, result }: ReportData,
  headline: Score,
  baselines: readonly NamedBaseline[],
): Content {
  const hasWarning = (code: string): boolean => result!.warnings.some((warning) => warning.code === code);
  if (baselines.length === 0) return undefined;
  if (hasWarning('no-better-than-guessing')) return 'No better than guessing.';
  if (hasWarning('worse-than-all-features')) return 'Worse than using all features.';
  if (hasWarning('few-test-rows')) return 'Inconclusive: too few test rows.';
  const bounds =
    headline.interval ??
    (headline.foldScores &&
      [-2, 2].map((multiplier) => headline.score + multiplier * headline.standardError!));
  if (headline.kind === 'selection' || !bounds) return undefined;
  const upperUtility = Math.max(...bounds.map((bound) => toUtility(findMetric(run.metric), bound)));
  const allFeaturesBaseline = baselines.find(({ kind }) => kind === 'all');
  const isComparableToAllFeatures =
    allFeaturesBaseline && toUtility(findMetric(run.metric), allFeaturesBaseline.score) <= upperUtility;
  return `Better than guessing${isComparableToAllFeatures ? ', and not clearly worse than all features' : ''}.`;
}

function renderSummarySentence(
  report: ReportData,
  selected: SubsetScore,
  headline: Score,
  baselines: readonly NamedBaseline[],
): Content {
  const { metric, learner } = report.run;
  const { direction, scale } = findMetric(metric);
  const isLoss = direction === 'minimize';
  const formatValue = (score: number): string =>
    formatScore(metric, score) + (scale === 'fraction' ? '%' : '');
  const [method, subject] = describeScore(report, selected, headline);
  const baselineList = baselines
    .map(({ score, label }) => `${formatValue(score)} for ${label.toLowerCase()}`)
    .join(', ')
    .replace(/, (?!.*, )/, ' and ');
  const conclusion = getConclusion(report, headline, baselines);
  const parts = [
    conclusion && html`<strong>${conclusion}</strong> `,
    `${method}, ${learner} with ${subject} predicts `,
    html`<b>${report.origin.schema.target}</b> at <b>${metric} ${formatValue(headline.score)}</b>`,
    isLoss && ' (lower is better)',
    headline.kind === 'selection'
      ? `. That is optimistic${baselineList && `, so it does not demonstrate an improvement over the unbiased ${baselineList}`}.`
      : `${baselineList && `, against ${baselineList}`}.`,
  ];
  return html`<p class="headline">${parts}</p>`;
}

function renderComparison(
  report: ReportData,
  selected: SubsetScore,
  headline: Score,
  baselines: readonly NamedBaseline[],
): Content {
  const { metric } = report.run;
  const isOptimistic = headline.kind === 'selection';
  const subject = describeScore(report, selected, headline)[1].replace(/^./, (firstLetter) =>
    firstLetter.toUpperCase(),
  );
  const rows: (Estimate & { label: string })[] = [
    { ...headline, label: isOptimistic ? `${subject} (optimistic)` : subject },
    ...baselines,
  ];
  const chart = renderFigure('comparison', {
    metric,
    isOptimistic,
    rows: rows.map(({ label, score, interval, foldScores = [] }) => ({ label, score, interval, foldScores })),
  });
  const legend = [
    headline.interval && 'The line is the 95% confidence interval. ',
    headline.foldScores && 'Small dots are single folds. ',
    baselines.length > 0 &&
      `Guessing predicts the training rows' ${report.result?.task === 'regression' ? 'mean' : 'majority class or class frequencies'}. `,
    isOptimistic && html`For an unbiased score, run with <code>--holdout</code> or <code>--test</code>.`,
  ];
  const otherMetrics = Object.keys(headline.figures ?? {}).filter((name) => name !== metric);
  const cells = rows.map(({ label, score, figures: metricValues = {} }) => [
    label,
    formatScore(metric, score),
    ...otherMetrics.map((name) => name in metricValues && formatScore(name, metricValues[name])),
  ]);
  const headings = ['Predictor', ...[metric, ...otherMetrics].map((name) => `#${name}`)];
  return [chart, renderNote(legend), otherMetrics.length > 0 && renderTable(headings, cells)];
}

export function renderSummarySection(report: ReportData): Section {
  const { selected } = report;
  const alerts = [renderNotices(report), renderWarnings(report)];
  if (!selected) return new Section('summary', alerts);
  const [[headline], baselines] = [listScores(report, selected), listBaselines(report)];
  return new Section('summary', [
    renderSummarySentence(report, selected, headline, baselines),
    alerts,
    renderComparison(report, selected, headline, baselines),
  ]);
}
