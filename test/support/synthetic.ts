// Seeded generators of synthetic data. Every name in it is made of random syllables.
import type { Column, Dataset } from '../../shared/data/dataset.ts';
import { extractFeatures } from '../../shared/features/extract.ts';
import { createCorpus, createCorpusDataset } from '../../shared/io/corpora/corpus.ts';
import { indexColumnsByName } from '../../shared/io/corpora/roles.ts';
import { TokenCollector } from '../../shared/io/corpora/tokens.ts';
import { createRandom, type Random } from '../../shared/statistics/random.ts';
import { encodeColumn } from './columns.ts';

export interface CorpusOptions {
  /** The minimum number of tokens; the last sentence is completed. Default 5,000. */
  tokenCount?: number;
  /** Default 9. With `hasEntities`, an even number is rounded up: `O`, and `B-` and `I-` per type. */
  tagCount?: number;
  /** True, the default: entities among mostly `O`. False: word classes of similar frequency. */
  hasEntities?: boolean;
  seed?: number;
}

export interface TableOptions {
  /** Default 300. */
  rowCount?: number;
  /** Columns `n0`, `n1`, … on scales from 0.1 to 100. Default 8. */
  numericCount?: number;
  /** Columns `c0`, `c1`, … of 3 to 8 values. Default 0. */
  categoricalCount?: number;
  /** The columns that determine the class. Default: the first three numeric and two categorical ones. */
  informativeColumns?: readonly string[];
  /** Default 2. */
  classCount?: number;
  /** The fraction of feature cells that are empty. Default 0. */
  missingFraction?: number;
  /** Of the noise on the class scores, to which each informative column adds about 1. Default 0.5. */
  noiseStandardDeviation?: number;
  seed?: number;
}

type Token = [word: string, pos: string, tag: string];

const FUNCTION_WORDS = ['the', 'a', 'of', 'and', 'to', 'in', 'with', 'for', 'from', 'at', 'by', 'on'];
const ENTITY_TYPES = ['PER', 'LOC', 'ORG', 'MISC'];

function pickUniform<Item>(items: ArrayLike<Item>, random: Random): Item {
  return items[Math.floor(random() * items.length)];
}

/** Favours the first items, roughly as word frequencies do. */
function pickZipf<Item>(items: readonly Item[], random: Random): Item {
  return items[Math.floor((items.length + 1) ** random()) - 1];
}

function createArray<Item>(count: number, createItem: (index: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => createItem(index));
}

function generateSyllables(count: number, random: Random): string {
  return createArray(count, () => pickUniform('bdfgklmnprstvz', random) + pickUniform('aeiou', random)).join(
    '',
  );
}

function capitaliseWord(word: string): string {
  return word[0].toUpperCase() + word.slice(1);
}

/** An entity's suffix and the word before it both predict its type, but neither always does. */
function createEntitySentenceGenerator(
  tagCount: number,
  vocabularySize: number,
  random: Random,
): () => Token[] {
  const commonTokens = createArray(vocabularySize, (): Token => {
    return [
      generateSyllables(2 + Math.floor(random() * 2), random),
      pickUniform(['N', 'N', 'V', 'Adj'], random),
      'O',
    ];
  });
  const types = createArray(Math.max(1, Math.ceil((tagCount - 1) / 2)), (index) => {
    const suffixes = createArray(3, () => generateSyllables(2, random));
    const generateSuffix = (): string =>
      random() < 0.8 ? pickUniform(suffixes, random) : generateSyllables(1, random);
    const names = createArray(vocabularySize, () =>
      capitaliseWord(generateSyllables(2, random) + generateSuffix()),
    );
    return { type: ENTITY_TYPES[index] ?? `TYPE${index + 1}`, names, cue: generateSyllables(2, random) };
  });
  const generatePhrase = (): Token[] => {
    const draw = random();
    if (draw < 0.3) return [[pickZipf(FUNCTION_WORDS, random), 'Prep', 'O']];
    if (draw < 0.33) return [[String(Math.floor(random() * 2000)), 'Num', 'O']];
    if (draw < 0.88) return [pickZipf(commonTokens, random)];
    const { type, names, cue } = pickUniform(types, random);
    const previousToken: Token = random() < 0.5 ? [cue, 'V', 'O'] : pickZipf(commonTokens, random);
    const generateNameToken = (index: number): Token => [
      pickZipf(names, random),
      'N',
      `${index === 0 ? 'B' : 'I'}-${type}`,
    ];
    return [previousToken, ...createArray(pickUniform([1, 1, 2, 2, 3], random), generateNameToken)];
  };
  return () => createArray(5 + Math.floor(random() * 14), generatePhrase).flat();
}

/** Tags follow a Markov chain. Most words have a suffix that predicts their tag; some occur with any tag. */
function createWordClassSentenceGenerator(
  tagCount: number,
  vocabularySize: number,
  random: Random,
): () => Token[] {
  const ambiguousWords = createArray(50, () => generateSyllables(2, random));
  const wordsByTag = createArray(tagCount, () => {
    const suffix = generateSyllables(2, random);
    return createArray(
      Math.ceil(vocabularySize / 4),
      () => generateSyllables(2, random) + (random() < 0.8 ? suffix : ''),
    );
  });
  let tag = 0;
  const generateToken = (): Token => {
    tag = (tag + 1 + Math.floor(random() * (random() < 0.7 ? 2 : tagCount))) % tagCount;
    const word = pickZipf(random() < 0.2 ? ambiguousWords : wordsByTag[tag], random);
    return [word, `P${random() < 0.7 ? tag % 3 : pickUniform([0, 1, 2], random)}`, `T${tag}`];
  };
  return () => createArray(6 + Math.floor(random() * 16), generateToken);
}

