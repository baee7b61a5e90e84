// The farm's statistics, for progress lines, `featfarm status` and Prometheus.
import type { Outcome } from '../../shared/tasks/task.ts';
import type { WorkerStatus } from './dispatcher.ts';
import type { WorkerConnection } from './worker-connection.ts';

const MAX_ERROR_COUNT = 10;
const RATE_WINDOW_SECONDS = 60;

/** One worker's totals over all its connections. */
interface WorkerTotals {
  threads: number;
  connectionCount: number;
  results: number;
  busySeconds: number;
  /** The sum of disconnect times minus the sum of connect times. Readers add the current time per open connection. */
  connectedOffsetSeconds: number;
}

function getTimeSeconds(): number {
  return performance.now() / 1000;
}

export class FarmStats {
  readonly counts = { results: 0, failures: 0, retried: 0, duplicated: 0 };
  readonly errors: string[] = [];
  private readonly totalsByWorker = new Map<string, WorkerTotals>();
  private readonly startSeconds = getTimeSeconds();
  /** The cumulative result count, sampled about once a second. */
  private readonly samples = [{ timeSeconds: this.startSeconds, results: 0 }];

  get elapsedSeconds(): number {
    return getTimeSeconds() - this.startSeconds;
  }

  get resultsPerSecond(): number {
    const [{ timeSeconds, results }] = this.samples;
    return (this.counts.results - results) / (getTimeSeconds() - timeSeconds);
  }

  recordSample(): void {
    if (getTimeSeconds() - this.samples[this.samples.length - 1].timeSeconds < 1) return;
    if (
      this.samples.push({ timeSeconds: getTimeSeconds(), results: this.counts.results }) > RATE_WINDOW_SECONDS
    )
      this.samples.shift();
  }

  recordJoin({ name, slots }: WorkerConnection): void {
    const totals = this.totalsByWorker.getOrInsert(name, {
      threads: 0,
      connectionCount: 0,
      results: 0,
      busySeconds: 0,
      connectedOffsetSeconds: 0,
    });
    totals.threads = slots.length;
    totals.connectionCount++;
    totals.connectedOffsetSeconds -= getTimeSeconds();
  }

  recordLeave({ name }: WorkerConnection): void {
    const totals = this.totalsByWorker.get(name)!;
    totals.connectionCount--;
    totals.connectedOffsetSeconds += getTimeSeconds();
  }

  recordBusyTime({ name }: WorkerConnection, seconds: number): void {
    this.totalsByWorker.get(name)!.busySeconds += seconds;
  }

  recordOutcome({ name }: WorkerConnection, outcome: Outcome): void {
    if ('error' in outcome) {
      this.counts.failures++;
      this.recordError(outcome.error);
    } else {
      this.counts.results++;
      this.totalsByWorker.get(name)!.results++;
    }
  }

  /** Retains the latest MAX_ERROR_COUNT distinct errors. Returns whether `error` is new. */
  recordError(error: string): boolean {
    if (this.errors.includes(error)) return false;
    if (this.errors.push(error) > MAX_ERROR_COUNT) this.errors.shift();
    return true;
  }

  listWorkers(): WorkerStatus[] {
    return [...this.totalsByWorker].map(([name, { connectionCount, connectedOffsetSeconds, ...totals }]) => ({
      name,
      ...totals,
      connected: connectionCount > 0,
      connectedSeconds: connectedOffsetSeconds + connectionCount * getTimeSeconds(),
    }));
  }
}
