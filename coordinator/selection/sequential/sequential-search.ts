// Sequential forward and backward selection, plain or floating (Pudil, Novovičová and Kittler, 1994), as one loop.
import { createCandidate, type LearnerConfig } from '../../../shared/learners/candidate.ts';
import { range } from '../../../shared/statistics/descriptive.ts';
import { findBest, type ScoredCandidate } from '../../evaluation/scored-candidate.ts';
import { EarlyStopping, type StoppingRule } from '../early-stopping.ts';
import type { Searcher, Step } from '../searcher.ts';
import { findUnits, isWithinLimit, toSubset, type SearchSpace } from '../space.ts';

export interface SequentialVariant {
  readonly isForward: boolean;
  /** After each step, take steps in the opposite direction for as long as they beat the best subset of their size. */
  readonly isFloating: boolean;
  /** A floating step must also beat the current subset, as in mlxtend. */
  readonly mustImproveCurrent?: boolean;
}

function toggleUnit(units: Set<number>, unit: number): Set<number> {
  if (!units.delete(unit)) units.add(unit);
  return units;
}

class SequentialSearch {
  private readonly searcher: Searcher;
  private readonly space: SearchSpace;
  private readonly config: LearnerConfig;
  private readonly variant: SequentialVariant;
  private readonly earlyStopping: EarlyStopping;
  private readonly selectedUnits: Set<number>;
  private readonly bestUtilityByUnitCount = new Map<number, number>();
  private current?: ScoredCandidate;

  constructor(
    searcher: Searcher,
    space: SearchSpace,
    config: LearnerConfig,
    variant: SequentialVariant,
    stoppingRule: StoppingRule,
  ) {
    this.searcher = searcher;
    this.space = space;
    this.config = config;
    this.variant = variant;
    this.earlyStopping = new EarlyStopping(stoppingRule, variant.isForward);
    const defaultUnits = variant.isForward ? [] : range(space.units.length);
    this.selectedUnits = new Set(space.start ? findUnits(space, space.start) : defaultUnits);
  }

  async run(): Promise<boolean> {
    const { isForward, isFloating } = this.variant;
    await this.evaluateStart();
    while (!this.earlyStopping.shouldStop) {
      const movedUnit = await this.takeBestMove(this.listMovableUnits(isForward));
      if (movedUnit === undefined) return true;
      if (isFloating) while (await this.takeFloatingStep(movedUnit));
    }
    return false;
  }

  private async evaluateStart(): Promise<void> {
    const features = toSubset(this.space, this.selectedUnits);
    if (features.length === 0) return;
    const [chosen] = await this.searcher.evaluateBatch([createCandidate(this.config, features)]);
    if (chosen) this.applyStep({ action: 'start', chosen });
  }

  /** Moves a unit other than `lockedUnit` in the opposite direction, if that beats the best subset of the new size. */
  private async takeFloatingStep(lockedUnit: number): Promise<boolean> {
    const { isForward, mustImproveCurrent } = this.variant;
    const { utility } = this.current!;
    // A size beyond the initial subset has no record yet, and is compared with the current subset.
    const record = this.bestUtilityByUnitCount.get(this.selectedUnits.size + (isForward ? -1 : 1)) ?? utility;
    const units = this.listMovableUnits(!isForward).filter((unit) => unit !== lockedUnit);
    return (
      (await this.takeBestMove(units, mustImproveCurrent ? Math.max(record, utility) : record)) !== undefined
    );
  }

  private listMovableUnits(isAdding: boolean): number[] {
    const { units, getCost, maxCost } = this.space;
    const subset = toSubset(this.space, this.selectedUnits);
    const remainingCost = this.variant.isForward ? maxCost - getCost(subset) : Infinity;
    return range(units.length).filter((unit) =>
      this.selectedUnits.has(unit)
        ? !isAdding && units[unit].length < subset.length
        : isAdding && getCost(units[unit]) <= remainingCost,
    );
  }

  /** Toggles the best of `units` and returns it, unless its utility does not exceed `minUtility`. */
  private async takeBestMove(units: readonly number[], minUtility?: number): Promise<number | undefined> {
    if (units.length === 0) return undefined;
    const candidates = units.map((unit) =>
      createCandidate(this.config, toSubset(this.space, toggleUnit(new Set(this.selectedUnits), unit))),
    );
    const estimates = new Map<number, number>();
    const scores = await this.searcher.evaluateBatch(candidates, {
      base: this.current,
      minUtility,
      onDropped: (index, estimatedUtility) => estimates.set(index, estimatedUtility),
    });
    const best = findBest(scores);
    if (!best || (minUtility !== undefined && best.utility <= minUtility)) return undefined;
    const movedUnit = units[scores.indexOf(best)];
    toggleUnit(this.selectedUnits, movedUnit);
    this.applyStep({
      action: this.selectedUnits.has(movedUnit) ? 'add' : 'remove',
      chosen: best,
      moved: this.space.units[movedUnit],
      triedMoves: units.map((unit, index) => ({
        features: this.space.units[unit],
        utility: scores[index]?.utility,
        estimatedUtility: estimates.get(index),
      })),
    });
    return movedUnit;
  }

  private applyStep(step: Step): void {
    const [{ chosen }, unitCount] = [step, this.selectedUnits.size];
    this.current = chosen;
    this.bestUtilityByUnitCount.set(
      unitCount,
      Math.max(chosen.utility, this.bestUtilityByUnitCount.get(unitCount) ?? -Infinity),
    );
    if (isWithinLimit(this.space, chosen.features)) this.earlyStopping.update(chosen, unitCount);
    this.searcher.reportStep(step);
  }
}

/** Returns true if the search ended because no move was left, and false if `stoppingRule` ended it. */
export function runSequentialSearch(
  searcher: Searcher,
  space: SearchSpace,
  config: LearnerConfig,
  variant: SequentialVariant,
  stoppingRule: StoppingRule,
): Promise<boolean> {
  return new SequentialSearch(searcher, space, config, variant, stoppingRule).run();
}
