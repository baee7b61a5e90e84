import type { CorpusReader, FileFormat, FileSample } from '../reader.ts';
import type { ExtraColumns } from '../types.ts';
import { loadCorpus, loadCorpusWithSchema } from './corpus.ts';
import type { Tokens } from './tokens.ts';

/** The format-specific operations of a corpus reader. */
export interface CorpusFormat extends FileFormat {
  readTokens(file: FileSample): Promise<Tokens>;
  /** The original text of `file`, with `details` and then one of `cells` appended to each token. */
  appendColumn(
    file: FileSample,
    name: string,
    cells: readonly string[],
    details?: ExtraColumns,
  ): AsyncIterable<string>;
}

export function createCorpusReader(format: CorpusFormat): CorpusReader & CorpusFormat {
  return {
    ...format,
    kind: 'corpus',
    load: async (file, options) => loadCorpus(file.input.path, await format.readTokens(file), options),
    loadWithSchema: async (file, schema, options) => ({
      ...loadCorpusWithSchema(file.input.path, await format.readTokens(file), schema, options),
      appendColumn: (...appendArguments) => format.appendColumn(file, ...appendArguments),
    }),
  };
}
