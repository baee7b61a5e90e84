import { distance } from 'fastest-levenshtein';
import { InputError } from '../errors.ts';

/**
 * The entry of `knownNames` that `name` is a typo of: it differs in case, in punctuation, or in about one character in
 * four.
 */
function findNearestName(name: string, knownNames: readonly string[]): string | undefined {
  const normalizeName = (text: string): string => text.toLowerCase().replace(/[-_. ]/g, '');
  const sortCharacters = (text: string): string => [...text].sort().join('');
  const normalizedName = normalizeName(name);
  let best: { name: string; editCount: number } | undefined;
  for (const knownName of knownNames) {
    const normalizedKnownName = normalizeName(knownName);
    const maxEdits = Math.floor((Math.min(normalizedName.length, normalizedKnownName.length) + 1) / 4);
    const editCount = distance(normalizedName, normalizedKnownName);
    // A transposition counts as one typo, although its Levenshtein distance is 2.
    const isNear =
      editCount <= maxEdits ||
      (editCount === 2 && sortCharacters(normalizedName) === sortCharacters(normalizedKnownName));
    if (isNear && editCount < (best?.editCount ?? Infinity)) best = { name: knownName, editCount };
  }
  return best?.name;
}

/**
 * A "Did you mean" sentence with a leading space, or an empty string if no entry of `knownNames` is close to `name`.
 */
export function formatSuggestion(name: string, knownNames: readonly string[]): string {
  const nearestName = findNearestName(name, knownNames);
  return nearestName === undefined ? '' : ` Did you mean "${nearestName}"?`;
}

/** The error for a `name` that is not in `knownNames`. It suggests the nearest name, and lists up to 20 choices. */
export function createUnknownNameError(
  kind: string,
  name: string,
  knownNames: readonly string[],
): InputError {
  const choiceList =
    knownNames.length > 0 && knownNames.length <= 20 ? ` Choose from: ${knownNames.join(', ')}.` : '';
  return new InputError(`Unknown ${kind} "${name}".${formatSuggestion(name, knownNames)}${choiceList}`);
}

/** Returns `name` if it is in `knownNames`, and otherwise throws an InputError. */
export function requireKnownName<Name extends string>(
  kind: string,
  name: string,
  knownNames: readonly Name[],
): Name {
  if (!knownNames.includes(name as Name)) throw createUnknownNameError(kind, name, knownNames);
  return name as Name;
}

/** Splits a comma-separated list. `\,` is a literal comma. */
export function parseList(input: string): string[] {
  return input.split(/(?<!\\),/).flatMap((item) => item.trim().replaceAll('\\,', ',') || []);
}

/** A glob in which `*` stands for any run of characters and `?` for one. */
function compileGlob(glob: string): RegExp {
  const escaped = glob.replace(/[\\^$.+()[\]{}|]/g, '\\$&');
  return new RegExp(`^${escaped.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'su');
}

/**
 * The ascending indexes of the `names` that `patterns` match. An exact name takes precedence over its interpretation as
 * a glob. A pattern that matches nothing is an InputError.
 */
export function matchNames(kind: string, patterns: readonly string[], names: readonly string[]): number[] {
  const indexByName = new Map(names.map((name, index) => [name, index]));
  const matched = patterns.flatMap((pattern) => {
    const exactIndex = indexByName.get(pattern);
    if (exactIndex !== undefined) return [exactIndex];
    const glob = compileGlob(pattern);
    const indexes = names.flatMap((name, index) => (glob.test(name) ? [index] : []));
    if (indexes.length === 0) throw createUnknownNameError(kind, pattern, names);
    return indexes;
  });
  return [...new Set(matched)].sort((a, b) => a - b);
}
