// Polls for a join file and connects to the coordinator that it specifies.
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../../shared/diagnostics/log.ts';
import { FeatfarmError, getErrorMessage, InputError } from '../../shared/errors.ts';
import { dialCoordinator, DialError } from '../../shared/protocol/client.ts';
import { readJoinFile, type JoinInfo } from '../../shared/protocol/join-file.ts';
import type { FarmClient } from '../../shared/protocol/messages.ts';

/** Refusals are retried because a new coordinator listens briefly before it replaces the previous join file. */
const MAX_REFUSAL_COUNT = 5;

/**
 * How long to wait if the join file already has `finishedAt` at startup: a coordinator that was started together with
 * this worker may be about to replace it.
 */
const NEXT_RUN_TIMEOUT_SECONDS = 5;

const POLL_INTERVAL_MS = 100;

function getChangeTime(path: string): Promise<number | undefined> {
  return stat(path).then(
    ({ ctimeMs }) => ctimeMs,
    () => undefined,
  );
}

/** Rereads the join file on every attempt, because a resumed coordinator may be on another host. */
export class Dialer {
  private readonly initialFinishedAt?: string;
  private lastCoordinatorId?: string;
  private skippedCoordinatorId?: string;
  private readonly joinFile: string;
  private readonly waitSeconds: number;
  private readonly shouldStay: boolean;
  private readonly log: Log;

  /** With `shouldStay`, the worker waits for the next run instead of exiting when a run has finished. */
  constructor(joinFile: string, waitSeconds: number, shouldStay: boolean, log: Log) {
    this.joinFile = joinFile;
    this.waitSeconds = waitSeconds;
    this.shouldStay = shouldStay;
    this.log = log;
    this.initialFinishedAt = readJoinFile(joinFile)?.finishedAt;
  }

  /** Makes later attempts treat the most recently connected coordinator as unreachable. */
  skipCoordinator(): void {
    this.skippedCoordinatorId = this.lastCoordinatorId;
  }

  /** Resolves with undefined if the run has finished or `signal` aborts. */
  readonly connect = async (signal: AbortSignal): Promise<FarmClient | undefined> => {
    const startMs = performance.now();
    let [refusalCount, previousReason] = [0, ''];
    for (let attempt = 0; !signal.aborted; attempt++) {
      const changeTimeMs = await getChangeTime(this.joinFile);
      const { result, finishedAt } = await this.tryToDial(signal);
      if (!(result instanceof DialError)) return result;
      if (signal.aborted) break;
      const elapsedSeconds = (performance.now() - startMs) / 1000;
      const mayBeReplaced =
        finishedAt === this.initialFinishedAt &&
        elapsedSeconds < Math.min(NEXT_RUN_TIMEOUT_SECONDS, this.waitSeconds);
      if (finishedAt && !this.shouldStay && !mayBeReplaced) {
        this.log.warn({ finishedAt }, 'The run has ended. With --stay, a worker waits for the next');
        break;
      }
      refusalCount = result.isRefusal && !finishedAt ? refusalCount + 1 : 0;
      if (refusalCount > MAX_REFUSAL_COUNT) throw new InputError(result.message);
      if (elapsedSeconds > this.waitSeconds)
        throw new FeatfarmError(`Timed out after ${this.waitSeconds} s. ${result.message}`);
      const [reason] = result.message.split(': ');
      if (reason !== previousReason) this.log.info({ reason: result.message }, 'Waiting for the coordinator');
      previousReason = reason;
      await this.waitBeforeRetry(attempt, changeTimeMs, signal);
    }
    return undefined;
  };

  /** Makes one attempt. An unreadable join file counts as a refusal and is retried: it may be partially copied. */
  private async tryToDial(
    signal: AbortSignal,
  ): Promise<{ result: FarmClient | DialError; finishedAt?: string }> {
    let joinInfo: JoinInfo | undefined;
    try {
      joinInfo = readJoinFile(this.joinFile);
      if (!joinInfo) throw new DialError(`The join file ${this.joinFile} does not exist`, false);
      const { client, id } = await dialCoordinator(joinInfo, signal);
      if (id === this.skippedCoordinatorId) {
        client.close();
        throw new DialError('The current run has refused this worker', false);
      }
      this.lastCoordinatorId = id;
      this.log.info({ address: client.getChannel().getTarget() }, 'Reached the coordinator');
      return { result: client };
    } catch (error) {
      const result = error instanceof DialError ? error : new DialError(getErrorMessage(error), true);
      return { result, finishedAt: joinInfo?.finishedAt };
    }
  }

  /**
   * Exponential backoff from 100 ms to 1 s, with jitter so that many workers do not dial simultaneously. A change to
   * the join file ends the wait early, so that the worker does not miss a short run.
   */
  private async waitBeforeRetry(
    attempt: number,
    changeTimeMs: number | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const pollCount = Math.min(10, 1.2 ** attempt) * (0.5 + Math.random());
    for (let poll = 0; poll < pollCount && !signal.aborted; poll++) {
      await sleep(POLL_INTERVAL_MS);
      if ((await getChangeTime(this.joinFile)) !== changeTimeMs) return;
    }
  }
}
