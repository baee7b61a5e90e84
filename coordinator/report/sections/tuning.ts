// The tuning rounds, their best settings, and the comparison with the default settings.
import type { TuningRound } from '../../../shared/diagnostics/progress.ts';
import { formatScore } from '../../../shared/metrics/format.ts';
import { formatCount } from '../../../shared/text/format.ts';
import {
  html,
  renderFigure,
  renderNote,
  renderSection,
  renderTable,
  type Content,
  type Section,
} from '../html.ts';
import type { ReportData } from '../report-data.ts';
import { formatGain } from '../scores.ts';
import { formatSettingsList } from '../settings.ts';

/** A joint search runs several tuning passes, with other steps between them. */
function createRoundLabels(steps: ReportData['steps']): string[] {
  let [passCount, roundCount] = [0, 0];
  const roundNumbers = steps.flatMap(({ action }, stepIndex) => {
    if (action !== 'round') return [];
    if (steps[stepIndex - 1]?.action !== 'round') [passCount, roundCount] = [passCount + 1, 0];
    return [[passCount, ++roundCount]];
  });
  return roundNumbers.map(([passNumber, roundNumber]) =>
    passCount > 1 ? `Tuning ${passNumber}, round ${roundNumber}` : `Round ${roundNumber}`,
  );
}

function renderDefaultsComparison({ plan, result }: ReportData): Content {
  const defaults = result?.baselines?.defaults;
  if (!defaults) return undefined;
  const { metric } = plan;
  const settingsLabels = formatSettingsList(
    [plan.settings, result.settings],
    [plan.settings, ...(plan.grid ?? [])],
  );
  const [defaultScores, tunedScores] = [defaults, result].map(({ score, test }) => [
    formatScore(metric, score),
    ...(test ? [formatScore(metric, test.score)] : []),
  ]);
  const headings = ['Candidate', '#Folds', ...(result.test ? ['#Held out'] : []), 'Settings'];
  const rows = [
    ['Defaults', ...defaultScores, settingsLabels[0]],
    ['Tuned', ...tunedScores, settingsLabels[1]],
  ];
  return html`<div id="defaults">
    <h3>Default and tuned settings</h3>
    ${renderNote(
      result.test && defaults.test
        ? `On held-out rows, tuning gained ${formatGain(metric, defaults.test.score, result.test.score)} in ${metric}.`
        : 'The tuned score is optimistic, because the settings were selected on these rows.',
    )}
    ${renderTable(headings, rows)}
  </div>`;
}

/** The best settings of the last round that had more than one candidate. */
function renderBestSettings(
  { plan }: ReportData,
  rounds: readonly TuningRound[],
  labels: readonly string[],
): Content {
  const roundIndex = rounds.findLastIndex(({ runnersUp }) => runnersUp?.length);
  if (roundIndex < 0) return undefined;
  const { leader, sampleScore, runnersUp } = rounds[roundIndex];
  const topEntries = [{ settings: leader, sampleScore }, ...runnersUp!];
  const settingsLabels = formatSettingsList(
    topEntries.map(({ settings }) => settings),
    plan.grid,
  );
  const rows = topEntries.map((entry, rank) => [
    rank + 1,
    formatScore(plan.metric, entry.sampleScore),
    settingsLabels[rank],
  ]);
  return html`<div id="best-settings">
    <h3>Best settings of ${labels[roundIndex].toLowerCase()}</h3>
    ${renderTable(['#Rank', '#Sample score', 'Settings'], rows)}
  </div>`;
}

export function renderTuningSection(report: ReportData): Section | undefined {
  const { plan, steps } = report;
  const rounds = steps.filter((step) => step.action === 'round');
  if (rounds.length === 0) return undefined;
  const labels = createRoundLabels(steps);
  const settingsLabels = formatSettingsList(
    rounds.map(({ leader }) => leader),
    plan.grid,
  );
  const rows = rounds.map(({ trainRows: trainRowCount, testRows: testRowCount, sampleScore }, roundIndex) => [
    labels[roundIndex],
    ...[trainRowCount, testRowCount].map(formatCount),
    formatScore(plan.metric, sampleScore),
    settingsLabels[roundIndex],
  ]);
  return renderSection(
    'tuning',
    'Tuning',
    'Each round scores the surviving settings on a sample, so scores are comparable within a round only.',
    renderDefaultsComparison(report),
    renderBestSettings(report, rounds, labels),
    html`<h3>Rounds</h3>`,
    renderFigure('rounds', {
      rounds: rounds.map(({ entrants: entrantCount, survivors: survivorCount }, roundIndex) => ({
        label: labels[roundIndex],
        entrantCount,
        survivorCount,
      })),
    }),
    html`<div id="rounds">
      ${renderTable(['Round', '#Train rows', '#Test rows', '#Sample score', 'Best settings'], rows)}
    </div>`,
  );
}
