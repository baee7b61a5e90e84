// The default search, end to end.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { evaluate, InterruptedError, resume, runs, select, tune } from '../../api/index.ts';
import type { SelectOptions } from '../../api/runs.ts';
import { guided } from '../../coordinator/selection/registry.ts';
import { mean, range, sum } from '../../shared/statistics/descriptive.ts';
import { runCli, writeTestFile } from '../support/cli.ts';
import { generateCorpusText } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createStoreOptions, createTable, drawClass, getWarningCodes } from './support.ts';

const RARE_CLASS_PATH = resolve('test/fixtures/inputs/rare.csv');
const linearTable = createTable(800, 40, (x, random) =>
  drawClass(3 * x[7] - 3 * x[21] + 2.5 * x[39], random),
);
const xorTable = createTable(700, 30, (x) => (x[4] * x[19] > 0 ? 'yes' : 'no'));

describe('on a table', () => {
  it.each([undefined, 'accuracy'] as const)("finds a rare class's real columns by %s", async (metric) => {
    expect((await select(RARE_CLASS_PATH, { ...createStoreOptions(), metric })).features).toEqual([
      'age',
      'usage',
      'tenure',
    ]);
  });

  it.each(['guided', 'rfe'] as const)(
    '%s finds planted columns, the same on any number of threads',
    async (search) => {
      const [singleThreaded, twoThreaded] = [
        await select(linearTable, { ...createStoreOptions(), search }),
        await select(linearTable, { ...createStoreOptions(), search, threads: 2 }),
      ];
      expect(singleThreaded.features).toEqual(['x7', 'x21', 'x39']);
      expect(twoThreaded).toMatchObject({
        steps: singleThreaded.steps,
        importance: singleThreaded.importance,
        foldScores: singleThreaded.foldScores,
      });
      expect(singleThreaded.elimination!.order.slice(0, 3).sort()).toEqual(['x21', 'x39', 'x7']);
    },
  );

  it('keeps all columns if each helps', async () => {
    expect(
      (
        await select(
          createTable(1500, 4, (x, random) => drawClass(3 * sum(x), random)),
          createStoreOptions(),
        )
      ).features,
    ).toHaveLength(4);
  });

  it('respects a size limit, fixed features and groups', async () => {
    const { features } = await select(linearTable, {
      ...createStoreOptions(),
      maxFeatures: 4,
      fixed: ['x0'],
      featureGroups: [['x7', 'x8']],
    });
    expect(features).toEqual(['x0', 'x7', 'x8', 'x21']);
  });

  it('floats from an initial subset to the columns that the residuals indicate', async () => {
    const { features, evaluations } = await select(linearTable, { ...createStoreOptions(), start: ['x1'] });
    expect(features).toEqual(['x7', 'x21', 'x39']);
    expect(evaluations.computed).toBeLessThan(20);
  });

  it('tunes k, and finds columns that help only together, with k-NN', async () => {
    const { features, settings, test } = await select(xorTable, {
      ...createStoreOptions(),
      learner: 'knn',
      holdout: 0.25,
    });
    expect(features).toEqual(['x4', 'x19']);
    expect(settings.k).toBeGreaterThan(1);
    expect(test!.figures!['roc-auc']).toBeGreaterThan(0.98);
    expect(
      (await select(xorTable, { ...createStoreOptions(), learner: 'knn', settings: { k: 1 } })).settings.k,
    ).toBe(1);
  });

  it('suggests k-NN only where it is clearly better', async () => {
    expect((await select(xorTable, createStoreOptions())).warnings).toContainEqual({
      code: 'try-knn',
      message: expect.stringContaining('--learner knn') as string,
    });
    expect(getWarningCodes(await select(linearTable, createStoreOptions()))).toEqual([]);
  });

  it.each(['sffs', 'exhaustive'] as const)(
    '%s leaves a plateau of accuracy by a proper score, and takes no constant',
    async (search) => {
      const rows = createTable(1500, 4, (x, random) => drawClass(1.5 * x[3] - 4, random)).map((row) => ({
        same: 1,
        ...row,
      }));
      const result = await select(rows, {
        ...createStoreOptions(),
        search,
        metric: 'accuracy',
        maxFeatures: 2,
      });
      expect(result.features).toEqual(['x3']);
      expect(result.bestPerSize!.flatMap(({ features }) => features)).not.toContain('same');
    },
  );

  it('scores each size without its test rows, and says so when nothing is found', async () => {
    const noiseTable = createTable(90, 300, (_, random) => drawClass(0, random), 3);
    const result = await select(noiseTable, {
      ...createStoreOptions(),
      metric: 'accuracy',
      maxFeatures: 10,
      nested: true,
    });
    expect(result.score).toBeGreaterThan(0.62);
    expect(Math.abs(result.nested!.score - 0.5)).toBeLessThan(0.12);
    expect(result.elimination!.score).toBeLessThan(result.score);
    expect(result.nested!.stability.map(({ feature }) => feature)).toEqual(
      expect.arrayContaining([...result.features]),
    );
    expect(getWarningCodes(result)).toContain('no-better-than-guessing');
    expect(getWarningCodes(await select(noiseTable, createStoreOptions()))).toContain(
      'no-better-than-guessing',
    );
  });

  it('warns of too few test rows if the folds show a significant lead', async () => {
    const weakSignalTable = createTable(1500, 4, (x, random) => drawClass(2 * x[0], random));
    const codes = getWarningCodes(await select(weakSignalTable, { ...createStoreOptions(), holdout: 0.01 }));
    expect(codes).toContain('few-test-rows');
    expect(codes).not.toContain('no-better-than-guessing');
  });
});

