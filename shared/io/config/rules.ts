// Reads a file of post-processing rules. docs/stages.md describes the format.
import * as z from 'zod/mini';
import { InputError } from '../../errors.ts';
import {
  indexTagNames,
  parseVariable,
  type Pattern,
  type Rule,
  type TokenPattern,
} from '../../stages/rules.ts';
import { listEntityTypes } from '../../tags/chunks.ts';
import { createUnknownNameError } from '../../text/names.ts';
import { resolvePackageFile } from '../../util/package-files.ts';
import { createStrictObjectSchema, createListSchema } from './schemas.ts';
import { readYaml, type KeyPath } from './yaml.ts';

/** The name of the thesis's rule file, which is bundled with the package. */
export const DUTCH_RULES = 'dutch';

/** What the rules can refer to in a corpus. */
export interface Vocabulary {
  readonly classes: readonly string[];
  readonly attributes: readonly string[];
}

const textSchema = z.string().check(z.minLength(1));
const textListSchema = createListSchema(textSchema);
const wordSchema = z.pipe(
  textSchema,
  z.transform((value) => value.normalize().toLowerCase()),
);
const createNonEmptyArraySchema = <Item>(item: z.ZodMiniType<Item>): z.ZodMiniType<Item[]> =>
  z.array(item).check(z.minLength(1));
const patternSchema = createNonEmptyArraySchema(
  z.partial(
    createStrictObjectSchema({
      word: createListSchema(wordSchema),
      pos: textListSchema,
      tag: textListSchema,
      set: textSchema,
      retype: textSchema,
    }),
  ),
);
const ruleOptionsSchema = z.partial(
  createStrictObjectSchema({
    match: patternSchema,
    matchAny: createNonEmptyArraySchema(patternSchema),
    group: textSchema,
    always: z.stringbool(),
  }),
);
const RULE_FILE_SCHEMA = createStrictObjectSchema({
  rules: createNonEmptyArraySchema(
    createStrictObjectSchema({ name: textSchema, ...ruleOptionsSchema.shape }),
  ),
});

/** A validation error: its path within a token, pattern or rule, and its message. */
type Issue = [KeyPath, string];

function prefixIssuePaths(prefix: KeyPath, issues: readonly Issue[]): Issue[] {
  return issues.map(([path, message]) => [[...prefix, ...path], message]);
}

function findUnknownNames({ classes, attributes }: Vocabulary, token: TokenPattern): Issue[] {
  const [types, tags] = [listEntityTypes(classes), [...indexTagNames(classes).keys()]];
  const checkNames = (key: 'tag' | 'set' | 'retype', kind: string, knownNames: readonly string[]): Issue[] =>
    [token[key] ?? []].flat().flatMap((name): Issue[] => {
      const { prefix, variable, suffix } = parseVariable(name);
      const expansions = variable ? types.map((type) => prefix + type + suffix) : [name];
      return expansions.some((expansion) => knownNames.includes(expansion))
        ? []
        : [[[key], createUnknownNameError(kind, name, knownNames).message]];
    });
  return [
    ...(token.pos && !attributes.includes('pos')
      ? [[['pos'], 'the corpus has no "pos" column'] as Issue]
      : []),
    ...checkNames('tag', 'tag', tags),
    ...checkNames('set', 'tag', tags),
    ...checkNames('retype', 'entity type', types),
  ];
}

function validatePattern(tokens: Pattern, vocabulary?: Vocabulary): Issue[] {
  const isBound = (variable: string): boolean =>
    tokens.some(({ tag }) => tag?.every((alternative) => parseVariable(alternative).variable === variable));
  const issues = tokens.flatMap((token, index) => {
    const tokenIssues = vocabulary ? findUnknownNames(vocabulary, token) : [];
    for (const key of ['set', 'retype'] as const) {
      const { variable } = parseVariable(token[key] ?? '');
      if (variable && !isBound(variable))
        tokenIssues.push([
          [key],
          `${variable} is unbound: use it in every alternative of some token's "tag"`,
        ]);
    }
    if (token.word?.some((alternative) => /\s/.test(alternative)))
      tokenIssues.push([
        ['word'],
        '"word" must not contain whitespace: give each word a token, and put alternatives in [a, b]',
      ]);
    return prefixIssuePaths([index], tokenIssues);
  });
  if (tokens.some(({ set, retype }) => set ?? retype)) return issues;
  return [...issues, [[], 'the pattern changes nothing: give one of its tokens "set" or "retype"']];
}

/** `source` is a path, or `dutch`. */
export async function readRules(source: string, vocabulary: Vocabulary): Promise<Rule[]> {
  const isBundled = source === DUTCH_RULES;
  const path = isBundled ? resolvePackageFile('examples/dutch-rules.yaml') : source;
  const file = await readYaml(path, RULE_FILE_SCHEMA, { scalarsAsStrings: true });
  // An unknown tag is an error in a user's rule. A bundled rule with an unknown tag never matches, and is dropped.
  const checkedVocabulary = isBundled ? undefined : vocabulary;
  return file.value.rules.map(({ name, match, matchAny, group, always }, index, rules) => {
    const patterns = match ? [match] : (matchAny ?? []);
    const issues = patterns.flatMap((tokens, patternIndex) =>
      prefixIssuePaths(
        match ? ['match'] : ['matchAny', patternIndex],
        validatePattern(tokens, checkedVocabulary),
      ),
    );
    if (!match === !matchAny) issues.push([[], 'a rule needs either "match" or "matchAny"']);
    if (rules.findIndex((other) => other.name === name) < index)
      issues.push([['name'], `two rules are named "${name}"`]);
    if (issues.length === 0) return { name, patterns, group, always };
    throw InputError.atLine(path, file.getLineNumber(['rules', index, ...issues[0][0]]), issues[0][1]);
  });
}
