// The types of a run's records in the store, apart from the cache of fold scores.
import type { Settings } from '../../shared/learners/candidate.ts';
import type { GroupOptions } from '../../shared/options/option.ts';
import type { QUERY_OPTIONS } from '../../shared/options/queries.ts';
import type { WorkerStatus } from '../farm/dispatcher.ts';

export const DEFAULT_STORE = 'featfarm.db';

export type RunStatus = 'running' | 'interrupted' | 'failed' | 'finished';

/** The suffix of the `problem` of a run whose scores are upper bounds, because its learner saw gold chunks. */
export const CEILING_SUFFIX = ':ceiling';

/** One entry of the list of runs. */
export interface RunSummary {
  readonly id: string;
  readonly command: string;
  /** The data file's path as it was given. */
  readonly source: string;
  readonly learner: string;
  readonly learnerVersion: number;
  readonly metric: string;
  /** Identifies the code of the learner and the metric: it changes whenever their scores may. */
  readonly fingerprint: string;
  /** Runs with the same `problem` have the same labels, folds and metric, so their scores are comparable. */
  readonly problem: string;
  /** Present if the learner saw gold chunks. */
  readonly ceiling?: true;
  readonly status: RunStatus;
  readonly startedAt: string;
  readonly updatedAt: string;
  /** Wall time, over all attempts. */
  readonly seconds: number;
  /** The final score; until the run ends, the best so far. */
  readonly score: number | null;
  readonly error: string | null;
  /** The number of candidates with a full cross-validation. */
  readonly evaluations: number;
  /** The workers that computed for it, over all attempts. */
  readonly workers: WorkerStatus[];
}

/** The JSON documents of a run. `plan`, `origin` and `result` are opaque to the store. */
export interface RunDetails<Plan = unknown, Origin = unknown, Result = unknown> {
  /** The names of the dataset's columns, to which the run's evaluations refer by index. */
  readonly features: readonly string[];
  /** The hashes of the stored datasets, by role: `data`, and optionally `test` and `dev`. */
  readonly datasets: Readonly<Record<string, string>>;
  readonly plan: Plan;
  readonly origin: Origin;
  readonly result?: Result;
}

/** The moves that a step considered. A failed move has no score; one that a race eliminated may have an estimate. */
export type TriedMoves = readonly (readonly [
  features: readonly string[],
  score: number | null,
  estimate?: number,
])[];

/** Without `run`, the query covers the latest run and all runs whose scores are comparable with it. */
export type ResultQuery = GroupOptions<typeof QUERY_OPTIONS, 'results'> & { run?: string };

export interface CachedResult {
  readonly run: string;
  /** The run's data file. */
  readonly source: string;
  readonly learner: string;
  readonly metric: string;
  readonly ceiling?: true;
  readonly features: string[];
  readonly size: number;
  readonly settings: Settings;
  readonly score: number;
  readonly standardError: number;
  readonly foldScores: number[];
}
