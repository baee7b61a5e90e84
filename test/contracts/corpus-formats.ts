// Writers of a corpus in each published layout. Add an entry for each new corpus reader.
import type { ReadOptions } from '../../shared/io/types.ts';

export type Token = readonly [word: string, pos: string, tag: string];
export type Sentence = readonly Token[];

export interface CorpusWriter {
  write(sentences: readonly Sentence[]): string;
  /** The layout has no parts of speech. */
  readonly lacksPos?: true;
  /** Its columns are separated by spaces, so no token can contain one. */
  readonly isSpaceSeparated?: true;
  readonly options?: Pick<ReadOptions, 'target' | 'tagNames'>;
}

const TAGS = ['O', 'B-PER', 'I-PER', 'B-LOC', 'I-LOC'];

function createConllWriter(
  getCells: (token: Token, id: number, sentence: Sentence) => (string | number)[],
  formatPreamble: (sentence: Sentence, index: number) => string = () => '',
  separator = '\t',
): CorpusWriter['write'] {
  const formatSentence = (sentence: Sentence, index: number): string =>
    `${formatPreamble(sentence, index)}${sentence.map((token, tokenIndex) => `${getCells(token, tokenIndex + 1, sentence).join(separator)}\n`).join('')}\n`;
  return (sentences) => sentences.map(formatSentence).join('');
}

function createJsonLinesWriter(
  createRecord: (words: string[], pos: string[], tags: string[]) => object,
): CorpusWriter['write'] {
  const formatLine = (sentence: Sentence, id: number): string => {
    const [words, pos, tags] = [0, 1, 2].map((column) => sentence.map((token) => token[column]));
    return `${JSON.stringify({ id: String(id), ...createRecord(words, pos, tags) })}\n`;
  };
  return (sentences) => sentences.map(formatLine).join('');
}

function formatTreebankComments(sentence: Sentence, index: number): string {
  const multiwordRange = `1-2\tboth${'\t_'.repeat(8)}\n`;
  return `# sent_id = ${index}\n# text = ${sentence.map(([word]) => word).join(' ')}\n${sentence.length > 1 ? multiwordRange : ''}`;
}

function formatBracketTag([, , tag]: Token, id: number, sentence: Sentence): string {
  const endsEntity = tag !== 'O' && !sentence[id]?.[2].startsWith('I');
  const opening = tag[0] === 'B' ? `(${tag.slice(2)}` : '';
  return `${opening}${opening && endsEntity ? '' : '*'}${endsEntity ? ')' : ''}`;
}

/** One semantic role column per predicate, so that sentences differ in column count. */
const createRoleCells = (sentence: Sentence): string[] => Array<string>(sentence.length % 3).fill('*');
const createTreebankCells = ([word, pos]: Token, id: number): string[] => [
  `${id}`,
  word,
  word.toLowerCase(),
  pos,
  `x${pos}`,
  'A=b|C=d',
  `${id - 1}\tdep\t_`,
];

export const CORPUS_WRITERS: Record<string, CorpusWriter> = {
  CoNLL: { write: createConllWriter((token) => [...token]) },
  'CoNLL with spaces': {
    write: createConllWriter((token) => [...token], undefined, ' '),
    isSpaceSeparated: true,
  },
  'CoNLL with a header': {
    write: createConllWriter(
      (token) => [...token],
      (_, index) => (index ? '' : 'TOKEN\tPOS\tNER\n'),
    ),
  },
  'CoNLL with comments': {
    write: createConllWriter(
      (token) => [...token],
      (_, index) => `# id ${index}\tdomain=en\n# a remark\n###MEDLINE:1\n`,
    ),
  },
  'numbered tokens': { write: createConllWriter((token, id) => [id, ...token]) },
  'numbered tokens without blank lines': {
    write: (sentences) =>
      createConllWriter((token, id) => [id, ...token])(sentences).replaceAll('\n\n', '\n'),
  },
  'numbered sentences without blank lines': {
    write: (sentences) =>
      sentences.flatMap((tokens, index) => tokens.map((token) => `${index}\t${token.join('\t')}\n`)).join(''),
  },
  'the tag first': { write: createConllWriter(([word, , tag]) => [tag, word]), lacksPos: true },
  WikiANN: { write: createConllWriter(([word, , tag]) => [`en:${word}`, tag]), lacksPos: true },
  GermEval: {
    write: createConllWriter(
      ([word, , tag], id) => [id, word, tag, 'O'],
      () => '#\tsource\t[2020]\t\n',
    ),
    lacksPos: true,
  },
  'Universal NER': {
    write: createConllWriter(
      ([word, , tag], id) => [id, word, tag, '-', tag === 'O' ? '-' : 'annotator'],
      (_, index) => `# sent_id = ${index}\n`,
    ),
    lacksPos: true,
  },
  'CoNLL-U with tags for parts of speech': {
    write: createConllWriter(
      ([word, , tag], id) => [...createTreebankCells([word, tag, ''], id), '_'],
      formatTreebankComments,
    ),
    lacksPos: true,
  },
  'CoNLL-U with tags in the MISC column': {
    write: createConllWriter(
      (token, id) => [...createTreebankCells(token, id), `SpaceAfter=No|name=${token[2]}`],
      formatTreebankComments,
    ),
    options: { target: 'name' },
  },
  'CoNLL-U Plus': {
    write: createConllWriter(
      ([word, pos, tag], id) => [id, word, tag, pos],
      (_, index) => (index ? '' : '# global.columns = ID FORM MY:NE UPOS\n'),
    ),
  },
  'CoNLL-2009': {
    write: createConllWriter(([word, , tag], id, sentence) => [
      id,
      word,
      '_\t_',
      tag,
      tag,
      '_\t_',
      id - 1,
      '0\ta\ta\t_\t_',
      ...createRoleCells(sentence),
    ]),
    lacksPos: true,
  },
  'CoNLL-2012': {
    write: createConllWriter(
      (token, id, sentence) => [
        'nw/a 0',
        id - 1,
        token[0],
        token[1],
        '(S*) - - - -',
        formatBracketTag(token, id, sentence),
        ...createRoleCells(sentence),
        '-',
      ],
      (_, index) => (index ? '' : '#begin document (nw/a); part 000\n'),
      '   ',
    ),
    isSpaceSeparated: true,
  },
  'JSON Lines': {
    write: createJsonLinesWriter((tokens, pos, tags) => ({
      ner_tags: tags,
      pos_tags: pos,
      tokens,
      spans: [],
    })),
  },
  'JSON Lines with numbered tags': {
    write: createJsonLinesWriter((words, _, tags) => ({
      words,
      labels: tags.map((tag) => TAGS.indexOf(tag)),
      names: tags,
    })),
    options: { tagNames: TAGS },
    lacksPos: true,
  },
};