it('on a corpus, the guided search scores nearly as well as SFFS with far fewer fits', async () => {
  const path = writeTestFile(
    createTempDirectory(),
    'corpus',
    generateCorpusText({ tokenCount: 3000, seed: 5 }),
  );
  const options = { folds: 4, maxFeatures: 14 };
  const [shortlisted, exact] = [
    await select(path, { ...createStoreOptions(), ...options }),
    await select(path, { ...createStoreOptions(), ...options, search: 'sffs' }),
  ];
  expect(shortlisted.score).toBeGreaterThan(exact.score - 0.02);
  expect(shortlisted.evaluations.computed).toBeLessThan(exact.evaluations.computed / 3);
});

describe('after an interruption', () => {
  async function interruptSearch(store: { db: string }, search: 'guided' | 'sffs'): Promise<string> {
    const controller = new AbortController();
    const onProgress: SelectOptions['onProgress'] = (event) =>
      event.type === 'step' && event.number === 2 && controller.abort();
    const error: unknown = await select(linearTable, {
      ...store,
      search,
      signal: controller.signal,
      onProgress,
    }).catch((reason: unknown) => reason);
    return (error as InterruptedError).run!;
  }

  it.each(['guided', 'sffs'] as const)(
    'the best so far of %s can be accepted, and the run still finished',
    async (search) => {
      const store = createStoreOptions();
      const run = await interruptSearch(store, search);
      const accepted = await resume({ ...store, accept: true });
      expect(accepted).toMatchObject({ stoppedBy: 'user', evaluations: { computed: 0 } });
      expect(accepted.features).toHaveLength(search === 'sffs' ? 2 : 32);
      expect(runs(store).map(({ status }) => status)).toEqual(['finished', 'interrupted']);
      expect((await resume({ ...store, run })).steps).toEqual(
        (await select(linearTable, { ...createStoreOptions(), search })).steps,
      );
    },
  );

  it('a new budget makes a new run, from the same scores', async () => {
    const store = createStoreOptions();
    const run = await interruptSearch(store, 'sffs');
    const longer = await resume({ ...store, maxEvaluations: 100 });
    expect(longer.stoppedBy).toBe('evaluations');
    // The first two steps tried 40 and 39 candidates.
    expect(longer.evaluations.cached).toBeGreaterThanOrEqual(79);
    expect(longer.evaluations.computed).toBeGreaterThan(0);
    expect(longer.run).not.toBe(run);
  });
});

