// Floating forward selection that fits only a shortlist of moves per step, and tries further shortlists before it stops.
import { createCandidate, type LearnerConfig } from '../../../shared/learners/candidate.ts';
import { range } from '../../../shared/statistics/descriptive.ts';
import { findBest, type ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import { EarlyStopping, type StoppingRule } from '../early-stopping.ts';
import type { MoveEstimator } from '../estimators.ts';
import type { Searcher, Step } from '../searcher.ts';
import { findUnits, isWithinLimit, toSubset, type SearchSpace } from '../space.ts';
import { computePairedGain } from '../tolerance.ts';
import { Shortlist } from './shortlist.ts';

export interface FloatingOptions extends StoppingRule {
  /** The number of candidates fitted per round. */
  readonly shortlistLength: number;
  /** The number of shortlists that one step may try in search of a gain above `minGain`. */
  readonly maxRounds: number;
  /** An addition is fitted only if its estimated gain, as a fraction of the loss, is at least this. */
  readonly minEstimatedGain: number;
  /** A move must gain more than this many standard errors of its paired fold differences. */
  readonly minStandardErrors: number;
  /** An addition must also gain more than this. A swap need not. */
  readonly minAdditionGain: number;
  /** At the end, units are removed for as long as their total loss plus one standard error is within this. */
  readonly pruningSlack?: number;
}

/** A unit is removed if it gains less than this fraction of `minGain`. */
export const NEGLIGIBLE_GAIN_FRACTION = 0.25;
/** Each removal takes one or two fits per fold, so only subsets of at most this many units are pruned. */
const MAX_PRUNABLE_UNITS = 20;
/** If the first shortlist gains at most this multiple of `minGain`, the estimates no longer find the best move. */
const SCREENING_GAIN_FACTOR = 3;

/** Units that are added or removed together, and the resulting candidate unless it failed. */
interface TriedMove {
  readonly units: readonly number[];
  readonly result?: ScoredCandidate;
}

function findBestMove(moves: readonly TriedMove[]): Required<TriedMove> | undefined {
  const result = findBest(moves.map((move) => move.result));
  return result && { units: moves.find((move) => move.result === result)!.units, result };
}

class FloatingSearch {
  private readonly searcher: Searcher;
  private readonly space: SearchSpace;
  private readonly config: LearnerConfig;
  private readonly options: FloatingOptions;
  private readonly shortlist: Shortlist;
  private readonly selectedUnits: Set<number>;
  /** Undefined while the subset is empty. */
  private current?: ScoredCandidate;

  constructor(
    searcher: Searcher,
    estimator: MoveEstimator,
    space: SearchSpace,
    config: LearnerConfig,
    options: FloatingOptions,
  ) {
    this.searcher = searcher;
    this.space = space;
    this.config = config;
    this.options = options;
    this.shortlist = new Shortlist(estimator, space, options.minGain);
    this.selectedUnits = new Set(findUnits(space, space.start ?? []));
  }

  async run(): Promise<ScoredCandidate | undefined> {
    const earlyStopping = new EarlyStopping(this.options);
    if (toSubset(this.space, this.selectedUnits).length > 0) {
      const start = findBestMove(await this.tryMoves([[]]));
      if (start) this.applyMove('start', start, []);
    }
    for (let step = 0; ; step++) {
      if (this.current) earlyStopping.update(this.current, step);
      if (earlyStopping.shouldStop || !(await this.takeForwardStep())) break;
    }
    if (this.options.pruningSlack) await this.pruneUnits(this.options.pruningSlack);
    return this.current;
  }

  /** Takes the best addition, then removes units while the result beats the previous subset. False if no move gains. */
  private async takeForwardStep(): Promise<boolean> {
    const [previous, { minGain, minAdditionGain }] = [this.current, this.options];
    const triedMoves = await this.tryAdditions();
    const addition = findBestMove(triedMoves);
    if (!addition || (previous && !this.isSignificantGain(previous, addition.result))) return false;
    if (!isWithinLimit(this.space, addition.result.features)) return this.trySwap(addition, triedMoves);
    if (previous && addition.result.utility - previous.utility <= minAdditionGain) return false;
    this.applyMove('add', addition, triedMoves);
    if (!previous) return true;
    const isAcceptable = ({ utility }: ScoredCandidate): boolean =>
      utility > previous.utility && utility > this.current!.utility - NEGLIGIBLE_GAIN_FRACTION * minGain;
    while (await this.tryRemoval(addition.units, isAcceptable, this.current!.utility - previous.utility));
    return true;
  }

  private async pruneUnits(slack: number): Promise<void> {
    const unpruned = this.current;
    if (!unpruned || this.selectedUnits.size > MAX_PRUNABLE_UNITS) return;
    const isAcceptable = ({ foldUtilities }: ScoredCandidate): boolean => {
      const { gain: loss, standardError } = computePairedGain(foldUtilities, unpruned.foldUtilities);
      return loss + standardError <= slack;
    };
    while (await this.tryRemoval([], isAcceptable, slack - (unpruned.utility - this.current!.utility)));
  }

  /** Removes the unlocked unit with the lowest estimated loss, if that is below `maxLoss` and the result is acceptable. */
  private async tryRemoval(
    lockedUnits: readonly number[],
    isAcceptable: (result: ScoredCandidate) => boolean,
    maxLoss: number,
  ): Promise<boolean> {
    const base = this.current!;
    const removableUnits = [...this.selectedUnits].filter(
      (unit) => !lockedUnits.includes(unit) && this.space.units[unit].length < base.features.length,
    );
    const rankedUnits = await this.shortlist.rankRemovals(base, removableUnits, maxLoss);
    const triedMoves = await this.tryMoves(rankedUnits.slice(0, 1).map((unit) => [unit]));
    const removal = findBestMove(triedMoves);
    if (!removal || !isAcceptable(removal.result)) return false;
    this.applyMove('remove', removal, triedMoves);
    return true;
  }

  /** At the cost limit, an addition must replace another unit. No step is reported unless that gains significantly. */
  private async trySwap(addition: Required<TriedMove>, triedMoves: readonly TriedMove[]): Promise<boolean> {
    const previous = this.current;
    if (!previous) return false;
    const rankedUnits = await this.shortlist.rankRemovals(addition.result, [...this.selectedUnits], Infinity);
    const swaps = await this.tryMoves(
      rankedUnits.slice(0, this.options.shortlistLength - 1).map((unit) => [...addition.units, unit]),
    );
    const swap = findBestMove(
      swaps.filter(({ result }) => result && isWithinLimit(this.space, result.features)),
    );
    if (!swap || !this.isSignificantGain(previous, swap.result)) return false;
    this.applyMove('add', addition, triedMoves);
    this.applyMove('remove', { units: swap.units.slice(-1), result: swap.result }, []);
    return true;
  }

  /** Fits shortlists of additions until one gains more than `minGain`, for at most `maxRounds` rounds. */
  private async tryAdditions(): Promise<TriedMove[]> {
    const { space, current, shortlist } = this;
    const { minGain, maxRounds, shortlistLength, minEstimatedGain } = this.options;
    const base = current ?? { ...createCandidate(this.config, []), utility: -Infinity };
    const remainingCost = space.maxCost - space.getCost(base.features);
    // At the limit, every unit is a candidate for a swap.
    const addableUnits = range(space.units.length).filter(
      (unit) =>
        !this.selectedUnits.has(unit) &&
        (remainingCost === 0 || space.getCost(space.units[unit]) <= remainingCost),
    );
    if (addableUnits.length === 0 || (remainingCost === 0 && this.selectedUnits.size === 0)) return [];

    const triedMoves: TriedMove[] = [];
    const getGain = ({ result }: TriedMove): number => (result?.utility ?? -Infinity) - base.utility;
    for (let round = 0; round < maxRounds; round++) {
      const untriedUnits = addableUnits.filter((unit) => !triedMoves.some(({ units }) => units[0] === unit));
      const bestGain = Math.max(...triedMoves.map(getGain));
      const shouldScreen =
        round === 1 &&
        bestGain <= SCREENING_GAIN_FACTOR * minGain &&
        untriedUnits.length > 2 * maxRounds * shortlistLength;
      const hasScreened = shouldScreen && current && (await shortlist.screenUnits(current, untriedUnits));
      if (bestGain > minGain && !hasScreened) break;
      const rankedUnits =
        untriedUnits.length > 0
          ? await shortlist.rankAdditions(base, untriedUnits, current ? minEstimatedGain : -Infinity)
          : [];
      triedMoves.push(...(await this.tryMoves(rankedUnits.slice(0, shortlistLength).map((unit) => [unit]))));
    }

    // Gains that are each below `minGain` may exceed it together.
    const gainingUnits = triedMoves.filter((move) => getGain(move) > 0).flatMap(({ units }) => units);
    const isWithinCostLimit = space.getCost(this.toFeatures(gainingUnits)) <= remainingCost;
    if (
      current &&
      gainingUnits.length > 1 &&
      isWithinCostLimit &&
      triedMoves.every((move) => getGain(move) <= minGain)
    )
      triedMoves.push(...(await this.tryMoves([gainingUnits])));
    return triedMoves;
  }

  /** Cross-validates each move. A move toggles its units: it adds the unselected ones and removes the selected ones. */
  private async tryMoves(moves: readonly (readonly number[])[]): Promise<TriedMove[]> {
    if (moves.length === 0) return [];
    const { selectedUnits, current, config, space } = this;
    const candidates = moves.map((units) =>
      createCandidate(config, toSubset(space, selectedUnits.symmetricDifference(new Set(units)))),
    );
    const base = moves.every(({ length }) => length === 1) ? current : undefined;
    const results = await this.searcher.evaluateBatch(candidates, { base });
    return moves.map((units, index) => {
      if (units.length === 1 && current) {
        const change = (results[index]?.utility ?? -Infinity) - current.utility;
        this.shortlist.recordGain(units[0], selectedUnits.has(units[0]) ? -change : change, current.utility);
      }
      return { units, result: results[index] };
    });
  }

  private isSignificantGain(before: ScoredCandidate, after: ScoredCandidate): boolean {
    const { gain, standardError } = computePairedGain(before.foldUtilities, after.foldUtilities);
    return after.utility > before.utility && gain > this.options.minStandardErrors * standardError;
  }

  private toFeatures(units: readonly number[]): number[] {
    return units.flatMap((unit) => this.space.units[unit]);
  }

  private applyMove(
    action: Step['action'],
    { units, result }: Required<TriedMove>,
    triedMoves: readonly TriedMove[],
  ): void {
    for (const unit of units) if (!this.selectedUnits.delete(unit)) this.selectedUnits.add(unit);
    this.current = result;
    const moves = triedMoves.map((move) => ({
      features: this.toFeatures(move.units),
      utility: move.result?.utility,
    }));
    this.searcher.reportStep({
      action,
      chosen: result,
      moved: units.length > 0 ? this.toFeatures(units) : undefined,
      triedMoves: moves.length > 0 ? moves : undefined,
    });
  }
}

/** Searches from `space.start` until no move improves the utility, and returns the final subset unless it is empty. */
export function runFloatingSearch(
  searcher: Searcher,
  estimator: MoveEstimator,
  space: SearchSpace,
  config: LearnerConfig,
  options: FloatingOptions,
): Promise<ScoredCandidate | undefined> {
  return new FloatingSearch(searcher, estimator, space, config, options).run();
}
