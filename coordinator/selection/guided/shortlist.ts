// Ranks moves, so that only the most promising are fitted. It combines three signals:
// - Estimates from residuals find large gains, but miss a feature that helps by changing the other features' weights.
// - Gains measured in earlier steps find such a feature, but become stale after a large step.
// - On a corpus, a template that helps at one window offset often helps at the adjacent offsets.
import type { Candidate } from '../../../shared/learners/candidate.ts';
import { range, sum } from '../../../shared/statistics/descriptive.ts';
import type { ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import type { MoveEstimator } from '../estimators.ts';
import { findUnits, type SearchSpace } from '../space.ts';

/** The subset that moves start from. Its utility is -Infinity if it is empty. */
type BaseCandidate = Candidate & { readonly utility: number };

interface Measurement {
  /** The utility that adding the unit gained, or that removing it lost. */
  readonly gain: number;
  /** The utility of the subset that it was last fitted against. Absent if it has only been screened. */
  readonly baseUtility?: number;
}

/** Estimates are stale once the subset's size has changed by this many features. */
const STALE_SIZE_CHANGE = 4;
/** Estimates and measurements are stale once the utility has risen by this multiple of `minGain`. */
const STALE_GAIN_FACTOR = 5;
/** A screening is stale once the subset has grown by this many features. */
const STALE_SCREENING_GROWTH = 5;

export class Shortlist {
  private readonly estimator: MoveEstimator;
  private readonly space: SearchSpace;
  private readonly staleGain: number;
  private readonly measurements = new Map<number, Measurement>();
  /** The subset's size at the last screening. */
  private screenedSize?: number;
  private lastEstimates?: { base: BaseCandidate; gainByUnit: Map<number, number> };

  constructor(estimator: MoveEstimator, space: SearchSpace, minGain: number) {
    this.estimator = estimator;
    this.space = space;
    this.staleGain = STALE_GAIN_FACTOR * minGain;
  }

  recordGain(unit: number, gain: number, baseUtility: number): void {
    this.measurements.set(unit, { gain, baseUtility });
  }

  /** The promising ones of `units`, taken from the three signals' rankings in rotation. */
  async rankAdditions(
    base: BaseCandidate,
    units: readonly number[],
    minEstimatedGain: number,
  ): Promise<number[]> {
    const byMeasurement = units
      .filter((unit) => this.measurements.has(unit))
      .sort((a, b) => this.getGain(b) - this.getGain(a));
    // After a screening every unit has been measured, so estimates add nothing.
    if (this.screenedSize !== undefined) return byMeasurement;
    const estimates = await this.getEstimates(base, units);
    const byEstimate = units
      .filter(
        (unit) =>
          estimates.get(unit)! >= minEstimatedGain &&
          (!this.measurements.has(unit) || this.getGain(unit) > 0),
      )
      .sort((a, b) => estimates.get(b)! - estimates.get(a)!);
    const rankings = [
      byEstimate,
      byMeasurement.filter((unit) => this.getGain(unit) > 0),
      this.rankAdjacent(base, units),
    ];
    const interleaved = range(units.length).flatMap((rank) => rankings.map((ranking) => ranking[rank]));
    return [...new Set(interleaved)].filter((unit) => unit !== undefined);
  }

  /** Measures all of `units`, unless the estimator cannot or the last screening is fresh. Returns whether it did. */
  async screenUnits(base: ScoredCandidate, units: readonly number[]): Promise<boolean> {
    const isFresh = base.features.length - (this.screenedSize ?? -Infinity) < STALE_SCREENING_GROWTH;
    if (!this.estimator.measureGains || isFresh) return false;
    const gains = await this.estimator.measureGains(
      base,
      units.map((unit) => this.space.units[unit]),
    );
    units.forEach((unit, index) =>
      this.measurements.set(unit, { ...this.measurements.get(unit), gain: gains[index] }),
    );
    this.screenedSize = base.features.length;
    return true;
  }

  /** Those of `units` whose removal is estimated to lose less than `maxLoss`, by ascending loss. */
  async rankRemovals(base: ScoredCandidate, units: readonly number[], maxLoss: number): Promise<number[]> {
    const losses = units.length > 0 ? await this.estimator.estimateLosses?.(base) : undefined;
    const lossByFeature = new Map(losses && base.features.map((feature, index) => [feature, losses[index]]));
    const getLoss = (unit: number): number =>
      losses ? sum(this.space.units[unit].map((feature) => lossByFeature.get(feature)!)) : this.getGain(unit);
    return units.filter((unit) => getLoss(unit) < maxLoss).sort((a, b) => getLoss(a) - getLoss(b));
  }

  /** The measured gain of `unit`, or 0 without a measurement. */
  private getGain(unit: number): number {
    return this.measurements.get(unit)?.gain ?? 0;
  }

  /** Those of `units` that are adjacent to a feature of `base` and have no fresh fit: unfitted first, then by that feature's gain. */
  private rankAdjacent(base: BaseCandidate, units: readonly number[]): number[] {
    const { estimator, space, measurements } = this;
    if (!estimator.findAdjacent) return [];
    const neighbourGains = new Map<number, number>();
    for (const unit of findUnits(space, base.features))
      for (const adjacent of space.units[unit].flatMap((feature) => estimator.findAdjacent!(feature)))
        neighbourGains.set(adjacent, Math.max(neighbourGains.get(adjacent) ?? 0, this.getGain(unit)));
    const getNeighbourGain = (unit: number): number =>
      Math.max(...space.units[unit].map((feature) => neighbourGains.get(feature) ?? 0));
    const getBaseUtility = (unit: number): number => measurements.get(unit)?.baseUtility ?? -Infinity;
    const isFitted = (unit: number): boolean => getBaseUtility(unit) > -Infinity;
    return units
      .filter((unit) => getNeighbourGain(unit) > 0 && base.utility - getBaseUtility(unit) >= this.staleGain)
      .sort((a, b) => Number(isFitted(a)) - Number(isFitted(b)) || getNeighbourGain(b) - getNeighbourGain(a));
  }

  private async getEstimates(base: BaseCandidate, units: readonly number[]): Promise<Map<number, number>> {
    const last = this.lastEstimates;
    const isFresh =
      last &&
      units.every((unit) => last.gainByUnit.has(unit)) &&
      Math.abs(base.features.length - last.base.features.length) < STALE_SIZE_CHANGE &&
      base.utility - last.base.utility < this.staleGain;
    if (isFresh) return last.gainByUnit;
    const gains = await this.estimator.estimateGains(
      base,
      units.map((unit) => this.space.units[unit]),
    );
    this.lastEstimates = { base, gainByUnit: new Map(units.map((unit, index) => [unit, gains[index]])) };
    return this.lastEstimates.gainByUnit;
  }
}
