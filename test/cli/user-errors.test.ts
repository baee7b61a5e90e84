// Common user errors, each of which must cause an error or a warning.
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import {
  evaluate,
  exportFeatures,
  InputError,
  predict,
  results,
  resume,
  select,
  train,
  type SelectOptions,
} from '../../api/index.ts';
import { writeTestFile } from '../support/cli.ts';
import { generateCorpusText, generateTableCsv } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const rows = Array.from({ length: 60 }, (_, index) => ({
  x: index % 7,
  ward: `w${index % 6}`,
  fold: index % 4,
  label: index % 7 < 3 ? 'low' : 'high',
}));

function createStoreOptions(): SelectOptions {
  return { db: join(createTempDirectory(), 'store.db'), threads: 1 };
}

async function collectWarnings(options: SelectOptions): Promise<string> {
  const warnings: string[] = [];
  await evaluate(rows, {
    ...createStoreOptions(),
    ...options,
    onProgress: (event) => event.type === 'data' && warnings.push(...event.notes),
  });
  // `label` is a function of `x`, so every run warns about that.
  return warnings.filter((warning) => !warning.includes('alone predicts')).join('\n');
}

describe('options from JavaScript', () => {
  it.each([
    [{ maxfeatures: 1 }, 'Did you mean "maxFeatures"?'],
    [{ set: { C: 3 } }, 'is called "settings"'],
    [{ features: 'x,ward' }, '"features" must be an array of strings'],
    [{ featureGroups: ['x', 'ward'] }, 'must be an array of arrays'],
    [{ race: 'false' }, '"race" must be true or false'],
    [{ folds: '3' }, '"folds" must be an integer'],
    [{ joint: true, grid: [1, 10] }, 'a list of settings objects'],
    [{ model: 'x.model' }, 'does not apply to select, only to train, predict'],
    [{ out: 'same.csv', predictions: './same.csv' }, 'name the same file'],
    [{ group: 'ward', foldColumn: 'fold' }, 'puts the group "w0" in several folds'],
  ])('rejects %o', async (options, message) => {
    const promise = select(rows, { ...createStoreOptions(), ...(options as object) });
    await expect(promise).rejects.toThrow(InputError);
    await expect(promise).rejects.toThrow(message);
  });

  it('rejects an id instead of the options, and a missing model', async () => {
    expect(() => results('3fa')).toThrow('must be an object');
    await expect(predict(rows, {} as never)).rejects.toThrow('"model" is required');
  });
});

describe('classes', () => {
  it('must be two or more', async () => {
    const singleClassRows = rows.map((row) => ({ ...row, label: 'low' }));
    await expect(select(singleClassRows, createStoreOptions())).rejects.toThrow(
      '"label" has a single class, "low"',
    );
  });

  it('with fewer rows than folds cause a warning for f1, and an error for roc-auc', async () => {
    expect(await collectWarnings({ metric: 'f1', folds: 30 })).toContain('distorts the mean f1');
    expect(await collectWarnings({ metric: 'f1', folds: 20 })).toBe('');
    await expect(collectWarnings({ metric: 'roc-auc', folds: 30 })).rejects.toThrow(InputError);
  });
});

it('an export warns about the rows that it omits', async () => {
  const onProgress = vi.fn();
  await exportFeatures([...rows, { x: 1 }], { out: join(createTempDirectory(), 'out.csv'), onProgress });
  expect(JSON.stringify(onProgress.mock.calls)).toContain('Dropped 1 row');
});

it('train prefers the latest run on its own file to a later run on another', async () => {
  const [options, path] = [
    createStoreOptions(),
    writeTestFile(createTempDirectory(), 'own.csv', generateTableCsv({ rowCount: 60, numericCount: 3 })),
  ];
  await evaluate(path, { ...options, features: ['n1'] });
  await evaluate(rows, options);
  expect((await train(path, { db: options.db, run: true })).summary.features).toEqual(['n1']);
});

it("warns that a corpus's tags become features when another column is the target", async () => {
  const [onProgress, path] = [
    vi.fn(),
    writeTestFile(createTempDirectory(), 'train.conll', generateCorpusText({ tokenCount: 200 })),
  ];
  await exportFeatures(path, { target: 'pos', out: `${path}.csv`, onProgress });
  expect(JSON.stringify(onProgress.mock.calls)).toContain('add --ignore tag');
});

it.each([{ maxSeconds: 1e-6 }, { maxEvaluations: 1 }])(
  'a backward search stops at the budget %o even above maxFeatures',
  async (budget) => {
    const search = select(rows, { ...createStoreOptions(), ...budget, search: 'sbs', maxFeatures: 1 });
    await expect(search).rejects.toThrow('was exhausted at 3 features, above --max-features 1');
  },
);

it('resume skips a run that failed before its first score', async () => {
  const [options, controller] = [createStoreOptions(), new AbortController()];
  const onProgress: SelectOptions['onProgress'] = ({ type }) => type === 'step' && controller.abort();
  await expect(select(rows, { ...options, signal: controller.signal, onProgress })).rejects.toThrow(
    'interrupted',
  );
  await expect(select(rows.slice(0, 11), { ...options, nested: 2 })).rejects.toThrow('Cannot make 10 folds');
  expect((await resume(options)).rows).toBe(60);
});

describe('test rows', () => {
  it('are whole folds of a fold column when held out', async () => {
    const { test } = await evaluate(rows, { ...createStoreOptions(), foldColumn: 'ward', holdout: 0.25 });
    expect(test!.rows % 10).toBe(0);
  });

  it('get a warning if they have other classes, or are the training rows', async () => {
    expect(await collectWarnings({ test: [{ ...rows[0], label: 'LOW' }] })).toContain('lacks: "LOW"');
    expect(await collectWarnings({ test: rows })).toContain('seems to be the training data');
    expect(await collectWarnings({ test: rows.slice(1) })).toBe('');
  });
});
