// One attempt at a run: from adding it to the store to recording how it ended.
import { setMaxListeners } from 'node:events';
import type { ProgressEvent } from '../../shared/diagnostics/progress.ts';
import { getErrorMessage, InterruptedError } from '../../shared/errors.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import type { EvaluationResources } from '../evaluation/evaluator.ts';
import { WorkMeter } from '../evaluation/meter.ts';
import type { Dispatcher } from '../farm/dispatcher.ts';
import type { Connection } from '../store/connection.ts';
import { Journal, type NewRun } from '../store/journal.ts';
import type { ScoreCache } from '../store/score-cache.ts';

/** The store and the farm. Several runs can share one session, sequentially or concurrently. */
export interface Session {
  readonly connection: Connection;
  readonly cache: ScoreCache;
  readonly dispatcher: Dispatcher;
  /** The user's learners that the caller named. */
  readonly learners?: readonly LearnerSpec[];
  /** Aborts when the user interrupts the run. */
  readonly signal?: AbortSignal;
  emit(event: ProgressEvent): void;
}

const TICK_INTERVAL_MS = 250;

function createTickEvent(meter: WorkMeter, dispatcher: Dispatcher): ProgressEvent {
  const connectedWorkers = dispatcher.listWorkers().filter((worker) => worker.connected);
  const threads = sum(connectedWorkers.map((worker) => worker.threads));
  return { type: 'tick', workers: connectedWorkers.length, threads, ...meter.throughput };
}

/** Emits progress events until it is disposed. Cached scores are kept on behalf of `runId`. */
export function openEvaluationResources(session: Session, runId: string): EvaluationResources & Disposable {
  const { connection, cache, dispatcher, learners: userLearners } = session;
  // When one of several concurrent searches fails, disposal cancels the tasks of the others.
  const controller = new AbortController();
  const signal = AbortSignal.any([
    controller.signal,
    connection.failureSignal,
    ...(session.signal ? [session.signal] : []),
  ]);
  setMaxListeners(0, signal);
  const meter = new WorkMeter();
  const timer = setInterval(() => {
    try {
      session.emit(createTickEvent(meter, dispatcher));
    } catch (error) {
      controller.abort(error);
    }
  }, TICK_INTERVAL_MS);
  return {
    runId,
    cache,
    dispatcher,
    meter,
    signal,
    userLearners,
    [Symbol.dispose]() {
      clearInterval(timer);
      controller.abort();
    },
  };
}

/** Runs `computeOutput`, and stores its result. An abort of the session's signal becomes an InterruptedError. */
export async function runAttempt<Output extends { result: { score: number } }>(
  session: Session,
  run: NewRun,
  computeOutput: (resources: EvaluationResources, journal: Journal) => Promise<Output>,
): Promise<Output> {
  const journal = await Journal.open(session.connection, run, () => session.dispatcher.listWorkers());
  try {
    session.emit({ type: 'start', run: run.id, metric: run.metric, resumed: journal.isResumed });
    using resources = openEvaluationResources(session, run.id);
    const output = await computeOutput(resources, journal);
    journal.end({ status: 'finished', score: output.result.score, result: output.result });
    return output;
  } catch (error) {
    const isInterrupted = session.signal?.aborted;
    journal.end(
      isInterrupted ? { status: 'interrupted' } : { status: 'failed', error: getErrorMessage(error) },
    );
    throw isInterrupted ? new InterruptedError(run.id) : error;
  }
}
