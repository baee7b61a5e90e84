// The library. docs/library.md shows it in use.
import { checkOptions } from '../shared/options/index.ts';
import type { CommandName } from '../shared/options/option.ts';

import * as files from './files.ts';
import * as maintenance from './maintenance.ts';
import * as models from './models.ts';
import * as queries from './queries.ts';
import * as runCommands from './runs.ts';
import * as training from './train.ts';

/** Wraps `handler` so that its argument at `optionsIndex` is first validated as the options of `command`. */
function addOptionCheck<Args extends unknown[], Result>(
  command: CommandName,
  handler: (...args: Args) => Result,
  optionsIndex: number,
): typeof handler {
  return (...args) => {
    checkOptions(command, args[optionsIndex]);
    return handler(...args);
  };
}

/** As `addOptionCheck`, but invalid options reject the promise instead of throwing. */
function addAsyncOptionCheck<Args extends unknown[], Result>(
  command: CommandName,
  handler: (...args: Args) => Promise<Result>,
  optionsIndex: number,
): typeof handler {
  return async (...args) => addOptionCheck(command, handler, optionsIndex)(...args);
}

export const select: typeof runCommands.select = addAsyncOptionCheck('select', runCommands.select, 1);
export const tune: typeof runCommands.tune = addAsyncOptionCheck('tune', runCommands.tune, 1);
export const evaluate: typeof runCommands.evaluate = addAsyncOptionCheck('evaluate', runCommands.evaluate, 1);
export const resume: typeof runCommands.resume = addAsyncOptionCheck('resume', runCommands.resume, 0);
export const experiment: typeof runCommands.experiment = addAsyncOptionCheck(
  'experiment',
  runCommands.experiment,
  1,
);
export const runs: typeof queries.runs = addOptionCheck('runs', queries.runs, 0);
export const results: typeof queries.results = addOptionCheck('results', queries.results, 0);
export const compare: typeof queries.compare = addAsyncOptionCheck('compare', queries.compare, 2);
export const report: typeof queries.report = addAsyncOptionCheck('report', queries.report, 0);
export const runSizes: typeof maintenance.runSizes = addOptionCheck('runs', maintenance.runSizes, 0);
export const deleteRun: typeof maintenance.deleteRun = addOptionCheck('delete', maintenance.deleteRun, 1);
export const merge: typeof maintenance.merge = addOptionCheck('merge', maintenance.merge, 1);
export const train: typeof training.train = addAsyncOptionCheck('train', training.train, 1);
export const predict: typeof models.predict = addAsyncOptionCheck('predict', models.predict, 1);
export const score: typeof files.score = addAsyncOptionCheck('score', files.score, 1);
export const exportFeatures: typeof files.exportFeatures = addAsyncOptionCheck(
  'features',
  files.exportFeatures,
  1,
);
export { FeatfarmError, InputError, InterruptedError } from '../shared/errors.ts';
export { loadModel } from './models.ts';
export type * from './types.ts';
