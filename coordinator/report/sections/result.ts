// The selected candidate, its scores, and the command that trains it.
import { LEARNERS } from '../../../shared/learners/index.ts';
import { formatScore } from '../../../shared/metrics/format.ts';
import { findMetric } from '../../../shared/metrics/metrics.ts';
import { formatCountedNoun } from '../../../shared/text/format.ts';
import type { SubsetScore } from '../../assessment/result.ts';
import { renderCommandBlock, renderCopyButton } from '../copy.ts';
import {
  html,
  renderChips,
  renderCollapsible,
  renderNote,
  renderTable,
  Section,
  type Content,
  type Markup,
} from '../html.ts';
import type { ReportData } from '../report-data.ts';
import { listScores, type Score } from '../scores.ts';

const SCORE_KIND_TEXTS: Record<Score['kind'], readonly [label: string, description: string]> = {
  selection: ['Selection score', 'Optimistic: this candidate was selected on the same folds.'],
  'cross-validation': ['Cross-validated score', 'The candidate was specified in advance, without a search.'],
  test: ['Test score', 'This run did not use the test file for any selection.'],
  holdout: ['Held-out score', 'This run did not use these rows for any selection.'],
  development: ['Development score', 'Rules, if there are any, were selected partly on these rows.'],
  nested: ['Nested score', 'The whole search was repeated in each outer fold, without its test rows.'],
  elimination: ['Expected score', 'Each fold eliminated features without seeing its test rows.'],
};

function renderScoreCard(
  { metric, ceiling }: ReportData['run'],
  { kind, score, standardError, foldScores, rows: rowCount, interval }: Score,
): Markup {
  const [label, description] = SCORE_KIND_TEXTS[kind];
  const { direction, scale } = findMetric(metric);
  const isLoss = direction === 'minimize';
  const formatValue = (value: number): string => formatScore(metric, value);
  const unit = [metric, isLoss && ' (lower is better)', scale === 'fraction' && ' in %'];
  const method = foldScores
    ? `mean ± standard error of ${formatCountedNoun(foldScores.length, 'fold')}`
    : `on ${formatCountedNoun(rowCount!, 'row')}${interval ? `; 95% interval ${interval.map(formatValue).join(' to ')}` : ''}`;
  return html`<div class="card ${kind}">
    <h3>${label}${ceiling && ' (ceiling)'}</h3>
    <p class="score">
      ${formatValue(score)}
      ${standardError !== undefined && html`<small>± ${formatValue(standardError)}</small>`}
    </p>
    <p>${unit}, ${method}.</p>
    <p>${description}</p>
  </div>`;
}

/** Lists the search's initial features first, then the others in the order in which they were last added. */
function renderFeatureList(report: ReportData, { features }: SubsetScore): Content {
  const { plan, steps } = report;
  const stepIndexByFeature = new Map<string, number>();
  steps.forEach(
    (step, stepIndex) =>
      step.action === 'add' && step.moved!.forEach((name) => stepIndexByFeature.set(name, stepIndex)),
  );
  const fixedFeatures = new Set(plan.search?.fixed);
  const selectedFeatures = features
    .filter((name) => !fixedFeatures.has(name))
    .sort((a, b) => (stepIndexByFeature.get(a) ?? -1) - (stepIndexByFeature.get(b) ?? -1));
  const title = `${formatCountedNoun(selectedFeatures.length, 'feature')}${plan.search ? ' selected' : ''}`;
  const isOrdered =
    selectedFeatures.length > 1 && selectedFeatures.every((name) => stepIndexByFeature.has(name));
  return [
    html`<h3>${title}${isOrdered && ', in the order added'}</h3>`,
    renderChips(selectedFeatures, 'selected'),
    fixedFeatures.size > 0 && [
      html`<h3>${formatCountedNoun(fixedFeatures.size, 'fixed feature')}</h3>`,
      renderChips([...fixedFeatures], 'fixed'),
    ],
    renderNote([
      renderCopyButton(report, features, 'Copy the list'),
      html` to paste after <code>--features</code>`,
    ]),
  ];
}

function renderLearnerSettings({ run, result }: ReportData, { settings }: SubsetScore): Content {
  const assignments = Object.entries(settings).map(([name, value]) => `${name}=${value}`);
  return [
    html`<h3>Learner and settings</h3>`,
    renderChips([run.learner, ...assignments], 'settings'),
    result?.spelling && renderNote(html`As TiMBL options: <code>${result.spelling}</code>`),
  ];
}

/** Omitted for a user-defined learner and for one that needs gold chunks: a model file can store neither. */
function renderTrainCommand({ run, origin, result, storeFlags }: ReportData): Content {
  if (!result || !origin.path || run.ceiling || !Object.hasOwn(LEARNERS, run.learner)) return undefined;
  const thresholdFlags = result.threshold === undefined ? [] : ['--threshold', String(result.threshold)];
  const args = ['train', run.source, '--run', run.id, ...thresholdFlags, '--model', `${run.id}.model`];
  return [html`<h3>Train it on all rows</h3>`, renderCommandBlock('train', [...args, ...storeFlags])];
}

function renderFoldTable(metric: string, scores: readonly Score[]): Content {
  const crossValidatedScores = scores.filter(({ foldScores }) => foldScores);
  const foldCount = Math.max(0, ...crossValidatedScores.map(({ foldScores }) => foldScores!.length));
  const rows = Array.from({ length: foldCount }, (_, fold) => [
    `Fold ${fold + 1}`,
    ...crossValidatedScores.map(
      ({ foldScores }) => fold < foldScores!.length && formatScore(metric, foldScores![fold]),
    ),
  ]);
  const headings = ['Fold', ...crossValidatedScores.map(({ kind }) => `#${SCORE_KIND_TEXTS[kind][0]}`)];
  return foldCount > 0 && renderCollapsible('Scores per fold', renderTable(headings, rows));
}

export function renderResultSection(report: ReportData): Section | undefined {
  const { run, plan, selected, result } = report;
  if (!selected) return undefined;
  const scores = listScores(report, selected);
  const candidateDetails = [
    renderFeatureList(report, selected),
    result && plan.search?.oneSe && renderNote('The smallest subset within one standard error of the best.'),
    renderLearnerSettings(report, selected),
    renderTrainCommand(report),
  ];
  return new Section(
    'result',
    html`<h2>Result</h2>
      <div class="result">
        <div>${candidateDetails}</div>
        <div class="cards">${scores.map((score) => renderScoreCard(run, score))}</div>
      </div>
      ${renderFoldTable(run.metric, scores)}`,
  );
}
