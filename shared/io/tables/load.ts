// Converts a table to a dataset, with the schema for reading test and prediction tables in the same way.
import type { Column, DenseColumn } from '../../data/dataset.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { InputError } from '../../errors.ts';
import { formatCountedNoun, quoteValue } from '../../text/format.ts';
import type { ColumnKind, LoadedDataset, ReadOptions, TableFeature, TableSchema } from '../types.ts';
import { TableCells, type ColumnRequest } from './columns.ts';
import { checkInferredTarget } from './infer-target.ts';
import { assignRoles, dropZeroWeightRows, getUserKinds, readFolds } from './roles.ts';
import { describeFeatures, screenColumns } from './screen-columns.ts';
import type { Table } from './table.ts';
import {
  checkClasses,
  describeTarget,
  dropUnlabelledRows,
  getTargetColumn,
  requestTarget,
} from './target.ts';
import { rankTimes, requestTimeColumn } from './times.ts';

const TARGET_KINDS: Partial<Record<string, ColumnKind>> = {
  regression: 'numeric',
  classification: 'symbolic',
};

/** Drops unlabelled rows and rejects a row of totals. If `isTargetInferred`, the target may be a comment column. */
function dropUnlabelledRowsAndValidate(
  { path, names }: Table,
  cells: TableCells,
  targetIndex: number,
  isTargetInferred: boolean,
): Warning[] {
  const { count, warnings } = dropUnlabelledRows(cells, targetIndex);
  if (count > 0 && (cells.rowCount === 0 || (isTargetInferred && count > cells.rowCount))) {
    throw new InputError(
      `${path}: the target ${quoteValue(names[targetIndex])} is missing in ${count} of ${count + cells.rowCount} rows. Specify the target column with --target.`,
    );
  }
  if (cells.rowCount === 0) throw new InputError(`${path} has no rows`);
  if (cells.totalsRowLineNumbers[0] === cells.getLine(cells.rowCount - 1))
    throw InputError.atLine(
      path,
      cells.totalsRowLineNumbers[0],
      'this row contains totals, not an observation. Remove it.',
    );
  return warnings;
}

function createSchema(
  table: Table,
  cells: TableCells,
  { columns, target }: { columns: readonly Column[]; target: DenseColumn },
  options: ReadOptions,
): TableSchema {
  const { format, encoding, delimiter, decimal, sheet, missing = [] } = options;
  const indexByName = new Map(table.names.map((name, columnIndex) => [name, columnIndex]));
  const marks = columns.map(({ name, kind }) =>
    kind === 'symbolic' ? undefined : cells.getDecimalMark(indexByName.get(name)!),
  );
  const tableDecimalMark =
    marks.find((mark) => mark !== undefined) ?? cells.getDecimalMark(indexByName.get(target.name)!);
  const features = columns.map((column, index): TableFeature => {
    const { name } = column;
    if (column.kind === 'symbolic') return { name, kind: 'symbolic', values: column.values };
    return { name, kind: 'numeric', ...(marks[index] !== tableDecimalMark && { decimal: marks[index] }) };
  });
  return {
    kind: 'table',
    columns: table.names,
    target: target.name,
    ...(target.kind === 'numeric' && { task: 'regression' }),
    classes: target.kind === 'symbolic' ? target.values : [],
    features,
    weight: options.weight?.normalize(),
    time: options.time?.normalize(),
    missing,
    file: { format, encoding, delimiter, decimal, sheet, header: !table.isHeaderless },
    layout: {
      decimal: tableDecimalMark,
      dialect: table.dialect,
      sheet: table.sheet,
      header: table.replacedHeader,
    },
  };
}

/** Adds the roles that the format defines to `options`, unless the user assigned the role or the column. */
function applyFormatRoles({ roles = {} }: Table, options: ReadOptions): ReadOptions {
  const assignedColumns = [
    options.target,
    options.group,
    options.foldColumn,
    options.weight,
    options.time,
    ...(options.ignore ?? []),
  ];
  const applicableRoles = Object.entries(roles).filter(
    ([role, name]) => !assignedColumns.includes(name) && options[role as keyof typeof roles] === undefined,
  );
  return { ...options, ...Object.fromEntries(applicableRoles) };
}

