// The positive class, which binary metrics and thresholds refer to.
import { countFrequencies, type Dataset, type SymbolicColumn } from '../data/dataset.ts';
import { InputError } from '../errors.ts';
import { requireKnownName } from '../text/names.ts';

const NEGATIVE_POSITIVE_PAIRS = ['no yes', 'n y', 'false true', 'f t'];

/** `+1`, `1` and `1.0` normalize to the same number, and `True` to `true`. */
function normalizeClassName(name: string): string | number {
  return name.trim() !== '' && Number.isFinite(Number(name)) ? Number(name) : name.toLowerCase();
}

/**
 * Of two classes, in order of precedence: the larger number, the affirmative word, the rarer class, the later name in
 * sort order.
 */
function getDefaultPositiveClass(labels: SymbolicColumn): string {
  const [first, second] = labels.values.toSorted();
  const [a, b] = [normalizeClassName(first), normalizeClassName(second)];
  if (typeof a === 'number' && typeof b === 'number') return a > b ? first : second;
  if (NEGATIVE_POSITIVE_PAIRS.includes(`${a} ${b}`)) return second;
  if (NEGATIVE_POSITIVE_PAIRS.includes(`${b} ${a}`)) return first;
  const countClassRows = (name: string): number => countFrequencies(labels)[labels.values.indexOf(name)];
  return countClassRows(first) < countClassRows(second) ? first : second;
}

/**
 * The positive class of the training data. With more than two classes there is none, unless `requestedClass` names it.
 */
export function resolvePositiveClass(data: Dataset, requestedClass?: string): string | undefined {
  const { target } = data;
  if (data.sentences || target.kind !== 'symbolic') {
    if (requestedClass === undefined) return undefined;
    throw new InputError(
      `--positive names one of a table's classes, and "${target.name}" holds ${data.sentences ? 'tags' : 'numbers'}`,
    );
  }
  if (requestedClass === undefined) return target.size === 2 ? getDefaultPositiveClass(target) : undefined;
  const matchingClasses = target.values.filter(
    (name) => normalizeClassName(name) === normalizeClassName(requestedClass),
  );
  return matchingClasses.length === 1
    ? matchingClasses[0]
    : requireKnownName('class', requestedClass, target.values);
}
