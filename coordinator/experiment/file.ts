// Reads an experiment file, and resolves the options that each stage inherits.
import { dirname, resolve } from 'node:path';
import { InputError } from '../../shared/errors.ts';
import { DUTCH_RULES } from '../../shared/io/config/rules.ts';
import { readYaml } from '../../shared/io/config/yaml.ts';
import { listCommandOptions } from '../../shared/options/index.ts';
import { FROM_TRAINING } from '../../shared/stages/stages.ts';
import { createUnknownNameError } from '../../shared/text/names.ts';
import { mapOptional } from '../../shared/util/optional.ts';
import {
  EXPERIMENT_FILE,
  type EntryOptions,
  type ExperimentFile,
  type StageEntry,
} from '../planning/experiment-schema.ts';
import type { Experiment, ExperimentRun } from '../planning/experiment.ts';
import type { Command } from '../planning/plan.ts';

type CreateError = (key: string, message: string) => InputError;

const SETTING_KEYS = ['settings', 'timbl'];
/** A stage with `from` takes these from the earlier stage's best candidate, not from its options or the defaults. */
const CANDIDATE_KEYS = ['learner', 'features', ...SETTING_KEYS];

function omitKeys(options: EntryOptions, keys: readonly string[]): EntryOptions {
  return Object.fromEntries(Object.entries(options).filter(([key]) => !keys.includes(key)));
}

function listUnsupportedKeys(command: Command): string[] {
  const supportedKeys = listCommandOptions(command).map(({ name }) => name);
  return [...listCommandOptions('select'), ...listCommandOptions('evaluate')].flatMap(({ name }) =>
    supportedKeys.includes(name) ? [] : name,
  );
}

/** Resolves the paths of rule files and seed lists against `directory`, which contains the experiment file. */
function resolveOptionPaths(options: EntryOptions, directory: string): EntryOptions {
  const { rules, seedLists } = options;
  const resolvePath = (path: string, keyword: string): string =>
    path === keyword ? path : resolve(directory, path);
  return {
    ...options,
    ...(rules && { rules: resolvePath(rules, DUTCH_RULES) }),
    ...(seedLists && { seedLists: seedLists.map((path) => resolvePath(path, FROM_TRAINING)) }),
  };
}

function findEarlierStage(
  entry: StageEntry,
  key: 'from' | 'chunker' | 'firstStage',
  earlierStages: readonly ExperimentRun[],
  createError: CreateError,
): ExperimentRun | undefined {
  const name = entry[key];
  const match = earlierStages.find((stage) => stage.name === name);
  if (match || name === undefined) return match;
  const earlierNames = earlierStages.map((stage) => stage.name);
  throw createError(key, createUnknownNameError('earlier stage', name, earlierNames).message);
}

function resolveEntry(
  entry: StageEntry,
  { defaults, retune }: ExperimentFile,
  earlierStages: readonly ExperimentRun[],
  createError: CreateError,
): Omit<ExperimentRun, 'line'> {
  const {
    name,
    label = name,
    heading,
    reference,
    command = 'evaluate',
    from,
    chunker,
    firstStage,
    ...stageOptions
  } = entry;
  if (earlierStages.some((stage) => stage.name === name))
    throw createError('name', `two stages are named "${name}"`);
  const unsupportedKey = listUnsupportedKeys(command).find((key) => key in stageOptions);
  if (unsupportedKey)
    throw createError(
      unsupportedKey,
      `"${unsupportedKey}" has no effect in a stage whose command is ${command}`,
    );
  const [baseStage] = (['from', 'chunker', 'firstStage'] as const).map((key) =>
    findEarlierStage(entry, key, earlierStages, createError),
  );
  const inheritedOptions = baseStage
    ? {
        ...omitKeys(defaults, CANDIDATE_KEYS),
        ...omitKeys(baseStage.options, [...CANDIDATE_KEYS, ...listUnsupportedKeys('evaluate'), 'threshold']),
      }
    : defaults;
  const isRetuned = retune && command === 'evaluate' && SETTING_KEYS.some((key) => key in stageOptions);
  const options = omitKeys(
    { ...inheritedOptions, ...(isRetuned && stageOptions.timbl && { learner: 'knn' }), ...stageOptions },
    [...listUnsupportedKeys(command), ...(isRetuned ? SETTING_KEYS : [])],
  );
  return {
    name,
    label,
    heading,
    reference,
    from,
    options,
    command: isRetuned ? 'tune' : command,
    chunker: chunker ?? (options.task === 'predicted-chunks' ? baseStage?.chunker : undefined),
    firstStage: firstStage ?? (options.stack ? baseStage?.firstStage : undefined),
  };
}

/** `dataDirectory` contains the train, dev and test files; by default, it is the directory of `path`. */
export async function readExperiment(path: string, dataDirectory = dirname(path)): Promise<Experiment> {
  const file = await readYaml(path, EXPERIMENT_FILE);
  const { title, reference, train, dev, test, read } = file.value;
  const stages: ExperimentRun[] = [];
  file.value.stages.forEach((entry, stageIndex) => {
    const createError: CreateError = (key, message) =>
      InputError.atLine(path, file.getLineNumber(['stages', stageIndex, key]), message);
    const stage = resolveEntry(entry, file.value, stages, createError);
    stages.push({
      ...stage,
      line: file.getLineNumber(['stages', stageIndex]),
      options: resolveOptionPaths(stage.options, dirname(path)),
    });
  });
  const resolveExperimentPath = (name: string): string => resolve(dirname(path), name);
  const resolveDataPath = (name: string): string => resolve(dataDirectory, name);
  return {
    path,
    title,
    reference,
    stages,
    train: resolveDataPath(train),
    dev: mapOptional(dev, resolveDataPath),
    test: mapOptional(test, resolveDataPath),
    read: {
      ...read,
      functionWords: mapOptional(read.functionWords, resolveExperimentPath),
      lexicon: read.lexicon?.map(resolveExperimentPath),
    },
  };
}
