import { describe, expect, it } from 'vitest';
import {
  runFloatingSearch,
  type FloatingOptions,
} from '../../coordinator/selection/guided/floating-search.ts';
import type { SearchSpace } from '../../coordinator/selection/space.ts';
import {
  CONFIG,
  createSpace,
  createSumTable,
  createTableContext,
  formatSteps,
  runStrategy,
  type ContextOverrides,
  type ScoreTable,
} from './score-table.ts';

const DEFAULT_OPTIONS: FloatingOptions = {
  minGain: 0.01,
  patience: 3,
  shortlistLength: 2,
  maxRounds: 2,
  minEstimatedGain: -Infinity,
  minStandardErrors: 0,
  minAdditionGain: 0,
};

async function runFloating(
  table: ScoreTable,
  space: SearchSpace,
  options: Partial<FloatingOptions> = {},
  overrides?: ContextOverrides,
) {
  const context = createTableContext(table, space, overrides);
  const last = await runFloatingSearch(context, context.moveEstimator, space, CONFIG, {
    ...DEFAULT_OPTIONS,
    ...options,
  });
  return {
    features: last?.features,
    steps: formatSteps(context.steps),
    evaluated: context.evaluated.map(({ features }) => features),
  };
}

/** Features 1 and 2 together make feature 0 redundant. */
const scoreRedundancy: ScoreTable = ({ features }) => {
  const [has0, has1, has2] = [0, 1, 2].map((feature) => Number(features.includes(feature)));
  return has1 && has2 ? 0.9 : 0.5 * has0 + 0.1 * has1 + 0.05 * has2;
};

describe('the floating search', () => {
  it('adds features by descending gain, and fits only the shortlist', async () => {
    const { steps, evaluated } = await runFloating(
      createSumTable([0, 0.1, 0, 0.3, 0.2, 0]),
      createSpace(6, { maxCost: 6 }),
    );
    expect(steps).toEqual(['add 3', 'add 4', 'add 1']);
    expect(evaluated.slice(0, 4)).toEqual([[3], [4], [3, 4], [1, 3]]);
  });

  it('removes a feature that a later addition made redundant', async () => {
    expect(await runFloating(scoreRedundancy, createSpace(4))).toMatchObject({
      features: [1, 2],
      steps: ['add 0', 'add 1', 'add 2', 'remove 0'],
    });
  });

  it('never removes a fixed feature', async () => {
    expect(await runFloating(scoreRedundancy, createSpace(4, { fixed: [0] }))).toMatchObject({
      features: [0, 1, 2],
      steps: ['start', 'add 1', 'add 2'],
    });
  });

  it.each([
    [1, ['start']],
    [2, ['start', 'add 4']],
  ])('with %i rounds and misleading estimates takes the steps %j', async (maxRounds, expected) => {
    const moveEstimator = {
      estimateGains: (_: unknown, units: readonly (readonly number[])[]) =>
        Promise.resolve(units.map(([feature]) => -feature)),
    };
    const { steps } = await runFloating(
      createSumTable([0.5, 0, 0, 0, 0.2]),
      createSpace(5, { fixed: [0] }),
      { maxRounds },
      { moveEstimator },
    );
    expect(steps).toEqual(expected);
  });

  it('adds several features at once if each gains less than minGain', async () => {
    const { steps } = await runFloating(
      createSumTable([0.5, 0.008, 0.007, 0]),
      createSpace(4, { fixed: [0] }),
      { minAdditionGain: 0.01 },
    );
    expect(steps).toEqual(['start', 'add 1,2']);
  });

  it.each([
    [0, [0, 1]],
    [1.5, [0]],
  ])('with %d standard errors required of a noisy gain selects %j', async (minStandardErrors, expected) => {
    const table: ScoreTable = ({ features }) => (features.includes(1) ? [0.65, 0.45] : [0.5, 0.5]);
    expect(
      (await runFloating(table, createSpace(2, { fixed: [0] }), { minStandardErrors })).features,
    ).toEqual(expected);
  });

  it('swaps a feature at the size limit', async () => {
    const space = createSpace(4, { start: [0, 1], maxCost: 2 });
    expect(await runFloating(createSumTable([0.3, 0.05, 0.2, 0]), space)).toMatchObject({
      features: [0, 2],
      steps: ['start', 'add 2', 'remove 1'],
    });
  });

  it.each([
    [undefined, [0, 1, 2, 3]],
    [0.005, [0, 2, 3]],
    [0.008, [0, 3]],
  ])('with a pruning slack of %d ends at %j', async (pruningSlack, expected) => {
    const space = createSpace(4, { start: [0, 1, 2, 3] });
    expect(
      (await runFloating(createSumTable([0.5, 0.003, 0.004, 0.1]), space, { pruningSlack })).features,
    ).toEqual(expected);
  });
});

describe('the guided strategy', () => {
  const table = createSumTable([0, 0.3, 0, 0, 0.2, 0, 0, 0.1]);
  const tableShape = createTableContext(table, createSpace(8)).dataShape;

  /** Ranks feature 7 last, so that elimination drops it. */
  const rankWithoutSeven: ContextOverrides['rankFeatures'] = (config, subsets) =>
    Promise.resolve({
      importances: subsets.map((subset) =>
        subset.map((feature) => (feature === 7 ? -1 : table({ ...config, features: [feature] }))),
      ),
      foldUtilities: [table({ ...config, features: subsets[0].filter((feature) => feature !== 7) })],
      foldFigures: [{}],
    });

  it.each([
    [100, [1, 4, 7]],
    [99, [1, 4]],
  ])(
    'with %i minority rows selects %j after an elimination that missed a feature',
    async (minorityRowCount, expected) => {
      const overrides = { rankFeatures: rankWithoutSeven, dataShape: { ...tableShape, minorityRowCount } };
      expect((await runStrategy('guided', table, createSpace(8), overrides)).selected?.features).toEqual(
        expected,
      );
    },
  );

  it('skips elimination on a table if there is an initial subset', async () => {
    const { selected, levels, elimination } = await runStrategy(
      'guided',
      table,
      createSpace(8, { start: [0] }),
    );
    expect([selected?.features, levels, elimination]).toEqual([[1, 4, 7], [], undefined]);
  });

  it('searches a corpus forward from its fixed features', async () => {
    const { selected, steps, levels } = await runStrategy('guided', table, createSpace(8, { fixed: [0] }), {
      dataShape: { ...tableShape, isCorpus: true },
    });
    expect([selected?.features, levels]).toEqual([[0, 1, 4, 7], []]);
    expect(formatSteps(steps)).toEqual(['start', 'add 1', 'add 4', 'add 7']);
  });
});
