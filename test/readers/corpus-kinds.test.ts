// One fixture for each kind of published corpus.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { score, train } from '../../api/index.ts';
import { getLabels } from '../../shared/data/dataset.ts';
import { makeFolds } from '../../shared/folds/folds.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import { LIMITS } from '../../shared/limits.ts';
import { decodeColumn } from '../support/columns.ts';
import {
  getCellsByColumn,
  createTempFile,
  loadContents,
  getInputErrorMessage,
  concatChunks,
} from './support.ts';

const getFixturePath = (name: string): string => `test/fixtures/inputs/${name}`;
const reference = await loadData(getFixturePath('numbered.conll'));
const { word_FOCUS: WORDS, tag: TAGS } = getCellsByColumn(reference);

describe('one corpus in several layouts', () => {
  test('the id column is not read as words', () => {
    expect([WORDS.length, WORDS.slice(0, 3), TAGS.slice(0, 3)]).toEqual([
      325,
      ['Teb', 'Marlo', 'walked'],
      ['B-PER', 'I-PER', 'O'],
    ]);
    expect(reference.guessedTarget).toBe(true);
  });

  test.each(['tag-first.bio', 'tokens.jsonl'])('%s has the same instances', async (name) => {
    const loaded = await loadData(getFixturePath(name));
    expect(Object.values(getCellsByColumn(loaded))).toEqual(Object.values(getCellsByColumn(reference)));
    expect(loaded.data.sentences).toEqual(reference.data.sentences);
  });

  test('with nested entities, the outer level is the target and the words are the only attribute', async () => {
    const loaded = await loadData(getFixturePath('germeval-like.tsv'));
    const { word_FOCUS: words, tag: tags } = getCellsByColumn(loaded);
    const isNotQuoteMark = (_: unknown, row: number): boolean => words[row] !== '"';
    expect([words.filter(isNotQuoteMark), tags.filter(isNotQuoteMark)]).toEqual([WORDS, TAGS]);
    expect(loaded.schema).toMatchObject({ attributes: ['word'] });
  });

  test('a token may be white space', async () => {
    const { word_FOCUS: words } = getCellsByColumn(await loadData(getFixturePath('space-token.conll')));
    expect([words.length, words.filter((word) => word !== ' ')]).toEqual([326, WORDS]);
    const contents = getCellsByColumn(await loadContents('北 B-LOC\n  O\n\u3000 O\n京 B-LOC\n \t\n. O\n'));
    expect(contents.word_FOCUS).toEqual(['北', ' ', '\u3000', '京', '.']);
  });

  test.each([
    ['with full stops', (text: string) => text],
    ['without full stops', (text: string) => text.replaceAll('. O\n', '')],
  ])('text without blank lines, %s, is segmented between entities', async (_, transformText) => {
    const { data } = await loadContents(transformText(readFileSync(getFixturePath('no-blank.bio'), 'utf8')));
    const tags = decodeColumn(getLabels(data));
    expect([...data.sentences!].filter((row) => tags[row]?.startsWith('I-'))).toEqual([]);
    expect(makeFolds(data, listAllRows(data), 10, 1)).toHaveLength(10);
  });
});

describe('CoNLL-U', () => {
  const formatTokenLine = (id: string, word: string, upos: string, xpos = '_'): string =>
    `${id}\t${word}\t${word}\t${upos}\t${xpos}\t_\t0\tdep\t_\t_\n`;
  const document = `# newdoc id = d\n${formatTokenLine('1-2', 'del', '_')}${formatTokenLine('1', 'de', 'ADP', 'sp')}${formatTokenLine('2', 'el', 'DET', 'da')}${formatTokenLine('2.1', 'es', 'AUX')}${formatTokenLine('3', '10 000', 'NUM', 'z')}\n`;

  test('has its column names, and by default predicts upos from the words alone', async () => {
    const loaded = await loadData(getFixturePath('ud-like.conllu'));
    expect(loaded.schema).toMatchObject({ target: 'upos', attributes: ['word'], classes: ['PROPN', 'X'] });
    expect(getCellsByColumn(loaded).word_FOCUS).toEqual(WORDS);
  });

  test('has no tokens for ranges and empty nodes, and marks its documents', async () => {
    const loaded = await loadContents(document + document, { target: 'XPOS' });
    expect(getCellsByColumn(loaded).word_FOCUS.slice(0, 4)).toEqual(['de', 'el', '10 000', 'de']);
    expect([[...loaded.data.groups!], loaded.schema.classes, loaded.guessedTarget]).toEqual([
      [0, 0, 0, 1, 1, 1],
      ['sp', 'da', 'z'],
      undefined,
    ]);
  });

  test('rejects a target column of only underscores', async () => {
    expect(await getInputErrorMessage(loadContents(document, { target: 'feats' }))).toContain(
      '"feats" holds nothing but _',
    );
  });

  test('builds features from every column that --columns names', async () => {
    const columns = 'id word lemma pos xpos feats head deprel deps misc'.split(' ');
    const { schema } = await loadContents(document, {
      columns,
      target: 'deprel',
      ignore: ['head', 'deps', 'misc', 'feats'],
    });
    expect(schema).toMatchObject({ attributes: ['word', 'lemma', 'pos', 'xpos'] });
  });

  test('is scored against the column that was predicted', async () => {
    const path = createTempFile(document + document);
    const model = await train(path, { target: 'xpos', learner: 'knn' });
    const annotatedText = await concatChunks(model.annotate(path));
    expect(
      annotatedText
        .split('\n')
        .slice(0, 3)
        .map((line) => line.split('\t')[10]),
    ).toEqual([undefined, '_', 'sp']);
    expect((await score(createTempFile(annotatedText))).accuracy).toBe(1);
    expect((await score(createTempFile(annotatedText), { target: 'upos' })).accuracy).toBe(0);
  });
});

