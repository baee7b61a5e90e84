// Reads a test or prediction table as the training table was read.
import { countFrequencies, type Column, type DenseColumn, type SymbolicColumn } from '../../data/dataset.ts';
import type { Warning } from '../../diagnostics/warnings.ts';
import { InputError } from '../../errors.ts';
import { formatCount, formatCountedNoun, formatTruncatedList, quoteValue } from '../../text/format.ts';
import { createUnknownNameError } from '../../text/names.ts';
import { memoizeByObject } from '../../util/memoize.ts';
import { createUnknownLabels } from '../input/growable-array.ts';
import type {
  DecimalMark,
  MatchedDataset,
  MatchOptions,
  Schema,
  TableFeature,
  TableSchema,
} from '../types.ts';
import { isTrainingValue } from './categories.ts';
import { TableCells, type ColumnRequest } from './columns.ts';
import { dropZeroWeightRows } from './roles.ts';
import { formatTableWithColumn } from './table-text.ts';
import type { Table } from './table.ts';
import { dropUnlabelledRows, getTargetColumn, requestTarget } from './target.ts';

const MAX_REPORTED_COLUMNS = 10;

function createMissingColumnError({ path, names }: Table, name: string): InputError {
  const columnList = formatTruncatedList(names.map(quoteValue));
  return new InputError(
    `${path} lacks the training data's column ${quoteValue(name)}. It has ${columnList}.`,
  );
}

const indexFeaturesByName = memoizeByObject(
  ({ features }: TableSchema) => new Map(features.map(({ name }, index) => [name, index])),
);

/** The features in `names`, by default all, with their column indices in a test or prediction table. */
export function locateFeatures(
  table: Table,
  schema: TableSchema,
  names?: readonly string[],
): (TableFeature & { columnIndex: number })[] {
  const featureIndexByName = indexFeaturesByName(schema);
  for (const name of names ?? [])
    if (!featureIndexByName.has(name))
      throw createUnknownNameError('feature', name, [...featureIndexByName.keys()]);
  const featureIndices = names
    ? [...new Set(names)].map((name) => featureIndexByName.get(name)!).sort((a, b) => a - b)
    : [...featureIndexByName.values()];
  const columnIndexByName = new Map(table.names.map((name, columnIndex) => [name, columnIndex]));
  return featureIndices.map((index) => {
    const { name, kind, values, verbatim, decimal } = schema.features[index];
    const columnIndex = columnIndexByName.get(name);
    if (columnIndex === undefined) throw createMissingColumnError(table, name);
    return { name, kind, values, verbatim, decimal, columnIndex };
  });
}

/** For a model file: `schema` without the categories of unused features, which may be private. */
export function narrowSchema(schema: Schema, usedFeatures: readonly string[]): Schema {
  if (schema.kind !== 'table') return schema;
  const names = new Set(usedFeatures);
  const features = schema.features.map((feature) =>
    names.has(feature.name) ? feature : { ...feature, values: undefined },
  );
  return { ...schema, features };
}

/** The row count and examples of values that are not in `trainingValues`; undefined if there are none. */
function describeUnseenValues(column: SymbolicColumn, trainingValues: readonly string[]): string | undefined {
  const unseenCodes = [...column.values.keys()].filter(
    (code) => !isTrainingValue(column.values[code], trainingValues),
  );
  if (unseenCodes.length === 0) return undefined;
  const counts = countFrequencies(column);
  const rowCount = unseenCodes.reduce((sum, code) => sum + counts[code], 0);
  const values = formatTruncatedList(
    unseenCodes.map((code) => quoteValue(column.values[code])),
    3,
  );
  return `${formatCount(rowCount)} of ${formatCountedNoun(column.codes.length, 'row')}: ${values}`;
}

