import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, loadModel, results, resume, score, select, train, tune } from '../../api/index.ts';
import { runCli, writeTestFile } from '../support/cli.ts';
import { createWorkspace, FEATURES, readPredictions } from './support.ts';

const STAGE_OPTIONS = { task: 'predicted-chunks', seedLists: ['training'], rules: 'dutch' } as const;

describe('the tasks', () => {
  it('chunking predicts B, I and O, and its results are listed separately from those with entity types', async () => {
    const { train: data, directory, session } = createWorkspace();
    const predictions = join(directory, 'predictions');
    const options = { ...session, features: FEATURES, folds: 3 };
    const oneStepResult = await evaluate(data, options);
    const chunkingResult = await evaluate(data, {
      ...options,
      task: 'chunking',
      seedLists: ['training'],
      predictions,
    });
    expect(new Set(readPredictions(predictions))).toEqual(new Set('BIO'));
    expect(chunkingResult.features).toContain('seed_PER');
    expect(chunkingResult.score).toBeGreaterThan(oneStepResult.score);
    expect(results(session).results.map(({ run }) => run)).toEqual([chunkingResult.run]);
  });

  it('a perfect-chunks score is labelled as a ceiling in every output', async () => {
    const { directory, session } = createWorkspace();
    const flags = ['train.conll', '--task', 'perfect-chunks', '--features', FEATURES.join(), '--folds', '2'];
    for (const command of [['evaluate', ...flags, '--threads', '1'], ['runs'], ['results']])
      expect((await runCli(directory, ...command, '--db', session.db)).stdout).toMatch(/\(ceiling\)/);
    expect(await resume(session)).toMatchObject({ task: 'perfect-chunks', ceiling: true });
    await expect(train(join(directory, 'train.conll'), { db: session.db, run: true })).rejects.toThrow(
      /train does not support --task perfect-chunks/,
    );
  });

  it('can be tuned, and searched with seed lists among the candidate features', async () => {
    const { train: data, session } = createWorkspace();
    const options = { ...session, ...STAGE_OPTIONS, features: FEATURES, folds: 2 };
    const selection = await select(data, { ...options, fixed: [], maxFeatures: 3, nested: 2 });
    expect(selection.features).toContain('chunkTag');
    expect(results({ ...session, with: ['seed_LOC'] }).results).not.toEqual([]);
    expect(selection.nested!.score).toBeGreaterThan(0.3);
    const tuningResult = await tune(data, { ...options, stack: true, grid: { C: [1e-5, 1] } });
    expect(tuningResult.settings).toEqual({ C: 1 });
  });

  it.each([
    [{ chunker: {} }, /needs --task predicted-chunks/],
    [{ firstStage: {} }, /needs --stack/],
    [{ rules: 'dutch', metric: 'log-loss' }, /cannot measure them/],
    [
      { task: 'chunking', columns: ['word', 'class', 'tag'] as string[], target: 'class' },
      /needs tags that mark entities/,
    ],
    [{ seedLists: ['nowhere.txt'] }, /Cannot read nowhere.txt/],
  ] as const)('reject %j', async (options, message) => {
    const { train: data, session } = createWorkspace();
    await expect(evaluate(data, { ...session, ...options })).rejects.toThrow(message);
  });

  it('reject a table, and a test set that is also the development set', async () => {
    const { train: data, test, session } = createWorkspace();
    await expect(evaluate('examples/pumps.csv', { ...session, stack: true })).rejects.toThrow(
      /--stack needs a corpus/,
    );
    await expect(evaluate(data, { ...session, test, dev: test })).rejects.toThrow(
      /would bias the test score/,
    );
  });
});

describe('a model', () => {
  it.each([
    { ...STAGE_OPTIONS, learner: 'maxent', stack: 'gold' },
    { ...STAGE_OPTIONS, learner: 'knn', stack: 'predicted' },
    { task: 'chunking', seedLists: ['training'], stack: 'gold', rules: 'dutch' },
  ] as const)(
    "reproduces the run's predictions when trained from options or from the run, with %j",
    async (stages) => {
      const { train: data, dev, test, directory, session } = createWorkspace();
      const [predictions, model] = [join(directory, 'predictions'), join(directory, 'model')];
      const seedLists = [...stages.seedLists, writeTestFile(directory, 'custom.txt', 'The\nof the\n')];
      const options = { ...stages, seedLists, features: FEATURES, dev };
      const result = await evaluate(data, { ...session, ...options, test, predictions });
      expect((await score(predictions)).f1).toBeCloseTo(result.score, 12);
      const keptRuleNames = result.rules!.verdicts.flatMap(({ name, kept }) => (kept ? name : []));
      for (const source of [options, { db: session.db, run: result.run }]) {
        await train(data, { ...source, model });
        const loaded = await loadModel(model);
        expect(loaded.summary.rules).toEqual(keptRuleNames);
        expect((await loaded.predict(test)).labels).toEqual(readPredictions(predictions));
      }
    },
  );

  it('applies a rule about parts of speech to plain text', async () => {
    const { train: data, directory } = createWorkspace();
    const rules = writeTestFile(
      directory,
      'r.yaml',
      'rules: [{name: stop, always: true, match: [{pos: Punc, set: B-MISC}]}]',
    );
    const model = await train(data, { features: FEATURES, rules });
    expect((await model.predict({ text: 'The of the.' })).labels).toEqual(['O', 'O', 'O', 'B-MISC']);
  });
});
