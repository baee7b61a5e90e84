import { copyFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { evaluate, experiment, InterruptedError, resume, runs, type ProgressEvent } from '../../api/index.ts';
import { readExperiment } from '../../coordinator/experiment/file.ts';
import { prepareExperiment } from '../../coordinator/experiment/run.ts';
import { runCli, writeTestFile } from '../support/cli.ts';
import { createWorkspace } from './support.ts';

const DATA_FILES_YAML = 'train: train.conll\ndev: dev.conll\ntest: test.conll\n';
const EXPERIMENT_YAML = `${DATA_FILES_YAML}reference: paper
defaults: { folds: 2 }
stages:
  - { name: select, command: select, features: [firstCap_FOCUS, suffix_FOCUS], fixed: word_FOCUS }
  - { name: knn, from: select, timbl: -k3, heading: Neighbours, reference: { test: 50 } }
  - { name: oracle, from: select, task: perfect-chunks }
  - { name: stacked, from: knn, stack: gold, firstStage: knn }
`;

describe('an experiment', () => {
  it('runs the bundled example, and computes nothing the second time', async () => {
    const { session } = createWorkspace();
    const first = await experiment('examples/synthetic.yaml', session);
    const second = await experiment('examples/synthetic.yaml', session);
    expect(first.evaluations.computed).toBeGreaterThan(first.stages.length);
    expect(second.evaluations.computed).toBe(0);
    expect(second.stages.map(({ score }) => score)).toEqual(first.stages.map(({ score }) => score));
  });

  it("passes a stage's best candidate to later stages, and scores a stage as `evaluate` does", async () => {
    const { directory, session, train, dev, test } = createWorkspace();
    const [selectStage, knnStage, , stackedStage] = (
      await experiment(writeTestFile(directory, 'e.yaml', EXPERIMENT_YAML), session)
    ).stages;
    const evaluated = await evaluate(train, {
      ...session,
      features: selectStage.features,
      timbl: '-k3',
      folds: 2,
      dev,
      test,
    });
    expect(knnStage).toMatchObject({
      learner: 'knn',
      score: evaluated.score,
      development: evaluated.development,
    });
    // A stage on a feature subset omits the all-features baseline from its plan, so its run id differs from that of
    // `evaluate`. The two runs share their fits.
    expect(knnStage.baselines?.all).toBeUndefined();
    expect(evaluated.baselines?.all).toBeDefined();
    expect(evaluated.evaluations).toEqual({ computed: 0, cached: 2 });
    // The first stage reuses the dev and test fits of `knn`.
    expect(stackedStage).toMatchObject({
      settings: knnStage.settings,
      evaluations: { computed: 2, cached: 2 },
    });
  });

  it('gives a stage on all features the run id that `evaluate` gives it', async () => {
    const { directory, session, train, dev, test } = createWorkspace();
    const path = writeTestFile(
      directory,
      'e.yaml',
      `${DATA_FILES_YAML}stages:\n  - { name: all, timbl: -k3, folds: 2 }\n`,
    );
    const [stage] = (await experiment(path, session)).stages;
    const { run, score, development } = await evaluate(train, {
      ...session,
      timbl: '-k3',
      folds: 2,
      dev,
      test,
    });
    expect(stage).toMatchObject({ run, score, development });
  });

  it('is finished by `resume`, and prints its tables', async () => {
    const { directory, session } = createWorkspace();
    const path = writeTestFile(directory, 'e.yaml', EXPERIMENT_YAML);
    const controller = new AbortController();
    const onProgress = (event: ProgressEvent): void =>
      void (event.type === 'stage' && event.name === 'knn' && controller.abort());
    await expect(experiment(path, { ...session, signal: controller.signal, onProgress })).rejects.toThrow(
      InterruptedError,
    );
    expect(runs(session).map(({ status }) => status)).toEqual(['interrupted', 'interrupted', 'finished']);
    const { stages } = (await resume(session)).experiment!;
    expect(stages.map(({ name }) => name)).toEqual(['select', 'knn', 'oracle', 'stacked']);

    const { stdout } = await runCli(directory, 'experiment', 'e.yaml', '--db', session.db, '--threads', '1');
    expect(stdout).toMatch(/^Neighbours\n\nstage +learner +metric +dev +test +paper +gap +run$/m);
    expect(stdout).toMatch(new RegExp(`^knn .* ${(stages[1].score * 100).toFixed(2)} +50.00 +[-+]`, 'm'));
    expect(stdout).toMatch(/^oracle \(ceiling\)/m);
    expect(stdout).toMatch(/4 stages: 0 evaluations computed/);
  });

  it.each([
    ['  - name: a\n    comand: tune', /e.yaml:6: Unknown key "comand". Did you mean "command"/],
    ['  - name: a\n    folds: many', /:6: "folds" must be an integer/],
    ['  - name: a\n    task: chunks', /:6: "task" must be one of .*one-step, chunking/],
    ['  - name: a\n  - name: a', /:6: two stages are named "a"/],
    ['  - name: a\n    from: b\n  - name: b', /:6: Unknown earlier stage "b"/],
    ['  - name: a\n    race: true', /:6: "race" has no effect/],
    ['  - name: a\n  - name: b\n    features: sufix_L1', /:6: in the stage "b": Unknown feature "sufix_L1"/],
    [
      '  - name: a\n  - {name: b, task: predicted-chunks, chunker: a}',
      /:6: .*"a" must have .* the task chunking/,
    ],
    ['  []', /:4: "stages" is empty/],
  ])('is rejected before any run, with the line number of the error: %j', async (stages, message) => {
    const { directory } = createWorkspace();
    const experimentPromise = readExperiment(
      writeTestFile(directory, 'e.yaml', `${DATA_FILES_YAML}stages:\n${stages}`),
    );
    await expect(
      experimentPromise.then((parsedExperiment) => prepareExperiment(parsedExperiment, undefined)),
    ).rejects.toThrow(message);
  });

  it('tunes the stages that have settings if `retune` is set', async () => {
    const { stages } = await readExperiment(
      writeTestFile(createWorkspace().directory, 'e.yaml', `retune: true\n${EXPERIMENT_YAML}`),
    );
    expect(stages.map(({ command }) => command)).toEqual(['select', 'tune', 'evaluate', 'evaluate']);
    expect(stages[1].options).toEqual({ folds: 2, learner: 'knn' });
  });

  it('plans the thesis experiment, given a directory with its three data files', async () => {
    const { directory, train, dev, test } = createWorkspace();
    const parsedExperiment = await readExperiment(resolve('examples/thesis.yaml'), directory);
    await expect(prepareExperiment(parsedExperiment, undefined)).rejects.toThrow(
      /ned.train, which does not exist. --data/,
    );
    for (const [name, path] of Object.entries({ train, testa: dev, testb: test }))
      copyFileSync(path, join(directory, `ned.${name}`));
    const { stages } = (await prepareExperiment(parsedExperiment, undefined)).experiment;
    // Tables 5.2 to 5.5, and the control.
    expect(stages.filter(({ reference }) => reference?.test)).toHaveLength(10 + 10 + 2 + 2 + 8);
  });
});
