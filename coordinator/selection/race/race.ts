// Racing: all candidates run on a few folds, and ever fewer of them on the remaining folds.
import type { Candidate } from '../../../shared/learners/candidate.ts';
import { mean, range, sum, variance } from '../../../shared/statistics/descriptive.ts';
import type { ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import type { BatchHints, EvaluateBatch } from '../searcher.ts';
import { forecastGain, getUpperBound, type FoldGains, type Forecast } from './forecast.ts';
import { getMoveKey, MoveHistory } from './move-history.ts';

export interface FoldEvaluator {
  readonly foldCount: number;
  /** The number of folds in the first round. */
  readonly firstRoundFoldCount: number;
  readonly evaluateBatch: EvaluateBatch;
  /** Per candidate, its utilities on the folds with these indexes; undefined if it failed. */
  evaluateOnFolds(
    candidates: readonly Candidate[],
    folds: readonly number[],
  ): Promise<(number[] | undefined)[]>;
}

interface Entrant {
  readonly candidate: Candidate;
  /** Its index in the batch. */
  readonly index: number;
  readonly moveKey?: string;
  readonly earlierGains: FoldGains;
  /** A sparse array, by fold. */
  readonly gains: number[];
}

/** This fraction of a round's entrants survives, and at least MIN_SURVIVORS unless they are significantly worse. */
const SURVIVOR_FRACTION = 0.45;
const MIN_SURVIVORS = 2;
/** An entrant is significantly worse if it trails by this many standard errors. */
const ELIMINATION_STANDARD_ERRORS = 3;

/** The cumulative fold count after each round: 1, 3 and 6 of ten. The finalists then run on all folds. */
export function listRoundEnds({
  foldCount,
  firstRoundFoldCount,
}: Pick<FoldEvaluator, 'foldCount' | 'firstRoundFoldCount'>): number[] {
  const ends: number[] = [];
  for (let end = firstRoundFoldCount; end < foldCount; end = Math.max(3, 2 * end)) ends.push(end);
  return ends;
}

/** The pooled standard deviation of the entrants' gains over `folds`, after subtracting each fold's mean gain. */
function estimateNoise(entrants: readonly Entrant[], folds: readonly number[]): number | undefined {
  if (entrants.length < 2 || folds.length < 2) return undefined;
  const foldMeans = folds.map((fold) => mean(entrants.map(({ gains }) => gains[fold])));
  const variances = entrants.map(({ gains }) =>
    variance(folds.map((fold, index) => gains[fold] - foldMeans[index])),
  );
  return Math.sqrt(sum(variances) / (entrants.length - 1));
}

class RacingEvaluator {
  private readonly evaluator: FoldEvaluator;
  private readonly history = new MoveHistory();
  private stepCount = 0;
  /** The latest result of `estimateNoise`. */
  private noise?: number;

  constructor(evaluator: FoldEvaluator) {
    this.evaluator = evaluator;
  }

  async evaluateBatch(
    candidates: readonly Candidate[],
    hints: BatchHints,
  ): Promise<(ScoredCandidate | undefined)[]> {
    const { base, onDropped } = hints;
    const entrants = this.selectEntrants(candidates, base);
    const finalists = await this.runRounds(entrants, hints);
    const finalResults = await this.evaluator.evaluateBatch(finalists.map(({ candidate }) => candidate));
    const results = Array<ScoredCandidate | undefined>(candidates.length).fill(undefined);
    finalists.forEach(({ index }, finalistIndex) => (results[index] = finalResults[finalistIndex]));

    for (const { index, moveKey, gains, earlierGains } of entrants) {
      const result = results[index];
      result?.foldUtilities.forEach(
        (utility, fold) => (gains[fold] = utility - (base?.foldUtilities[fold] ?? 0)),
      );
      if (gains.length === 0) continue;
      if (!result)
        onDropped?.(
          index,
          (base?.utility ?? 0) + forecastGain(gains, earlierGains, this.evaluator.foldCount, 0).gain,
        );
      if (moveKey) this.history.recordGains(moveKey, gains);
    }
    return results;
  }

  private selectEntrants(candidates: readonly Candidate[], base?: ScoredCandidate): Entrant[] {
    if (!base)
      return candidates.map((candidate, index) => ({ candidate, index, earlierGains: [], gains: [] }));
    const moveKeys = candidates.map((candidate) => getMoveKey(base, candidate));
    const skippedKeys = this.history.startRace(moveKeys, base, this.noise);
    return moveKeys.flatMap((moveKey, index) =>
      skippedKeys.has(moveKey)
        ? []
        : {
            candidate: candidates[index],
            index,
            moveKey,
            earlierGains: this.history.getGains(moveKey),
            gains: [],
          },
    );
  }

  /** Returns the finalists, which are to be cross-validated on all folds. */
  private async runRounds(entrants: readonly Entrant[], hints: BatchHints): Promise<readonly Entrant[]> {
    const { base, minUtility, winnerCount = 1 } = hints;
    const { foldCount } = this.evaluator;
    const isFloatingStep = base !== undefined && minUtility !== undefined;
    // Each step starts one fold later, so that a move's history comes to cover all folds.
    const firstFold = isFloatingStep ? this.stepCount : this.stepCount++;
    const foldOrder = range(foldCount).map((fold) => (fold + firstFold) % foldCount);
    let [survivors, start] = [entrants, 0];
    for (const end of listRoundEnds(this.evaluator)) {
      if (survivors.length <= (minUtility === undefined ? winnerCount : 0)) break;
      const folds = foldOrder.slice(start, end);
      const utilities = await this.evaluator.evaluateOnFolds(
        survivors.map(({ candidate }) => candidate),
        folds,
      );
      survivors.forEach(({ gains }, survivorIndex) =>
        utilities[survivorIndex]?.forEach(
          (utility, index) => (gains[folds[index]] = utility - (base?.foldUtilities[folds[index]] ?? 0)),
        ),
      );
      survivors = survivors.filter((_, survivorIndex) => utilities[survivorIndex]);
      // Floating steps and late rounds have too few and too atypical entrants to estimate the noise from.
      if (start < 2 && !isFloatingStep)
        this.noise = estimateNoise(survivors, foldOrder.slice(0, end)) ?? this.noise;
      const maxSurvivors = Math.max(
        winnerCount,
        MIN_SURVIVORS,
        Math.ceil(survivors.length * SURVIVOR_FRACTION),
      );
      survivors = this.rankViable(survivors, hints).slice(0, maxSurvivors);
      start = end;
    }
    return survivors;
  }

  /** The entrants that are not significantly worse than the winners or than `minUtility`, by descending upper bound. */
  private rankViable(
    entrants: readonly Entrant[],
    { base, minUtility, winnerCount = 1 }: BatchHints,
  ): Entrant[] {
    const { noise } = this;
    const forecasts = entrants.map((entrant) => ({
      entrant,
      ...forecastGain(entrant.gains, entrant.earlierGains, this.evaluator.foldCount, noise ?? 0),
    }));
    const thresholds: Forecast[] = forecasts
      .toSorted((a, b) => b.gain - a.gain)
      .slice(winnerCount - 1, winnerCount);
    if (base && minUtility !== undefined)
      thresholds.push({ gain: minUtility - base.utility, standardError: 0 });
    const isSignificantlyWorse = ({ gain, standardError }: Forecast, threshold: Forecast): boolean =>
      noise !== undefined &&
      threshold.gain - gain >
        ELIMINATION_STANDARD_ERRORS * Math.hypot(standardError, threshold.standardError);
    return forecasts
      .filter((forecast) => !thresholds.some((threshold) => isSignificantlyWorse(forecast, threshold)))
      .sort((a, b) => getUpperBound(b) - getUpperBound(a) || a.entrant.index - b.entrant.index)
      .map(({ entrant }) => entrant);
  }
}

/** Evaluates batches by racing. Only the finalists are cross-validated on all folds and get a score. */
export function createRace(evaluator: FoldEvaluator): EvaluateBatch {
  const racingEvaluator = new RacingEvaluator(evaluator);
  return (candidates, hints = {}) => racingEvaluator.evaluateBatch(candidates, hints);
}
