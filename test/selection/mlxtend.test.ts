import { beforeAll, describe, expect, it } from 'vitest';
import { compareCandidates } from '../../coordinator/evaluation/scored-candidate.ts';
import type { Step } from '../../coordinator/selection/searcher.ts';
import { runSequentialSearch } from '../../coordinator/selection/sequential/sequential-search.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { hasPython, runPython } from '../support/peers.ts';
import {
  CONFIG,
  createInteractingScores,
  createSpace,
  createTableContext,
  NO_EARLY_STOPPING,
  toBitmask,
} from './score-table.ts';

const FEATURE_COUNT = 8;
const CASES = range(30).flatMap((seed) =>
  [true, false].flatMap((forward) =>
    [true, false].map((floating) => {
      const fixed = seed % 3 === 0 ? [2, 5] : [];
      return {
        scores: createInteractingScores(FEATURE_COUNT, seed),
        feature_count: FEATURE_COUNT,
        forward,
        floating,
        fixed,
      };
    }),
  ),
);

type SubsetsBySize = Record<number, readonly number[]>;

/** The best subset that the search visited at each size, which is what mlxtend reports. */
function getSubsetsBySize(steps: readonly Step[]): SubsetsBySize {
  const worstFirst = steps.map(({ chosen }) => chosen).sort((a, b) => compareCandidates(b, a));
  return Object.fromEntries(worstFirst.map(({ features }) => [features.length, features]));
}

async function recordSteps(
  { scores, forward, floating, fixed }: (typeof CASES)[number],
  mustImproveCurrent: boolean,
): Promise<Step[]> {
  const context = createTableContext(
    ({ features }) => scores[toBitmask(features)],
    createSpace(FEATURE_COUNT, { fixed }),
  );
  const variant = { isForward: forward, isFloating: floating, mustImproveCurrent };
  await runSequentialSearch(context, context.space, CONFIG, variant, NO_EARLY_STOPPING);
  return context.steps;
}

describe.runIf(hasPython())('compared with mlxtend', () => {
  let outcomes: {
    forward: boolean;
    floating: boolean;
    steps: Step[];
    mlxtendRuleSteps: Step[];
    expected: SubsetsBySize;
  }[];

  beforeAll(async () => {
    const expectedSubsets = runPython<SubsetsBySize[]>('test/selection/mlxtend_oracle.py', CASES);
    outcomes = await Promise.all(
      CASES.map(async (testCase, index) => ({
        ...testCase,
        steps: await recordSteps(testCase, false),
        mlxtendRuleSteps: await recordSteps(testCase, true),
        expected: expectedSubsets[index],
      })),
    );
  });

  it('SFS and SBS select the same subset at every size', () => {
    const nonFloating = outcomes.filter(({ floating }) => !floating);
    expect(nonFloating.map(({ steps }) => getSubsetsBySize(steps))).toEqual(
      nonFloating.map(({ expected }) => expected),
    );
  });

  it("all four searches select the same subsets under mlxtend's rule for floating steps", () => {
    expect(outcomes.map(({ mlxtendRuleSteps }) => getSubsetsBySize(mlxtendRuleSteps))).toEqual(
      outcomes.map(({ expected }) => expected),
    );
  });

  it.each([true, false])(
    'floating (forward: %s) selects the same subsets unless it takes a step that mlxtend forbids',
    (isForward) => {
      const isFloatingStep = ({ action }: Step): boolean => action === (isForward ? 'remove' : 'add');
      // mlxtend floats only to a subset that also beats the current one. Pudil's rule does not require that.
      const hasForbiddenStep = (steps: Step[]): boolean =>
        steps.some(
          (step, index) => isFloatingStep(step) && step.chosen.utility <= steps[index - 1].chosen.utility,
        );
      const comparable = outcomes.filter(
        ({ floating, forward, steps }) => floating && forward === isForward && !hasForbiddenStep(steps),
      );
      expect(comparable.map(({ steps }) => getSubsetsBySize(steps))).toEqual(
        comparable.map(({ expected }) => expected),
      );
      expect(comparable.length).toBeGreaterThan(15);
      expect(comparable.some(({ steps }) => steps.some(isFloatingStep))).toBe(true);
    },
  );
});
