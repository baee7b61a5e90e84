// Warns when a cluster has no workers, or more threads than the search can use.
import type { Log } from '../../shared/diagnostics/log.ts';
import type { ThreadSlot } from './worker-connection.ts';

/** Workers that were started together with the coordinator join within this time. */
const NO_WORKERS_WARNING_SECONDS = 3;

/** Threads are idle at the end of every step, so utilization is averaged over this window. */
const WINDOW_SECONDS = 5;

export class IdlenessMonitor {
  private secondsWithoutWorkers = 0;
  private window = { seconds: 0, threadSeconds: 0, busySeconds: 0 };
  private hasWarnedOfIdleThreads = false;
  private readonly log: Log;

  constructor(log: Log) {
    this.log = log;
  }

  /** Records the state of `slots` for an interval of `seconds` in which a submission was open. */
  recordSample(slots: readonly ThreadSlot[], seconds: number): void {
    const previousSeconds = this.secondsWithoutWorkers;
    this.secondsWithoutWorkers = slots.length > 0 ? 0 : previousSeconds + seconds;
    if (
      previousSeconds < NO_WORKERS_WARNING_SECONDS &&
      this.secondsWithoutWorkers >= NO_WORKERS_WARNING_SECONDS
    )
      this.log.warn({}, 'No worker is connected, so the run waits for one to join');
    if (slots.length > 0 && !this.hasWarnedOfIdleThreads) this.recordUtilization(slots, seconds);
  }

  private recordUtilization(slots: readonly ThreadSlot[], seconds: number): void {
    const { window } = this;
    const healthySlots = slots.filter(({ worker }) => !worker.isFailing);
    window.threadSeconds += seconds * healthySlots.length;
    window.busySeconds += seconds * healthySlots.filter(({ leases }) => leases.length > 0).length;
    if ((window.seconds += seconds) < WINDOW_SECONDS) return;
    this.window = { seconds: 0, threadSeconds: 0, busySeconds: 0 };
    const [threadCount, busyCount] = [window.threadSeconds, window.busySeconds].map((total) =>
      Math.round(total / window.seconds),
    );
    // A few idle threads during one long task are normal, and cause no warning.
    if (busyCount > threadCount / 2 || threadCount - busyCount < 8) return;
    this.hasWarnedOfIdleThreads = true;
    this.log.warn(
      { threads: threadCount, busy: busyCount },
      'Most threads are idle, so more workers cannot help. In select, a larger --shortlist, --nested or --search sffs would use them',
    );
  }
}
