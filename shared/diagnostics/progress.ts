// The progress events of a run.
import type { Settings } from '../learners/candidate.ts';

/** A decision of a subset search. */
export interface SearchStep {
  readonly action: 'start' | 'add' | 'remove' | 'retune' | 'size' | 'generation';
  /** The features added or removed. */
  readonly moved?: readonly string[];
  /** The search's current subset after the step. */
  readonly features: readonly string[];
  readonly settings: Settings;
  readonly score: number;
  readonly standardError: number;
}

/** A round of tuning. Its scores are from a sample, and are comparable within the round only. */
export interface TuningRound {
  readonly action: 'round';
  readonly trainRows: number;
  readonly testRows: number;
  readonly entrants: number;
  readonly survivors: number;
  readonly leader: Settings;
  readonly sampleScore: number;
  /** The next best settings. Absent from a round of store format 1, which did not record them. */
  readonly runnersUp?: readonly { readonly settings: Settings; readonly sampleScore: number }[];
}

/** A level of an elimination. Each fold is scored with its own subset of this `size`. `features` is empty above size 100. */
export interface EliminationStep extends Omit<SearchStep, 'action'> {
  readonly action: 'eliminate';
  readonly size: number;
}

export type StepRecord = SearchStep | EliminationStep | TuningRound;

export interface FailedEvaluation {
  readonly features: readonly string[];
  readonly settings: Settings;
  readonly error: string;
}

/** Counts of complete cross-validations; a candidate scored on 3 of 10 folds counts as 0.3 before rounding. */
export interface EvaluationCounts {
  readonly computed: number;
  readonly cached: number;
}

export interface Throughput {
  readonly evaluations: EvaluationCounts;
  /** The progress of the current step. A fit trains and tests one candidate on one fold. */
  readonly fitsDone: number;
  readonly fitsTotal: number;
  readonly fitsPerSecond: number;
  /** The estimated remaining time of the current step, once a fit has finished. */
  readonly secondsLeft?: number;
}

export type ProgressEvent =
  /** How the data was interpreted, and warnings about it. */
  | { readonly type: 'data'; readonly summary: readonly string[]; readonly notes: readonly string[] }
  /** The run is in the store, so it can be resumed from here on. */
  | { readonly type: 'start'; readonly run: string; readonly metric: string; readonly resumed: boolean }
  /** An experiment begins a stage. */
  | { readonly type: 'stage'; readonly name: string; readonly number: number; readonly stages: number }
  | { readonly type: 'step'; readonly number: number; readonly step: StepRecord }
  | { readonly type: 'failure'; readonly failure: FailedEvaluation }
  /** Emitted four times a second. */
  | ({ readonly type: 'tick'; readonly workers: number; readonly threads: number } & Throughput);
