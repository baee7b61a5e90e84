// Infers the target column when `--target` is not specified.
import type { Column } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { formatTruncatedList, quoteValue } from '../../text/format.ts';
import { hasMoreValuesThan, MAX_DISCRETE_VALUES } from './number-collector.ts';

/** Names that explicitly mark the target. */
const EXPLICIT_TARGET_NAME = /^(class|target|label)(es|s)?$|^(class|target) (label|class|variable)$/;
/** Names that targets often have, but features too. */
const LIKELY_TARGET_NAME =
  /^(y|outcome|response|result|diagnosis|species|cultivar|survived|churn(ed)?|attrition|(is )?(fraud|spam))$/;
const LIKELY_NUMERIC_TARGET_NAME =
  /(price|cost|charges|value|sales|revenue|income|salary|score|rating|quality)$/;

/** Names of metadata columns, which are often appended after the target. */
const METADATA_NAME = /^(remarks?|notes?|comments?|id|date|timestamp|source|split|fold)$/;
/** Names of categorical features that often come first and are seldom the target. */
const COVARIATE_NAME = /^(sex|gender|region|country|state|city|site|season|month|(week)?day|brand|make)$/;

const MAX_CLASS_COUNT = 30;

function normalizeName(name: string): string {
  return name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .replace(/[\W_]+/g, ' ')
    .trim();
}

/** If there is a column `x`, then `y` is a coordinate. */
function isLikelyTargetName(name: string, names: readonly string[]): boolean {
  return (
    LIKELY_TARGET_NAME.test(normalizeName(name)) &&
    !(normalizeName(name) === 'y' && names.some((otherName) => /^x$/i.test(otherName)))
  );
}

function createAmbiguousTargetError(path: string, names: readonly string[], reason: string): InputError {
  const flags = formatTruncatedList(names.map((name) => `--target ${quoteValue(name)}`)).replace(
    /, (?=--target [^,]*$)/,
    ' or ',
  );
  return new InputError(`${path}: the target is ambiguous, because ${reason}. Add ${flags}.`);
}

/** The index in `names` of the explicitly named target, or else of the last column. */
export function inferTarget(path: string, names: readonly string[]): number {
  const lastIndex = names.length - 1;
  const explicitNames = names.filter(
    (name) => /class|target|label/i.test(name) && EXPLICIT_TARGET_NAME.test(normalizeName(name)),
  );
  if (explicitNames.length === 0 && lastIndex > 1 && METADATA_NAME.test(normalizeName(names[lastIndex])))
    throw createAmbiguousTargetError(path, names.slice(-2), 'the last column is named like metadata');
  if (explicitNames.length === 0 || explicitNames.includes(names[lastIndex])) return lastIndex;
  const candidates = isLikelyTargetName(names[lastIndex], names)
    ? [...explicitNames, names[lastIndex]]
    : explicitNames;
  if (candidates.length > 1)
    throw createAmbiguousTargetError(path, candidates, 'several columns are named like a target');
  return names.indexOf(explicitNames[0]);
}

function hasAtMostValues(column: Column, maxCount: number): boolean {
  return column.kind === 'symbolic' ? column.size <= maxCount : !hasMoreValuesThan(column, maxCount);
}

function isPossibleClassColumn(column: Column): boolean {
  return (
    !hasAtMostValues(column, 1) &&
    hasAtMostValues(column, column.kind === 'symbolic' ? MAX_CLASS_COUNT : MAX_DISCRETE_VALUES)
  );
}

/** Many public tables start with the class, and end with the last of their measurements. */
function startsWithClasses([firstColumn, ...otherColumns]: readonly Column[], lastColumn: Column): boolean {
  if (
    otherColumns.length === 0 ||
    !isPossibleClassColumn(firstColumn) ||
    COVARIATE_NAME.test(normalizeName(firstColumn.name))
  )
    return false;
  const getNameStem = ({ name }: Column): string => name.replace(/\d+$/, '#');
  if (
    lastColumn.kind === 'symbolic' &&
    getNameStem(lastColumn) !== getNameStem(otherColumns[otherColumns.length - 1])
  )
    return false;
  if (firstColumn.kind === 'symbolic')
    return firstColumn.size === 2 || otherColumns.every(({ kind }) => kind !== 'symbolic');
  return !otherColumns.some(isPossibleClassColumn);
}

/** Throws if `target`, the last column, is an unlikely target while another column is a likely one. */
export function checkInferredTarget(path: string, target: Column, features: readonly Column[]): void {
  const names = features.map(({ name }) => name);
  const targetName = normalizeName(target.name);
  const isBinary = hasAtMostValues(target, 2) && !hasAtMostValues(target, 1);
  if (
    EXPLICIT_TARGET_NAME.test(targetName) ||
    isLikelyTargetName(target.name, names) ||
    LIKELY_NUMERIC_TARGET_NAME.test(targetName) ||
    isBinary
  )
    return;
  const likelyTarget = features.find(
    (column) =>
      column.name.length < 12 && isLikelyTargetName(column.name, names) && isPossibleClassColumn(column),
  );
  if (likelyTarget)
    throw createAmbiguousTargetError(
      path,
      [likelyTarget.name, target.name],
      'a column other than the last is named like a target',
    );
  if (
    !hasAtMostValues(target, target.kind === 'symbolic' ? MAX_DISCRETE_VALUES : 2) &&
    startsWithClasses(features, target)
  )
    throw createAmbiguousTargetError(
      path,
      [names[0], target.name],
      'the first column looks like classes and the last does not',
    );
}
