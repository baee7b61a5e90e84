import { expect, it } from 'vitest';
import { createRace, listRoundEnds } from '../../coordinator/selection/race/race.ts';
import { sffs } from '../../coordinator/selection/registry.ts';
import type { EvaluateBatch } from '../../coordinator/selection/searcher.ts';
import type { Candidate } from '../../shared/learners/candidate.ts';
import { range, sum } from '../../shared/statistics/descriptive.ts';
import { createRandom, shuffleArray } from '../../shared/statistics/random.ts';
import { createSpace, createTableContext } from './score-table.ts';

const FEATURE_COUNT = 60;

/** As on real data, folds differ far more from each other than candidates do. */
function addFoldNoise(
  getUtility: (features: readonly number[]) => number,
): (candidate: Candidate) => number[] {
  return ({ features }) => {
    const random = createRandom(features.reduce((hash, feature) => (hash * 61 + feature + 1) % 2 ** 31, 0));
    return range(10).map((fold) => fold / 20 + getUtility(features) + (random() - 0.5) / 200);
  };
}

async function runSffs(table: (candidate: Candidate) => number[] | undefined, isRaced: boolean) {
  const context = createTableContext(table, createSpace(FEATURE_COUNT, { fixed: [0] }));
  const fitKeys = new Set<string>();
  const evaluateOnFolds = (candidates: readonly Candidate[], folds: readonly number[]) => {
    for (const { features } of candidates)
      for (const fold of folds) fitKeys.add(`${features.join()} ${fold}`);
    return Promise.resolve(
      candidates.map(table).map((utilities) => utilities && folds.map((fold) => utilities[fold])),
    );
  };
  const evaluateExactly: EvaluateBatch = (candidates) =>
    evaluateOnFolds(candidates, range(10)).then(() => context.evaluateBatch(candidates));
  const evaluateBatch = isRaced
    ? createRace({ foldCount: 10, firstRoundFoldCount: 1, evaluateBatch: evaluateExactly, evaluateOnFolds })
    : evaluateExactly;
  const { selected } = await sffs.run({ ...context, evaluateBatch });
  return { selected, fitCount: fitKeys.size };
}

it.each([
  [10, 1, [1, 3, 6]],
  [10, 3, [3, 6]],
  [3, 1, [1]],
  [20, 2, [2, 4, 8, 16]],
])(
  'a race over %i folds that starts with %i has rounds that end at %j',
  (foldCount, firstRoundFoldCount, expected) => {
    expect(listRoundEnds({ foldCount, firstRoundFoldCount })).toEqual(expected);
  },
);

it("selects the exact search's features with under a quarter of its fits, for ten seeds", async () => {
  for (const seed of range(10)) {
    const relevant = shuffleArray(range(FEATURE_COUNT).slice(1), createRandom(seed)).slice(0, 6);
    const table = addFoldNoise((features) =>
      sum(
        features.map((feature) =>
          relevant.includes(feature) ? 0.005 * (1 + relevant.indexOf(feature)) : -0.003,
        ),
      ),
    );
    const [exact, raced] = [await runSffs(table, false), await runSffs(table, true)];
    expect(raced.selected).toEqual(exact.selected);
    expect(raced.selected?.features).toHaveLength(7);
    expect(raced.fitCount).toBeLessThan(exact.fitCount / 4);
  }
});

it('retries a feature that was the worst until the feature that it interacts with was added', async () => {
  const table = addFoldNoise((features) => {
    const [has1, has2, has3, has50] = [1, 2, 3, 50].map((feature) => Number(features.includes(feature)));
    return 0.02 * has1 + 0.01 * has2 + 0.005 * has3 + has50 * (has3 ? 0.05 : -0.05) - 0.002 * features.length;
  });
  expect((await runSffs(table, true)).selected?.features).toEqual([0, 1, 2, 3, 50]);
});

it('drops a candidate that fails, whatever its utility would have been', async () => {
  const table = addFoldNoise(
    (features) =>
      0.1 * Number(features.includes(1)) + 0.05 * Number(features.includes(2)) - features.length / 100,
  );
  const { selected } = await runSffs(
    (candidate) => (candidate.features.includes(1) ? undefined : table(candidate)),
    true,
  );
  expect(selected?.features).toEqual([0, 2]);
});
