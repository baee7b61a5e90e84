// Language-independent features: spelling, context, runs of capitalised words and documents. docs/models.md describes
// each. The keys of the tables below are public feature names.
import type { SymbolicColumn } from '../../data/dataset.ts';
import { mapValues, type FeatureSettings, type Template } from '../template.ts';
import { sliceCodePoints, createAttributeTemplate } from '../thesis.ts';
import { gatherValues, NONE, combineColumns } from './columns.ts';
import { computeDocumentCase, computeMentionCounts } from './mentions.ts';
import { analyseText, type AnalysedText } from './text.ts';

type ColumnFunctions = Record<string, (text: AnalysedText) => SymbolicColumn>;

function sliceValues(column: SymbolicColumn, start: number, end?: number): SymbolicColumn {
  return mapValues(column, (word) => sliceCodePoints(word, start, end));
}

function getTextBeforeHyphen(word: string): string {
  return word.includes('-') ? word.slice(0, word.indexOf('-')) : NONE;
}

function getTextAfterHyphen(word: string): string {
  return word.includes('-') ? word.slice(word.lastIndexOf('-') + 1) : NONE;
}

const SPELLING: ColumnFunctions = {
  shape: (text) => text.shape,
  prefix1: (text) => sliceValues(text.words, 0, 1),
  prefix2: (text) => sliceValues(text.words, 0, 2),
  prefix3: (text) => sliceValues(text.words, 0, 3),
  prefix4: (text) => sliceValues(text.lowercaseWords, 0, 4),
  prefix5: (text) => sliceValues(text.lowercaseWords, 0, 5),
  suffix1: (text) => sliceValues(text.lowercaseWords, -1),
  suffix2: (text) => sliceValues(text.lowercaseWords, -2),
  suffix3: (text) => sliceValues(text.lowercaseWords, -3),
  suffix4: (text) => sliceValues(text.lowercaseWords, -4),
  suffix5: (text) => sliceValues(text.lowercaseWords, -5),
  suffix6: (text) => sliceValues(text.lowercaseWords, -6),
  afterFirst: (text) => sliceValues(text.lowercaseWords, 1, 4),
  beforeLast: (text) => sliceValues(text.lowercaseWords, -4, -1),
  beforeLastTwo: (text) => sliceValues(text.lowercaseWords, -5, -2),
  beforeHyphen: (text) => mapValues(text.lowercaseWords, getTextBeforeHyphen),
  afterHyphen: (text) => mapValues(text.lowercaseWords, getTextAfterHyphen),
  outlineSuffix2: (text) => combineColumns(text.outline, sliceValues(text.lowercaseWords, -2)),
  outlineSuffix3: (text) => combineColumns(text.outline, sliceValues(text.lowercaseWords, -3)),
};

const CONTEXT: ColumnFunctions = {
  outlineTriple: (text) => combineColumns(text.outlinePair, gatherValues(text.next, text.outline)),
  previousAndOutline: (text) =>
    combineColumns(gatherValues(text.previous, text.lowercaseWords), text.outline),
  outlineAndNext: (text) => combineColumns(text.outline, gatherValues(text.next, text.lowercaseWords)),
};

const gatherWordBeforeRun = (text: AnalysedText): SymbolicColumn =>
  gatherValues(text.runBefore, text.lowercaseWords);
const gatherWordAfterRun = (text: AnalysedText): SymbolicColumn =>
  gatherValues(text.runAfter, text.lowercaseWords);

const RUNS: ColumnFunctions = {
  runPlace: (text) => text.runPosition,
  runFirst: (text) => gatherValues(text.runFirst, text.lowercaseWords),
  runLast: (text) => gatherValues(text.runLast, text.lowercaseWords),
  runBefore: gatherWordBeforeRun,
  runAfter: gatherWordAfterRun,
  runTwoBefore: (text) =>
    combineColumns(
      gatherValues(text.runBefore, gatherValues(text.previous, text.lowercaseWords)),
      gatherWordBeforeRun(text),
    ),
  runTwoAfter: (text) =>
    combineColumns(
      gatherWordAfterRun(text),
      gatherValues(text.runAfter, gatherValues(text.next, text.lowercaseWords)),
    ),
  runSuffix: (text) => gatherValues(text.runLast, sliceValues(text.lowercaseWords, -3)),
  runBeforeSuffix: (text) => gatherValues(text.runBefore, sliceValues(text.lowercaseWords, -4)),
  runAfterSuffix: (text) => gatherValues(text.runAfter, sliceValues(text.lowercaseWords, -2)),
};

