import { createEnumKind, createListKind, createStringKind, booleanKind } from './kinds.ts';
import { LEARNING_COMMANDS, defineOption } from './option.ts';

const DATASET_COMMANDS = [...LEARNING_COMMANDS, 'features'] as const;
const FILE_READING_COMMANDS = [...DATASET_COMMANDS, 'predict'] as const;

/** How to read the dataset. None has a default, so that a run stores only the options that the user gave. */
export const READING_OPTIONS = {
  target: defineOption(
    createStringKind('column'),
    DATASET_COMMANDS,
    'the column to predict (default: one named class, target or label, or else the last)',
    {
      common: true,
    },
  ),
  ignore: defineOption(createListKind('columns'), DATASET_COMMANDS, 'columns to exclude', { common: true }),
  format: defineOption(
    createStringKind('name'),
    [...FILE_READING_COMMANDS, 'score'],
    'such as csv or conll (default: detected from the file)',
  ),
  encoding: defineOption(
    createStringKind('name'),
    [...FILE_READING_COMMANDS, 'score'],
    'text encoding, if not UTF-8, UTF-16 or Latin-1',
  ),
  columns: defineOption(
    createListKind(),
    DATASET_COMMANDS,
    'names for the columns of a corpus, or of a table without a header',
  ),
  group: defineOption(
    createStringKind('column'),
    DATASET_COMMANDS,
    'table: keep rows with the same value in one fold',
    {
      common: true,
    },
  ),
  foldColumn: defineOption(
    createStringKind('column'),
    DATASET_COMMANDS,
    "table: the column that gives each row's fold",
  ),
  weight: defineOption(createStringKind('column'), DATASET_COMMANDS, 'table: the column of row weights'),
  time: defineOption(
    createStringKind('column'),
    DATASET_COMMANDS,
    'table: the time column; each fold tests on rows later than its training rows',
  ),
  categorical: defineOption(
    createListKind('columns'),
    DATASET_COMMANDS,
    'table: columns to read as categories',
  ),
  numeric: defineOption(createListKind('columns'), DATASET_COMMANDS, 'table: columns to read as numbers'),
  missing: defineOption(
    createListKind('values'),
    DATASET_COMMANDS,
    'table: additional strings that mean a missing value',
  ),
  delimiter: defineOption(createStringKind('character'), FILE_READING_COMMANDS, 'table: the field delimiter'),
  decimal: defineOption(createEnumKind(['.', ',']), FILE_READING_COMMANDS, 'table: the decimal separator'),
  sheet: defineOption(createStringKind('name'), FILE_READING_COMMANDS, "table: the workbook's sheet"),
  header: defineOption(booleanKind, FILE_READING_COMMANDS, 'table: the first row names the columns', {
    negated: 'table: the first row is data',
  }),
  window: defineOption(
    createStringKind('left-1-right'),
    DATASET_COMMANDS,
    'corpus: the context window, in words (default: 2-1-2)',
  ),
  featureSet: defineOption(
    createStringKind('name'),
    DATASET_COMMANDS,
    'corpus: which features to compute: thesis (default) or rich',
  ),
  lexicon: defineOption(
    createListKind('file', (path) => [path]),
    DATASET_COMMANDS,
    'corpus: word clusters or a word list; repeatable',
  ),
  language: defineOption(
    createStringKind('name'),
    DATASET_COMMANDS,
    'corpus: language of the function words (default: detected)',
  ),
  functionWords: defineOption(
    createStringKind('file'),
    DATASET_COMMANDS,
    'corpus: a custom list of function words',
  ),
  tagNames: defineOption(
    createListKind(),
    [...DATASET_COMMANDS, 'score'],
    'corpus: the tags that the numbers 0, 1, … stand for',
  ),
};
