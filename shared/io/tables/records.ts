// A table as one record per row, whose values keep their types.
import type { Cell, Source } from '../../data/source.ts';
import { InputError } from '../../errors.ts';
import { checkLimit } from '../../limits.ts';
import { quoteValue } from '../../text/format.ts';
import type { ColumnKind } from '../types.ts';
import {
  normalizeColumnNames,
  getNestedColumnWarnings,
  sliceIntoBatches,
  type Batch,
  type Table,
} from './table.ts';

export type TableRecord = Readonly<Record<string, Cell>>;

function isCell(value: unknown): value is Cell {
  return typeof value === 'object' ? value === null || value instanceof Date : typeof value !== 'function';
}

/** The columns of a set of records: their keys, in order of first appearance. A record may omit keys. */
export class RecordColumns {
  private readonly kindsByKey = new Map<string, Set<ColumnKind>>();

  /** The keys with a list or object value in any record, each with the first such line. They are not columns. */
  readonly nestedKeys = new Map<string, number>();
  private readonly path: string;

  constructor(path: string) {
    this.path = path;
  }

  addRecord(record: unknown, line: number): void {
    if (typeof record !== 'object' || record === null)
      throw InputError.atLine(this.path, line, 'not a record');
    for (const [key, value] of Object.entries(record)) {
      if (!isCell(value) && !this.nestedKeys.has(key)) this.nestedKeys.set(key, line);
      const kinds = this.kindsByKey.getOrInsertComputed(key, () => new Set<ColumnKind>());
      if (value === null || value === undefined) continue;
      kinds.add(typeof value === 'number' || typeof value === 'bigint' ? 'numeric' : 'symbolic');
    }
    checkLimit('columns', this.kindsByKey.size, this.path);
  }

  /** A column that mixes numbers with text has no declared kind. */
  describe(): Pick<Table, 'path' | 'names' | 'kinds' | 'warnings'> {
    for (const key of this.nestedKeys.keys()) this.kindsByKey.delete(key);
    const kinds = [...this.kindsByKey.values()].map(([kind, secondKind]) => (secondKind ? undefined : kind));
    return {
      path: this.path,
      names: normalizeColumnNames(this.path, 1, [...this.kindsByKey.keys()]),
      kinds,
      warnings: getNestedColumnWarnings([...this.nestedKeys.keys()]),
    };
  }

  createBatch(records: readonly TableRecord[], lines: readonly number[]): Batch {
    const keys = [...this.kindsByKey.keys()];
    const fillSinks: Batch['fill'] = (sinks, firstRow) =>
      keys.forEach((key, columnIndex) => {
        const sink = sinks[columnIndex];
        if (sink)
          records.forEach((record, row) =>
            sink.add(firstRow + row, Object.hasOwn(record, key) ? record[key] : null),
          );
      });
    return { lines, fill: fillSinks };
  }
}

export function createRecordTable(records: Source): Table {
  if (!(records instanceof Array)) throw new InputError('The data must be a path or an array of records');
  if (records.length === 0) throw new InputError('The array of records is empty');
  const columns = new RecordColumns('rows');
  for (const [index, record] of records.entries()) columns.addRecord(record, index + 1);
  for (const [key, line] of columns.nestedKeys)
    throw InputError.atLine('rows', line, `${quoteValue(key)} is not a scalar value`);
  return {
    ...columns.describe(),
    formatName: 'table in memory',
    *readBatches() {
      for (const [batch, line] of sliceIntoBatches(records))
        yield columns.createBatch(
          batch,
          batch.map((_, index) => line + index),
        );
    },
  };
}
