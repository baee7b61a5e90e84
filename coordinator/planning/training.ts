// Plans `train`. The plan is the one that `evaluate` would score with the same options.
import { getFeatureNames } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import type { LoadedDataset, Schema } from '../../shared/io/types.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import type { RunOptions } from './options.ts';
import { createPlan, type Plan } from './plan.ts';
import { readData, readHeldOutData, reportDataSummary, withPreset, type TrainingSource } from './read.ts';
import type { RunInput } from './run-input.ts';
import { listRequiredFeatures, planStages, type StagedData } from './stages.ts';
import { checkTarget, groupDuplicateRows } from './target.ts';

export interface TrainingPlan extends Pick<RunInput, 'plan' | 'data' | 'dev'> {
  readonly schema: Schema;
  /** The learner of the stages' base models. */
  readonly baseLearner: string;
  /** The features that are read from the input, and not filled by a stage. */
  readonly inputs: readonly string[];
  /** False if the plan has no rules, or a run has already chosen among them. */
  readonly shouldSelectRules: boolean;
}

/** For `train --run`: the data, read and staged as that run's was, with the run's selected candidate and its plan. */
export interface RunSelection {
  readonly loaded: LoadedDataset;
  readonly staged: StagedData;
  readonly runPlan: Plan;
}

export async function planTraining(
  source: TrainingSource,
  options: RunOptions,
  selection?: RunSelection,
): Promise<TrainingPlan> {
  if (options.dev !== undefined && options.rules === undefined)
    throw new InputError('train uses --dev only to keep or drop --rules');
  const loaded = selection?.loaded ?? (await readData(source, options));
  checkTarget(loaded.data);
  const staged = selection?.staged ?? (await planStages(loaded, withPreset(options)));
  reportDataSummary(options, { ...loaded, warnings: [...loaded.warnings, ...staged.warnings] });
  if (staged.stages?.task === 'perfect-chunks')
    throw new InputError(
      'train does not support --task perfect-chunks: it reads gold chunks, which new text lacks. Use predicted-chunks.',
    );
  if (options.metric !== undefined && options.threshold !== 'auto' && options.rules === undefined)
    throw new InputError('train uses --metric only to choose a --threshold auto, or --rules');
  const plan = createPlan('evaluate', staged, {
    ...options,
    positive: options.positive ?? selection?.runPlan.positive,
    classWeight: options.classWeight ?? selection?.runPlan.classWeight,
  });
  const data = options.threshold === 'auto' ? groupDuplicateRows(staged.data).data : staged.data;
  const requiredFeatures = listRequiredFeatures(plan);
  return {
    plan,
    data,
    dev: (await mapOptional(options.dev, (rows) => readHeldOutData(rows, loaded, data, options)))?.data,
    schema: loaded.schema,
    baseLearner: selection?.runPlan.learner ?? plan.learner,
    inputs: getFeatureNames(loaded.data).filter((name) => requiredFeatures.has(name)),
    shouldSelectRules: !selection && plan.rules !== undefined,
  };
}
