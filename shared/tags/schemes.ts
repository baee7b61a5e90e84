// Parses a corpus's labels as chunk tags. A tag consists of a mark, which gives the token's position in its chunk, and
// a type. The marks are those of IOB1, IOB2, IOE, BIOES, BILOU, BMES and BMEWO, in either case, before or after the
// type: `B-PER`, `b_per`, `PER-B`. The scheme is detected from the entire label set, because part-of-speech tags use
// the same letters.

/** A label parsed as a chunk tag. `type` is absent for `O`, and is empty for a bare `B` or `I`. JSON-serializable. */
export interface Tag {
  readonly type?: string;
  /** Extends an open chunk of the same type (`I`, `M`, `E`, `L`), rather than always starting one. */
  readonly extends: boolean;
  /** Leaves its chunk open for the next token (`B`, `I`, `M`). */
  readonly open: boolean;
}

export const OUTSIDE: Tag = { extends: false, open: false };

const PREFIX_NOTATION = /^(?<mark>[BIMELSUW])[-_:.](?<type>.*)$/i;
const SUFFIX_NOTATION = /^(?<type>.+)[-_:.](?<mark>[BIMELSUW])$/i;
const BARE_MARK = /^(?<mark>[BIMELSU])(?<type>)$/i;
const OUTSIDE_SYMBOL = /^[Oo0_-]$/;
const OUTSIDE_WORD = /^(out|outside|other|none)$/i;
/** The notation of the CoNLL shared tasks, which is detected on less evidence than the others. */
const CONLL_TAG = /^([OBIES]$|[BIESLU]-)/;
const CONLL_OPENING_TAG = /^[BI]-/;

/** A label without a mark is an entity of one token. */
export function createUnmarkedTag(label: string): Tag {
  return { type: label, extends: false, open: false };
}

function parseMarkedTag(label: string, notation: RegExp): Tag | undefined {
  const { mark, type } = notation.exec(label)?.groups ?? {};
  return mark ? { type, extends: /[IMEL]/i.test(mark), open: /[BIM]/i.test(mark) } : undefined;
}

/** The tags of `labels`, or undefined if they follow no chunk scheme. */
function parseChunkTags(labels: readonly string[]): Tag[] | undefined {
  const outsidePattern = labels.some((label) => OUTSIDE_SYMBOL.test(label)) ? OUTSIDE_SYMBOL : OUTSIDE_WORD;
  const entityLabels = labels.filter((label) => !outsidePattern.test(label));
  const findMatchingLabels = (notation: RegExp): string[] =>
    entityLabels.filter((label) => notation.test(label));
  const notation =
    findMatchingLabels(SUFFIX_NOTATION).length > findMatchingLabels(PREFIX_NOTATION).length
      ? SUFFIX_NOTATION
      : PREFIX_NOTATION;
  const markedLabels = findMatchingLabels(notation);
  const areAllMarked = markedLabels.length + findMatchingLabels(BARE_MARK).length === entityLabels.length;
  const isMajorityMarked = 2 * markedLabels.length > entityLabels.length;
  const tags = labels.map((label) =>
    outsidePattern.test(label)
      ? OUTSIDE
      : (parseMarkedTag(label, notation) ??
        (areAllMarked ? parseMarkedTag(label, BARE_MARK) : undefined) ??
        createUnmarkedTag(label)),
  );
  const hasOpeningMark = entityLabels.some((label) =>
    /[BI]/i.test((notation.exec(label) ?? BARE_MARK.exec(label))?.groups!.mark ?? ''),
  );
  const isChunkScheme =
    labels.every((label) => CONLL_TAG.test(label)) ||
    (labels.some((label) => CONLL_OPENING_TAG.test(label)) && (isMajorityMarked || labels.includes('O'))) ||
    (hasOpeningMark && (areAllMarked || (isMajorityMarked && entityLabels.length < labels.length)));
  return isChunkScheme ? tags : undefined;
}

export function hasChunkTags(labels: readonly string[]): boolean {
  return parseChunkTags(labels) !== undefined;
}

/** Parses the labels of a corpus. A table's classes are never chunk tags; use `createUnmarkedTag` for them. */
export function parseTags(labels: readonly string[]): Tag[] {
  return (
    parseChunkTags(labels) ?? labels.map((label) => (label === 'O' ? OUTSIDE : createUnmarkedTag(label)))
  );
}

/** The entry of `labels` that means "outside any entity"; `O` if there is none. */
export function findOutsideLabel(labels: readonly string[]): string {
  return labels[parseTags(labels).indexOf(OUTSIDE)] ?? 'O';
}

export function listEntityTypes(labels: readonly string[]): string[] {
  return [...new Set(parseTags(labels).flatMap(({ type }) => type ?? []))];
}

/** `label` in BIOES notation, in which `PER_m` is `I-PER`. `type` replaces the entity type. */
export function formatBioesLabel(label: string, tag: Tag, type = tag.type): string {
  if (type === undefined) return 'O';
  if (tag.type === label) return type;
  const mark = tag.open ? (tag.extends ? 'I' : 'B') : tag.extends ? 'E' : 'S';
  return type === '' ? mark : `${mark}-${type}`;
}
