// A lexicon file has one of three layouts: WORD; WORD VALUE; or PATH WORD COUNT, as Brown clustering writes.
import { basename } from 'node:path';
import type { SymbolicColumn } from '../../data/dataset.ts';
import { InputError } from '../../errors.ts';
import { getLexiconLookup, UNLISTED } from '../../features/lexicon.ts';
import type { Lexicon } from '../../features/template.ts';
import { checkLimit } from '../../limits.ts';
import { splitAtTabs, splitFields } from '../input/conll-lines.ts';
import { openInput, readLines } from '../input/input.ts';

const LAYOUTS = 'WORD, WORD VALUE, or PATH WORD COUNT';
const CLUSTER_PATH = /^[01]+$/;
const LISTED = 'YES';

function splitLexiconLine(line: string): string[] {
  return line.includes('\t') ? splitAtTabs(line) : splitFields(line);
}

function parseEntry(fields: readonly string[]): [word: string, value: string] | undefined {
  if (fields.length <= 2) return [fields[0], fields[1] ?? LISTED];
  return fields.length === 3 && CLUSTER_PATH.test(fields[0]) ? [fields[1], fields[0]] : undefined;
}

/** The values of a word that is listed more than once are sorted and joined into one. */
async function readEntries(path: string): Promise<Map<string, string>> {
  const entries = new Map<string, string>();
  let fieldCount: number | undefined;
  for await (const { firstLine: firstLineNumber, lines } of readLines(await openInput(path))) {
    for (const [index, line] of lines.entries()) {
      const fields = splitLexiconLine(line.normalize());
      if (fields.length === 0) continue;
      const entry = fields.length === (fieldCount ??= fields.length) ? parseEntry(fields) : undefined;
      if (!entry) {
        const message = `a lexicon lists single words, and all its lines must have the same layout: ${LAYOUTS}`;
        throw InputError.atLine(path, firstLineNumber + index, message);
      }
      const [word, value] = entry;
      const existingValues = entries.get(word)?.split('\t');
      entries.set(word, existingValues ? [...new Set([...existingValues, value])].sort().join('\t') : value);
      checkLimit('words in a lexicon', entries.size, path);
    }
  }
  return entries;
}

/** The file's base name without extensions, sanitized for use in a feature name. */
export function deriveNameFromPath(path: string): string {
  return basename(path)
    .replace(/(?<=.)\..*/s, '')
    .replace(/[^\p{L}\p{N}]+/gu, '-');
}

async function readLexicon(path: string, corpusWords: SymbolicColumn): Promise<Lexicon> {
  const entries = await readEntries(path);
  const values = [...entries.values()];
  const lexicon = {
    name: deriveNameFromPath(path),
    words: [...entries.keys()],
    values,
    hierarchical:
      values.every((value) => CLUSTER_PATH.test(value)) && values.some((value) => value.length > 1),
  };
  const lookUpWord = getLexiconLookup(lexicon);
  if (corpusWords.values.some((word) => lookUpWord(word) !== UNLISTED)) return lexicon;
  throw new InputError(`No word of the lexicon ${path} is in the corpus. Its lines must be ${LAYOUTS}.`);
}

/** Each lexicon is named after its file. */
export async function readLexicons(
  paths: readonly string[],
  corpusWords: SymbolicColumn,
): Promise<Lexicon[]> {
  const lexicons: Lexicon[] = [];
  for (const path of paths) {
    const lexicon = await readLexicon(path, corpusWords);
    if (lexicons.some(({ name }) => name === lexicon.name)) {
      throw new InputError(`Two lexicons would be named "${lexicon.name}". Rename ${path}.`);
    }
    lexicons.push(lexicon);
  }
  return lexicons;
}
