// Joint tuning: alternates feature selection and tuning.
import type { ScoredCandidate } from '../evaluation/scored-candidate.ts';

export interface JointSearch {
  /** The cost limits of the successive selection phases. The last one applies to all later phases. */
  readonly costLimits: readonly number[];
  /**
   * Selects features up to `maxCost`, starting from the features and settings of `incumbent` if there is one.
   * Returns true if it ended because no move was left, and false if it ended because gains did.
   */
  selectFeatures(maxCost: number, incumbent?: ScoredCandidate): Promise<boolean>;
  /** Searches settings for the features of `incumbent`. */
  tuneSettings(incumbent: ScoredCandidate): Promise<void>;
  /** The best candidate that either phase has found. */
  findBest(): ScoredCandidate | undefined;
}

/** A growing subset is tuned after this many additions, and again whenever that number has grown by this factor. */
const GROWTH_FACTOR = 4;

/** The `costLimits` for a subset that grows from `initialCost` to `maxCost` by at most `stepCost` per addition. */
export function listGrowingCostLimits(initialCost: number, stepCost: number, maxCost: number): number[] {
  const limits: number[] = [];
  for (let added = GROWTH_FACTOR * stepCost; initialCost + added < maxCost; added *= GROWTH_FACTOR)
    limits.push(initialCost + added);
  return [...limits, maxCost];
}

/** Alternates until neither phase changes the best candidate. Only a better score changes it, so the loop ends. */
export async function runJointSearch(search: JointSearch): Promise<void> {
  const { costLimits } = search;
  let tuned: ScoredCandidate | undefined;
  for (let phase = 0; ; phase++) {
    const isLastLimit = phase >= costLimits.length - 1;
    const ranOutOfMoves = await search.selectFeatures(
      costLimits[isLastLimit ? costLimits.length - 1 : phase],
      tuned,
    );
    const selected = search.findBest();
    if (!selected) return;
    if (selected !== tuned) await search.tuneSettings(selected);
    tuned = search.findBest();
    if (tuned === selected && (isLastLimit || !ranOutOfMoves)) return;
  }
}