/** A CoNLL file of word, part of speech and tag, in documents of eight sentences. */
export function generateCorpusText({
  tokenCount = 5000,
  tagCount = 9,
  hasEntities = true,
  seed = 1,
}: CorpusOptions = {}): string {
  const vocabularySize = 100 + Math.ceil(tokenCount / 8);
  const generateSentence = (hasEntities ? createEntitySentenceGenerator : createWordClassSentenceGenerator)(
    tagCount,
    vocabularySize,
    createRandom(seed),
  );
  const lines: string[] = [];
  for (let generatedCount = 0, sentenceIndex = 0; generatedCount < tokenCount; sentenceIndex++) {
    const [[word, ...otherFields], ...otherTokens] = generateSentence();
    const sentence = [
      [capitaliseWord(word), ...otherFields],
      ...otherTokens,
      ...(hasEntities ? [['.', 'Punc', 'O']] : []),
    ];
    if (sentenceIndex % 8 === 0) lines.push('-DOCSTART- -DOCSTART- O');
    lines.push(...sentence.map((token) => token.join(' ')), '');
    generatedCount += sentence.length;
  }
  return lines.join('\n');
}

/** The corpus of `generateCorpusText`, with the thesis's 100 features. */
export function generateCorpusDataset(options: CorpusOptions = {}): Dataset {
  const collector = new TokenCollector('synthetic', 3);
  for (const line of generateCorpusText(options).split('\n')) {
    if (line.startsWith('-DOCSTART-')) collector.startDocument();
    else if (line === '') collector.startSentence();
    else collector.add(line.split(' '));
  }
  const tokens = collector.finish();
  const attributes = ['word', 'pos'];
  const corpus = createCorpus('synthetic', tokens, indexColumnsByName(tokens, attributes), {
    attributes,
    layout: { numbered: false, names: 'position' },
  });
  const settings = {
    featureSet: 'thesis',
    window: [2, 2],
    attributes,
    functionWords: FUNCTION_WORDS,
  } as const;
  return createCorpusDataset(corpus, extractFeatures(corpus, settings), {
    ...tokens.columns[2],
    name: 'tag',
  });
}

function sampleGaussian(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

/** Generates one cell. An informative column adds its effect to the row's class `scores`. */
type CellGenerator = (scores: number[]) => string;

function createCellGenerator(
  name: string,
  isInformative: boolean,
  classCount: number,
  random: Random,
): CellGenerator {
  const index = Number(name.slice(1));
  const categoryCount = 3 + (index % 6);
  const phase = pickUniform([0, 0.5], random) + (classCount > 2 ? random() : 0);
  // The classes lie on a circle, so an informative column always separates some of them.
  const effects = createArray(classCount, (label) =>
    isInformative ? Math.cos(2 * Math.PI * (phase + label / classCount)) : 0,
  );
  return (scores) => {
    const value = name[0] === 'n' ? sampleGaussian(random) : Math.floor(random() * categoryCount);
    const signal = name[0] === 'n' ? value : (-1) ** value;
    effects.forEach((effect, label) => (scores[label] += effect * signal));
    if (name[0] === 'c') return 'abcdefgh'[value];
    return String(Math.round((value + (index % 3)) * 1000) / 10 ** (4 - (index % 4)));
  };
}

/** The header, then each row. The last column is `class`. */
export function* generateTableRows(options: TableOptions = {}): Generator<string[]> {
  const {
    rowCount = 300,
    numericCount = 8,
    categoricalCount = 0,
    classCount = 2,
    missingFraction = 0,
    noiseStandardDeviation = 0.5,
  } = options;
  const { informativeColumns = ['n0', 'n1', 'n2', 'c0', 'c1'], seed = 1 } = options;
  const random = createRandom(seed);
  const names = [
    ...createArray(numericCount, (index) => `n${index}`),
    ...createArray(categoricalCount, (index) => `c${index}`),
  ];
  const generators = names.map((name) =>
    createCellGenerator(name, informativeColumns.includes(name), classCount, random),
  );
  yield [...names, 'class'];
  for (let row = 0; row < rowCount; row++) {
    const scores = createArray(classCount, () => noiseStandardDeviation * sampleGaussian(random));
    const cells = generators
      .map((generateCell) => generateCell(scores))
      .map((cell) => (missingFraction && random() < missingFraction ? '' : cell));
    yield [...cells, `k${scores.indexOf(Math.max(...scores))}`];
  }
}

/** The table of `generateTableRows` as CSV. */
export function generateTableCsv(options: TableOptions = {}): string {
  return Array.from(generateTableRows(options), (cells) => `${cells.join(',')}\n`).join('');
}

/** The table of `generateTableRows` as a dataset. */
export function generateTableDataset(options: TableOptions = {}): Dataset {
  const [names, ...rows] = generateTableRows(options);
  const getCells = (index: number): string[] => rows.map((cells) => cells[index] || '?');
  const createColumn = (name: string, index: number): Column =>
    name[0] === 'n'
      ? { kind: 'numeric', name, numbers: Float64Array.from(getCells(index), Number) }
      : encodeColumn(name, getCells(index));
  const labels = encodeColumn('class', getCells(names.length - 1));
  return { rows: rows.length, columns: names.slice(0, -1).map(createColumn), target: labels };
}