const DOCUMENT: ColumnFunctions = {
  docCount: (text) => combineColumns(computeMentionCounts(text), text.runPosition),
  docLongestPlace: (text) =>
    combineColumns(gatherValues(text.mentions.longest, text.runPosition), text.runPosition),
  docLongestFirst: (text) => gatherValues(text.mentions.longest, RUNS.runFirst(text)),
  docLongestLast: (text) => gatherValues(text.mentions.longest, RUNS.runLast(text)),
  docLongestBefore: (text) => gatherValues(text.mentions.longest, gatherWordBeforeRun(text)),
  docLongestAfter: (text) => gatherValues(text.mentions.longest, gatherWordAfterRun(text)),
  docLongestBeforeSuffix: (text) => gatherValues(text.mentions.longest, RUNS.runBeforeSuffix(text)),
  docEarlierBefore: (text) => gatherValues(text.mentions.earlier, gatherWordBeforeRun(text)),
  docEarlierAfter: (text) => gatherValues(text.mentions.earlier, gatherWordAfterRun(text)),
  docLaterBefore: (text) => gatherValues(text.mentions.later, gatherWordBeforeRun(text)),
  docLaterAfter: (text) => gatherValues(text.mentions.later, gatherWordAfterRun(text)),
};

/** Bigrams of the previous word and the current one; at `R1`, that is the focus word and the next one. */
const PAIRS: ColumnFunctions = {
  lowerPair: (text) => combineColumns(gatherValues(text.previous, text.lowercaseWords), text.lowercaseWords),
  outlinePair: (text) => text.outlinePair,
};

function createTemplates(columnFunctions: ColumnFunctions, offsets?: readonly number[]): Template[] {
  return Object.entries(columnFunctions).map(([name, computeColumn]) => ({
    name,
    ...(offsets && { offsets }),
    compute: (corpus) => computeColumn(analyseText(corpus)),
  }));
}

/** Conjunctions for a column of the file other than the word, such as `pos`. */
function createAnnotationTemplates(name: string): Template[] {
  const createTemplate = (
    suffix: string,
    offsets: number[],
    computeColumn: (text: AnalysedText, attribute: SymbolicColumn) => SymbolicColumn,
  ): Template => ({
    name: name + suffix,
    offsets,
    compute: (corpus) => computeColumn(analyseText(corpus), createAttributeTemplate(name).compute(corpus)),
  });
  return [
    createTemplate('Pair', [0, 1], (text, attribute) =>
      combineColumns(gatherValues(text.previous, attribute), attribute),
    ),
    createTemplate('AndOutlines', [0], (text, attribute) => combineColumns(attribute, text.outlinePair)),
    createTemplate('AroundRun', [0], (text, attribute) =>
      combineColumns(gatherValues(text.runBefore, attribute), gatherValues(text.runAfter, attribute)),
    ),
  ];
}

export function createRichTemplates({ attributes }: FeatureSettings): Template[] {
  return [
    ...attributes.map(createAttributeTemplate),
    ...createTemplates({ lower: (text) => text.lowercaseWords, outline: (text) => text.outline }),
    ...createTemplates({ ...SPELLING, ...CONTEXT, ...RUNS, ...DOCUMENT }, [0]),
    ...createTemplates(PAIRS, [0, 1]),
    ...createTemplates({ docCase: computeDocumentCase }, [-1, 0, 1]),
    ...attributes.filter((name) => name !== 'word').flatMap(createAnnotationTemplates),
  ];
}
