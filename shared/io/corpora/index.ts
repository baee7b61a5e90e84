import type { Reader } from '../reader.ts';
import { conllFormat } from './conll-file.ts';
import { createCorpusReader, type CorpusFormat } from './format.ts';
import { jsonLinesFormat } from './json-lines.ts';

/**
 * In the order in which their detection rules are tried. The last is the fallback for a corpus that no rule matches.
 */
export const CORPUS_READERS = [
  jsonLinesFormat,
  // CoNLL dialects are detected from the file's contents, so this is only an alias for `--format`.
  { ...conllFormat, format: 'conllu', rule: undefined },
  conllFormat,
].map(createCorpusReader);

/** The format of `reader`, if it is one of `CORPUS_READERS`. */
export function findCorpusFormat(reader: Reader): CorpusFormat | undefined {
  return CORPUS_READERS.find((corpusReader) => corpusReader === reader);
}
