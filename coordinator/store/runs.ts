// Queries about runs.

import type { StepRecord } from '../../shared/diagnostics/progress.ts';
import { InputError } from '../../shared/errors.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { toScore } from '../../shared/metrics/spec.ts';
import { createUnknownNameError } from '../../shared/text/names.ts';
import type { WorkerStatus } from '../farm/dispatcher.ts';
import { findLiveRuns } from './attempts.ts';
import type { Database } from './database.ts';
import { IS_SCORED_SQL } from './evaluations.ts';
import { CEILING_SUFFIX, type RunDetails, type RunSummary, type TriedMoves } from './records.ts';

/** A run's row, without the fields that are computed from its evaluations. */
export type RunHeader = Omit<RunSummary, 'evaluations'>;
type RunRow = Omit<RunHeader, 'workers'> & { workers: string };

/** Every run, the one most recently started or resumed first. */
export function listRunHeaders(db: Database): RunHeader[] {
  const rows = db
    .prepare<[], RunRow>(
      `SELECT id, command, source, learner, learner_version AS learnerVersion, metric, fingerprint, problem,
              status, started_at AS startedAt, updated_at AS updatedAt, seconds, score, error, workers
       FROM runs ORDER BY resumed_at DESC, rowid DESC`,
    )
    .all();
  const liveRunIds = findLiveRuns(db);
  return rows.map(({ workers, ...run }) => ({
    ...run,
    ceiling: run.problem.endsWith(CEILING_SUFFIX) || undefined,
    status: run.status === 'running' && !liveRunIds.has(run.id) ? 'interrupted' : run.status,
    workers: JSON.parse(workers) as WorkerStatus[],
  }));
}

const FROM_SCORED_EVALUATIONS_SQL = `FROM evaluations WHERE run = (SELECT number FROM runs WHERE id = ?) AND ${IS_SCORED_SQL}`;

export function hasScores(db: Database, { id }: RunHeader): boolean {
  return db.prepare(`SELECT 1 ${FROM_SCORED_EVALUATIONS_SQL}`).get(id) !== undefined;
}

export function summariseRun(db: Database, run: RunHeader): RunSummary {
  const [evaluations, bestUtility] = db
    .prepare<[string], [number, number | null]>(`SELECT count(*), max(merit) ${FROM_SCORED_EVALUATIONS_SQL}`)
    .raw()
    .get(run.id)!;
  return {
    ...run,
    evaluations,
    score: run.score ?? (bestUtility === null ? null : toScore(findMetric(run.metric), bestUtility)),
  };
}

/**
 * The run whose id starts with `id`. Without `id`, the latest run that satisfies `isPreferred`, or else the latest run.
 */
export function findRun(
  db: Database,
  id?: string,
  isPreferred: (run: RunHeader) => boolean = () => true,
): RunHeader {
  const runs = listRunHeaders(db);
  if (runs.length === 0) throw new InputError('The store has no runs yet');
  if (id === undefined) return runs.find(isPreferred) ?? runs[0];
  const matches = runs.filter((run) => run.id.startsWith(id));
  if (matches.length === 1) return matches[0];
  const ids = (matches.length > 0 ? matches : runs).map((run) => run.id);
  if (matches.length === 0) throw createUnknownNameError('run', id, ids);
  throw new InputError(`Several run ids start with "${id}": ${ids.join(', ')}`);
}

/** Reads and parses the JSON documents of `run` that `fields` names. */
export function readDetails<Details extends RunDetails, Field extends keyof RunDetails = keyof RunDetails>(
  db: Database,
  run: string,
  fields = ['features', 'datasets', 'plan', 'origin', 'result'] as Field[],
): Pick<Details, Field> {
  const jsonValues = db
    .prepare<[string], (string | null)[]>(`SELECT ${fields.join(', ')} FROM run_details WHERE run = ?`)
    .raw()
    .all(run)[0];
  const documents = jsonValues.map(
    (json, index) => [fields[index], json === null ? undefined : JSON.parse(json)] as const,
  );
  return Object.fromEntries(documents) as Pick<Details, Field>;
}

/** The result that a run finished with. It never changes. */
export function readFinishedResult<Result>(db: Database, id: string): Result | undefined {
  const json = db
    .prepare<[string], string>(
      "SELECT result FROM run_details JOIN runs ON id = run WHERE id = ? AND status = 'finished'",
    )
    .pluck()
    .get(id);
  return json === undefined ? undefined : (JSON.parse(json) as Result);
}

export function readSteps(db: Database, run: string): (StepRecord & { tried?: TriedMoves })[] {
  return db
    .prepare<[string], { step: string; tried: string | null }>(
      'SELECT step, tried FROM steps WHERE run = ? ORDER BY number',
    )
    .all(run)
    .map(({ step, tried }) => ({
      ...(JSON.parse(step) as StepRecord),
      tried: tried === null ? undefined : (JSON.parse(tried) as TriedMoves),
    }));
}
