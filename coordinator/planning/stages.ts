// Turns the options for tasks, seed lists, stacking and rules into stages, and placeholder columns for them to fill.
import { getFeatureNames, getLabels, type Dataset } from '../../shared/data/dataset.ts';
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { InputError } from '../../shared/errors.ts';
import { readSeedLists } from '../../shared/io/config/seed-lists.ts';
import type { LoadedDataset } from '../../shared/io/types.ts';
import type { BaseModelOptions } from '../../shared/options/learning.ts';
import { toChunkingDataset } from '../../shared/stages/columns.ts';
import { VOTE_FOLD_COUNT } from '../../shared/stages/fill.ts';
import { readsPartOfSpeech, type Rule } from '../../shared/stages/rules.ts';
import { computeSeedColumn } from '../../shared/stages/seed-lists.ts';
import {
  listAddedFeatures,
  listBaseModelFeatures,
  CHUNK_FEATURE,
  FROM_TRAINING,
  TASKS,
  withPlaceholderColumns,
  type BaseModel,
  type SeedList,
  type Stages,
} from '../../shared/stages/stages.ts';
import { listEntityTypes, hasChunkTags } from '../../shared/tags/chunks.ts';
import { formatFlag } from '../../shared/text/format.ts';
import { matchNames } from '../../shared/text/names.ts';
import { chooseLearner, type LearnerChoice } from './learner.ts';
import type { RunOptions } from './options.ts';
import { checkTargetKind } from './target.ts';

export interface StagedData {
  /** With a placeholder column for each feature that the stages add. */
  readonly data: Dataset;
  readonly choice: LearnerChoice;
  readonly stages?: Stages;
  readonly rules?: readonly Rule[];
  readonly warnings: readonly Warning[];
}

const CORPUS_ONLY_OPTIONS = ['task', 'seedLists', 'stack', 'rules'] as const;

function checkStageOptions({ data, schema }: LoadedDataset, options: RunOptions): void {
  const { task, stack, seedLists, chunker, firstStage, innerFolds } = options;
  const corpusOption = CORPUS_ONLY_OPTIONS.find((key) => options[key]);
  if (corpusOption && schema.kind === 'table')
    throw new InputError(`${formatFlag(corpusOption)} needs a corpus, and the data is a table`);
  if ((task || seedLists?.includes(FROM_TRAINING)) && !hasChunkTags(getLabels(data).values)) {
    const flag = task ? `--task ${task}` : '--seed-lists training';
    throw new InputError(`${flag} needs tags that mark entities, such as B-PER and I-PER`);
  }
  if (chunker && task !== 'predicted-chunks') throw new InputError('A chunker needs --task predicted-chunks');
  if (firstStage && !stack) throw new InputError('A first stage needs --stack');
  if (innerFolds !== undefined && task !== 'predicted-chunks' && stack !== 'predicted' && !options.preset)
    throw new InputError('--inner-folds needs --task predicted-chunks, --stack predicted or --preset');
}

function getUnusedListWarnings(data: Dataset, lists: readonly SeedList[] = []): Warning[] {
  return lists
    .filter((list) => list.entries.length > 0 && !computeSeedColumn(data, list).codes.includes(1))
    .map(({ name }) => ({
      code: 'idle-seed-list',
      message: `No name of the seed list "${name}" is in the corpus. It must have one name per line, with the corpus's capitals.`,
    }));
}

async function loadRules(
  { data, schema }: LoadedDataset,
  { rules, task }: RunOptions,
): Promise<Rule[] | undefined> {
  if (rules === undefined || schema.kind === 'table') return undefined;
  // The YAML parser takes longer to load than a small search takes to run.
  const { readRules } = await import('../../shared/io/config/rules.ts');
  const classes = getLabels(task === 'chunking' ? toChunkingDataset(data) : data).values;
  return readRules(rules, { classes, attributes: schema.attributes });
}

