// The run's workers, the subsets that it scored, and the commands that repeat it.
import { sum } from '../../../shared/statistics/descriptive.ts';
import { formatCount, formatCountedNoun, formatDuration } from '../../../shared/text/format.ts';
import type { WorkerStatus } from '../../farm/dispatcher.ts';
import { renderCommandBlock } from '../copy.ts';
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

function renderWorkerRow({
  name,
  threads: threadCount,
  results: resultCount,
  busySeconds,
  connectedSeconds,
}: WorkerStatus): Content[] {
  const utilization = Math.min(busySeconds / (threadCount * connectedSeconds), 1) || 0;
  return [
    name,
    html`<progress value="${utilization}"></progress> ${Math.round(utilization * 100)}%`,
    threadCount,
    formatCount(resultCount),
    formatDuration(connectedSeconds),
    formatDuration(busySeconds),
  ];
}

export function renderWorkersSection({ run: { workers, status }, origin }: ReportData): Section {
  if (workers.length === 0) {
    const reason =
      status === 'finished' ? 'Every score came from the cache.' : 'No worker has been recorded yet.';
    return renderSection('workers', 'Worker utilization', reason);
  }
  const formattedResultCount = formatCountedNoun(sum(workers.map((worker) => worker.results)), 'fold score');
  const threadTime = formatDuration(sum(workers.map((worker) => worker.busySeconds)));
  return renderSection(
    'workers',
    'Worker utilization',
    `${formattedResultCount} computed in ${threadTime} of thread time${origin.experiment ? ', for this stage and for earlier or concurrent ones' : ''}. Utilization is the fraction of the time that a worker's threads were busy.`,
    renderTable(
      ['Worker', '#Utilization', '#Threads', '#Fold scores', '#Connected', '#Thread time'],
      workers.map(renderWorkerRow),
    ),
  );
}

export function renderSubsetsSection({ run, plan, subsets }: ReportData): Section | undefined {
  const { length: subsetCount } = subsets.rows;
  if (!plan.search || subsetCount < 2) return undefined;
  const scope =
    subsetCount < run.evaluations
      ? html`The best ${formatCount(subsetCount)} of the ${formatCount(run.evaluations)} candidates that this
          run cross-validated in full; <code>featfarm results</code> searches them all.`
      : `The ${formatCount(subsetCount)} candidates that this run cross-validated in full.`;
  return renderSection(
    'subsets',
    'All subsets',
    [scope, html` These are selection scores. Paste a copied list after <code>--features</code>.`],
    renderFigure('subsets', subsets),
  );
}

export function renderRepeatSection({ run, origin: { argv }, storeFlags }: ReportData): Section {
  const resumeEffect = run.status === 'finished' ? 'replays it' : 'continues it';
  return renderSection(
    'repeat',
    'Repeat this run',
    argv ? 'The command that started it:' : 'It was started from the library.',
    argv && renderCommandBlock('command', argv),
    renderNote(`This ${resumeEffect} from the dataset and options saved in the store:`),
    renderCommandBlock('resume', ['resume', run.id, ...storeFlags]),
  );
}
