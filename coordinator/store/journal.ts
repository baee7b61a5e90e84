import { randomUUID } from 'node:crypto';
import type { PackedDataset } from '../../shared/data/pack.ts';
import type { StepRecord } from '../../shared/diagnostics/progress.ts';
import type { LearnerCandidate } from '../../shared/learners/candidate.ts';
import type { LearnerSpec } from '../../shared/learners/spec.ts';
import type { WorkerStatus } from '../farm/dispatcher.ts';
import { findLiveRuns, identifyCurrentProcess } from './attempts.ts';
import type { Connection } from './connection.ts';
import { saveDataset } from './datasets.ts';
import { createEvaluationRow, saveEvaluations, type EvaluationRow, type Outcome } from './evaluations.ts';
import type { RunDetails, RunStatus, RunSummary, TriedMoves } from './records.ts';
import { NEXT_RUN_NUMBER_SQL, TABLES_BY_RUN_NUMBER } from './schema.ts';
import { SubsetEncoder } from './subsets.ts';

const HEARTBEAT_INTERVAL_MS = 2000;

export interface NewRun
  extends
    Pick<RunSummary, 'id' | 'command' | 'source' | 'metric' | 'fingerprint' | 'problem'>,
    Pick<RunDetails, 'features' | 'plan' | 'origin'> {
  readonly learner: Pick<LearnerSpec, 'name' | 'version'>;

  readonly datasets: Readonly<Record<string, PackedDataset>>;
}

/** The totals of the earlier attempts at a run. */
interface PreviousAttempts {
  readonly seconds: number;
  readonly workers: string;
}

export type AttemptOutcome =
  | { readonly status: 'finished'; readonly score: number; readonly result: object }
  | { readonly status: Exclude<RunStatus, 'finished' | 'running'>; readonly error?: string };

/**
 * Records one attempt at a run. A replay writes the same rows again, which is idempotent, so several attempts may run
 * concurrently. The first to finish sets the run's result. After that, an attempt only updates the run's `resumed_at`
 * and `origin`.
 */
export class Journal {
  private readonly attemptId = randomUUID();
  private readonly startMs = performance.now();
  private readonly heartbeatTimer = setInterval(() => this.writeHeartbeat(), HEARTBEAT_INTERVAL_MS).unref();
  private readonly encoder;
  private uncommittedRows: EvaluationRow[] = [];
  private stepCount = 0;
  /** The run's state as of the last transaction that this attempt wrote in. */
  private runState?: { transaction: number; isUnfinished: boolean; number: number };
  private readonly connection: Connection;
  private readonly run: NewRun;
  private readonly listWorkers: () => WorkerStatus[];
  private readonly previousAttempts?: PreviousAttempts;

  private constructor(
    connection: Connection,
    run: NewRun,
    listWorkers: () => WorkerStatus[],
    previousAttempts?: PreviousAttempts,
  ) {
    this.connection = connection;
    this.run = run;
    this.listWorkers = listWorkers;
    this.previousAttempts = previousAttempts;
    this.encoder = new SubsetEncoder(run.features.length);
    connection.onCommit(() => (this.uncommittedRows = []));
  }

  static async open(
    connection: Connection,
    run: NewRun,
    listWorkers: () => WorkerStatus[],
  ): Promise<Journal> {
    const previousAttempts = await connection.read(() =>
      connection.db
        .prepare<[string], PreviousAttempts>('SELECT seconds, workers FROM runs WHERE id = ?')
        .get(run.id),
    );
    const journal = new Journal(connection, run, listWorkers, previousAttempts);
    connection.write(() => journal.registerAttempt());
    connection.tryCommit();
    return journal;
  }

  get isResumed(): boolean {
    return this.previousAttempts !== undefined;
  }

  /** Wall time over all attempts. */
  get seconds(): number {
    return (this.previousAttempts?.seconds ?? 0) + (performance.now() - this.startMs) / 1000;
  }

  /** Records a full cross-validation, or the error that prevented it. */
  recordEvaluation({ features, settings }: LearnerCandidate, outcome: Outcome): void {
    const rows = this.uncommittedRows;
    if (rows.push(createEvaluationRow(this.encoder, features, JSON.stringify(settings), outcome)) > 1) return;
    this.queueWrite(() => saveEvaluations(this.connection.db, this.runState!.number, rows));
  }

  recordStep(recordStep: StepRecord, triedMoves?: TriedMoves): void {
    const values = {
      number: ++this.stepCount,
      step: JSON.stringify(recordStep),
      tried: triedMoves ? JSON.stringify(triedMoves) : null,
    };
    this.queueWrite(() =>
      this.execute('INSERT OR REPLACE INTO steps VALUES (:id, :number, :step, :tried)', values),
    );
  }

