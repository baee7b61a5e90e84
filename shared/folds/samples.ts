import type { Dataset } from '../data/dataset.ts';
import { range } from '../statistics/descriptive.ts';
import { createRandom, shuffleArray } from '../statistics/random.ts';
import { getTargetType } from '../targets/index.ts';
import { findRows, TEST, TRAIN, UNUSED, type Split } from './split.ts';
import { findSmallestUnits, computeUnitStrata, type Units } from './units.ts';

/** Orders units so that every prefix is a stratified sample. The first unit of each class is moved to the front. */
function computeSamplingOrder(data: Dataset, units: Units, seed: number): number[] {
  const strata = computeUnitStrata(data, units);
  const { codes, size } = getTargetType(data).getStrata(data);
  const stratumSizes = new Uint32Array(size);
  for (const stratum of strata) stratumSizes[stratum]++;
  const visitedCounts = new Uint32Array(size);
  const sortKeys = new Float64Array(strata.length);
  const order = shuffleArray(range(strata.length), createRandom(seed));
  for (const unit of order)
    sortKeys[unit] = (visitedCounts[strata[unit]]++ + 0.5) / stratumSizes[strata[unit]];

  const firstUnitByLabel = new Map<number, number>();
  units.rows.forEach((row, position) => {
    const [label, unit] = [codes[row], units.unitIndexes[position]];
    if (sortKeys[unit] < (sortKeys[firstUnitByLabel.get(label) ?? -1] ?? Infinity))
      firstUnitByLabel.set(label, unit);
  });
  for (const unit of firstUnitByLabel.values()) sortKeys[unit] = 0;
  return order.sort((a, b) => sortKeys[a] - sortKeys[b]);
}

/** Subsamples a split to at least `trainRowCount` and `testRowCount` rows, or to all its rows if it has fewer. */
export type Sampler = (trainRowCount: number, testRowCount: number) => Split;

/** Samples consist of complete sentences or groups, and are nested: each contains every smaller one. */
export function makeSampler(data: Dataset, split: Split, seed: number): Sampler {
  const sides = [TRAIN, TEST].map((role) => {
    const units = findSmallestUnits(data, findRows(split, role));
    const rowOffsets = new Uint32Array(units.sizes.length);
    let rowCount = 0;
    for (const unit of computeSamplingOrder(data, units, seed)) {
      rowOffsets[unit] = rowCount;
      rowCount += units.sizes[unit];
    }
    return { units, rowOffsets };
  });
  return (...minRowCounts) => {
    const sample = split.slice();
    sides.forEach(({ units, rowOffsets }, side) => {
      units.rows.forEach((row, position) => {
        if (rowOffsets[units.unitIndexes[position]] >= minRowCounts[side]) sample[row] = UNUSED;
      });
    });
    return sample;
  };
}