function getUnseenValueWarnings(
  path: string,
  columns: readonly Column[],
  features: readonly TableFeature[],
): Warning[] {
  const messages = columns.flatMap((column, index) => {
    const { values } = features[index];
    const description = column.kind === 'symbolic' && values && describeUnseenValues(column, values);
    return description
      ? [`${path}: column ${quoteValue(column.name)} has values unseen in training, in ${description}.`]
      : [];
  });
  const unreportedCount = messages.splice(MAX_REPORTED_COLUMNS).length;
  if (unreportedCount > 0)
    messages.push(
      `${path} has values unseen in training in ${formatCountedNoun(unreportedCount, 'more column')}.`,
    );
  return messages.map((message) => ({ code: 'unseen-values', message }));
}

export function getTableDecimalMark({ layout, file }: TableSchema): DecimalMark | undefined {
  return layout.decimal ?? file.decimal;
}

export function requestFeatures(
  features: ReturnType<typeof locateFeatures>,
  schema: TableSchema,
): ColumnRequest[] {
  return features.map(({ columnIndex, kind, values, verbatim, decimal = getTableDecimalMark(schema) }) => ({
    columnIndex,
    kind,
    decimal,
    categoryOptions: { trainingValues: values, preserveNumberText: verbatim },
  }));
}

function createPlaceholderTarget({ target: name, task }: TableSchema, rowCount: number): DenseColumn {
  return task
    ? { kind: 'numeric', name, numbers: new Float64Array(rowCount) }
    : createUnknownLabels(name, rowCount);
}

export async function loadTableWithSchema(
  table: Table,
  schema: TableSchema,
  options: MatchOptions,
): Promise<MatchedDataset> {
  const features = locateFeatures(table, schema, options.features);
  const isRegression = schema.task === 'regression';
  // When predicting, a regression target may contain anything, so it is not read.
  const targetIndex = isRegression && !options.labelled ? -1 : table.names.indexOf(schema.target);
  if (targetIndex < 0 && options.labelled) throw createMissingColumnError(table, schema.target);
  const tableDecimalMark = getTableDecimalMark(schema);
  const requests = requestFeatures(features, schema);
  if (targetIndex >= 0)
    requests.push({
      ...requestTarget(targetIndex, {
        kind: isRegression ? 'numeric' : 'symbolic',
        trainingValues: schema.classes,
      }),
      decimal: tableDecimalMark,
    });
  const hasWeights = options.labelled && schema.weight !== undefined && table.names.includes(schema.weight);
  const weightIndex = hasWeights ? table.names.indexOf(schema.weight) : undefined;
  if (weightIndex !== undefined)
    requests.push({ columnIndex: weightIndex, kind: 'numeric', decimal: tableDecimalMark });
  const cells = await TableCells.read(table, requests, { decimal: options.decimal, missing: schema.missing });
  const droppedRowWarnings = options.labelled
    ? [...dropUnlabelledRows(cells, targetIndex).warnings, ...dropZeroWeightRows(cells, weightIndex)]
    : [];
  const { rowCount, retainedRows } = cells;
  if (rowCount === 0)
    throw new InputError(`${table.path} has no rows${options.labelled ? ' with a target' : ''}`);
  const columns = features.map(({ columnIndex }) => cells.getColumn(columnIndex));
  const target =
    targetIndex < 0 ? createPlaceholderTarget(schema, rowCount) : getTargetColumn(cells, targetIndex);
  return {
    data: {
      rows: rowCount,
      columns,
      target,
      weights: weightIndex === undefined ? undefined : cells.getNumericColumn(weightIndex).numbers,
    },
    warnings: [
      ...(table.warnings ?? [])
        .concat(droppedRowWarnings)
        .map(({ code, message }) => ({ code, message: `${table.path}: ${message}` })),
      ...getUnseenValueWarnings(table.path, columns, features),
    ],
    rowNumbers: retainedRows?.map((row) => row + 1),
    appendColumn: (name, addedCells, extraColumns) =>
      formatTableWithColumn(table, { name, cells: addedCells, extraColumns, retainedRows }),
  };
}
