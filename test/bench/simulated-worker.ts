import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import { dialCoordinator } from '../../shared/protocol/client.ts';
import type { JoinInfo } from '../../shared/protocol/join-file.ts';
import { HEARTBEAT_SECONDS } from '../../shared/protocol/limits.ts';
import type { Assignment, Orders } from '../../shared/protocol/messages.ts';
import { BUILD, listLearnerOffers } from '../../worker/runtime/offers.ts';
import { parseCandidates } from '../farm/work.ts';

/** Every added feature raises the score, so that a search continues to its size limit. */
function createSyntheticOutcome({ features }: LearnerCandidate): object {
  return { score: features.length / 100 + Math.random() / 1000 };
}

export interface TaskTiming {
  /** The simulated time per candidate. */
  readonly actualSeconds: number;
  /** The time per candidate that the worker reports, which determines the task size. */
  readonly reportedSeconds: number;
}

/**
 * A one-thread worker on its own real connection, which sleeps instead of computing. It calls `onTask`
 * with the start and end, in milliseconds, of each task that was not cancelled. It joins when the
 * function that it returns is called.
 */
export async function simulateWorker(
  joinInfo: JoinInfo,
  name: string,
  timing: TaskTiming,
  onTask: (candidates: LearnerCandidate[], startMs: number, endMs: number) => void,
): Promise<() => void> {
  const { client } = await dialCoordinator(joinInfo);
  const stream = client.Work();
  let heartbeatTimer: NodeJS.Timeout | undefined;
  const cancelledIds = new Set<number>();
  let busyUntilMs = 0;
  const simulateTask = async (task: Assignment, arrivalMs: number): Promise<void> => {
    const { id } = task;
    const candidates = parseCandidates(task);
    // The start time on a dedicated machine, which excludes this process's timer delays.
    const startMs = Math.max(busyUntilMs, arrivalMs);
    const durationMs = cancelledIds.has(id) ? 0 : candidates.length * timing.actualSeconds * 1000;
    busyUntilMs = startMs + durationMs;
    if (durationMs > 0) await new Promise((resolve) => setTimeout(resolve, busyUntilMs - performance.now()));
    if (cancelledIds.delete(id)) return void stream.write({ reports: [{ id }] });

    onTask(candidates, startMs, busyUntilMs);
    const seconds = candidates.length * timing.reportedSeconds;
    stream.write({ reports: [{ id, seconds, outcomes: candidates.map(createSyntheticOutcome) }] });
  };
  let taskChain = Promise.resolve();
  stream.on('data', (orders: Orders) => {
    for (const id of orders.cancelled) cancelledIds.add(id);
    const arrivalMs = performance.now();
    for (const task of orders.assignments) taskChain = taskChain.then(() => simulateTask(task, arrivalMs));
  });
  stream.on('error', () => undefined);
  stream.on('status', () => {
    clearInterval(heartbeatTimer);
    client.close();
  });
  return () => {
    stream.write({ hello: { build: BUILD, name, threads: 1, learners: listLearnerOffers([]) } });
    heartbeatTimer = setInterval(() => stream.write({ heartbeat: {} }), HEARTBEAT_SECONDS * 1000);
  };
}
