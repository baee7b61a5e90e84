import type { Dataset } from '../data/dataset.ts';
import { InputError } from '../errors.ts';
import { range } from '../statistics/descriptive.ts';
import { createRandom } from '../statistics/random.ts';
import { formatCount } from '../text/format.ts';
import { TEST, TRAIN, type Split } from './split.ts';
import { createForwardChainingFolds, createTimeHoldoutSplit } from './time.ts';
import { findSmallestUnits, computeUnitStrata, groupIntoUnits, type Units } from './units.ts';

export const DEFAULT_FOLD_COUNT = 10;
export const DEFAULT_SEED = 1;
/** Bounds memory use: each fold takes one byte per row. */
export const MAX_FOLD_COUNT = 1000;

/** A corpus with too few documents is divided into this many blocks of consecutive sentences per fold. */
const BLOCKS_PER_FOLD = 5;

/**
 * The units to assign to folds. For a corpus: its documents if there are at least `minUnitCount`, otherwise blocks of
 * consecutive sentences. For a table: its groups; otherwise its predefined folds, which may be the only record of which
 * rows are related; otherwise single rows.
 */
function findFoldUnits(data: Dataset, rows: Uint32Array, minUnitCount: number): Units {
  const smallestUnits = findSmallestUnits(data, rows);
  const { sentences, groups, folds } = data;
  if (folds && !groups) return groupIntoUnits(data, rows, (row) => folds[row]);
  if (!sentences) return smallestUnits;
  const documents = groups && groupIntoUnits(data, rows, (row) => groups[row]);
  if (documents && documents.sizes.length >= minUnitCount) return documents;
  const sentencesPerBlock = Math.max(1, smallestUnits.sizes.length / (minUnitCount * BLOCKS_PER_FOLD));
  let position = 0;
  return groupIntoUnits(data, rows, () =>
    Math.floor(smallestUnits.unitIndexes[position++] / sentencesPerBlock),
  );
}

/**
 * Per unit, its fold. Each unit goes to the fold with the lowest load relative to `foldFractions`. Units are taken in
 * roughly descending size, which balances the folds. A table's units are taken class by class, which stratifies the
 * folds; a corpus's folds do not depend on its labels.
 */
function assignFolds(data: Dataset, units: Units, foldFractions: readonly number[], seed: number): number[] {
  const random = createRandom(seed);
  const sortKeys = units.sizes.map((size) => size * (1 + random()));
  const strata = data.sentences ? new Int32Array(sortKeys.length) : computeUnitStrata(data, units);
  const order = range(sortKeys.length).sort((a, b) => strata[a] - strata[b] || sortKeys[b] - sortKeys[a]);
  const rowCounts = foldFractions.map(() => 0);
  const foldByUnit = sortKeys.map(() => 0);
  for (const unit of order) {
    const computeLoad = (fold: number): number =>
      (rowCounts[fold] + units.sizes[unit] / 2) / foldFractions[fold];
    let leastLoadedFold = 0;
    for (let fold = 1; fold < foldFractions.length; fold++)
      if (computeLoad(fold) < computeLoad(leastLoadedFold)) leastLoadedFold = fold;
    foldByUnit[unit] = leastLoadedFold;
    rowCounts[leastLoadedFold] += units.sizes[unit];
  }
  return foldByUnit;
}

function createUnitSplit(
  data: Dataset,
  { rows, unitIndexes }: Units,
  isTestUnit: (unit: number) => boolean,
): Split {
  const split = new Uint8Array(data.rows);
  rows.forEach((row, position) => (split[row] = isTestUnit(unitIndexes[position]) ? TEST : TRAIN));
  return split;
}

function getUnitNoun(data: Dataset): string {
  return data.sentences ? 'sentences' : data.groups ? 'groups' : data.folds ? 'folds' : 'rows';
}

function createPredefinedFolds(data: Dataset, folds: Uint32Array, rows: Uint32Array): Split[] {
  const foldIds = [...new Set(rows.map((row) => folds[row]))].sort((a, b) => a - b);
  if (foldIds.length < 2)
    throw new InputError('Cross-validation needs at least two distinct values of the fold column');
  if (foldIds.length > MAX_FOLD_COUNT) {
    throw new InputError(
      `The fold column has ${formatCount(foldIds.length)} values, and the limit is ${formatCount(MAX_FOLD_COUNT)} folds. To keep rows with the same value together, use --group.`,
    );
  }
  return foldIds.map((foldId) => {
    const split = new Uint8Array(data.rows);
    for (const row of rows) split[row] = folds[row] === foldId ? TEST : TRAIN;
    return split;
  });
}

/** The cross-validation splits of `rows`. A fold column overrides `foldCount` and `seed`. */
export function makeFolds(data: Dataset, rows: Uint32Array, foldCount: number, seed: number): Split[] {
  if (data.times) return createForwardChainingFolds(data.times, rows, foldCount);
  if (data.folds) return createPredefinedFolds(data, data.folds, rows);
  const units = findFoldUnits(data, rows, foldCount);
  if (units.sizes.length < foldCount) {
    throw new InputError(
      `Cannot make ${foldCount} folds from ${units.sizes.length} ${getUnitNoun(data)}: each fold needs at least one. Lower --folds.`,
    );
  }
  const foldByUnit = assignFolds(data, units, Array<number>(foldCount).fill(1), seed);
  return range(foldCount).map((fold) => createUnitSplit(data, units, (unit) => foldByUnit[unit] === fold));
}

/**
 * A split that holds out about `fraction` of `rows` for testing, with the grouping and stratification of `makeFolds`.
 */
export function createHoldoutSplit(data: Dataset, rows: Uint32Array, fraction: number, seed: number): Split {
  if (data.times) return createTimeHoldoutSplit(data.times, rows, fraction);
  const units = findFoldUnits(data, rows, Math.ceil(2 / Math.min(fraction, 1 - fraction)));
  const sideByUnit = assignFolds(data, units, [1 - fraction, fraction], seed);
  if (new Set(sideByUnit).size < 2) {
    throw new InputError(
      `Cannot hold out ${fraction} of ${units.sizes.length} ${getUnitNoun(data)}: the training or test set would be empty`,
    );
  }
  return createUnitSplit(data, units, (unit) => sideByUnit[unit] === 1);
}
