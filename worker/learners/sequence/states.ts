// A sequence model operates on states, not labels. A state is a label plus its position in a chunk: first, last, both
// or neither. Every tagging scheme is thus BIOES internally, and dropping the position restores the corpus's scheme. In
// a tag set without chunks, states and labels coincide.
import { getLabels, type Dataset } from '../../../shared/data/dataset.ts';
import {
  continuesChunk,
  findChunks,
  findSequenceBreaks,
  parseTags,
  type Tag,
} from '../../../shared/tags/chunks.ts';

export interface State {
  readonly label: number;
  readonly tag: Tag;
  readonly isFirst: boolean;
  readonly isLast: boolean;
}

/** The states and transitions derived from the labels of the training rows. */
export interface StateSpace {
  /** The states that occur, sorted by label name so that the result is independent of dictionary order. */
  readonly states: readonly State[];
  /** Per training row, its state. */
  readonly path: Uint16Array;
  /**
   * Transition counts, with a row per source state and a column per target state. An extra last row and column
   * represent the sentence boundary.
   */
  readonly counts: Uint32Array;
  /** In the layout of `counts`: 1 where the tagging scheme allows the transition. */
  readonly legal: Uint8Array;
}

const NOT_FIRST = 1;
const NOT_LAST = 2;
const POSITION_COUNT = 4;
const BOUNDARY_STATE: State = {
  label: -1,
  tag: { extends: false, open: false },
  isFirst: true,
  isLast: true,
};

/** Returns the tag of each label code. Labels absent from `codes` do not affect how the others are parsed. */
function parseLabelTags(labelNames: readonly string[], codes: Uint32Array): Tag[] {
  const presentCodes = [...new Set(codes)];
  const tags: Tag[] = [];
  parseTags(presentCodes.map((code) => labelNames[code])).forEach(
    (tag, index) => (tags[presentCodes[index]] = tag),
  );
  return tags;
}

/** Returns one key per row, which packs its label and its position in the chunk. */
function computeStateKeys(codes: Uint32Array, tags: readonly Tag[], breaks: Uint8Array): Uint32Array {
  const keys = codes.map((code) => code * POSITION_COUNT);
  for (const { start, end } of findChunks(codes, tags, breaks)) {
    for (let position = start + 1; position < end; position++) {
      keys[position] |= NOT_FIRST;
      keys[position - 1] |= NOT_LAST;
    }
  }
  return keys;
}

function countTransitions(path: Uint16Array, breaks: Uint8Array, boundaryState: number): Uint32Array {
  const counts = new Uint32Array((boundaryState + 1) ** 2);
  path.forEach((state, position) => {
    counts[(breaks[position] ? boundaryState : path[position - 1]) * (boundaryState + 1) + state]++;
    if (position + 1 === path.length || breaks[position + 1])
      counts[state * (boundaryState + 1) + boundaryState]++;
  });
  return counts;
}

/** Whether most chunks start with `I`, as in IOB1, where `B` only separates adjacent chunks of the same type. */
function isIob1Scheme(states: readonly State[], path: Uint16Array): boolean {
  let balance = 0;
  for (const index of path) {
    const { tag, isFirst } = states[index];
    if (isFirst && tag.open) balance += tag.extends ? 1 : -1;
  }
  return balance > 0;
}

function isLegalTransition(from: State, to: State, isIob1: boolean): boolean {
  const isSameType = from.tag.type === to.tag.type;
  const isSameChunk = continuesChunk(from.tag, to.tag);
  if (!from.isLast || !to.isFirst) return isSameChunk && !from.isLast && !to.isFirst;
  const separatesChunks = isIob1 && to.tag.open && !to.tag.extends;
  return separatesChunks ? isSameType : !isSameChunk;
}

export function learnStates(data: Dataset, train: Uint32Array): StateSpace {
  const labelNames = getLabels(data).values;
  const codes = train.map((row) => getLabels(data).codes[row]);
  const tags = parseLabelTags(labelNames, codes);
  const breaks = findSequenceBreaks(train, data.sentences);
  const keys = computeStateKeys(codes, tags, breaks);

  const getLabel = (key: number): number => Math.floor(key / POSITION_COUNT);
  const sortedKeys = [...new Set(keys)].sort((a, b) =>
    getLabel(a) === getLabel(b) ? a - b : labelNames[getLabel(a)] < labelNames[getLabel(b)] ? -1 : 1,
  );
  const stateByKey = new Uint16Array(labelNames.length * POSITION_COUNT);
  const states = sortedKeys.map((key, state): State => {
    stateByKey[key] = state;
    const label = getLabel(key);
    return { label, tag: tags[label], isFirst: !(key & NOT_FIRST), isLast: !(key & NOT_LAST) };
  });
  const path = new Uint16Array(keys.map((key) => stateByKey[key]));

  const counts = countTransitions(path, breaks, states.length);
  const isIob1 = isIob1Scheme(states, path);
  const allStates = [...states, BOUNDARY_STATE];
  const allowedByScheme = allStates.flatMap((from) =>
    allStates.map((to) => isLegalTransition(from, to, isIob1)),
  );
  // A transition that occurs in the corpus is always legal; otherwise its gold path could not be learned.
  const legal = Uint8Array.from(allowedByScheme, (isAllowed, cell) => Number(isAllowed || counts[cell] > 0));
  return { states, path, counts, legal };
}
