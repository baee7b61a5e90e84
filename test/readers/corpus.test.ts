import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { concatDatasets, recodeColumn } from '../../shared/data/concat.ts';
import { getFeatureNames, getLabels } from '../../shared/data/dataset.ts';
import { PADDING } from '../../shared/features/template.ts';
import { loadWithSchema } from '../../shared/io/loading/load.ts';
import type { Schema } from '../../shared/io/types.ts';
import { decodeColumn, encodeColumn } from '../support/columns.ts';
import { generateCorpusText } from '../support/synthetic.ts';
import {
  concatChunks,
  createTempFile,
  getCellsByColumn,
  getInputErrorMessage,
  loadContents,
  TEXT_VARIANTS,
} from './support.ts';

const TEXT = 'Zoë N B-PER\nwoont V O\nin Prep O\nBelgië N B-LOC\n\n# Punc O\n#tag N O\n';

describe('the CoNLL layout', () => {
  test('a token that starts with # is data, and the last sentence is kept', async () => {
    const loaded = await loadContents(TEXT);
    expect(getCellsByColumn(loaded).word_FOCUS).toEqual(['Zoë', 'woont', 'in', 'België', '#', '#tag']);
    expect([...loaded.data.sentences!]).toEqual([0, 4, 6]);
    expect(loaded.data.groups).toBeUndefined();
  });

  test.each(Object.keys(TEXT_VARIANTS))('%s gives the same instances as plain UTF-8', async (variant) => {
    expect(getCellsByColumn(await loadContents(TEXT_VARIANTS[variant](TEXT)))).toEqual(
      getCellsByColumn(await loadContents(TEXT)),
    );
  });

  test.each(['utf8', 'latin1'] as const)(
    '%s is detected when the first non-ASCII character is far into the file',
    async (encoding) => {
      const loaded = await loadContents(Buffer.from(`${'a N O\n\n'.repeat(30_000)}Zoë N B-PER\n`, encoding));
      expect(getCellsByColumn(loaded).word_FOCUS.at(-1)).toBe('Zoë');
    },
  );

  test('an explicit encoding is used, and a mismatched or unknown one is rejected', async () => {
    const russian = Buffer.concat([Buffer.of(0xed, 0xc9, 0xd2), Buffer.from(' N B-LOC\n')]);
    expect(getCellsByColumn(await loadContents(russian, { encoding: 'koi8-r' })).word_FOCUS).toEqual(['Мир']);
    expect(await getInputErrorMessage(loadContents(russian, { encoding: 'utf-8' }))).toContain(
      'is not valid utf-8',
    );
    expect(await getInputErrorMessage(loadContents(russian, { encoding: 'morse' }))).toContain(
      'Unknown encoding "morse"',
    );
  });

  const documentMarkers = ['-DOCSTART-', '-DOCSTART- O', '-DOCSTART- -X- O', '-DOCSTART- -X- -X- O'];
  test.each(documentMarkers.flatMap((marker) => [`${marker}\n`, `${marker}\n\n`]))(
    '%j is a boundary',
    async (marker) => {
      const loaded = await loadContents(`${marker}a N O\nb N O\n${marker}C N B-PER\nd N O`);
      expect([...loaded.data.groups!]).toEqual([0, 0, 1, 1]);
      expect(getCellsByColumn(loaded).firstSentenceWord_FOCUS).toEqual(['YES', 'NO', 'YES', 'NO']);
      expect(getCellsByColumn(loaded).word_L1).toEqual([PADDING, 'a', PADDING, 'C']);
    },
  );

  test('two columns give no POS features, and four give the third as features too', async () => {
    const twoColumnFeatures = getFeatureNames((await loadContents('EU\tB-ORG\nrejects\tO\n')).data);
    expect([twoColumnFeatures.length, twoColumnFeatures.includes('pos_FOCUS')]).toEqual([95, false]);
    const fourColumnContents = getCellsByColumn(
      await loadContents('EU NNP I-NP I-ORG\nrejects \tVBZ I-VP O\n'),
    );
    expect(fourColumnContents).toMatchObject({
      pos_FOCUS: ['NNP', 'VBZ'],
      column3_FOCUS: ['I-NP', 'I-VP'],
      tag: ['I-ORG', 'O'],
    });
  });

  test('columns can be named, ignored and chosen as the target', async () => {
    const options = { columns: ['word', 'pos', 'chunk', 'entity'], target: 'chunk', ignore: ['entity'] };
    const { data } = await loadContents('EU NNP I-NP I-ORG\nrejects VBZ I-VP O\n', options);
    expect([data.columns.length, decodeColumn(getLabels(data))]).toEqual([100, ['I-NP', 'I-VP']]);
  });

  test('between tabs a token may hold a space', async () => {
    const loaded = await loadContents('in\tPrep\tO\nNew York\tN\tB-LOC\n.\tPunc\tO\n');
    expect(getCellsByColumn(loaded).word_FOCUS).toEqual(['in', 'New York', '.']);
  });

  test.each([
    ['a O\nb N O\nC N B-PER\n', /data:1: expected 3 columns.*found 2/],
    ['a N O\nb N O\n\nC D N B-PER\n', /data:4: expected 3 columns.*found 4/],
  ])('a line with a different column count is an error that gives the line number', async (text, message) => {
    expect(await getInputErrorMessage(loadContents(text))).toMatch(message);
  });

  test('a header names the columns, and is not read as a token', async () => {
    expect(getCellsByColumn(await loadContents(`Word POS Tag\n${TEXT}`))).toEqual(
      getCellsByColumn(await loadContents(TEXT)),
    );
  });

  test('a part-of-speech corpus is detected by its sentence breaks, and its tags are unchanged', async () => {
    const { schema } = await loadContents('dogs NOUN\nbark VERB\n\nAcme ORGANIZATION\nsells VERB\n');
    expect(schema).toMatchObject({ kind: 'corpus', classes: ['NOUN', 'VERB', 'ORGANIZATION'] });
  });

  test('the example corpus is what the generator writes', () => {
    expect(readFileSync('examples/synthetic.conll', 'utf8')).toBe(generateCorpusText({ tokenCount: 2000 }));
  });
});

