// What a strategy may ask beyond scores. Each takes at most one fit per fold, and is cached like a score.
import type { Candidate, LearnerConfig } from '../../shared/learners/candidate.ts';
import type { Figures } from '../../shared/tasks/summary.ts';
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';

export interface FeatureRanking {
  /** Per subset, the importance of each of its features. */
  readonly importances: readonly ArrayLike<number>[];
  readonly foldUtilities: readonly number[];
  /** Per fold, the secondary metrics. */
  readonly foldFigures: readonly Figures[];
}

/** Fits `subsets[i]` on fold `i`, and the last subset on all training rows. That last fit has no score. */
export type RankFeatures = (
  config: LearnerConfig,
  subsets: readonly (readonly number[])[],
) => Promise<FeatureRanking>;

/** Cheap estimates of the effect of adding or removing features. */
export interface MoveEstimator {
  /** Per unit, the fraction of the loss of `base` that adding the unit may remove. `base` may have no features. */
  estimateGains(base: Candidate, units: readonly (readonly number[])[]): Promise<number[]>;
  /** Per feature of `base`, the utility that removing it loses. Without this, removals are ranked by measured gains. */
  estimateLosses?(base: ScoredCandidate): Promise<number[]>;
  /** The features with the same template as `feature` at the adjacent window offsets. */
  findAdjacent?(feature: number): number[];
  /** Per unit, the exact utility that adding it to `base` gains. Present if the learner measures all units cheaply. */
  measureGains?(base: ScoredCandidate, units: readonly (readonly number[])[]): Promise<number[]>;
}
