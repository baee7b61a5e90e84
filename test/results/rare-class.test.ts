// Thresholds, class weights and probabilities.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, loadModel, score, train } from '../../api/index.ts';
import { findMetric } from '../../shared/metrics/metrics.ts';
import { findBestThreshold } from '../../shared/metrics/threshold.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createStoreOptions, createTable, drawClass, getWarningCodes, type Row } from './support.ts';

const rows = createTable(1200, 3, (x, random) => drawClass(2.5 * x[0] - 3.5, random));

function readPredictions(path: string): { gold: string; probability: number; predicted: string }[] {
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split('\t'))
    .map(([, gold, , yes, predicted]) => ({ gold, probability: Number(yes.replace('yes=', '')), predicted }));
}

describe('a rare class', () => {
  it('is never predicted at threshold 0.5, and the warning names remedies that work', async () => {
    const defaultResult = await evaluate(rows, { ...createStoreOptions(), metric: 'f1' });
    expect(defaultResult.score).toBe(0);
    expect(getWarningCodes(defaultResult)).toContain('finds-no-positives');
    for (const remedy of [{ threshold: 'auto' }, { classWeight: 'balanced' }] as const)
      expect(
        (await evaluate(rows, { ...createStoreOptions(), metric: 'f1', ...remedy })).score,
      ).toBeGreaterThan(0.2);
  });

  it('has out-of-fold probabilities in the predictions file, which match the threshold', async () => {
    const predictions = join(createTempDirectory(), 'out');
    const result = await evaluate(rows, { ...createStoreOptions(), threshold: 0.1, predictions });
    const lines = readPredictions(predictions);
    expect(lines.map(({ predicted }) => predicted)).toEqual(
      lines.map(({ probability }) => (probability >= 0.1 ? 'yes' : 'no')),
    );
    expect(
      mean(lines.map(({ gold, probability }) => (Number(gold === 'yes') - probability) ** 2)),
    ).toBeCloseTo(result.figures!.brier, 5);
    expect((await score(predictions)).accuracy).toBeCloseTo(result.score, 10);
  });

  it("keeps a fold's labels out of that fold's threshold", async () => {
    const predictFirstFold = async (table: Row[]): Promise<string[]> => {
      const predictions = join(createTempDirectory(), 'out');
      await evaluate(
        table.map((row, index) => ({ fold: index % 3, ...row })),
        { ...createStoreOptions(), foldColumn: 'fold', threshold: 'auto', positive: 'yes', predictions },
      );
      return readPredictions(predictions).flatMap(({ predicted }, index) =>
        index % 3 === 0 ? predicted : [],
      );
    };
    const flipped = rows.map((row, index) =>
      index % 3 === 0 ? { ...row, y: row.y === 'yes' ? 'no' : 'yes' } : row,
    );
    expect(await predictFirstFold(flipped)).toEqual(await predictFirstFold(rows));
  });

  it('stores the threshold that evaluate reports in the model', async () => {
    const [store, model] = [createStoreOptions(), join(createTempDirectory(), 'model')];
    const { threshold } = await evaluate(rows, { ...store, threshold: 'auto' });
    await train(rows, { ...store, threshold: 'auto', model });
    const { labels, probabilities } = await (await loadModel(model)).predict(rows, { probabilities: true });
    expect(labels).toEqual(probabilities!.map(({ yes }) => (yes >= threshold! ? 'yes' : 'no')));
    expect(labels).toContain('yes');
  });

  it("gets the same model from --class-weight as from scikit-learn's balanced row weights", async () => {
    const positiveFraction = mean(rows.map(({ y }) => Number(y === 'yes')));
    const weighted = rows.map((row) => ({
      weight: 0.5 / (row.y === 'yes' ? positiveFraction : 1 - positiveFraction),
      ...row,
    }));
    const models = [
      await train(rows, { classWeight: 'balanced' }),
      await train(weighted, { weight: 'weight' }),
    ];
    const [actual, expected] = await Promise.all(
      models.map((model) => model.predict(rows.slice(0, 20), { probabilities: true })),
    );
    actual.probabilities!.forEach(({ yes }, row) =>
      expect(yes).toBeCloseTo(expected.probabilities![row].yes, 4),
    );
  });

  it('gets the threshold that maximizes the metric', () => {
    const points = [
      [0.9, 1, 0],
      [0.7, 1, 2],
      [0.4, 3, 2],
      [0.2, 3, 9],
    ].map(([probability, positives, negatives]) => ({ probability, positives, negatives }));
    expect([
      findBestThreshold(findMetric('f1'), points),
      findBestThreshold(findMetric('precision'), points),
    ]).toEqual([expect.closeTo(0.3), 0.8]);
  });
});
