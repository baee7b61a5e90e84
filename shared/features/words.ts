import type { Dataset } from '../data/dataset.ts';
import type { Corpus } from './template.ts';
import { getAttributeColumn } from './window.ts';

/** The words, sentences and documents of a dataset that was built from a corpus. */
export function extractWordCorpus(data: Dataset): Corpus {
  const attributes = new Map([['word', getAttributeColumn(data, 'word')]]);
  return { rowCount: data.rows, attributes, sentences: data.sentences!, documents: data.groups };
}