/** `userFeatures` and each stage's features, except for a stage of which the user named at least one. */
function includeStageFeatures(
  data: Dataset,
  userFeatures: readonly number[],
  stageFeatures: readonly string[][],
): number[] {
  const names = getFeatureNames(data);
  const missing = stageFeatures
    .map((group) => matchNames('feature', group, names))
    .filter((group) => !group.some((feature) => userFeatures.includes(feature)));
  return [...userFeatures, ...missing.flat()].sort((a, b) => a - b);
}

/** A base model cannot use `laterFeatures`, which are filled by its own predictions or by a later stage. */
function planBaseModel(
  data: Dataset,
  mainChoice: LearnerChoice,
  laterFeatures: readonly string[][],
  options: BaseModelOptions = {},
): BaseModel {
  const names = getFeatureNames(data);
  const { learner } = mainChoice;
  const features = options.features ?? mainChoice.features.map((feature) => names[feature]);
  const settings = options.settings ?? (options.timbl === undefined ? mainChoice.userSettings : {});
  const baseChoice = chooseLearner(data, {
    learner: learner.name,
    learners: [learner],
    features,
    settings,
    timbl: options.timbl,
  });
  const usableFeatures = includeStageFeatures(data, baseChoice.features, [
    names.filter((name) => name === CHUNK_FEATURE),
  ])
    .map((feature) => names[feature])
    .filter((name) => !laterFeatures.flat().includes(name));
  if (usableFeatures.length === 0)
    throw new InputError('The chunker or first stage has no features to learn from');
  return { features: usableFeatures, settings: learner.resolveSettings(baseChoice.userSettings, data) };
}

export async function planStages(loaded: LoadedDataset, userOptions: RunOptions): Promise<StagedData> {
  const task = TASKS.filter((name) => name !== 'one-step').find((name) => name === userOptions.task);
  if (userOptions.task === 'regression') checkTargetKind('--task regression', ['numbers'], loaded.data);
  const mode = userOptions.stack === true ? 'predicted' : userOptions.stack || undefined;
  const options: RunOptions = { ...userOptions, task, stack: mode };
  checkStageOptions(loaded, options);
  const rules = await loadRules(loaded, options);
  const { sentences } = loaded.data;
  const tags = sentences ? getLabels(loaded.data).values : [];
  const seedLists = options.seedLists?.length
    ? await readSeedLists(options.seedLists, listEntityTypes(tags))
    : undefined;
  const hasVotes = options.preset && sentences && sentences.length > VOTE_FOLD_COUNT && hasChunkTags(tags);
  if (!task && !seedLists && !mode && !hasVotes)
    return { data: loaded.data, choice: chooseLearner(loaded.data, options), rules, warnings: [] };

  const stageFeatures = listAddedFeatures({ task, seedLists, stack: mode && { mode }, votes: hasVotes });
  const data = withPlaceholderColumns(loaded.data, stageFeatures.flat());
  const userChoice = chooseLearner(data, options);
  const choice = { ...userChoice, features: includeStageFeatures(data, userChoice.features, stageFeatures) };
  const stages: Stages = {
    task,
    chunker:
      task === 'predicted-chunks'
        ? planBaseModel(data, choice, stageFeatures.slice(1), options.chunker)
        : undefined,
    seedLists,
    stack: mode && { mode, first: planBaseModel(data, choice, stageFeatures.slice(2), options.firstStage) },
    votes: hasVotes ? planBaseModel(data, choice, stageFeatures.slice(3)) : undefined,
    innerFolds: options.innerFolds,
  };
  return { data, choice, stages, rules, warnings: getUnusedListWarnings(data, seedLists) };
}

/** The features that a plan's learner, base models and rules read. */
export function listRequiredFeatures({
  features,
  stages,
  rules = [],
}: Pick<StagedData, 'stages' | 'rules'> & { features: readonly string[] }): Set<string> {
  return new Set([
    ...features,
    ...listBaseModelFeatures(stages),
    ...(readsPartOfSpeech(rules) ? ['pos_FOCUS'] : []),
  ]);
}
