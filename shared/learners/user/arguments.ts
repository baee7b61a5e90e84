// The arguments of a user-defined learner. They arrive as command-line text or as values, and are stored as settings: a
// number, a boolean, a bare string, or else a Python literal in canonical form.
import { InputError } from '../../errors.ts';
import type { Settings } from '../candidate.ts';

export type Argument =
  string | number | boolean | null | readonly Argument[] | { readonly [key: string]: Argument };
export type Arguments = Readonly<Record<string, Argument>>;

/**
 * A value in both languages. Python distinguishes `1.0` from `1`: as `max_features`, they mean all features and one.
 */
interface Literal {
  readonly python: string;
  readonly value: Argument;
}

const CONSTANTS = new Map<string, Literal>([
  ...['None', 'null'].map((keyword) => [keyword, { python: 'None', value: null }] as const),
  ...['True', 'true'].map((keyword) => [keyword, { python: 'True', value: true }] as const),
  ...['False', 'false'].map((keyword) => [keyword, { python: 'False', value: false }] as const),
]);
const CLOSING_BRACKETS: Record<string, string | undefined> = { '(': ')', '[': ']', '{': '}' };
const TOKEN = /"(?:[^"\\]|\\.)*"|'[^']*'|[()[\]{},:]|[^\s()[\]{},:][^()[\]{},:]*/g;

function createStringLiteral(value: string): Literal {
  return { python: JSON.stringify(value), value };
}

function createNumberLiteral(value: number, isFloat: boolean): Literal {
  const python = String(value).replace('Infinity', '1e999');
  return { python: isFloat && /^-?\d+$/.test(python) ? `${python}.0` : python, value };
}

function parseScalar(text: string): Literal {
  if (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text))
    return createNumberLiteral(Number(text), /[.e]/i.test(text));
  if (/^-?(inf|Infinity)$/.test(text))
    return createNumberLiteral(text.startsWith('-') ? -Infinity : Infinity, true);
  if (/^'.*'$/s.test(text)) return createStringLiteral(text.slice(1, -1));
  return (
    CONSTANTS.get(text) ?? createStringLiteral(/^".*"$/s.test(text) ? (JSON.parse(text) as string) : text)
  );
}

/** Lists become tuples, which scikit-learn accepts wherever it accepts a sequence. */
function createTupleLiteral(items: readonly Literal[]): Literal {
  const python = `(${items.map((item) => item.python).join(',')}${items.length === 1 ? ',' : ''})`;
  return { python, value: items.map(({ value }) => value) };
}

function createDictLiteral(entries: readonly (readonly [Literal, Literal])[]): Literal {
  const pairs = entries.map(([key, value]) => `${key.python}:${value.python}`);
  return {
    python: `{${pairs.sort().join(',')}}`,
    value: Object.fromEntries(entries.map(([key, { value }]) => [key.value as string, value])),
  };
}

/** Parses one literal and removes its tokens from the front of `tokens`. */
function consumeLiteral(tokens: string[]): Literal {
  const firstToken = tokens.shift() ?? '';
  const closingBracket = CLOSING_BRACKETS[firstToken];
  if (/^[)\]},:]?$/.test(firstToken)) throw new SyntaxError();
  if (!closingBracket) return parseScalar(firstToken.trim());
  const entries: [Literal, Literal][] = [];
  while (tokens[0] !== closingBracket) {
    const item = consumeLiteral(tokens);
    if (firstToken === '{' && tokens.shift() !== ':') throw new SyntaxError();
    entries.push([item, firstToken === '{' ? consumeLiteral(tokens) : item]);
    if (tokens[0] !== closingBracket && tokens.shift() !== ',') throw new SyntaxError();
  }
  tokens.shift();
  return firstToken === '{' ? createDictLiteral(entries) : createTupleLiteral(entries.map(([item]) => item));
}

function toLiteral(argument: Argument): Literal {
  if (Array.isArray(argument)) return createTupleLiteral(argument.map(toLiteral));
  if (typeof argument === 'object' && argument)
    return createDictLiteral(
      Object.entries(argument).map(([key, value]) => [parseScalar(key), toLiteral(value)]),
    );
  const text = String(argument);
  try {
    if (!CLOSING_BRACKETS[text[0]]) return parseScalar(text);
    const tokens = [...text.match(TOKEN)!];
    const literal = consumeLiteral(tokens);
    if (tokens.length === 0) return literal;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  throw new InputError(
    `Cannot parse the setting ${text}. Write a tuple as (1,2), a dict as {a:1}, and a string in quotes.`,
  );
}

/** Returns the canonical setting for `argument`, which is the same for its text and its value. */
export function toSetting(argument: Argument): Settings[string] {
  const { python, value } = toLiteral(argument);
  if (typeof value === 'boolean' || (typeof value === 'number' && python === String(value))) return value;
  const isBareString =
    typeof value === 'string' && !/^["'([{]/.test(value) && parseScalar(value).python === python;
  return isBareString ? value : python;
}

export function toPythonLiteral(setting: Settings[string]): string {
  return toLiteral(setting).python;
}

export function toArgument(setting: Settings[string]): Argument {
  return toLiteral(setting).value;
}
