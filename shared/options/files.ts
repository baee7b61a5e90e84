import type { Source } from '../data/source.ts';
import type { Log } from '../diagnostics/log.ts';
import type { ProgressEvent } from '../diagnostics/progress.ts';
import {
  allowBoolean,
  booleanKind,
  createCustomKind,
  createIntegerKind,
  createListKind,
  createStringKind,
  type Kind,
} from './kinds.ts';
import { COMMANDS, COMPUTING_COMMANDS, defineOption, QUERYING_COMMANDS, SCORING_COMMANDS } from './option.ts';

/** A path; in the library, also a table's records. */
export const sourceKind: Kind<Source> = {
  ...createCustomKind(
    'a path or an array of records',
    (value) => typeof value === 'string' || Array.isArray(value),
  ),
  placeholder: '<file>',
};

/** The files that a command reads and writes, other than its dataset. */
export const FILE_OPTIONS = {
  db: defineOption(
    createStringKind('file'),
    [...COMPUTING_COMMANDS, ...QUERYING_COMMANDS],
    'the store, an SQLite database',
    {
      default: 'featfarm.db',
    },
  ),
  json: defineOption(
    booleanKind,
    COMMANDS.filter((name) => name !== 'worker' && name !== 'credentials'),
    'print one JSON object',
    { only: 'flag', common: true },
  ),
  out: defineOption(createStringKind('file'), ['select'], 'write the table with only the selected columns', {
    common: true,
  }),
  predictions: defineOption(
    createStringKind('file'),
    SCORING_COMMANDS,
    'write one line per test row, with the prediction last',
  ),
  data: defineOption(
    createStringKind('directory'),
    ['experiment'],
    'the directory of the train, dev and test files (default: that of the experiment file)',
  ),
  run: defineOption(
    createStringKind('id'),
    ['resume', 'results', 'report'],
    "a run's id, or a prefix of it",
    {
      only: 'library',
    },
  ),
  argv: defineOption(
    createListKind(),
    [...SCORING_COMMANDS, 'experiment'],
    'the command line, for the report to show',
    {
      only: 'library',
    },
  ),
};

export const TRAINING_OPTIONS = {
  model: defineOption(createStringKind('file'), ['train'], 'the output path of the model', { common: true }),
  run: defineOption(
    allowBoolean(createStringKind('id')),
    ['train'],
    "train a run's selected features and settings (default: the latest finished run on this data)",
    { common: true },
  ),
};

export const PREDICTION_OPTIONS = {
  model: defineOption(
    {
      ...createCustomKind<string | object>(
        'a path or a model',
        (value) => typeof value === 'string' || value instanceof Object,
      ),
      placeholder: '<file>',
    },
    ['predict'],
    'a file that `train` wrote',
    { required: true },
  ),
  threads: defineOption(
    createIntegerKind(1),
    ['predict'],
    'the maximum number of threads; prediction uses one',
    {
      only: 'flag',
    },
  ),
  text: defineOption(booleanKind, ['predict'], 'the input is plain text (default: detected from the file)'),
  probabilities: defineOption(booleanKind, ['predict'], "add each class's probability"),
  target: defineOption(
    createStringKind('column'),
    ['score'],
    'the gold column (default: inferred from the predictions)',
  ),
  out: defineOption(
    createStringKind('file'),
    ['features'],
    '.csv gets a header; any other name gives TiMBL columns; the target is last',
    { required: true },
  ),
};

/** Cancellation, progress events and logging, for library callers. */
export const MONITORING_OPTIONS = {
  signal: defineOption(
    createCustomKind<AbortSignal>('an AbortSignal'),
    COMPUTING_COMMANDS,
    'aborting saves the run and rejects with an InterruptedError',
    { only: 'library' },
  ),
  onProgress: defineOption(
    createCustomKind<(event: ProgressEvent) => void>('a function', (value) => typeof value === 'function'),
    [...COMPUTING_COMMANDS, 'features'],
    'called with each progress event',
    { only: 'library' },
  ),
  log: defineOption(
    createCustomKind<Log>('a logger'),
    [...COMPUTING_COMMANDS, 'predict'],
    'a pino logger, or any object with the same methods',
    {
      only: 'library',
    },
  ),
};