  /**
   * Commits immediately if the store is not locked, after which `readFinishedResult` returns the run's final result.
   */
  end(outcome: AttemptOutcome): void {
    clearInterval(this.heartbeatTimer);
    this.writeHeartbeat();
    this.connection.write(() => {
      this.execute('DELETE FROM attempts WHERE id = :attempt');
      // Another attempt on this connection may have finished the run in the same transaction.
      this.runState = undefined;
    });
    if (outcome.status === 'finished') this.writeResult(outcome.score, JSON.stringify(outcome.result));
    else {
      const values = { status: outcome.status, error: outcome.error ?? null };
      this.queueWrite(() => {
        if (findLiveRuns(this.connection.db).has(this.run.id)) return;
        this.execute('UPDATE runs SET status = :status, error = :error WHERE id = :id', values);
      });
    }
    this.connection.tryCommit();
  }

  private writeResult(score: number, result: string): void {
    this.queueWrite(() => {
      this.execute('DELETE FROM steps WHERE run = :id AND number > :steps', { steps: this.stepCount });
      this.execute('UPDATE run_details SET result = :result WHERE run = :id', { result });
      this.execute("UPDATE runs SET status = 'finished', score = :score WHERE id = :id", { score });
    });
  }

  private registerAttempt(): void {
    const { learner, datasets, features, plan, origin, command, source, metric, fingerprint, problem } =
      this.run;
    for (const dataset of Object.values(datasets)) saveDataset(this.connection.db, dataset);

    const row = { command, source, metric, fingerprint, problem, ...learner, ...identifyCurrentProcess() };
    const outdatedRunSql =
      "SELECT number FROM runs WHERE id = :id AND status <> 'finished' AND fingerprint <> :fingerprint";
    for (const table of TABLES_BY_RUN_NUMBER)
      this.execute(`DELETE FROM ${table} WHERE run IN (${outdatedRunSql})`, row);
    this.execute(
      `INSERT INTO runs (id, number, command, source, learner, learner_version, metric, fingerprint, problem,
                         status, host, pid, started_at, resumed_at, updated_at)
       VALUES (:id, (${NEXT_RUN_NUMBER_SQL}), :command, :source, :name, :version, :metric, :fingerprint, :problem,
               'running', :host, :pid, :now, :now, :now)
       ON CONFLICT DO UPDATE SET learner_version = :version, fingerprint = :fingerprint, problem = :problem,
         status = 'running', host = :host, pid = :pid, updated_at = :now, score = NULL, error = NULL
       WHERE status <> 'finished'`,
      row,
    );
    this.execute('UPDATE runs SET resumed_at = :now WHERE id = :id');
    this.execute(
      'INSERT INTO attempts VALUES (:attempt, :id, :host, :pid, :namespace, :startTime, :now)',
      row,
    );
    const hashes = Object.fromEntries(Object.entries(datasets).map(([role, { hash }]) => [role, hash]));
    const documents = Object.entries({ features, datasets: hashes, plan, origin });
    this.execute(
      `INSERT INTO run_details (run, features, datasets, plan, origin) VALUES (:id, :features, :datasets, :plan, :origin)
       ON CONFLICT DO UPDATE SET origin = :origin`,
      Object.fromEntries(documents.map(([name, document]) => [name, JSON.stringify(document)])),
    );
  }

  private writeHeartbeat(): void {
    const previousWorkers = JSON.parse(this.previousAttempts?.workers ?? '[]') as WorkerStatus[];
    const workers = JSON.stringify([
      ...previousWorkers,
      ...this.listWorkers().filter(({ results }) => results > 0),
    ]);
    const values = { seconds: this.seconds, workers };
    this.queueWrite(() =>
      this.execute(
        `UPDATE runs SET status = 'running', error = NULL, updated_at = :now, seconds = max(seconds, :seconds),
                         workers = :workers WHERE id = :id`,
        values,
      ),
    );
  }

  /** Queues a change to the run, which is dropped if the run has finished by then. */
  private queueWrite(change: () => void): void {
    this.connection.write(() => {
      const { transactionCount: transaction, db } = this.connection;
      if (this.runState?.transaction !== transaction) {
        this.execute('UPDATE attempts SET updated_at = :now WHERE id = :attempt');
        const selectRun = db.prepare<[string], { status: RunStatus; number: number }>(
          'SELECT status, number FROM runs WHERE id = ?',
        );
        // A process on another host treats a stale heartbeat as a dead attempt, so it may have deleted the run.
        if (!selectRun.get(this.run.id)) this.registerAttempt();
        const { status, number } = selectRun.get(this.run.id)!;
        this.runState = { transaction, isUnfinished: status !== 'finished', number };
      }
      if (this.runState.isUnfinished) change();
    });
  }

  /** Runs a statement in which `:id` is the run, `:attempt` this attempt and `:now` the time. */
  private execute(sql: string, values: object = {}): void {
    const parameters = { id: this.run.id, attempt: this.attemptId, now: new Date().toISOString(), ...values };
    this.connection.db.prepare(sql).run(parameters);
  }
}
