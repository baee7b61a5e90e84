import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../../shared/data/dataset.ts';
import { writeTestFile } from '../support/cli.ts';
import { encodeColumn } from '../support/columns.ts';
import { generateCorpusText } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

export const FEATURES = ['word_L1', 'word_FOCUS', 'firstCap_FOCUS', 'suffix_FOCUS'];

/** Sentences of `word/TAG` tokens; a token without a tag is `O`. */
export function createTaggedDataset(...sentences: string[]): Dataset {
  const tokens = sentences.map((sentence) => sentence.split(' ').map((token) => token.split('/')));
  const starts = tokens.map((_, index) => tokens.slice(0, index).flat().length);
  const rows = tokens.flat();
  return {
    rows: rows.length,
    columns: [
      encodeColumn(
        'word_FOCUS',
        rows.map(([word]) => word),
      ),
    ],
    target: encodeColumn(
      'tag',
      rows.map(([, tag = 'O']) => tag),
    ),
    sentences: Uint32Array.from([...starts, rows.length]),
  };
}

export interface Workspace {
  readonly directory: string;
  readonly train: string;
  readonly dev: string;
  readonly test: string;
  readonly session: { db: string; threads: number };
}

/**
 * Creates train, dev and test files from one synthetic corpus, so that they share words and names, and a store path.
 */
export function createWorkspace(): Workspace {
  const directory = createTempDirectory();
  const documents = generateCorpusText({ tokenCount: 3000 }).split(/(?=-DOCSTART- -DOCSTART-)/);
  const writeCorpusFile = (name: string, startIndex: number, endIndex?: number): string =>
    writeTestFile(directory, name, documents.slice(startIndex, endIndex).join(''));
  return {
    directory,
    test: writeCorpusFile('test.conll', 0, 5),
    dev: writeCorpusFile('dev.conll', 5, 10),
    train: writeCorpusFile('train.conll', 10),
    session: { db: join(directory, 'store.db'), threads: 1 },
  };
}

/** The last column of a file of predictions. */
export function readPredictions(path: string): string[] {
  return readFileSync(path, 'utf8').match(/\S+$/gm) ?? [];
}
