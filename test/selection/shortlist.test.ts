import { describe, expect, it, vi } from 'vitest';
import { createScoredCandidate } from '../../coordinator/evaluation/scored-candidate.ts';
import type { MoveEstimator } from '../../coordinator/selection/estimators.ts';
import { Shortlist } from '../../coordinator/selection/guided/shortlist.ts';
import { createCandidate } from '../../shared/learners/candidate.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { CONFIG, createSpace } from './score-table.ts';

const MIN_GAIN = 0.01;
const ESTIMATES = [0, 0.1, 0.4, 0.3, 0.2, 0.01];
const UNITS = [1, 2, 3, 4, 5];

function createBase(features: number[], utility = 0.5) {
  return createScoredCandidate(createCandidate(CONFIG, features), [utility]);
}

function createShortlist(overrides: Partial<MoveEstimator> = {}) {
  const estimateGains = vi.fn<MoveEstimator['estimateGains']>((_, units) =>
    Promise.resolve(units.map(([feature]) => ESTIMATES[feature])),
  );
  return {
    shortlist: new Shortlist({ estimateGains, ...overrides }, createSpace(20), MIN_GAIN),
    estimateGains,
  };
}

describe('additions', () => {
  it('are ranked by estimate, without those below the minimum', async () => {
    expect(await createShortlist().shortlist.rankAdditions(createBase([0]), UNITS, 0.1)).toEqual([
      2, 3, 4, 1,
    ]);
  });

  it('alternate between estimates and measured gains, without units that were measured as useless', async () => {
    const { shortlist } = createShortlist();
    shortlist.recordGain(5, 0.05, 0.5);
    shortlist.recordGain(1, 0.02, 0.5);
    shortlist.recordGain(3, -0.01, 0.5);
    expect(await shortlist.rankAdditions(createBase([0]), UNITS, 0.1)).toEqual([2, 5, 4, 1]);
  });

  it('include the neighbours of a useful feature, unless they have a fresh measurement', async () => {
    const { shortlist } = createShortlist({ findAdjacent: (feature) => (feature === 0 ? [5] : []) });
    shortlist.recordGain(0, 0.1, 0.4);
    expect(await shortlist.rankAdditions(createBase([0]), UNITS, 0.25)).toEqual([2, 5, 3]);
    shortlist.recordGain(5, 0, 0.5);
    expect(await shortlist.rankAdditions(createBase([0], 0.54), UNITS, 0.25)).toEqual([2, 3]);
    expect(await shortlist.rankAdditions(createBase([0], 0.56), UNITS, 0.25)).toEqual([2, 5, 3]);
  });

  it.each([
    ['are reused for a similar subset', [0, 6, 7, 8], 0.54, UNITS, 1],
    ['are recomputed after four more features', [0, 6, 7, 8, 9], 0.5, UNITS, 2],
    ['are recomputed after a gain of five times minGain', [0, 6], 0.56, UNITS, 2],
    ['are recomputed for a new unit', [6], 0.5, [0, ...UNITS], 2],
  ])('have estimates that %s', async (_, features, utility, units, expectedCallCount) => {
    const { shortlist, estimateGains } = createShortlist();
    await shortlist.rankAdditions(createBase([0]), UNITS, 0);
    await shortlist.rankAdditions(createBase(features, utility), units, 0);
    expect(estimateGains).toHaveBeenCalledTimes(expectedCallCount);
  });
});

describe('screening', () => {
  const measureGains: MoveEstimator['measureGains'] = (_, units) =>
    Promise.resolve(units.map(([feature]) => feature - 3));

  it('replaces the estimates by measurements', async () => {
    const { shortlist, estimateGains } = createShortlist({ measureGains });
    expect(await shortlist.screenUnits(createBase([0]), UNITS)).toBe(true);
    expect(await shortlist.rankAdditions(createBase([0]), UNITS, 0)).toEqual([5, 4, 3, 2, 1]);
    expect(estimateGains).not.toHaveBeenCalled();
  });

  it('is repeated only once the subset has grown by five features', async () => {
    const { shortlist } = createShortlist({ measureGains });
    const outcomes = [];
    for (const size of [1, 5, 6])
      outcomes.push(await shortlist.screenUnits(createBase(range(size)), [10, 11]));
    expect(outcomes).toEqual([true, false, true]);
  });

  it('is skipped if the estimator cannot measure all units', async () => {
    expect(await createShortlist().shortlist.screenUnits(createBase([0]), UNITS)).toBe(false);
  });
});

describe('removals', () => {
  it('are ranked by estimated loss, without those at or above the maximum', async () => {
    const { shortlist } = createShortlist({ estimateLosses: () => Promise.resolve([0.02, 0.05, -0.01]) });
    expect(await shortlist.rankRemovals(createBase([1, 2, 3]), [1, 2, 3], 0.05)).toEqual([3, 1]);
  });

  it('are ranked by measured gain if the estimator has no losses', async () => {
    const { shortlist } = createShortlist();
    shortlist.recordGain(1, 0.03, 0.5);
    shortlist.recordGain(2, 0.2, 0.5);
    expect(await shortlist.rankRemovals(createBase([1, 2, 3]), [1, 2, 3], 0.1)).toEqual([3, 1]);
  });
});
