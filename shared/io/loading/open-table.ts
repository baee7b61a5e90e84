import type { Source } from '../../data/source.ts';
import { InputError } from '../../errors.ts';
import { createRecordTable } from '../tables/records.ts';
import type { Table, TableOptions } from '../tables/table.ts';
import type { DetectedFile } from './detect-format.ts';

/** `source` is a file with a detected format, or an array of records. */
export async function openTable(source: DetectedFile | Source, options: TableOptions): Promise<Table> {
  if (!(source instanceof Object && 'reader' in source)) return createRecordTable(source);
  if (source.reader.kind === 'table') return source.reader.open(source, options);
  throw new InputError(`${source.input.path} is a corpus, but a table is needed`);
}
