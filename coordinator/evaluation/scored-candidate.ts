import type { Candidate } from '../../shared/learners/candidate.ts';
import { mean } from '../../shared/statistics/descriptive.ts';

/** A candidate with its complete cross-validation. A utility is a score oriented so that higher is better. */
export interface ScoredCandidate extends Candidate {
  readonly utility: number;
  readonly foldUtilities: readonly number[];
  /** Its utility under a proper scoring rule, if it tied with another candidate of its size. */
  readonly tieBreakUtility?: number;
}

export function createScoredCandidate(
  { learner, features, settings }: Candidate,
  foldUtilities: readonly number[],
): ScoredCandidate {
  // Summing equal fold scores in a different order can change the last bit, which must not break a tie.
  return { learner, features, settings, utility: Number(mean(foldUtilities).toPrecision(12)), foldUtilities };
}

/** Sorts the best first. Ties are broken by fewer features, then by `tieBreakUtility`, then by column order. */
export function compareCandidates(a: ScoredCandidate, b: ScoredCandidate): number {
  const order =
    b.utility - a.utility ||
    a.features.length - b.features.length ||
    (b.tieBreakUtility ?? -Infinity) - (a.tieBreakUtility ?? -Infinity) ||
    0;
  if (order !== 0) return order;
  const firstDifference = a.features.findIndex((feature, index) => feature !== b.features[index]);
  return firstDifference < 0 ? 0 : a.features[firstDifference] - b.features[firstDifference];
}

/** The best of `candidates`; of equal ones, the first. */
export function findBest(candidates: Iterable<ScoredCandidate | undefined>): ScoredCandidate | undefined {
  let best: ScoredCandidate | undefined;
  for (const candidate of candidates)
    if (candidate && (!best || compareCandidates(candidate, best) < 0)) best = candidate;
  return best;
}
