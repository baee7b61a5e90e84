import { DEFAULT_FOLD_COUNT, DEFAULT_SEED, MAX_FOLD_COUNT } from '../folds/folds.ts';
import { LEARNERS, type LearnerName } from '../learners/index.ts';
import { METRIC_NAMES, type MetricName } from '../metrics/metrics.ts';
import { STACKING_MODES, TASKS } from '../stages/stages.ts';
import { sourceKind } from './files.ts';
import {
  allowBoolean,
  allowKeyword,
  booleanKind,
  createCustomKind,
  createDurationKind,
  createEnumKind,
  createIntegerKind,
  createListKind,
  createNumberKind,
  createStringKind,
  gridKind,
  nestedListKind,
  settingsKind,
} from './kinds.ts';
import {
  defineOption,
  LEARNING_COMMANDS,
  SCORING_COMMANDS,
  SEARCHING_COMMANDS,
  type GroupOptions,
} from './option.ts';
import { createLearnerKind } from './user-learners.ts';

export const TABLE_TASKS = ['classification', 'regression'] as const;

const SELECT = ['select'] as const;

/** Lists of features may contain globs. */
export const LEARNER_OPTIONS = {
  learner: defineOption(
    createLearnerKind<LearnerName>(),
    LEARNING_COMMANDS,
    `${Object.keys(LEARNERS).join(', ')}, python:MODULE.CLASS, python:FILE.py:NAME or ./FILE.mjs (default: maxent; for regression, linear)`,
    { common: true },
  ),
  settings: defineOption(
    settingsKind,
    LEARNING_COMMANDS,
    "the learner's settings, such as k=7,metric=jeffrey",
    {
      flag: '--set',
      common: true,
    },
  ),
  timbl: defineOption(
    createStringKind('options'),
    LEARNING_COMMANDS,
    'k-NN settings as TiMBL options, such as "-mJ -w1 -k7 -dID"',
  ),
  preset: defineOption(
    createEnumKind(['best']),
    LEARNING_COMMANDS,
    'best: the most accurate tagger, for a corpus in any language',
  ),
  features: defineOption(
    createListKind(),
    [...LEARNING_COMMANDS, 'features'],
    'the features to use, or to choose from; globs such as prefix_* work (default: all)',
    { common: true },
  ),
};

export const SEARCH_OPTIONS = {
  search: defineOption(createStringKind('name'), SELECT, 'the selection strategy', { default: 'guided' }),
  shortlist: defineOption(createIntegerKind(1), SELECT, 'guided search: candidates fitted per step', {
    default: 3,
  }),
  race: defineOption(
    booleanKind,
    SELECT,
    'drop weak candidates after a few folds: much faster, nearly as good',
  ),
  joint: defineOption(booleanKind, SELECT, "tune the learner's settings as the subset changes"),
  fixed: defineOption(
    createListKind(),
    SELECT,
    'always included (default for a corpus: word_*,pos_*; "" for none)',
  ),
  start: defineOption(createListKind(), SELECT, 'the initial subset'),
  featureGroups: defineOption(
    nestedListKind,
    SELECT,
    'features that are added and removed together; repeatable',
    {
      flag: '--feature-group',
    },
  ),
  maxFeatures: defineOption(
    createIntegerKind(1),
    SELECT,
    'the maximum subset size, fixed features included',
    { common: true },
  ),
  minGain: defineOption(
    createNumberKind('at least 0', (gain) => gain >= 0, 'score'),
    SELECT,
    "the minimum gain that counts as an improvement; in regression, as a fraction of the target's standard deviation",
    { default: 0.001 },
  ),
  patience: defineOption(
    createIntegerKind(1),
    SELECT,
    'steps without a gain before stopping (default: 3; 6 with --max-features)',
  ),
  maxSeconds: defineOption(
    createDurationKind('above 0 seconds', (durationSeconds) => durationSeconds > 0),
    [...SELECT, 'resume'],
    'stop after this time, with the best subset so far',
    { flag: '--max-time', common: true },
  ),
  maxEvaluations: defineOption(
    createIntegerKind(1),
    [...SELECT, 'resume'],
    'stop after this many candidates, with the best subset so far',
  ),
  accept: defineOption(booleanKind, ['resume'], 'stop now, with the best subset so far'),
  oneSe: defineOption(booleanKind, SELECT, 'pick the smallest subset within one standard error of the best'),
  grid: defineOption(
    gridKind,
    SEARCHING_COMMANDS,
    "settings to try instead of the learner's default grid, such as k=1,3,5,voting=majority",
  ),
  population: defineOption(
    createIntegerKind(4, 10_000),
    SELECT,
    'genetic search: candidates per generation',
    { default: 40 },
  ),
  generations: defineOption(
    createIntegerKind(1),
    SELECT,
    'genetic search: the maximum number of generations',
    {
      default: 100,
    },
  ),
};

