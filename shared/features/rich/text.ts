import type { SymbolicColumn } from '../../data/dataset.ts';
import { memoizeByObject } from '../../util/memoize.ts';
import { mapValues, getWords, type Corpus } from '../template.ts';
import { generateColumn, gatherValues, NO_ROW, NONE, combineColumns } from './columns.ts';
import { computeLayout, type Layout } from './layout.ts';
import { linkMentions, type Mentions } from './mentions.ts';

/** A corpus with the intermediate columns that many rich features share. */
export interface AnalysedText extends Layout {
  readonly words: SymbolicColumn;
  /** `McDonald's` is `XxXxxxx'x`. */
  readonly shape: SymbolicColumn;
  /** The shape with repeated characters collapsed: `XxXx'x`. */
  readonly outline: SymbolicColumn;
  /** The outlines of the previous word and this one. */
  readonly outlinePair: SymbolicColumn;
  /** The distance of a capitalised word from each end of its run, and whether the run starts the sentence. */
  readonly runPosition: SymbolicColumn;
  readonly mentions: Mentions;
}

/** Scripts without case mark names by other means, such as a change of script in Japanese. */
const CHARACTER_CLASSES: readonly [RegExp, string][] = [
  [/[\p{Lu}\p{Lt}]/gu, 'X'],
  [/\p{Ll}/gu, 'x'],
  [/\p{Nd}/gu, '0'],
  [/\p{sc=Han}/gu, 'H'],
  [/\p{sc=Katakana}/gu, 'K'],
  [/[\p{Lo}\p{Lm}]/gu, 'o'],
  [/\p{M}/gu, ''],
];

function computeWordShape(word: string): string {
  const classes = CHARACTER_CLASSES.reduce(
    (shape, [pattern, symbol]) => shape.replace(pattern, symbol),
    word,
  );
  return classes.replace(/(.)\1{4,}/gu, '$1$1$1$1');
}

const DISTANCES = ['0', '1', '2', '3+'];
const RUN_POSITIONS = ['', '^'].flatMap((sentenceStartMarker) =>
  DISTANCES.flatMap((startDistance) =>
    DISTANCES.map((endDistance) => `${sentenceStartMarker}${startDistance}/${endDistance}`),
  ),
);

function computeRunPositions({ rowCount, runFirst, runLast, runBefore }: Layout): SymbolicColumn {
  const clampDistance = (distance: number): number => Math.min(distance, DISTANCES.length - 1);
  return generateColumn(rowCount, [...RUN_POSITIONS, NONE], (row) => {
    if (runFirst[row] === NO_ROW) return RUN_POSITIONS.length;
    const startsSentence = Number(runBefore[row] === NO_ROW);
    return (
      (startsSentence * DISTANCES.length + clampDistance(row - runFirst[row])) * DISTANCES.length +
      clampDistance(runLast[row] - row)
    );
  });
}

export const analyseText = memoizeByObject((corpus: Corpus): AnalysedText => {
  const layout = computeLayout(corpus);
  const words = getWords(corpus);
  const shape = mapValues(words, computeWordShape);
  const outline = mapValues(shape, (value) => value.replace(/(.)\1+/gu, '$1'));
  const outlinePair = combineColumns(gatherValues(layout.previous, outline), outline);
  return {
    ...layout,
    words,
    shape,
    outline,
    outlinePair,
    runPosition: computeRunPositions(layout),
    mentions: linkMentions(layout),
  };
});
