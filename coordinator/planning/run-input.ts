// Turns a user's source and options into a run's complete input.
import type { Dataset } from '../../shared/data/dataset.ts';
import type { Source } from '../../shared/data/source.ts';
import { InputError } from '../../shared/errors.ts';
import { WORD_FEATURE } from '../../shared/features/window.ts';
import type { LoadedDataset } from '../../shared/io/types.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import { getPackedDataset } from '../evaluation/fold.ts';
import { findLeaks } from './leaks.ts';
import type { RunOptions } from './options.ts';
import { findRowNumberGaps, locateSource, planOutputs, type Origin } from './origin.ts';
import { createPlan, type Command, type Plan } from './plan.ts';
import { readData, readHeldOutData, reportDataSummary, withPreset } from './read.ts';
import { listRequiredFeatures, planStages, type StagedData } from './stages.ts';
import { checkRareClass, checkTarget, getDatasetWarnings, groupDuplicateRows } from './target.ts';

/** A run's input. All fields are persisted with the run. */
export interface RunInput {
  /** Present if the run was read from the store. */
  readonly id?: string;
  readonly plan: Plan;
  readonly data: Dataset;
  readonly test?: Dataset;
  readonly dev?: Dataset;
  readonly origin: Origin;
}

/**
 * The plan, and the data with only the columns that the plan reads. Other columns are neither stored nor sent to
 * workers.
 */
export async function planData(
  command: Command,
  loaded: LoadedDataset,
  userOptions: RunOptions,
): Promise<Pick<RunInput, 'plan' | 'data'> & Pick<StagedData, 'warnings'>> {
  const options = withPreset(userOptions);
  if (options.test !== undefined && options.holdout !== undefined)
    throw new InputError('--test and --holdout are mutually exclusive');
  checkTarget(loaded.data);
  const grouped = groupDuplicateRows(loaded.data);
  const staged = await planStages({ ...loaded, data: grouped.data }, options);
  const plan = createPlan(command, staged, options);
  const requiredFeatures = listRequiredFeatures({ ...plan, features: plan.allFeatures ?? plan.features });
  const plannedFeatures = new Set(plan.features);
  const leaks = findLeaks({
    ...loaded.data,
    columns: loaded.data.columns.filter(({ name }) => plannedFeatures.has(name)),
  });
  if (loaded.schema.kind === 'corpus') requiredFeatures.add(WORD_FEATURE);
  const columns = staged.data.columns.filter(({ name }) => requiredFeatures.has(name));
  return {
    plan,
    data: { ...staged.data, columns },
    warnings: [...grouped.warnings, ...staged.warnings, ...leaks],
  };
}

/** `preloaded` is the data of `source`, if it has already been read and reported. */
export async function planRun(
  command: Command,
  source: Source,
  options: RunOptions,
  preloaded?: LoadedDataset,
): Promise<RunInput> {
  const loaded = preloaded ?? (await readData(source, options));
  if (!preloaded) reportDataSummary(options, loaded);
  const { schema } = loaded;
  const { plan, data, warnings: planWarnings } = await planData(command, loaded, options);
  const outputs = await planOutputs(source, schema, options);
  const test = await mapOptional(options.test, (rows) => readHeldOutData(rows, loaded, data, options));
  const dev = await mapOptional(options.dev, (rows) => readHeldOutData(rows, loaded, data, options));
  if (dev && test && getPackedDataset(dev.data).hash === getPackedDataset(test.data).hash)
    throw new InputError('--dev and --test contain identical data, which would bias the test score');
  const isHeldOutOnly = command === 'evaluate' && (test ?? plan.holdout) !== undefined;
  const warnings = [
    ...planWarnings,
    ...(isHeldOutOnly ? [] : checkRareClass(plan, data)),
    ...(test ? [...test.warnings, ...getDatasetWarnings('test set', test.data, data)] : []),
    ...(dev ? [...dev.warnings, ...getDatasetWarnings('development set', dev.data, data)] : []),
  ];
  reportDataSummary(options, { warnings });
  const origin: Origin = {
    ...locateSource(source),
    schema,
    warnings: [...loaded.warnings, ...warnings],
    foldNames: loaded.foldNames,
    guessedTarget: loaded.guessedTarget,
    argv: options.argv,
    ...outputs,
    gaps: mapOptional(outputs.predictions, () => findRowNumberGaps((test ?? loaded).rowNumbers)),
  };
  return { plan, data, test: test?.data, dev: dev?.data, origin };
}
