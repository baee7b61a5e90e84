// The commands that compute. Like all commands, they import the library only when they run, which keeps --help fast.
import type { Command } from 'commander';
import { SCORING_COMMANDS } from '../../shared/options/option.ts';
import { addCommand } from '../flags.ts';

const DESCRIPTIONS = {
  select: 'search for the best feature subset',
  tune: "search the learner's settings by progressive sampling",
  evaluate: 'cross-validate one subset and its settings',
};
const EXAMPLES = {
  select: [
    'data.csv --holdout 0.2',
    'data.csv --target churn --max-features 10 --out few.csv',
    'data.csv --learner python:lightgbm.LGBMClassifier',
    'train.conll --test test.conll',
  ],
  tune: ['data.csv --learner knn', 'data.csv --grid C=0.1,1,10'],
  evaluate: ['data.csv --features age,usage', 'train.conll --preset best'],
};
const DATA_ARGUMENT = { '<data>': 'a CoNLL corpus or a table' };
const importActions = (): Promise<typeof import('../run-actions.ts')> => import('../run-actions.ts');

export function addRunCommands(program: Command): void {
  for (const name of SCORING_COMMANDS) {
    addCommand(program, name, {
      description: DESCRIPTIONS[name],
      examples: EXAMPLES[name],
      arguments: DATA_ARGUMENT,
      action: async ([data], options, output) =>
        (await importActions()).startRun(name, data, options, output),
    });
  }
  addCommand(program, 'resume', {
    description: 'continue a run',
    arguments: { '[run]': "the run's id (default: the latest unfinished run)" },
    action: async ([run], options, output) => (await importActions()).resumeRun({ ...options, run }, output),
  });
  addCommand(program, 'experiment', {
    description: 'run the stages that a YAML file describes',
    arguments: { '<file>': 'the experiment; examples/thesis.yaml is one' },
    action: async ([file], options, output) => (await importActions()).runExperiment(file, options, output),
  });
  addCommand(program, 'train', {
    description: 'train a model on all the data',
    examples: ['data.csv --run --model my.model', 'train.conll --preset best --model tagger.model'],
    arguments: DATA_ARGUMENT,
    action: async ([data], options, output) => (await importActions()).trainModel(data, options, output),
  });
}
