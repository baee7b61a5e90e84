import { describe, expect, it } from 'vitest';
import { getFeatureNames, type Dataset, type SymbolicColumn } from '../../shared/data/dataset.ts';
import { computeVoteColumns } from '../../shared/features/votes.ts';
import { extractWordCorpus } from '../../shared/features/words.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import type { ReadOptions } from '../../shared/io/types.ts';
import { writeTestFile } from '../support/cli.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

/** Loads `documents`, each a list of sentences, as a corpus without part-of-speech tags. */
async function loadCorpus(
  documents: string[][],
  options: ReadOptions = { featureSet: 'rich' },
): Promise<Dataset> {
  const formatToken = (word: string, index: number): string => `${word} ${index % 2 ? 'O' : 'B-X'}\n`;
  const formatSentence = (text: string): string => text.split(' ').map(formatToken).join('');
  const text = documents
    .map((sentences) => `-DOCSTART- O\n${sentences.map(formatSentence).join('\n')}\n`)
    .join('');
  return (await loadData(writeTestFile(createTempDirectory(), 'corpus.conll', text), options)).data;
}

function getColumnValues({ columns }: Pick<Dataset, 'columns'>, name: string): string[] {
  const { codes, values } = columns.find((column) => column.name === name) as SymbolicColumn;
  return Array.from(codes, (code) => values[code]);
}

describe('the rich feature set', () => {
  it('extracts word shapes in any script, without a part-of-speech column', async () => {
    const data = await loadCorpus([["McDonald's Ήταν B-52 東京タワー 𐐀𐐨"]]);
    expect(getColumnValues(data, 'outline_FOCUS')).toEqual(["XxXx'x", 'Xx', 'X-0', 'HKo', 'Xx']);
    expect(getColumnValues(data, 'lower_FOCUS')[2]).toBe('b-00');
    expect(getColumnValues(data, 'prefix1_FOCUS')[4]).toBe('𐐀');
    expect(getFeatureNames(data).filter((name) => name.startsWith('pos'))).toEqual([]);
  });

  it('extracts features of a run of capitalised words, bounded by the sentence', async () => {
    const data = await loadCorpus([['mayor Kova Lumi spoke to Tesa', 'Rimo left']]);
    expect(getColumnValues(data, 'runBefore_FOCUS')).toEqual(['', 'mayor', 'mayor', '', '', 'to', '', '']);
    expect(getColumnValues(data, 'runLast_FOCUS')).toEqual(['', 'lumi', 'lumi', '', '', 'tesa', 'rimo', '']);
    expect(getColumnValues(data, 'lowerPair_R1')[0]).toBe('mayor\tkova');
  });

  it('limits document-level features to one document', async () => {
    const data = await loadCorpus([['mayor Kova Lumi spoke', 'Lumi spoke', 'Spoke'], ['Lumi left']]);
    expect(getColumnValues(data, 'docLongestBefore_FOCUS')).toEqual([
      '',
      'mayor',
      'mayor',
      '',
      'mayor',
      '',
      '',
      '',
      '',
    ]);
    expect(getColumnValues(data, 'docCase_FOCUS').slice(4, 8)).toEqual(['^X+capital', 'x', '^X+lower', '^X']);
  });
});

it("gives the second pass the first-pass predictions for a word's other mentions", async () => {
  const data = await loadCorpus([['Kova Lumi spoke', 'Lumi left'], ['Lumi']]);
  const labels = Uint16Array.of(1, 2, 0, 3, 0, 3);
  const probabilities = Float32Array.from(
    [...labels].flatMap((label) => [0, 1, 2, 3].map((code) => Number(code === label))),
  );
  const columns = computeVoteColumns(extractWordCorpus(data), ['O', 'B-PER', 'I-PER', 'B-LOC'], {
    labels,
    probabilities,
  });
  expect(getColumnValues({ columns }, 'vote_others')).toEqual([
    '',
    'type LOC, strong',
    '',
    'type PER, strong',
    '',
    '',
  ]);
});

describe('a lexicon', () => {
  const loadWithLexicon = (text: string): Promise<Dataset> =>
    loadCorpus([['Kova met LUMI']], { lexicon: [writeTestFile(createTempDirectory(), 'my list.txt', text)] });

  it.each([
    ['a word list', 'kova\r\nLumi\r\n\r\n', ['YES', '', 'YES']],
    ['words with values', 'Kova name\nkova noun\nmet verb\nmet noun\n', ['name', 'noun\tverb', '']],
    ['Brown clusters', '0110100\tKova\t7\n10\tmet\t90\n', ['0110100', '10', '']],
  ])('may be %s', async (_, text, expected) => {
    expect(getColumnValues(await loadWithLexicon(text), 'lex_my-list_FOCUS')).toEqual(expected);
  });

  it('derives coarser clusters from path prefixes', async () => {
    expect(
      getColumnValues(await loadWithLexicon('Kova 0110100\nmet 10\n'), 'lex_my-list_4bits_FOCUS'),
    ).toEqual(['0110', '10', '']);
  });

  it('is rejected if its lines have different field counts, or if it matches no word', async () => {
    await expect(loadWithLexicon('Kova\nKova Lumi\n')).rejects.toThrow(
      /my list.txt:2: a lexicon lists single words/,
    );
    await expect(loadWithLexicon('Kova,name\n')).rejects.toThrow(/No word of the lexicon/);
  });
});