describe('a result', () => {
  it("has the all-features and no-skill baselines, and each feature's importance", async () => {
    const store = createStoreOptions();
    const { baselines, importance, score, features, figures } = await select(linearTable, store);
    const evaluateFeatures = async (names?: readonly string[]): Promise<number> =>
      (await evaluate(linearTable, { ...store, metric: 'brier', features: names })).score;
    expect(baselines!.all!.score).toBeCloseTo(await evaluateFeatures(), 6);
    expect(baselines!.guess).toMatchObject({
      score: expect.closeTo(0.25, 2) as number,
      figures: { 'roc-auc': 0.5 },
    });
    expect(Object.keys(figures!)).toEqual(
      expect.arrayContaining(['accuracy', 'roc-auc', 'precision', 'recall']),
    );
    expect(importance!.map(({ feature, effect }) => [feature, effect!.direction]).sort()).toEqual([
      ['x21', 'lowers'],
      ['x39', 'raises'],
      ['x7', 'raises'],
    ]);
    for (const { feature, loss, low, high } of importance!) {
      expect(loss).toBeCloseTo(
        (await evaluateFeatures(features.filter((other) => other !== feature))) - score,
        10,
      );
      expect([0 < low, low < loss, loss < high]).toEqual([true, true, true]);
    }
  });

  it('has the 95% jackknife interval of its test score, from 30 blocks of rows', async () => {
    const predictions = join(createTempDirectory(), 'predictions.tsv');
    const { test } = await evaluate(linearTable, { ...createStoreOptions(), holdout: 0.5, predictions });
    const lines = readFileSync(predictions, 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split('\t'));
    const isCorrect = lines.map((cells) => Number(cells[1] === cells.at(-1)));
    const jackknifeScores = range(30).map((block) => mean(isCorrect.filter((_, row) => row % 30 !== block)));
    const sumOfSquares = sum(jackknifeScores.map((score) => (score - mean(jackknifeScores)) ** 2));
    // The 97.5% quantile of Student's t with 29 degrees of freedom.
    const margin = 2.045229642 * Math.sqrt((29 / 30) * sumOfSquares);
    expect(test!.interval).toEqual(
      [-margin, margin].map((offset) => expect.closeTo(mean(isCorrect) + offset, 9) as number),
    );
    const binomialMargin = 1.96 * Math.sqrt((test!.score * (1 - test!.score)) / 400);
    expect(margin / binomialMargin).toBeCloseTo(1.12, 2);
  });

  it('is not reused by another version of the strategy, although its fold scores are', async () => {
    const store = createStoreOptions();
    const first = await select(linearTable, store);
    expect((await select(linearTable, store)).run).toBe(first.run);
    using _ = vi.spyOn(guided, 'version', 'get').mockReturnValue(guided.version + 1);
    const second = await select(linearTable, store);
    expect(second.run).not.toBe(first.run);
    expect(second).toMatchObject({ features: first.features, evaluations: { computed: 0 } });
    expect(runs(store)).toHaveLength(2);
  });

  it('says when it is worse than all features', async () => {
    const { stdout } = await runCli(
      createTempDirectory(),
      'evaluate',
      resolve('examples/pumps.csv'),
      '--features',
      'vibration',
    );
    expect(stdout).toMatch(
      /^Cross-validated +accuracy +roc-auc +precision +recall\nThis feature .*\nAll features .*\nGuessing/m,
    );
    expect(stdout).toContain('This is worse than using all features');
  });

  it('of tune is never below the defaults', async () => {
    const tuned = await tune(linearTable, { ...createStoreOptions(), grid: { C: [1e-4, 1e-3] } });
    expect(tuned).toMatchObject({ settings: { C: 1 }, score: tuned.baselines!.defaults!.score });
  });

  it('warns of a column that leaks the target', async () => {
    const leakingTable = linearTable.map((row, index) => ({
      refund: row.y === 'yes' ? 10 + (index % 70) : 0,
      ...row,
    }));
    const { warnings } = await evaluate(leakingTable, createStoreOptions());
    expect(warnings).toEqual([
      { code: 'leaking-column', message: expect.stringMatching(/^"refund" alone/) as string },
    ]);
  });
});
