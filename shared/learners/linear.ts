import { range } from '../statistics/descriptive.ts';
import type { LearnerCandidate } from './candidate.ts';
import { defineNumberSetting, parseSettings } from './settings.ts';
import type { LearnerSpec } from './spec.ts';

const SETTINGS = { alpha: defineNumberSetting(1, 1e-8, 1e12) };

/** Ordered by distance from the default, so that a tie goes to the value that is closer to it. */
const ALPHA_GRID = [1, 10, 0.1, 100, 0.01, 1000, 10_000, 100_000];

/** A task with this many columns in total takes a fraction of a second. */
const COLUMNS_PER_BUNDLE = 20_000;

/** A candidate costs microseconds once a fold's cross-products are known, so tasks should be few. */
function bundleCandidates(candidates: readonly LearnerCandidate[]): number[][] {
  const bundleSize = Math.ceil(COLUMNS_PER_BUNDLE / (candidates[0]?.features.length ?? 1));
  const indexes = range(candidates.length);
  return range(Math.ceil(candidates.length / bundleSize)).map((bundleIndex) =>
    indexes.slice(bundleIndex * bundleSize, (bundleIndex + 1) * bundleSize),
  );
}

/** Ridge regression on standardised columns. */
export const linear: LearnerSpec = {
  name: 'linear',
  targets: ['numbers'],
  isLinear: true,
  version: 2,
  resolveSettings: (userSettings) => parseSettings('linear', SETTINGS, userSettings),
  createGrid: () => ALPHA_GRID.map((alpha) => ({ alpha })),
  bundleCandidates,
};