describe('the tags among several columns', () => {
  const NESTED = 'Real B-ORG O\nMadrid I-ORG B-LOC\nin O O\nLa B-LOC O\nPaz I-LOC O\n\n';

  test.each([
    ['the outer of two levels', NESTED, ['B-ORG', 'I-ORG']],
    ['entities after phrases', 'EU B-NP B-ORG\nrejects B-VP O\nthe B-NP O\ncall I-NP O\n\n', ['B-ORG', 'O']],
    ['not an offset', 'EU B-ORG 0\nrejects O 3\n\n', ['B-ORG', 'O']],
    [
      'parts of speech before words',
      Array.from({ length: 40 }, (_, index) => `${'NV'[index % 2]} w${index}\n${index % 5 ? '' : '\n'}`).join(
        '',
      ),
      ['N', 'V'],
    ],
  ])('are %s', async (_, text, tags) => {
    const { data } = await loadContents(text.repeat(2), {}, 'data.conll');
    expect(decodeColumn(getLabels(data)).slice(0, 2)).toEqual(tags);
  });

  test.each([
    ['"a"\t"O"\n"B"\t"B-PER"\n', 'quotes around every word'],
    ['1\tB-PER\tO\n2\tO\tO\n', 'tags where its words should be'],
  ])('need words beside them, which %j lacks', async (text, message) => {
    expect(await getInputErrorMessage(loadContents(text, {}, 'data.conll'))).toContain(message);
  });

  test('must not be empty', async () => {
    expect(
      await getInputErrorMessage(loadContents('a\tN\tO\nb\tN\t\nC\tN\tB-PER\n\nd\tN\tO\n', {}, 'data.conll')),
    ).toContain(':2: a tag is missing');
  });

  test('do not cause a table with numbered rows to be detected as a corpus', async () => {
    const rows = Array.from(
      { length: 40 },
      (_, index) => `${(index % 8) + 1}\tsite${index % 3}\t${index % 2 ? 'yes' : 'no'}\n`,
    );
    const wideRows = rows.map((row) => row.replace(/\t(?=yes|no)/, '\t0\t1\t2\t3\t4\t5\t6\t'));
    for (const lines of [rows, wideRows])
      expect((await loadContents(`${lines.join('')}\n`)).schema.kind).toBe('table');
  });
});

describe('JSON Lines', () => {
  const line = '{"doc_id": 1, "tokens": ["Teb", "\\n", "left"], "tags": [1, 0, 0]}\n';

  test('keeps integer tags unchanged, and warns about them', async () => {
    const path = createTempFile(line + line.replace('1', '2'));
    const { data, warnings } = await loadData(path);
    expect(warnings).toMatchObject([{ code: 'numbered-tags' }]);
    expect([[...data.groups!], getCellsByColumn({ data }).word_FOCUS[1]]).toEqual([[0, 0, 0, 1, 1, 1], ' ']);
    const [annotatedLine] = (
      await concatChunks((await train(path, { learner: 'knn' })).annotate(path))
    ).split('\n');
    expect(JSON.parse(annotatedLine)).toEqual({ ...(JSON.parse(line) as object), prediction: [1, 0, 0] });
  });

  test.each([
    [`${line}${line}{"tokens": ["a", "b"], "tags": [0]}\n`, {}, ':3: "tokens" has 2 items, but "tags" has 1'],
    [`${line}\n{"tokens": ["a"\n`, {}, ':3: expected a JSON object'],
    [`${line}${line}{"tokens": ["a"]}\n`, {}, ':3: "tags" is not a list'],
    ['{"tokens": ["a", "b"], "label": 1}\n', {}, 'has no column of tags'],
    [line, { tagNames: ['O'] }, 'has the tag 1, but --tag-names names only 0 to 0'],
  ])('rejects %j', async (text, options, message) => {
    expect(await getInputErrorMessage(loadContents(text, options))).toContain(message);
  });
});

describe('a corpus that exceeds a limit', () => {
  const tags = Array.from({ length: LIMITS.classes + 1 }, (_, index) => `t${index}`);

  test.each([
    ['classes', JSON.stringify({ tokens: tags, tags }), 'data'],
    ['classes', tags.map((tag) => `${tag} ${tag}\n`).join(''), 'data.conll'],
    ['columns', 'a '.repeat(LIMITS.columns + 1), 'data.conll'],
  ])('is rejected for too many %s', async (limitName, text, name) => {
    expect(await getInputErrorMessage(loadContents(text, {}, name))).toContain(
      `${limitName}, which is the limit`,
    );
  });
});
