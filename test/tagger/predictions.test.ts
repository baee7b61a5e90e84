import * as fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { train } from '../../api/index.ts';
import { crf } from '../../shared/learners/crf.ts';
import { range } from '../../shared/statistics/descriptive.ts';
import { createChain } from '../../worker/model/chain.ts';
import { trainStep, type LearnedStep } from '../../worker/model/learned.ts';
import { formatProbability } from '../../worker/model/predictions.ts';
import { pruneDictionaries } from '../../worker/model/prune.ts';
import { concatChunks } from '../readers/support.ts';
import { runCli, writeTestFile } from '../support/cli.ts';
import { generateCorpusDataset } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const ROWS = range(60).map((x) => ({
  x,
  zone: `z${x % 3}`,
  secret: `s${x % 4}`,
  y: x < 30 ? 'a "low"' : 'high',
}));

it('formats a probability like toPrecision and JSON', async () => {
  const probability = fc
    .tuple(fc.integer({ min: 1, max: 1e9 }), fc.nat(40))
    .map(([digits, leadingZeroCount]) => Math.fround(digits / 10 ** (9 + leadingZeroCount)));
  const property = fc.property(
    probability,
    (value) => formatProbability(value) === String(Number(value.toPrecision(6))),
  );
  await fc.assert(property, {
    seed: 1,
    numRuns: 2000,
    examples: [0, 1, 0.5, 0.9999996, 0.09999996, 1e-6, 1e-7].map((value) => [value]),
  });
});

it.each([false, true])(
  'streams JSON equal to the result of predict; probabilities: %s',
  async (probabilities) => {
    const model = await train(ROWS);
    expect(JSON.parse(await concatChunks(model.json(ROWS, { probabilities })))).toEqual(
      await model.predict(ROWS, { probabilities }),
    );
  },
);

it('reports values unseen in training, and stores no values of an unused column', async () => {
  const directory = createTempDirectory();
  await train(ROWS, { features: ['x', 'zone'], model: `${directory}/m` });
  writeTestFile(directory, 'new.csv', 'x,zone\n1,z0\n50,z9\n');
  const { stdout, stderr } = await runCli(directory, 'predict', 'new.csv', '--model', 'm', '--json');
  expect(JSON.parse(stdout)).toMatchObject({
    version: 1,
    labels: ['a "low"', 'high'],
    warnings: [{ code: 'unseen-values' }],
  });
  expect(stderr).toContain('unseen in training, in 1 of 2 rows');
  expect(readFileSync(`${directory}/m`, 'latin1')).not.toContain('"s1"');
});

it('drops the values that a CRF has no weights for, and changes none of its probabilities', async () => {
  const data = generateCorpusDataset({ tokenCount: 2000 });
  const step = await trainStep(data, crf, { features: range(20), settings: crf.resolveSettings({}, data) });
  const [pruned] = pruneDictionaries([step]) as LearnedStep[];
  expect(pruned.features[0].values!.length).toBeLessThan(step.features[0].values!.length);
  const [before, after] = await Promise.all(
    [step, pruned].map(async (modelStep) => (await createChain([modelStep]))(data, true)),
  );
  expect(after).toEqual(before);
});

it('predicts the numbers of a regression model, for rows that lack a target', async () => {
  const model = await train(
    range(200).map((x) => ({ x: x % 50, price: 3 * (x % 50) + 0.5 })),
    { task: 'regression', settings: { alpha: 1e-8 } },
  );
  const path = writeTestFile(createTempDirectory(), 'new.csv', 'id,x\na,10\nb,100\n');
  const { values } = await model.predict(path);
  expect(values).toEqual([expect.closeTo(30.5, 4), expect.closeTo(300.5, 4)]);
  expect(await concatChunks(model.annotate(path))).toBe(
    `id,x,prediction\na,10,${values![0]}\nb,100,${values![1]}\n`,
  );
  expect(JSON.parse(await concatChunks(model.json(path)))).toMatchObject({ values });
  await expect(model.predict(path, { probabilities: true })).rejects.toThrow('predicts numbers');
});