describe('a file loaded with a stored schema', () => {
  async function createStoredSchema(): Promise<Schema> {
    return JSON.parse(JSON.stringify((await loadContents(TEXT, { language: 'nl' })).schema)) as Schema;
  }

  test('gets the same features from the stored schema alone', async () => {
    const loaded = await loadWithSchema(createTempFile(TEXT), await createStoredSchema(), { labelled: true });
    expect(getCellsByColumn(loaded)).toEqual(getCellsByColumn(await loadContents(TEXT, { language: 'nl' })));
  });

  test('may lack its tags, and is written back with an appended column', async () => {
    const path = createTempFile('-DOCSTART- -X-\nAnna N\n\nloopt V \n');
    const loaded = await loadWithSchema(path, await createStoredSchema(), { features: ['pos_FOCUS'] });
    expect(getCellsByColumn(loaded)).toEqual({ pos_FOCUS: ['N', 'V'], tag: ['?', '?'] });
    expect(await concatChunks(loaded.appendColumn('predicted', ['B-PER', 'O']))).toBe(
      '-DOCSTART- -X- O\nAnna N B-PER\n\nloopt V O\n',
    );
    expect(
      await getInputErrorMessage(loadWithSchema(path, await createStoredSchema(), { labelled: true })),
    ).toContain('no column of tags');
  });

  test('needs a POS column only if a feature does', async () => {
    const [path, schema] = [createTempFile('Anna B-PER\nloopt O\n'), await createStoredSchema()];
    expect(getCellsByColumn(await loadWithSchema(path, schema, { features: ['suffix_L1'] })).tag).toEqual([
      'B-PER',
      'O',
    ]);
    expect(await getInputErrorMessage(loadWithSchema(path, schema))).toContain('need a "pos" column');
  });

  test('is concatenated to the training rows, preserving their codes, sentences and documents', async () => {
    const train = await loadContents(`-DOCSTART-\n${TEXT}`);
    const testFile = await loadWithSchema(createTempFile('Acme N B-ORG\nwoont V O\n'), train.schema);
    const data = concatDatasets(train.data, testFile.data);
    expect(getLabels(data).values).toEqual([...getLabels(train.data).values, 'B-ORG']);
    expect([[...data.sentences!], [...data.groups!]]).toEqual([
      [0, 4, 6, 8],
      [0, 0, 0, 0, 0, 0, 1, 1],
    ]);
    expect(getCellsByColumn({ data }).word_L1).toEqual([...getCellsByColumn(train).word_L1, PADDING, 'Acme']);
  });

  test('recodeColumn widens the codes when the dictionary needs it', () => {
    const existingValues = Array.from({ length: 256 }, (_, code) => `v${code}`);
    expect([...recodeColumn(encodeColumn('x', ['new', 'v255']), existingValues).codes]).toEqual([256, 255]);
  });
});
