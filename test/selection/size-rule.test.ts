import { describe, expect, it } from 'vitest';
import { chooseSize, type SizeRule } from '../../coordinator/selection/elimination/size-rule.ts';
import type { EliminationLevel } from '../../coordinator/selection/strategy.ts';
import { createTolerance } from '../../coordinator/selection/tolerance.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import type { Figures } from '../../shared/tasks/summary.ts';

/** A level's size, its utility on both folds or on each, and its secondary metrics. */
type LevelRow = [size: number, utility: number | number[], figures?: Figures];

function createLevels(rows: LevelRow[]): EliminationLevel[] {
  return rows.map(([size, utility, figures = {}]) => ({
    size,
    cost: size,
    subsets: [],
    foldUtilities: Array.isArray(utility) ? utility : [utility, utility],
    foldFigures: [figures, figures],
  }));
}

const DEFAULT_RULE: SizeRule = { maxCost: Infinity, rowCount: 1000, tolerance: () => 0.01 };

describe('chooseSize', () => {
  // prettier-ignore
  it.each<[string, LevelRow[], Partial<SizeRule>, number]>([
    ['the smallest level within the tolerance', [[10, 0.9], [8, 0.9], [6, 0.892], [4, 0.88]], {}, 6],
    ['all features if every reduction loses', [[10, 0.9], [8, 0.88], [6, 0.86]], {}, 10],
    ['a smaller level after a dip', [[10, 0.9], [8, 0.88], [6, 0.905], [4, 0.8]], {}, 6],
    ['the level after a peak, of which only half counts', [[10, 0.9], [8, 0.92], [6, 0.902], [4, 0.8]], {}, 6],
    ['among the levels within the size limit', [[10, 0.9], [8, 0.9], [6, 0.8], [4, 0.795]], { maxCost: 6 }, 4],
    ['by a quarter of the tolerance among small levels', [[100, 0.9], [10, 0.9], [8, 0.898], [6, 0.895]], {}, 8],
    ['by the full tolerance under a size limit', [[100, 0.9], [10, 0.9], [8, 0.898], [6, 0.895]], { maxCost: 50 }, 6],
    ['within one standard error under --one-se', [[10, [0.87, 0.93]], [8, 0.875], [6, 0.86]], { oneSe: true }, 8],
    ['no level that loses more than 0.03 of AUC',
      [[10, 0.9, { 'roc-auc': 0.9 }], [8, 0.9, { 'roc-auc': 0.88 }], [6, 0.9, { 'roc-auc': 0.86 }]], {}, 8],
    ['by the Brier score where the metric ties',
      [[10, 0.9, { brier: 0.1 }], [8, 0.9, { brier: 0.1005 }], [6, 0.9, { brier: 0.11 }]], { brierTolerance: () => 0.001 }, 8],
    ['the largest small level on few rows', [[100, 0.8], [10, [0.7, 0.9]], [5, [0.9, 0.72]]], { rowCount: 300 }, 10],
    ['the smallest level on more rows', [[100, 0.8], [10, [0.7, 0.9]], [5, [0.9, 0.72]]], { rowCount: 301 }, 5],
    ['a significantly better level on few rows', [[100, 0.8], [10, [0.79, 0.81]], [5, [0.84, 0.86]]], { rowCount: 300 }, 5],
  ])('chooses %s', (_, rows, rule, expectedSize) => {
    expect(chooseSize(createLevels(rows), { ...DEFAULT_RULE, ...rule })?.chosen.size).toBe(expectedSize);
  });

  it('returns the unused part of the tolerance as slack', () => {
    expect(
      chooseSize(
        createLevels([
          [10, 0.9],
          [8, 0.893],
        ]),
        DEFAULT_RULE,
      )?.slack,
    ).toBeCloseTo(0.003, 12);
  });

  it('returns nothing if no level is within the size limit', () => {
    expect(chooseSize(createLevels([[10, 0.9]]), { ...DEFAULT_RULE, maxCost: 5 })).toBeUndefined();
  });
});

it.each([
  ['1% of the error rate', 'accuracy', 0, undefined, 0.8, 0.002],
  ['the minimum if that is larger', 'accuracy', 0.005, undefined, 0.8, 0.005],
  ['unaffected by the baseline', 'accuracy', 0, 0.5, 0.8, 0.002],
  ['0.5% of the error', 'rmse', 0, undefined, -10, 0.05],
  ['1% of the loss without a baseline', 'brier', 0, undefined, -0.15, 0.0015],
  ['4% of the lead over the baseline', 'brier', 0, -0.25, -0.15, 0.004],
  ['at most 20% of the loss', 'brier', 0, -0.25, -0.01, 0.002],
])('the tolerance is %s for %s', (_, metricName, minTolerance, noSkillUtility, bestUtility, expected) => {
  expect(createTolerance(findMetric(metricName), minTolerance, noSkillUtility)(bestUtility)).toBeCloseTo(
    expected,
    12,
  );
});
