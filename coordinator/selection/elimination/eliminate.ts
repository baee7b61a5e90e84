// Recursive feature elimination (Guyon and others, 2002), repeated inside each fold. A fold's subsets do not depend on
// its test rows, so the score of each size is unbiased however many columns there are.
import { mean } from '../../../shared/statistics/descriptive.ts';
import { memoizeByObject } from '../../../shared/util/memoize.ts';
import type { FeatureRanking } from '../estimators.ts';
import { countFeatures, toSubset, type SearchSpace } from '../space.ts';
import type { DataShape, EliminationLevel } from '../strategy.ts';
import { computePairedGain, type Tolerance } from '../tolerance.ts';

export interface RankedLevel extends EliminationLevel {
  /** The importances of the last subset's features, in the model of all training rows. */
  readonly importances: ArrayLike<number>;
}

/** With fewer rows per feature, a falling score may be overfitting that ends at a smaller size. */
const MIN_ROWS_PER_FEATURE_TO_STOP = 20;
/** Elimination stops at a level whose utility is below the best by this many standard errors and this many tolerances. */
const STOPPING_MARGIN = 3;

const indexUnits = memoizeByObject(
  (units: SearchSpace['units']) =>
    new Map(units.flatMap((features, unit) => features.map((feature) => [feature, unit] as const))),
);

/** The size after `size`. A fit's time grows with its width, so wide subsets, which are mostly noise, shrink faster. */
export function getNextSize(size: number, maxSize: number): number {
  const droppedFraction =
    size > 2000 || (size > 3 * maxSize && size <= 200)
      ? 0.5
      : size > 200 || size > 1.5 * maxSize
        ? 1 / 3
        : 0.2;
  const nextSize = size - Math.max(1, Math.round(size * droppedFraction));
  return size > maxSize ? Math.max(nextSize, maxSize) : nextSize;
}

/**
 * The fixed features, and the units of `subset` with the highest total `importances` that fit within `limit`.
 * `measureSize` gives the part of the limit that some features use.
 */
export function selectTopFeatures(
  { fixed, units }: Pick<SearchSpace, 'fixed' | 'units'>,
  subset: readonly number[],
  importances: ArrayLike<number>,
  limit: number,
  measureSize: SearchSpace['getCost'] = countFeatures,
): number[] {
  const unitByFeature = indexUnits(units);
  const importanceByUnit = new Map<number, number>();
  subset.forEach((feature, index) => {
    const unit = unitByFeature.get(feature);
    if (unit !== undefined)
      importanceByUnit.set(unit, (importanceByUnit.get(unit) ?? 0) + (importances[index] || 0));
  });
  const selected = [...fixed];
  let size = measureSize(fixed);
  for (const [unit] of [...importanceByUnit].sort((a, b) => b[1] - a[1] || a[0] - b[0])) {
    if (size + measureSize(units[unit]) > limit) continue;
    size += measureSize(units[unit]);
    selected.push(...units[unit]);
  }
  return selected.sort((a, b) => a - b);
}

/** Whether the last of `levels` is so much worse than the best that no smaller subset will recover. */
function shouldStopElimination(
  levels: readonly EliminationLevel[],
  maxCost: number,
  tolerance: Tolerance,
  rowCount: number,
): boolean {
  const allowedLevels = levels.filter(({ cost }) => cost <= maxCost);
  const [previous, last] = allowedLevels.slice(-2);
  if (!last || last.size > rowCount / MIN_ROWS_PER_FEATURE_TO_STOP) return false;
  if (mean(last.foldUtilities) >= mean(previous.foldUtilities)) return false;
  const best = allowedLevels.reduce((a, b) => (mean(b.foldUtilities) > mean(a.foldUtilities) ? b : a));
  const { gain, standardError } = computePairedGain(last.foldUtilities, best.foldUtilities);
  return gain > STOPPING_MARGIN * Math.max(standardError, tolerance(mean(best.foldUtilities)));
}

/** Yields each level as it is scored, from all features down. `rankSubsets` is a `RankFeatures` for one learner. */
export async function* eliminateFeatures(
  rankSubsets: (subsets: readonly (readonly number[])[]) => Promise<FeatureRanking>,
  space: SearchSpace,
  { foldCount, trainingRowCount }: Pick<DataShape, 'foldCount' | 'trainingRowCount'>,
  tolerance: Tolerance,
): AsyncGenerator<RankedLevel> {
  const levels: EliminationLevel[] = [];
  let subsets = Array<number[]>(foldCount + 1).fill(toSubset(space, space.units.keys()));
  for (;;) {
    const { importances, ...scores } = await rankSubsets(subsets);
    const size = subsets[foldCount].length;
    const level = {
      size,
      cost: space.getCost(subsets[foldCount]),
      subsets,
      ...scores,
      importances: importances[foldCount],
    };
    levels.push(level);
    yield level;
    if (shouldStopElimination(levels, space.maxCost, tolerance, trainingRowCount)) return;
    const nextSize = Math.max(getNextSize(size, space.maxCost), space.fixed.length);
    subsets = subsets.map((subset, index) => selectTopFeatures(space, subset, importances[index], nextSize));
    if (subsets[foldCount].length === size || subsets.some(({ length }) => length === 0)) return;
  }
}
