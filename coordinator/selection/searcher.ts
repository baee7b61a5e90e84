// The interface that search algorithms are written against. It hides folds, gRPC and SQL.
import type { SearchStep } from '../../shared/diagnostics/progress.ts';
import type { Candidate } from '../../shared/learners/candidate.ts';
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';

/** How a search will use a batch's scores. A race uses this to drop candidates early; exact evaluation ignores it. */
export interface BatchHints {
  /** The candidate from which each in the batch differs by one move. */
  readonly base?: ScoredCandidate;
  /** Only candidates with a higher utility are needed. */
  readonly minUtility?: number;
  /** Only this many of the best candidates are needed. The default is 1. */
  readonly winnerCount?: number;
  /** Called for each candidate that a race dropped, with the utility extrapolated from the folds that it ran on. */
  readonly onDropped?: (index: number, estimatedUtility: number) => void;
}

/** Scores `candidates`, in order. The entry of one that failed, or that a race dropped, is undefined. */
export type EvaluateBatch = (
  candidates: readonly Candidate[],
  hints?: BatchHints,
) => Promise<(ScoredCandidate | undefined)[]>;

/** A move that a step considered: the features to add or remove, and the resulting utility if it was cross-validated. */
export interface Move {
  readonly features: readonly number[];
  readonly utility?: number;
  readonly estimatedUtility?: number;
}

/** A decision of a search. */
export interface Step {
  readonly action: SearchStep['action'];
  /** The search's current candidate after the step. */
  readonly chosen: ScoredCandidate;
  /** The features that were added or removed. */
  readonly moved?: readonly number[];
  readonly triedMoves?: readonly Move[];
}

export interface Searcher {
  /** Throws a BudgetExhaustedError when a budget runs out. */
  readonly evaluateBatch: EvaluateBatch;
  readonly reportStep: (step: Step) => void;
}
