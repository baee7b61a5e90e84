// The kinds of value that options take: each one's type, validation and command-line syntax.
import { InputError } from '../errors.ts';
import type { Settings } from '../learners/candidate.ts';
import { parseList } from '../text/names.ts';

import * as z from 'zod/mini';

export interface Kind<Value> {
  readonly schema: z.ZodMiniType<Value>;
  /** Completes "it must be …". */
  readonly expected: string;
  /** Follows the flag in the help: `<n>`, or `[n]` if the value is optional. A boolean flag has none. */
  readonly placeholder?: string;
  /**
   * Parses a flag's text, given the value from its previous occurrences. Unparsable text is returned for `schema` to
   * reject.
   */
  parse?(text: string, previous?: Value): unknown;
  /** The allowed values, for an enum. */
  readonly choices?: readonly string[];
  readonly isList?: true;
}

/** Values to try per setting, in every combination; or a list of complete settings objects. */
export type Grid = Readonly<Record<string, readonly Settings[string][]>> | readonly Settings[];

export const booleanKind: Kind<boolean> = { schema: z.boolean(), expected: 'true or false' };

/** Any string. `Name` narrows the type, for names that planning checks against a registry. */
export function createStringKind<Name extends string = string>(placeholder: string): Kind<Name> {
  return {
    schema: z.string() as z.ZodMiniType as z.ZodMiniType<Name>,
    expected: 'a string',
    placeholder: `<${placeholder}>`,
  };
}

export function createEnumKind<const Name extends string>(choices: readonly Name[]): Kind<Name> {
  return {
    schema: z.enum(choices),
    expected: `one of ${choices.join(', ')}`,
    placeholder: '<name>',
    choices,
  };
}

/** A value that only a library caller can pass, validated by `isValid` alone. */
export function createCustomKind<Value>(
  expected: string,
  isValid = (value: unknown): boolean => value instanceof Object,
): Kind<Value> {
  return { schema: z.custom<Value>(isValid), expected };
}

/** A finite number that satisfies `isValid`, which `expected` describes. */
export function createNumberKind(
  expected: string,
  isValid: (value: number) => boolean,
  placeholder = 'number',
): Kind<number> {
  const parse = (input: string): unknown =>
    input.trim() === '' || Number.isNaN(Number(input)) ? input : Number(input);
  return { schema: z.number().check(z.refine(isValid)), expected, placeholder: `<${placeholder}>`, parse };
}

export function createIntegerKind(min: number, max = Infinity): Kind<number> {
  const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  return createNumberKind(
    `an integer ${range}`,
    (value) => Number.isSafeInteger(value) && value >= min && value <= max,
    'n',
  );
}

const SECONDS_PER_UNIT = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** Seconds, which a flag may give as `90s`, `10m` or `1.5h`. */
export function createDurationKind(range: string, isValid: (value: number) => boolean): Kind<number> {
  const parse = (input: string): unknown => {
    const [, amount, unit] = /^(\d*\.?\d+)\s*([smhd]?)$/.exec(input.trim()) ?? [];
    return amount ? Number(amount) * SECONDS_PER_UNIT[unit as keyof typeof SECONDS_PER_UNIT] : input;
  };
  return {
    ...createNumberKind(`a duration ${range} (a flag takes 90, 90s, 10m or 1.5h)`, isValid, 'time'),
    parse,
  };
}

/** Makes the value optional: the flag alone gives `true`. */
export function allowBoolean<Value>(kind: Kind<Value>): Kind<Value | boolean> {
  return {
    ...(kind as Kind<Value | boolean>),
    schema: z.union([kind.schema, z.boolean()]),
    placeholder: `[${kind.placeholder!.slice(1, -1)}]`,
  };
}

/** Also accepts `keyword` instead of a value. */
export function allowKeyword<Value, const Keyword extends string>(
  keyword: Keyword,
  kind: Kind<Value>,
): Kind<Value | Keyword> {
  return {
    ...(kind as Kind<Value | Keyword>),
    schema: z.union([kind.schema, z.literal(keyword)]),
    expected: `${kind.expected}, or ${keyword}`,
    placeholder: `<${kind.placeholder!.slice(1, -1)}|${keyword}>`,
  };
}

/** A list to which each occurrence of the flag appends the items that `splitItems` returns. */
export function createListKind(placeholder = 'names', splitItems = parseList): Kind<readonly string[]> {
  return {
    schema: z.array(z.string()),
    expected: 'an array of strings',
    placeholder: `<${placeholder}>`,
    parse: (input, previous = []) => [...previous, ...splitItems(input)],
    isList: true,
  };
}

/** One list per occurrence of the flag. */
export const nestedListKind: Kind<readonly (readonly string[])[]> = {
  schema: z.array(z.array(z.string())),
  expected: 'an array of arrays of strings',
  placeholder: '<names>',
  parse: (input, previous = []) => [...previous, parseList(input)],
};

function parseJson(input: string): object {
  try {
    return JSON.parse(input) as object;
  } catch {
    throw new InputError('It is not valid JSON.');
  }
}

/**
 * Parses `a=1,2,b=3` into names and their values. An item without a name belongs to the preceding name. A comma inside
 * brackets does not separate values.
 */
function parseAssignments(input: string): [string, string[]][] {
  const assignments: [string, string[]][] = [];
  const hasUnclosedBracket = (text = ''): boolean => text.split(/[([{]/).length > text.split(/[)\]}]/).length;
  for (const item of parseList(input)) {
    const values = assignments.at(-1)?.[1] ?? [];
    const [, name, value] = /^([^=]+?)\s*=\s*(.*)$/s.exec(item) ?? [];
    if (hasUnclosedBracket(values.at(-1))) values.push(`${values.pop()},${item}`);
    else if (name) assignments.push([name, [value]]);
    else if (values.length > 0) values.push(item);
    else throw new InputError('It must look like name=value,name=value.');
  }
  return assignments;
}

/** A user-defined learner accepts any JSON value, which the library converts to text. */
const settingValue = z.json() as z.ZodMiniType<Settings[string]>;

/** `name=value,name=value`, or the JSON object that a result's `settings` holds. */
export const settingsKind: Kind<Settings> = {
  schema: z.record(z.string(), settingValue),
  expected: 'an object of names and values',
  placeholder: '<settings>',
  parse(input, previous) {
    if (input.trimStart().startsWith('{')) return { ...previous, ...parseJson(input) };
    const pairs = parseAssignments(input).map(([name, [value, extraValue]]) => {
      if (extraValue === undefined) return [name, value] as const;
      throw new InputError(`"${extraValue}" has no name: write name=value.`);
    });
    return { ...previous, ...Object.fromEntries(pairs) };
  },
};

/** `k=1,3,5,metric=overlap,jeffrey`, where `;` and `|` also separate; or a `Grid` as JSON. */
export const gridKind: Kind<Grid> = {
  schema: z.union([
    z.array(settingsKind.schema),
    z.record(z.string(), z.union([z.array(settingValue), settingValue])),
  ]) as z.ZodMiniType<Grid>,
  expected: 'the values to try per setting, or a list of settings objects such as [{"C": 1}, {"C": 10}]',
  placeholder: '<values>',
  parse(input, previous) {
    if (input.trimStart().startsWith('[')) return parseJson(input);
    const isJson = input.trimStart().startsWith('{');
    return {
      ...previous,
      ...(isJson ? parseJson(input) : Object.fromEntries(parseAssignments(input.replace(/[;|]/g, ',')))),
    };
  },
};
