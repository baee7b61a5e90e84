// The contract of every corpus layout, with the format detected from the file's contents alone.
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { score, train } from '../../api/index.ts';
import { InputError } from '../../shared/errors.ts';
import { loadWithSchema } from '../../shared/io/loading/load.ts';
import type { LoadedDataset, Schema } from '../../shared/io/types.ts';
import {
  getCellsByColumn,
  createTempFile,
  loadContents,
  TEXT_VARIANTS,
  concatChunks,
} from '../readers/support.ts';
import { CORPUS_WRITERS, type Sentence, type Token } from './corpus-formats.ts';

const parseSentence = (text: string): Sentence =>
  text.split(' ').map((token) => token.split('/') as unknown as Token);
const CORPUS = [
  'Zoë/N/B-PER Dal/N/I-PER woont/V/O in/P/O België/N/B-LOC ./X/O',
  '#/X/O 1/X/O is/V/O Oost/N/B-LOC Harrow/N/I-LOC',
  '#tag/X/O "/X/O Teb/N/B-PER ,/X/O',
].map(parseSentence);
const SMALL_FEATURE_OPTIONS = { window: '1-1-0', language: 'nl' };

function summarizeDataset({ data }: Pick<LoadedDataset, 'data'>): unknown {
  return {
    sentences: [...data.sentences!],
    cells: Object.values(getCellsByColumn({ data })).map((cells) => cells.join('|')),
  };
}

describe.each(Object.entries(CORPUS_WRITERS))('%s', (_, writer) => {
  const options = { ...SMALL_FEATURE_OPTIONS, ...writer.options };
  const formatReferenceConll = (sentences: readonly Sentence[]): string =>
    sentences
      .map((tokens) =>
        tokens.map(([word, pos, tag]) => `${word}\t${writer.lacksPos ? '' : `${pos}\t`}${tag}\n`).join(''),
      )
      .join('\n');
  const readReferenceConll = (sentences: readonly Sentence[]): Promise<LoadedDataset> =>
    loadContents(formatReferenceConll(sentences), { ...SMALL_FEATURE_OPTIONS, format: 'conll' });

  it('gives the same instances as the reference CoNLL file, including for edge-case words', async () => {
    const edgeCaseWords = [
      '#',
      '#a',
      '1',
      '2',
      '1-2',
      '_',
      'O',
      'B-side',
      '"',
      '{',
      '中',
      'a=1',
      ...(writer.isSpaceSeparated ? [] : ['New York', ' ']),
    ];
    const token = fc.tuple(
      fc.constantFrom(...edgeCaseWords),
      fc.constantFrom('N', 'V'),
      fc.constantFrom('O', 'B-PER', 'B-LOC'),
    );
    const property = fc.property(
      fc.array(fc.array(token, { minLength: 1, maxLength: 4 }), { maxLength: 4 }),
      async (extraSentences) => {
        const sentences = [...CORPUS, ...extraSentences, ...CORPUS];
        const loaded = await loadContents(writer.write(sentences), options);
        expect(getCellsByColumn(loaded).word_FOCUS).toEqual(sentences.flat().map(([word]) => word));
        expect(summarizeDataset(loaded)).toEqual(summarizeDataset(await readReferenceConll(sentences)));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  it('gives the same dataset for every encoding, line ending and compression', async () => {
    const expected = summarizeDataset(await readReferenceConll(CORPUS));
    for (const variant of ['CRLF', 'UTF-16LE', 'decomposed accents', 'no final newline', 'gzip'])
      expect(
        summarizeDataset(await loadContents(TEXT_VARIANTS[variant](writer.write(CORPUS)), options)),
        variant,
      ).toEqual(expected);
  });

  it('loads under its stored schema, as does the reference CoNLL file', async () => {
    const loaded = await loadContents(writer.write(CORPUS), options);
    const schema = JSON.parse(JSON.stringify(loaded.schema)) as Schema;
    for (const text of [writer.write(CORPUS), formatReferenceConll(CORPUS)])
      expect(
        summarizeDataset(await loadWithSchema(createTempFile(text), schema, { labelled: true })),
      ).toEqual(summarizeDataset(loaded));
  });

  it('gets the same predictions as the reference CoNLL file', async () => {
    const model = await train(createTempFile(formatReferenceConll(CORPUS)), {
      ...SMALL_FEATURE_OPTIONS,
      learner: 'knn',
    });
    const [actual, expected] = [writer.write(CORPUS), formatReferenceConll(CORPUS)].map((text) =>
      model.predict(createTempFile(text)),
    );
    expect((await actual).labels).toEqual((await expected).labels);
  });

  it('is annotated line for line, and scored, with or without probabilities', async () => {
    const model = await train(createTempFile(writer.write([...CORPUS, ...CORPUS])), {
      ...options,
      learner: 'knn',
    });
    const inputText = writer.write([
      ...CORPUS.slice(0, 2),
      parseSentence('#tag/X/O "/X/O Teb/N/B-LOC ,/X/O'),
    ]);
    const linePrefixes = inputText.split('\n').map((line) => line.trimEnd().replace(/\}$/, ''));
    for (const probabilities of [false, true]) {
      const annotatedText = await concatChunks(model.annotate(createTempFile(inputText), { probabilities }));
      expect(
        annotatedText.split('\n').map((line, lineIndex) => line.slice(0, linePrefixes[lineIndex].length)),
      ).toEqual(linePrefixes);
      const result = await score(createTempFile(annotatedText), { tagNames: writer.options?.tagNames });
      expect(result).toMatchObject({ rows: 15, gold: 4, correct: 3 });
    }
  });

  it('loads or throws an InputError when any substring is deleted', async () => {
    const text = writer.write(CORPUS);
    const property = fc.property(fc.nat(text.length), fc.nat(30), async (start, length) => {
      const outcome = await loadContents(text.slice(0, start) + text.slice(start + length), options).catch(
        (error: unknown) => error,
      );
      expect(
        outcome instanceof Error && !(outcome instanceof InputError) ? outcome : undefined,
      ).toBeUndefined();
    });
    await fc.assert(property, { seed: 1, numRuns: 10 });
  });
});