export async function loadTable(table: Table, userOptions: ReadOptions): Promise<LoadedDataset> {
  const { path, names } = table;
  const options = applyFormatRoles(table, userOptions);
  const roles = assignRoles(table, options);
  const userKinds = getUserKinds(table, options);
  const getColumnKind = (columnIndex: number): ColumnRequest['kind'] =>
    userKinds.get(names[columnIndex]) ?? table.kinds?.[columnIndex];
  const requestedTargetKind = TARGET_KINDS[options.task ?? ''] ?? userKinds.get(names[roles.target]);
  const declaredTargetKind = table.kinds?.[roles.target];
  const requests: ColumnRequest[] = [
    requestTarget(roles.target, {
      kind: requestedTargetKind ?? (declaredTargetKind === 'symbolic' ? declaredTargetKind : undefined),
      isDeclaredNumeric: table.declaresClasses,
    }),
    ...[roles.group, roles.fold]
      .filter((columnIndex) => columnIndex !== undefined)
      .map((columnIndex): ColumnRequest => ({ columnIndex, kind: 'symbolic' })),
    ...(roles.weight === undefined ? [] : [{ columnIndex: roles.weight, kind: 'numeric' } as const]),
    ...(roles.time === undefined ? [] : [requestTimeColumn(roles.time)]),
    ...roles.features.map((columnIndex): ColumnRequest => ({
      columnIndex,
      kind: getColumnKind(columnIndex),
      categoryOptions: { isDroppable: !userKinds.has(names[columnIndex]) },
    })),
  ];
  const cells = await TableCells.read(table, requests, options);
  const isTargetInferred = options.target === undefined;
  const droppedRowWarnings = [
    ...dropUnlabelledRowsAndValidate(table, cells, roles.target, isTargetInferred),
    ...dropZeroWeightRows(cells, roles.weight),
  ];
  const target = getTargetColumn(cells, roles.target);
  if (target.kind === 'symbolic' && !userKinds.has(target.name) && !table.declaresClasses)
    checkClasses(path, target);

  const { rowCount } = cells;
  const columns = await cells.buildColumns(roles.features);
  const droppedNames = roles.features
    .filter((_, index) => !columns[index])
    .map((columnIndex) => names[columnIndex]);
  const { features, warnings } = screenColumns(
    path,
    columns.filter((column) => column !== undefined),
    {
      rowCount,
      userTypedNames: new Set(userKinds.keys()),
      droppedNames,
      declaresClasses: table.declaresClasses,
    },
  );
  if (features.length === 0)
    throw new InputError(
      `${path} has no feature column. ${warnings.map(({ message }) => message).join(' ')}`,
    );

  // In a format that declares classes, the last column is the target by convention.
  if (isTargetInferred && !table.declaresClasses) checkInferredTarget(path, target, features);

  const { groups, folds, foldNames } = readFolds(path, cells, roles);
  const weights = roles.weight === undefined ? undefined : cells.getNumericColumn(roles.weight).numbers;
  const times = roles.time === undefined ? undefined : rankTimes(cells, roles.time);
  const data = { rows: rowCount, columns: features, target, groups, folds, weights, times };
  const targetSummary = describeTarget(target, !requestedTargetKind && declaredTargetKind !== 'symbolic');
  const formatName = table.formatName + (table.isHeaderless ? ' without a header' : '');
  return {
    data,
    schema: createSchema(table, cells, data, options),
    warnings: [...(table.warnings ?? []), ...droppedRowWarnings, ...warnings, ...targetSummary.warnings],
    summary: [
      `${path}: ${formatName}, ${formatCountedNoun(rowCount, 'row')}, ${formatCountedNoun(features.length, 'feature')}`,
      ...describeFeatures(features),
      targetSummary.line,
    ],
    guessedTarget: isTargetInferred || undefined,
    rowNumbers: cells.retainedRows?.map((row) => row + 1),
    foldNames,
  };
}
