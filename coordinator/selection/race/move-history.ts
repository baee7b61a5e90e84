// The gains of moves in earlier races. A move's gain in one step predicts its gain in the next.
import { hasSameConfig, type Candidate } from '../../../shared/learners/candidate.ts';
import type { ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import { forecastGain, getUpperBound, type FoldGains } from './forecast.ts';

/** This fraction of the moves, and at least MIN_ENTRANTS, enter a race on their earlier gains. */
const ENTRANT_FRACTION = 0.25;
const MIN_ENTRANTS = 8;
/** Below the default patience, so that every move has run again before early stopping ends a search. */
const MAX_CONSECUTIVE_SKIPS = 2;
/** A step that gains more than this multiple of the noise invalidates the history. */
const RESET_GAIN_FACTOR = 4;

/** Identifies a move by the features that `candidate` adds to `base` or removes from it. */
export function getMoveKey(base: Candidate, candidate: Candidate): string {
  const isAddition = candidate.features.length > base.features.length;
  const [larger, smaller] = isAddition ? [candidate, base] : [base, candidate];
  const commonFeatures = new Set(smaller.features);
  return `${isAddition ? '+' : '-'}${larger.features.filter((feature) => !commonFeatures.has(feature)).join()}`;
}

export class MoveHistory {
  /** Per move, its latest gain on each fold, and the number of races since it last ran. */
  private readonly entries = new Map<string, { gains: FoldGains; skipCount: number }>();
  private lastBase?: ScoredCandidate;

  getGains(moveKey: string): FoldGains {
    return this.entries.get(moveKey)?.gains ?? [];
  }

  /** Starts a race from `base`, and returns the moves that are skipped because of their low earlier gains. */
  startRace(moveKeys: readonly string[], base: ScoredCandidate, noise = 0): Set<string> {
    const { lastBase } = this;
    if (
      !lastBase ||
      !hasSameConfig(base, lastBase) ||
      base.utility - lastBase.utility > RESET_GAIN_FACTOR * noise
    )
      this.entries.clear();
    this.lastBase = base;

    const skipped = moveKeys
      .flatMap((moveKey) => {
        const entry = this.entries.get(moveKey);
        if (!entry || entry.skipCount >= MAX_CONSECUTIVE_SKIPS) return [];
        return {
          moveKey,
          entry,
          upperBound: getUpperBound(forecastGain([], entry.gains, base.foldUtilities.length, noise)),
        };
      })
      .sort((a, b) => b.upperBound - a.upperBound)
      .slice(Math.max(MIN_ENTRANTS, Math.ceil(moveKeys.length * ENTRANT_FRACTION)));
    for (const { entry } of skipped) entry.skipCount++;
    return new Set(skipped.map(({ moveKey }) => moveKey));
  }

  /** `currentGains` is a sparse array, whose holes keep their earlier gains. */
  recordGains(moveKey: string, currentGains: FoldGains): void {
    const gains = [...this.getGains(moveKey)];
    currentGains.forEach((gain, fold) => (gains[fold] = gain));
    this.entries.set(moveKey, { gains, skipCount: 0 });
  }
}
