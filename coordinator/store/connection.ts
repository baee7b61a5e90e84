import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../../shared/diagnostics/log.ts';
import { translateSqliteError, isBusyError, openDatabase, type Database } from './database.ts';
import { DEFAULT_STORE } from './records.ts';

const MIN_COMMIT_DELAY_MS = 100;
const MAX_COMMIT_DELAY_MS = 2000;
/** Commits are spaced to take about this fraction of the time, up to `MAX_COMMIT_DELAY_MS` apart. */
const COMMIT_TIME_FRACTION = 0.05;
/** SQLite blocks the event loop while it waits for a lock, so longer waits are asynchronous retries. */
const BUSY_TIMEOUT_MS = 20;
const RETRY_INTERVAL_MS = 100;
const MIN_CHECKPOINT_RETRY_MS = 2;
const WARNING_RETRY_COUNT = 20;

/** Retries `operation` for as long as another process holds the lock that it needs. */
async function retryWhileBusy<Result>(
  operation: () => Result,
  path: string,
  log: Log,
  signal?: AbortSignal,
): Promise<Result> {
  for (let retryCount = 0; ; retryCount++) {
    try {
      return operation();
    } catch (error) {
      if (!isBusyError(error)) throw translateSqliteError(error, path);
      if (retryCount >= WARNING_RETRY_COUNT) signal?.throwIfAborted();
      if (retryCount === WARNING_RETRY_COUNT) log.warn({}, `Waiting for another program to unlock ${path}`);
    }
    await sleep(RETRY_INTERVAL_MS);
  }
}

/**
 * A run's connection to the store. Writes are queued and committed in batches, in order. While another process holds a
 * lock they stay queued and the run continues.
 */
export class Connection {
  private readonly queue = new Set<() => void>();
  private readonly listeners: (() => void)[] = [];
  private readonly failureController = new AbortController();
  private timer?: NodeJS.Timeout;
  private checkpointTimer?: NodeJS.Timeout;
  private commitDelayMs = MIN_COMMIT_DELAY_MS;
  /** Identifies the current transaction, so that row ids are not cached across a rollback. */
  transactionCount = 0;
  readonly db: Database;
  readonly path: string;
  private readonly log: Log;
  private readonly signal?: AbortSignal;

  private constructor(db: Database, path: string, log: Log, signal?: AbortSignal) {
    this.db = db;
    this.path = path;
    this.log = log;
    this.signal = signal;
  }

  static async open(path: string = DEFAULT_STORE, log: Log, signal?: AbortSignal): Promise<Connection> {
    const options = { create: true, busyTimeoutMs: BUSY_TIMEOUT_MS };
    const db = await retryWhileBusy(() => openDatabase(path, options), path, log, signal);
    return new Connection(db, path, log, signal);
  }

  /** Aborts, with the cause, when results can no longer be saved. */
  get failureSignal(): AbortSignal {
    return this.failureController.signal;
  }

  /** Runs `query` on one snapshot of the store. */
  read<Result>(query: () => Result): Promise<Result> {
    return retryWhileBusy(this.db.transaction(query), this.path, this.log, this.signal);
  }

  /** Queues `change`, or moves it to the end of the queue. It may run more than once before it is committed. */
  write(change: () => void): void {
    this.queue.delete(change);
    this.queue.add(change);
    this.timer ??= setTimeout(() => this.tryCommit(), this.commitDelayMs);
  }

  /** Calls `listener` whenever all writes so far have been committed. */
  onCommit(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Commits immediately if the store is not locked, and otherwise schedules a retry. */
  tryCommit(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    try {
      this.commit();
    } catch (error) {
      if (isBusyError(error)) this.timer = setTimeout(() => this.tryCommit(), MAX_COMMIT_DELAY_MS / 4);
      else this.failureController.abort(translateSqliteError(error, this.path));
    }
  }

  /** Commits the queued writes, waiting for a lock if necessary, and closes the database. */
  async close(): Promise<void> {
    clearTimeout(this.timer);
    try {
      await retryWhileBusy(() => this.commit(), this.path, this.log, this.signal);
    } finally {
      this.db.close();
    }
  }

  private commit(): void {
    if (this.queue.size === 0) return;
    const startMs = performance.now();
    this.transactionCount++;
    // Exclusive, so that under a rollback journal a reader's lock fails the transaction before its writes, not after.
    this.db.transaction(() => this.queue.forEach((change) => change())).exclusive();
    this.queue.clear();
    for (const listener of this.listeners) listener();
    this.checkpoint();
    const targetDelayMs = (performance.now() - startMs) / COMMIT_TIME_FRACTION;
    this.commitDelayMs = Math.min(Math.max(MIN_COMMIT_DELAY_MS, targetDelayMs), MAX_COMMIT_DELAY_MS);
  }

  /**
   * Copies the write-ahead log into the main file, so that the file can be moved without it after a crash. A reader
   * of an older snapshot blocks the copy without an error, so it is retried with exponential backoff.
   */
  private checkpoint(retryDelayMs = MIN_CHECKPOINT_RETRY_MS): void {
    clearTimeout(this.checkpointTimer);
    const [frames] = this.db.pragma('wal_checkpoint(PASSIVE)') as Record<string, number>[];
    if (frames.busy === 0 && frames.checkpointed === frames.log) return;
    this.checkpointTimer = setTimeout(() => {
      try {
        if (this.db.open) this.checkpoint(Math.min(2 * retryDelayMs, MAX_COMMIT_DELAY_MS));
      } catch (error) {
        if (!isBusyError(error)) this.failureController.abort(translateSqliteError(error, this.path));
      }
    }, retryDelayMs).unref();
  }
}
