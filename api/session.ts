import type { Session } from '../coordinator/runs/attempt.ts';
import { Connection } from '../coordinator/store/connection.ts';
import { ScoreCache } from '../coordinator/store/score-cache.ts';
import { SILENT_LOG } from '../shared/diagnostics/log.ts';
import type { ProgressEvent } from '../shared/diagnostics/progress.ts';
import { InputError, InterruptedError } from '../shared/errors.ts';
import type { LearnerSpec } from '../shared/learners/spec.ts';
import { createUserLearnerSpec } from '../shared/learners/user/spec.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { openFarm } from './farm.ts';
import { getLearnerName, openUserLearners, type UserLearnerOptions } from './user-learner.ts';

export interface StoreOptions {
  /** The store's path; by default `featfarm.db`. */
  db?: string;
}

/** Where and how a run computes. None of these affects its result. */
export type SessionOptions = Omit<CommandOptions<'experiment'>, 'data' | 'argv' | 'learner'>;

/**
 * Opens a farm and the store for the duration of `use`. Threads start while `prepare` reads and checks the input, and
 * the store is opened only after that has succeeded.
 */
export async function withSession<Prepared, Result>(
  options: SessionOptions & UserLearnerOptions,
  prepare: (learners: readonly LearnerSpec[]) => Promise<Prepared>,
  use: (session: Session, prepared: Prepared) => Promise<Result>,
): Promise<Result> {
  const { signal, log = SILENT_LOG } = options;
  if (signal?.aborted) throw new InterruptedError();
  const userLearnerHandle = openUserLearners(options, log);
  const descriptionsPromise = userLearnerHandle.describe();
  const preloadedLearner = [options.learner].flat().at(0);
  const farmPromise = descriptionsPromise.then((userLearners) =>
    openFarm(
      { ...options, learner: preloadedLearner && getLearnerName(preloadedLearner), userLearners },
      log,
    ),
  );
  let isFinished = false;
  try {
    const specsPromise = descriptionsPromise.then((userLearners) => userLearners.map(createUserLearnerSpec));
    const [dispatcher, learners, prepared] = await Promise.all([
      farmPromise,
      specsPromise,
      specsPromise.then(prepare),
    ]);
    signal?.throwIfAborted();
    const connection = await Connection.open(options.db, log, signal);
    const emit = (event: ProgressEvent): void => options.onProgress?.(event);
    let result: Result;
    try {
      result = await use(
        { connection, cache: new ScoreCache(connection), dispatcher, learners, signal, emit },
        prepared,
      );
    } finally {
      await connection.close();
    }
    isFinished = true;
    return result;
  } catch (error) {
    // Repeating the command cannot fix invalid input, so remote workers need not wait for a resume.
    isFinished = error instanceof InputError;
    throw signal?.aborted && error === signal.reason ? new InterruptedError() : error;
  } finally {
    await farmPromise.then(
      (farm) => farm.close(isFinished),
      () => undefined,
    );
    userLearnerHandle.close();
  }
}
