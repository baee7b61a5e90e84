import type { FarmStatus } from '../../api/cluster.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import { escapeControlCharacters } from './output.ts';
import { formatTable } from './table.ts';

function formatWorkerRow(worker: FarmStatus['workers'][number]): string[] {
  const { name, connected, threads, results, busySeconds, connectedSeconds } = worker;
  return [
    name,
    connected ? 'connected' : 'disconnected',
    String(threads),
    String(results),
    (results / connectedSeconds).toFixed(1),
    `${Math.round((100 * busySeconds) / (threads * connectedSeconds))}%`,
  ];
}

/** Formats the status of a running farm as text. */
export function formatStatus(status: FarmStatus): string {
  const connectedWorkers = status.workers.filter((worker) => worker.connected);
  const headers = ['Worker', 'State', 'Threads', 'Results', 'Per second', 'Busy'];
  return [
    `${status.build}, up ${Math.round(status.seconds)} s`,
    `Workers   ${connectedWorkers.length} connected, ${sum(connectedWorkers.map((worker) => worker.threads))} threads`,
    `Results   ${status.results} folds, ${status.resultsPerSecond.toFixed(1)} per second in the last minute`,
    `Queue     ${status.queued} waiting, ${status.leased} leased`,
    `Failures  ${status.failures} failed, ${status.retried} retried, ${status.duplicated} duplicated`,
    ...status.errors.map((error) => `          ${escapeControlCharacters(error)}`),
    ...(status.workers.length > 0 ? ['', formatTable(headers, status.workers.map(formatWorkerRow))] : []),
  ].join('\n');
}
