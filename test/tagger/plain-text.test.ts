import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { tokenizeText, type TextTokens } from '../../shared/io/corpora/plain-text/plain-text.ts';
import { learnTokenStyle } from '../../shared/io/corpora/plain-text/style.ts';
import { getTokenizer } from '../../shared/io/corpora/plain-text/tokenizer.ts';
import { encodeColumn } from '../support/columns.ts';

/** Tokenizes `text` in the style of `corpus`, a string of space-separated tokens. */
function tokenizeInStyle(corpus: string, text: string): TextTokens {
  const words = encodeColumn('word', `${corpus} ${corpus}`.split(' '));
  return tokenizeText('text', text, getTokenizer(learnTokenStyle(words)));
}

function splitSentencesInStyle(corpus: string, text: string): string[] {
  const { columns, sentences } = tokenizeInStyle(corpus, text);
  const words = Array.from(columns[0].codes, (code) => columns[0].values[code]);
  return Array.from(sentences.subarray(1), (end, index) => words.slice(sentences[index], end).join(' '));
}

const ENGLISH = "Dr. Kova 's well-known dog did n't bark ... .";

it.each([
  [
    ENGLISH,
    'Dr. Lumi’s far-off cat (3.5 kg) doesn’t purr...',
    "Dr. Lumi 's far-off cat ( 3.5 kg ) does n't purr ...",
  ],
  ["a well - known dog 's bone", "far-off Tesa's", "far - off Tesa 's"],
  ["de auto's en foto's staan er 's nachts", "twee radio's", "twee radio's"],
  ["l' homme d' ici aujourd'hui", "L'eau d'aujourd'hui", "L' eau d' aujourd'hui"],
  [
    ENGLISH,
    'see https://example.org/a?b=1, or mail me@example.org',
    'see https://example.org/a?b=1 , or mail me@example.org',
  ],
  ['我 在 东 京 。', '他去北京。', '他 去 北 京 。'],
])('follows the tokenization style of the corpus "%s"', (corpus, text, expected) => {
  expect(splitSentencesInStyle(corpus, text)).toEqual([expected]);
});

it('ends sentences at final punctuation, headlines and paragraphs, but not at abbreviations or wrapped lines', () => {
  const text =
    'A headline\r\nIt was said, on a line long enough to be wrapped, to Dr.\r\nKova. "Go!" he said. (Why?) So\r\n\r\nit goes';
  expect(splitSentencesInStyle(ENGLISH, text)).toEqual([
    'A headline',
    'It was said , on a line long enough to be wrapped , to Dr. Kova .',
    '" Go ! " he said .',
    '( Why ? )',
    'So',
    'it goes',
  ]);
});

it('puts every non-whitespace character in exactly one token, with correct offsets', async () => {
  const fragments = fc.oneof(
    fc.constantFrom(' ', '\r\n', "n't", '-', '.', 'www.a', '字'.repeat(300)),
    fc.string({ unit: 'grapheme' }),
  );
  const property = fc.property(fc.array(fragments), (parts) => {
    const text = parts.join('');
    const { starts, ends } = tokenizeInStyle(ENGLISH, text);
    expect(Array.from(starts, (start, row) => text.slice(start, ends[row])).join('')).toBe(
      text.replace(/[\s\u200b]/g, ''),
    );
    expect(starts.every((start, row) => start < ends[row])).toBe(true);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});
