// Chooses the level of an elimination to select. The constants were calibrated on 120 synthetic tables and nine public
// ones, for the held-out AUC of logistic regression. docs/benchmarks.md has the results on other tables.
import { findMetric } from '../../../shared/metrics/metrics.ts';
import { toUtility } from '../../../shared/metrics/spec.ts';
import { mean, range, standardError } from '../../../shared/statistics/descriptive.ts';
import type { EliminationLevel } from '../strategy.ts';
import { computePairedGain, type Tolerance } from '../tolerance.ts';

/** A level's AUC, less AUC_STANDARD_ERRORS standard errors, must be within this margin of that of all features. */
const AUC_MARGIN = 0.03;
const AUC_STANDARD_ERRORS = 2;

/** A level is small if it has at most this fraction of all features. */
const SMALL_SIZE_FRACTION = 0.1;
/** Among small levels a further reduction saves little, so it may use only this fraction of the tolerance. */
const SMALL_SIZE_TOLERANCE_FRACTION = 0.25;

/** With at most this many rows, a level replaces a larger small level only if it is significantly better. */
const SMALL_SAMPLE_ROWS = 300;
const SMALL_SAMPLE_STANDARD_ERRORS = 2;

export interface SizeRule {
  readonly maxCost: number;
  readonly rowCount: number;
  readonly tolerance: Tolerance;
  /** If the metric is not a proper scoring rule: the tolerance of the Brier score, which then breaks its ties. */
  readonly brierTolerance?: Tolerance;
  /** Also tolerate one standard error of the best level. */
  readonly oneSe?: boolean;
}

/** A level's utility gain over the preceding, larger one is partly noise, so half of that gain is subtracted. */
function shrinkPeaks(utilities: readonly number[]): number[] {
  return utilities.map(
    (utility, index) => (utility + Math.min(utility, utilities[index - 1] ?? utility)) / 2,
  );
}

/** Per level, the utility of a secondary metric on each fold that has it; undefined with fewer than two such folds. */
function getSecondaryUtilities(
  metricName: string,
  levels: readonly EliminationLevel[],
): number[][] | undefined {
  const metric = findMetric(metricName);
  const utilities = levels.map(({ foldFigures }) =>
    foldFigures.flatMap((figures) => (metricName in figures ? toUtility(metric, figures[metricName]) : [])),
  );
  return utilities[0].length > 1 ? utilities : undefined;
}

/** The `indexes` whose utility is within `tolerance` of the best of them. */
function filterNearBest(
  utilities: readonly number[],
  indexes: readonly number[],
  tolerance: Tolerance,
): number[] {
  const best = Math.max(...indexes.map((index) => utilities[index]));
  return indexes.filter((index) => utilities[index] >= best - tolerance(best));
}

/**
 * The `indexes` whose AUC is close to that of all features, or all of them if none is. With few rows, a smaller subset
 * can improve a proper scoring rule by being less confident while it ranks the rows worse.
 */
function filterByAuc(levels: readonly EliminationLevel[], indexes: number[]): number[] {
  const aucs = getSecondaryUtilities('roc-auc', levels);
  if (!aucs) return indexes;
  const meanAucs = shrinkPeaks(aucs.map(mean));
  const passing = indexes.filter(
    (index) =>
      meanAucs[index] - AUC_STANDARD_ERRORS * computePairedGain(aucs[0], aucs[index]).standardError >=
      meanAucs[0] - AUC_MARGIN,
  );
  return passing.length > 0 ? passing : indexes;
}

/**
 * The smallest level that is within the tolerance of the best, or undefined if none is within the cost limit. `levels`
 * run from all features down. `slack` is the utility that the chosen level could lose and stay within the tolerance.
 */
export function chooseSize(
  levels: readonly EliminationLevel[],
  rule: SizeRule,
): { chosen: EliminationLevel; slack: number } | undefined {
  const allowedIndexes = range(levels.length).filter((index) => levels[index].cost <= rule.maxCost);
  if (allowedIndexes.length === 0) return undefined;
  const isSmall = (index: number): boolean => levels[index].size <= SMALL_SIZE_FRACTION * levels[0].size;
  const eligibleIndexes = rule.oneSe ? allowedIndexes : filterByAuc(levels, allowedIndexes);
  const utilities = shrinkPeaks(levels.map(({ foldUtilities }) => mean(foldUtilities)));
  const bestIndex = eligibleIndexes.reduce((a, b) => (utilities[b] > utilities[a] ? b : a));
  const maxLoss = Math.max(
    rule.tolerance(utilities[bestIndex]),
    rule.oneSe ? standardError(levels[bestIndex].foldUtilities) : 0,
  );

  let minUtility = utilities[bestIndex] - maxLoss;
  if (!rule.oneSe && levels[0].cost <= rule.maxCost) {
    const bestSmallUtility = Math.max(...eligibleIndexes.filter(isSmall).map((index) => utilities[index]));
    minUtility = Math.max(minUtility, bestSmallUtility - SMALL_SIZE_TOLERANCE_FRACTION * maxLoss);
  }
  let nearBest = eligibleIndexes.filter((index) => utilities[index] >= minUtility);
  const brierUtilities = rule.brierTolerance && getSecondaryUtilities('brier', levels);
  if (brierUtilities)
    nearBest = filterNearBest(shrinkPeaks(brierUtilities.map(mean)), nearBest, rule.brierTolerance);

  const smallestIndex = nearBest.at(-1)!;
  const isLargerEquivalentLevel = (index: number): boolean => {
    const { gain, standardError } = computePairedGain(
      levels[index].foldUtilities,
      levels[smallestIndex].foldUtilities,
    );
    return index < smallestIndex && isSmall(index) && gain <= SMALL_SAMPLE_STANDARD_ERRORS * standardError;
  };
  const isSmallSample = rule.rowCount <= SMALL_SAMPLE_ROWS && !rule.oneSe;
  const chosenIndex =
    (isSmallSample ? allowedIndexes.find(isLargerEquivalentLevel) : undefined) ?? smallestIndex;
  return { chosen: levels[chosenIndex], slack: brierUtilities ? 0 : utilities[chosenIndex] - minUtility };
}