export const SCORING_OPTIONS = {
  task: defineOption(
    createEnumKind([...TABLE_TASKS, ...TASKS]),
    [...LEARNING_COMMANDS, 'features'],
    'classification or regression for a table (default: inferred from the target); one-step, chunking, predicted-chunks or perfect-chunks for a corpus',
  ),
  metric: defineOption(
    createStringKind<MetricName>('name'),
    LEARNING_COMMANDS,
    `${METRIC_NAMES.join(', ')}, or F-beta such as f0.5 (default: f1 for entities, rmse for numbers; for a table's classes, brier in select and tune and accuracy elsewhere)`,
    { common: true },
  ),
  positive: defineOption(
    createStringKind('class'),
    LEARNING_COMMANDS,
    'the positive class of binary metrics (default: 1, yes or true; else the minority class)',
  ),
  classWeight: defineOption(
    createEnumKind(['balanced']),
    LEARNING_COMMANDS,
    'balanced gives each class the same total weight in training',
  ),
  threshold: defineOption(
    allowKeyword(
      'auto',
      createNumberKind('a probability from 0 to 1', (probability) => probability >= 0 && probability <= 1),
    ),
    ['evaluate', 'train'],
    'the minimum probability for predicting the positive class; auto optimizes F1, or --metric, on out-of-fold predictions',
  ),
  folds: defineOption(createIntegerKind(2, MAX_FOLD_COUNT), SCORING_COMMANDS, 'cross-validation folds', {
    default: DEFAULT_FOLD_COUNT,
  }),
  seed: defineOption(
    createIntegerKind(0, 2 ** 32 - 1),
    SCORING_COMMANDS,
    'the random seed for folds and samples',
    {
      default: DEFAULT_SEED,
    },
  ),
  test: defineOption(sourceKind, SCORING_COMMANDS, 'train on all the data and score this file', {
    common: true,
  }),
  holdout: defineOption(
    createNumberKind('a fraction between 0 and 1', (fraction) => fraction > 0 && fraction < 1, 'fraction'),
    SCORING_COMMANDS,
    'hold out this fraction of the rows as a test set',
    { common: true },
  ),
  nested: defineOption(
    allowBoolean(createIntegerKind(2, MAX_FOLD_COUNT)),
    SEARCHING_COMMANDS,
    'repeat the search in outer folds for an unbiased score (5 if n is omitted)',
  ),
  errors: defineOption(
    allowBoolean(createIntegerKind(1)),
    SCORING_COMMANDS,
    'corpus: list the most frequent confusions in context (10 if n is omitted)',
  ),
};

/** By default a base model has the features and settings of the main learner; for `select`, all candidate features. */
export type BaseModelOptions = Pick<GroupOptions<typeof LEARNER_OPTIONS>, 'features' | 'settings' | 'timbl'>;

/** docs/stages.md explains each. */
export const STAGE_OPTIONS = {
  seedLists: defineOption(
    createListKind('files'),
    LEARNING_COMMANDS,
    'gazetteers (lists of names), one feature each; "training" builds them from the training rows',
  ),
  stack: defineOption(
    allowBoolean(createEnumKind(STACKING_MODES)),
    LEARNING_COMMANDS,
    "add the neighbouring tokens' tags as features; the value is their source in training (predicted if omitted)",
  ),
  rules: defineOption(
    createStringKind('file'),
    LEARNING_COMMANDS,
    'post-processing rules, or "dutch"; those that improve the score are kept',
  ),
  dev: defineOption(
    sourceKind,
    LEARNING_COMMANDS,
    'a development set: scored, and used to keep or drop rules',
  ),
  innerFolds: defineOption(
    createIntegerKind(2, 100),
    LEARNING_COMMANDS,
    'folds in which a first stage predicts the training rows (default: 3; 4 in --preset best)',
  ),
  chunker: defineOption(
    createCustomKind<BaseModelOptions>('an object'),
    LEARNING_COMMANDS,
    'predicts the chunks',
    {
      only: 'library',
    },
  ),
  chunkerFeatures: defineOption(
    createListKind(),
    LEARNING_COMMANDS,
    "the chunker's features (default: those of --features)",
    {
      only: 'flag',
    },
  ),
  chunkerSet: defineOption(
    settingsKind,
    LEARNING_COMMANDS,
    "the chunker's settings (default: those of --set)",
    {
      only: 'flag',
    },
  ),
  firstStage: defineOption(
    createCustomKind<BaseModelOptions>('an object'),
    LEARNING_COMMANDS,
    'predicts the tags to stack',
    {
      only: 'library',
    },
  ),
  firstStageFeatures: defineOption(
    createListKind(),
    LEARNING_COMMANDS,
    "the first stage's features (default: those of --features)",
    {
      only: 'flag',
    },
  ),
  firstStageSet: defineOption(
    settingsKind,
    LEARNING_COMMANDS,
    "the first stage's settings (default: those of --set)",
    {
      only: 'flag',
    },
  ),
};

export type StageOptions = GroupOptions<typeof STAGE_OPTIONS> &
  Pick<GroupOptions<typeof SCORING_OPTIONS>, 'task'>;
