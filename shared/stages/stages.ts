// The stages that the thesis builds around a learner. Each adds features that are derived from labels, so a dataset has
// placeholder columns for them, which are filled separately for each split.
import { createSymbolicColumn, type Dataset, type SymbolicColumn } from '../data/dataset.ts';
import { InputError } from '../errors.ts';
import { formatFeatureName } from '../features/feature-name.ts';
import type { Settings } from '../learners/candidate.ts';

export const TASKS = ['one-step', 'chunking', 'predicted-chunks', 'perfect-chunks'] as const;
export type TaskName = (typeof TASKS)[number];

/** Whether training rows get their neighbours' gold or predicted tags. Test rows always get predicted tags. */
export const STACKING_MODES = ['gold', 'predicted'] as const;
export type StackingMode = (typeof STACKING_MODES)[number];

/** Complete names, such as "Santiago de Compostela". */
export interface SeedList {
  readonly name: string;
  readonly entries: readonly string[];
  /** The list also holds the training rows' entities of the type `name`. */
  readonly fromTraining?: boolean;
}

/** A keyword that replaces a seed list's path: one list per entity type, extracted from the training rows. */
export const FROM_TRAINING = 'training';

/** A classifier whose predictions become features. It uses the run's learner. */
export interface BaseModel {
  readonly features: readonly string[];
  readonly settings: Settings;
}

/** JSON-serializable. The field of an unused stage is undefined. */
export interface Stages {
  readonly task?: Exclude<TaskName, 'one-step'>;
  /** For the task `predicted-chunks`. */
  readonly chunker?: BaseModel;
  readonly seedLists?: readonly SeedList[];
  readonly stack?: { readonly mode: StackingMode; readonly first: BaseModel };
  /** The first pass, whose votes on each word of a document are features of the second pass. */
  readonly votes?: BaseModel;
  /** The number of folds for the base models' out-of-fold predictions of the training rows. */
  readonly innerFolds?: number;
}

/** B, I or O: the feature that the two classification tasks add. */
export const CHUNK_FEATURE = 'chunkTag';
export const STACK_TEMPLATE = 'stacked';

export function getSeedFeatureName({ name }: Pick<SeedList, 'name'>): string {
  return `seed_${name}`;
}

/** Mode `gold` omits offset 0, because the gold tag of the focus word is the target. */
export function getStackOffsets(mode: StackingMode): number[] {
  return mode === 'gold' ? [-2, -1, 1, 2] : [-2, -1, 0, 1, 2];
}

export function listStackFeatures(mode: StackingMode): string[] {
  return getStackOffsets(mode).map((offset) => formatFeatureName(STACK_TEMPLATE, offset));
}

export const VOTE_FEATURES = ['others', 'longNames', 'all', 'previousEntity', 'nextEntity'].map(
  (name) => `vote_${name}`,
);

/** The features that seed lists, the task, stacking and a first pass add, in that order. */
export function listAddedFeatures({
  task,
  seedLists = [],
  stack,
  votes,
}: Pick<Stages, 'task' | 'seedLists'> & { stack?: { mode: StackingMode }; votes?: unknown }): string[][] {
  return [
    seedLists.map(getSeedFeatureName),
    task && task !== 'chunking' ? [CHUNK_FEATURE] : [],
    stack ? listStackFeatures(stack.mode) : [],
    votes ? VOTE_FEATURES : [],
  ];
}

/** The features that the base models learn from. */
export function listBaseModelFeatures({ chunker, stack, votes }: Stages = {}): string[] {
  return [chunker, stack?.first, votes].flatMap((model) => model?.features ?? []);
}

/** Removes the seed lists, stacking and votes that `features` do not depend on, so that a model need not store them. */
export function pruneUnusedStages(stages: Stages, features: readonly string[]): Stages {
  const votes = VOTE_FEATURES.some((name) => features.includes(name)) ? stages.votes : undefined;
  const inputFeatures = [...features, ...(votes?.features ?? [])];
  const isStacked =
    stages.stack && listStackFeatures(stages.stack.mode).some((name) => inputFeatures.includes(name));
  const usedStages = { ...stages, votes, stack: isStacked ? stages.stack : undefined };
  const usedFeatures = [...features, ...listBaseModelFeatures(usedStages)];
  return {
    ...usedStages,
    seedLists: stages.seedLists?.filter((list) => usedFeatures.includes(getSeedFeatureName(list))),
  };
}

export function withPlaceholderColumns(data: Dataset, names: readonly string[]): Dataset {
  const duplicate = data.columns.find(({ name }) => names.includes(name));
  if (duplicate) throw new InputError(`Duplicate feature name "${duplicate.name}"; rename the column`);
  const [codes, values] = [new Uint8Array(data.rows), ['']];
  return {
    ...data,
    columns: [...data.columns, ...names.map((name) => createSymbolicColumn(name, codes, values))],
  };
}

/** Replaces each column of `data` by the entry of `columns` with the same name. Other entries are ignored. */
export function withReplacedColumns(data: Dataset, columns: readonly SymbolicColumn[]): Dataset {
  const byName = new Map(columns.map((column) => [column.name, column]));
  return { ...data, columns: data.columns.map((column) => byName.get(column.name) ?? column) };
}
