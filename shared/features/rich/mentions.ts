// Features from a word's other occurrences in its document. None of them depends on the tags.
import type { SymbolicColumn } from '../../data/dataset.ts';
import { generateColumn, NO_ROW, NONE, type Links } from './columns.ts';
import type { Layout } from './layout.ts';

/** For a word with a capital, links to its other capitalised occurrences in the document. */
export interface Mentions {
  readonly earlier: Links;
  readonly later: Links;
  /** The first occurrence in the longest run: `Smith` links to `John Smith`. It may be the token itself. */
  readonly longest: Links;
}

export function linkMentions({ rowCount, firstOccurrence, runFirst, runLast }: Layout): Mentions {
  const createEmptyLinks = (): Links => new Int32Array(rowCount).fill(NO_ROW);
  const [earlier, later, latestRowByWord, longestRowByWord] = [
    createEmptyLinks(),
    createEmptyLinks(),
    createEmptyLinks(),
    createEmptyLinks(),
  ];
  const getRunSpan = (row: number): number => (row === NO_ROW ? -1 : runLast[row] - runFirst[row]);
  for (let row = 0; row < rowCount; row++) {
    if (runFirst[row] === NO_ROW) continue;
    const word = firstOccurrence[row];
    earlier[row] = latestRowByWord[word];
    if (earlier[row] !== NO_ROW) later[earlier[row]] = row;
    latestRowByWord[word] = row;
    if (getRunSpan(row) > getRunSpan(longestRowByWord[word])) longestRowByWord[word] = row;
  }
  const longest = firstOccurrence.map((word, row) =>
    runFirst[row] === NO_ROW ? NO_ROW : longestRowByWord[word],
  );
  return { earlier, later, longest };
}

/** Per word of a document, at the row of its first occurrence: the number of its tokens for which `isCounted` holds. */
function countOccurrences(
  { rowCount, firstOccurrence }: Layout,
  isCounted: (row: number) => boolean,
): Uint32Array {
  const totals = new Uint32Array(rowCount);
  for (let row = 0; row < rowCount; row++) if (isCounted(row)) totals[firstOccurrence[row]]++;
  return totals;
}

const CASE_VALUES = ['x', 'X', '^x', '^X'].flatMap((tokenCase) =>
  ['', '+lower', '+capital', '+both'].map((documentCases) => tokenCase + documentCases),
);

/** A token's case, and whether the word also occurs in the document in lower case, or capitalised in mid-sentence. */
export function computeDocumentCase(layout: Layout): SymbolicColumn {
  const { rowCount, firstOccurrence, runFirst, previous } = layout;
  const hasCapital = (row: number): boolean => runFirst[row] !== NO_ROW;
  const hasMidSentenceCapital = (row: number): boolean => hasCapital(row) && previous[row] !== NO_ROW;
  const lowercaseCounts = countOccurrences(layout, (row) => !hasCapital(row));
  const capitalisedCounts = countOccurrences(layout, hasMidSentenceCapital);
  return generateColumn(rowCount, CASE_VALUES, (row) => {
    const tokenCaseIndex = Number(hasCapital(row)) + 2 * Number(previous[row] === NO_ROW);
    const hasLowercaseMention = hasCapital(row) && lowercaseCounts[firstOccurrence[row]] > 0;
    const hasCapitalisedMention =
      capitalisedCounts[firstOccurrence[row]] > Number(hasMidSentenceCapital(row));
    return 4 * tokenCaseIndex + Number(hasLowercaseMention) + 2 * Number(hasCapitalisedMention);
  });
}

const COUNT_BUCKETS = [NONE, '1', '2-3', '4-7', '8+'];

/** Per capitalised token, the bucketed count of the word's capitalised occurrences in the document. */
export function computeMentionCounts(layout: Layout): SymbolicColumn {
  const { rowCount, firstOccurrence, runFirst } = layout;
  const totals = countOccurrences(layout, (row) => runFirst[row] !== NO_ROW);
  return generateColumn(rowCount, COUNT_BUCKETS, (row) =>
    runFirst[row] === NO_ROW
      ? 0
      : Math.min(32 - Math.clz32(totals[firstOccurrence[row]]), COUNT_BUCKETS.length - 1),
  );
}
