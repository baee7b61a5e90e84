// Assigns roles to a table's columns: target, group, fold, weight, time or feature.
import { recodeColumn } from '../../data/concat.ts';
import type { SymbolicColumn } from '../../data/dataset.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { InputError } from '../../errors.ts';
import { formatCountedNoun, formatTruncatedList, quoteValue } from '../../text/format.ts';
import { matchNames, requireKnownName } from '../../text/names.ts';
import type { ColumnKind, ReadOptions } from '../types.ts';
import { MISSING } from './categories.ts';
import type { TableCells } from './columns.ts';
import { inferTarget } from './infer-target.ts';
import type { Table } from './table.ts';

/** Column indices. */
export interface Roles {
  readonly target: number;
  readonly group?: number;
  readonly fold?: number;
  readonly weight?: number;
  readonly time?: number;
  readonly features: readonly number[];
}

export function getColumnIndex({ names }: Table, name: string): number {
  return names.indexOf(requireKnownName('column', name.normalize(), names));
}

export function assignRoles(table: Table, options: ReadOptions): Roles {
  const findColumn = (name?: string): number | undefined =>
    name === undefined ? name : getColumnIndex(table, name);
  const [group, fold, weight, time] = [options.group, options.foldColumn, options.weight, options.time].map(
    findColumn,
  );
  const assignedIndices = new Set([
    group,
    fold,
    weight,
    time,
    ...matchNames('column', options.ignore ?? [], table.names),
  ]);
  const unassignedIndices = [...table.names.keys()].filter(
    (columnIndex) => !assignedIndices.has(columnIndex),
  );
  const target =
    findColumn(options.target) ??
    unassignedIndices.at(
      inferTarget(
        table.path,
        unassignedIndices.map((columnIndex) => table.names[columnIndex]),
      ),
    );
  const features = unassignedIndices.filter((columnIndex) => columnIndex !== target);
  if (target === undefined || features.length === 0) {
    const columnList = `${formatCountedNoun(table.names.length, 'column')}, ${formatTruncatedList(table.names.map(quoteValue))}`;
    throw new InputError(`${table.path} needs a feature column and a target column. It has ${columnList}.`);
  }
  if (target === group || target === fold) throw new InputError('The target cannot also define the folds');
  const roleIndices = [target, group, fold, weight, time];
  const conflictingIndex = [weight, time].find(
    (columnIndex) =>
      columnIndex !== undefined && roleIndices.indexOf(columnIndex) !== roleIndices.lastIndexOf(columnIndex),
  );
  if (conflictingIndex !== undefined)
    throw new InputError(
      `Column ${quoteValue(table.names[conflictingIndex])} contains weights or times, so it can have no other role`,
    );
  return { target, group, fold, weight, time, features };
}

/** The types that `--numeric` and `--categorical` specify, by column name. */
export function getUserKinds({ names }: Table, options: ReadOptions): Map<string, ColumnKind> {
  const kinds = new Map<string, ColumnKind>();
  for (const columnIndex of matchNames('column', options.numeric ?? [], names))
    kinds.set(names[columnIndex], 'numeric');
  for (const columnIndex of matchNames('column', options.categorical ?? [], names))
    kinds.set(names[columnIndex], 'symbolic');
  return kinds;
}

function getKeyColumn(cells: TableCells, columnIndex: number): SymbolicColumn {
  const column = cells.getSymbolicColumn(columnIndex);
  const missingCode = column.values.indexOf(MISSING);
  if (missingCode < 0) return column;
  throw cells.createRowError(
    column.codes.indexOf(missingCode),
    `column ${quoteValue(column.name)} defines the folds, but its value is missing`,
  );
}

function checkGroupsNotSplit(path: string, { codes, values }: SymbolicColumn, folds: Uint32Array): void {
  const foldByGroup = new Uint32Array(values.length);
  codes.forEach((group, row) => (foldByGroup[group] = folds[row]));
  const splitGroup = codes.find((group, row) => foldByGroup[group] !== folds[row]);
  if (splitGroup === undefined) return;
  throw new InputError(
    `${path}: --fold-column puts the group ${quoteValue(values[splitGroup])} in several folds, and --group keeps it in one. Specify only one of them.`,
  );
}

/** Each row's group and fold, and each fold's value. Folds are numbered in the natural order of their values. */
export function readFolds(
  path: string,
  cells: TableCells,
  { group, fold }: Roles,
): { groups?: Uint32Array; folds?: Uint32Array; foldNames?: string[] } {
  const groupColumn = group === undefined ? undefined : getKeyColumn(cells, group);
  const groups = groupColumn && Uint32Array.from(groupColumn.codes);
  if (fold === undefined) return { groups };
  const column = getKeyColumn(cells, fold);
  const foldNames = column.values.toSorted((a, b) => Number(a) - Number(b) || (a < b ? -1 : 1));
  const folds = Uint32Array.from(recodeColumn(column, foldNames).codes);
  if (groupColumn) checkGroupsNotSplit(path, groupColumn, folds);
  return { groups, folds, foldNames };
}

/** Rejects missing and negative weights, and drops the rows of weight 0. */
export function dropZeroWeightRows(cells: TableCells, columnIndex?: number): Warning[] {
  if (columnIndex === undefined) return [];
  const { name, numbers } = cells.getNumericColumn(columnIndex);
  const invalidRow = numbers.findIndex((weight) => !(weight >= 0));
  if (invalidRow >= 0)
    throw cells.createRowError(
      invalidRow,
      `the weight in ${quoteValue(name)} is ${numbers[invalidRow] < 0 ? 'negative' : 'missing'}`,
    );
  if (numbers.length > 0 && numbers.every((weight) => weight === 0))
    throw cells.createRowError(0, `this and every other weight in ${quoteValue(name)} is 0`);
  const { count, line } = cells.dropRows((row) => numbers[row] === 0);
  const message = `Dropped ${formatCountedNoun(count, 'row')} of weight 0, the first on line ${line}.`;
  return count > 0 ? [{ code: 'weightless-rows', message }] : [];
}
