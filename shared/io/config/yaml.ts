// Reads and validates a YAML file. Every validation error includes its line number.
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import type * as z from 'zod/mini';
import { InputError, getErrorMessage } from '../../errors.ts';
import { openInput, readAllText } from '../input/input.ts';

/** Keys and list indexes, from the document's root. */
export type KeyPath = readonly PropertyKey[];

export interface YamlFile<Value> {
  readonly value: Value;
  getLineNumber(keyPath: KeyPath): number;
}

/** The character offset of the key or item at `keyPath`, or of its nearest ancestor that exists in `document`. */
function findOffset(document: Document, keyPath: KeyPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const segment of keyPath) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === segment)
      : undefined;
    node = isSeq(node) ? node.items[Number(segment)] : pair?.value;
    const startNode = pair ? pair.key : node;
    if (isNode(startNode)) offset = startNode.range?.[0] ?? offset;
  }
  return offset;
}

const TYPE_DESCRIPTIONS: Record<string, string> = {
  array: 'a list',
  object: 'a set of "name: value" lines',
  record: 'a set of "name: value" lines',
  string: 'text',
  number: 'a number',
  boolean: 'true or false',
};

function describeIssue(issue: z.core.$ZodIssue): [KeyPath, string] {
  const { path } = issue;
  const key = path.findLast((segment) => typeof segment === 'string');
  const subject = key === undefined ? 'the file' : `${key === path.at(-1) ? '' : 'each item of '}"${key}"`;
  switch (issue.code) {
    case 'unrecognized_keys':
      return [[...path, issue.keys[0]], issue.message];
    case 'invalid_type':
      if (issue.input === undefined) return [path, `${subject} is missing`];
      return [path, `${subject} must be ${TYPE_DESCRIPTIONS[issue.expected] ?? issue.expected}`];
    case 'invalid_value':
      return [path, `${subject} must be one of: ${issue.values.join(', ')}`];
    case 'too_small':
      return [path, `${subject} is empty`];
    case 'custom':
      return [path, `${subject} ${issue.message}`];
    case 'invalid_union':
      return [path, `${subject} must be one value`];
    default:
      return [path, `${subject}: ${issue.message}`];
  }
}

/** With `scalarsAsStrings`, a scalar such as `1.50` or `null` is parsed as a string. */
export async function readYaml<Value>(
  path: string,
  valueSchema: z.ZodMiniType<Value>,
  { scalarsAsStrings = false } = {},
): Promise<YamlFile<Value>> {
  const text = await readAllText(await openInput(path), 'characters of YAML');
  const lineCounter = new LineCounter();
  const schema = scalarsAsStrings ? 'failsafe' : 'core';
  const document = parseDocument(text, { lineCounter, schema, prettyErrors: false });
  const toLineNumber = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const getLineNumber = (keyPath: KeyPath): number => toLineNumber(findOffset(document, keyPath));
  const [error] = document.errors;
  if (error) throw InputError.atLine(path, toLineNumber(error.pos[0]), `not valid YAML: ${error.message}`);
  let contents: unknown;
  try {
    contents = document.toJS();
  } catch (conversionError) {
    throw new InputError(`${path}: not valid YAML: ${getErrorMessage(conversionError)}`);
  }
  const result = valueSchema.safeParse(contents, { reportInput: true });
  if (result.success) return { value: result.data, getLineNumber };
  // A misspelt key is reported as both unrecognized and missing; the first is the more useful message.
  const { issues } = result.error;
  const [keyPath, message] = describeIssue(
    issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0],
  );
  throw InputError.atLine(path, getLineNumber(keyPath), message);
}
