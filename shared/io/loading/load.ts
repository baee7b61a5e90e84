import type { Source } from '../../data/source.ts';
import { InputError } from '../../errors.ts';
import { formatFlag } from '../../text/format.ts';
import { loadTable } from '../tables/load.ts';
import { loadTableWithSchema } from '../tables/match-schema.ts';
import type { TableOptions } from '../tables/table.ts';
import type { MatchOptions, LoadedDataset, MatchedDataset, ReadOptions, Schema } from '../types.ts';
import { detectFormat } from './detect-format.ts';
import { openTable } from './open-table.ts';

const CORPUS_ONLY_OPTIONS = [
  'window',
  'language',
  'functionWords',
  'featureSet',
  'lexicon',
  'tagNames',
] as const;
const TABLE_ONLY_OPTIONS = [
  'group',
  'foldColumn',
  'weight',
  'time',
  'categorical',
  'numeric',
  'missing',
  'delimiter',
  'decimal',
  'sheet',
] as const;

/** An option that would have no effect indicates that the detected format is not the one the user intended. */
function rejectOptions(keys: readonly (keyof ReadOptions)[], options: ReadOptions, reason: string): void {
  const key = keys.find((key) => options[key] !== undefined);
  if (key)
    throw new InputError(
      `${formatFlag(key)} does not apply: ${reason}. --format overrides the detected format.`,
    );
}

/** Reads a corpus or a table as a dataset. */
export async function loadData(source: Source, options: ReadOptions = {}): Promise<LoadedDataset> {
  const file = typeof source === 'string' ? await detectFormat(source, options) : undefined;
  if (file?.reader.kind === 'corpus') {
    rejectOptions(TABLE_ONLY_OPTIONS, options, `${file.input.path} is read as a corpus`);
    return file.reader.load(file, options);
  }
  rejectOptions(CORPUS_ONLY_OPTIONS, options, 'the data is read as a table');
  return loadTable(await openTable(file ?? source, options), options);
}

/** Reads a test or prediction file with the columns and types of the training `schema`. */
export async function loadWithSchema(
  source: Source,
  schema: Schema,
  options: MatchOptions = {},
): Promise<MatchedDataset> {
  const tableOptions: TableOptions = {
    ...options,
    trainingSchema: schema.kind === 'table' ? schema : undefined,
  };
  const file = typeof source === 'string' ? await detectFormat(source, tableOptions, schema.kind) : undefined;
  if (schema.kind === 'table')
    return loadTableWithSchema(await openTable(file ?? source, tableOptions), schema, options);
  if (file?.reader.kind === 'corpus') return file.reader.loadWithSchema(file, schema, options);
  throw new InputError('The training data is a corpus, so test and prediction data must be a corpus too');
}
