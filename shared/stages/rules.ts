// Post-processing rules: patterns over neighbouring tokens that correct predicted tags.
import { getLabels, type Dataset } from '../data/dataset.ts';
import { getAttributeColumn } from '../features/window.ts';
import { continuesChunk, findSequenceBreaks } from '../tags/chunks.ts';
import { parseTags, formatBioesLabel, type Tag } from '../tags/schemes.ts';

/**
 * One token of a pattern. Each of `word`, `pos` and `tag` that is present must match one of its values. As an entity
 * type, the variable `$name` matches any type, and is bound to the same type throughout the pattern.
 */
export interface TokenPattern {
  /** In lower case. */
  readonly word?: readonly string[];
  readonly pos?: readonly string[];
  readonly tag?: readonly string[];
  /** The tag to assign to the token. */
  readonly set?: string;
  /** The type to assign to the token's entire entity. */
  readonly retype?: string;
}

export type Pattern = readonly TokenPattern[];

/** Stored as JSON in runs and model files. */
export interface Rule {
  readonly name: string;
  readonly patterns: readonly Pattern[];
  /** At most one rule of a group is selected: the one with the largest gain. */
  readonly group?: string;
  /** The rule is selected regardless of its effect. */
  readonly always?: boolean;
}

/** Predictions for a subset of a corpus's rows. */
export interface Tagging {
  readonly data: Dataset;
  /** Ascending, and in complete sentences. */
  readonly rows: Uint32Array;
  /** Per position in `rows`, an index into `data.target.values`. */
  readonly predicted: Uint16Array;
  /** A stored model's tags for those labels; by default, the result of `parseTags`. */
  readonly tags?: readonly Tag[];
}

type Bindings = Map<string, string>;

/** Splits `B-$x` or `$x-B` into the variable and the text before and after it. */
export function parseVariable(text: string): { prefix: string; variable?: string; suffix: string } {
  const [, prefix = text, variable, suffix = ''] =
    /^()(\$\w+)([-_:.][BIMELSUW])$/i.exec(text) ?? /^(|.[-_:.])(\$\w+)$/.exec(text) ?? [];
  return { prefix, variable, suffix };
}

function substituteVariable(text: string, bindings: Bindings): string {
  const { prefix, variable, suffix } = parseVariable(text);
  return variable ? prefix + bindings.get(variable)! + suffix : text;
}

/** Maps each name that a rule may use for a label, in the corpus's notation or in BIOES, to the label's code. */
export function indexTagNames(
  classes: readonly string[],
  tags: readonly Tag[] = parseTags(classes),
): Map<string, number> {
  const bioesLabels = classes.map((label, code) => formatBioesLabel(label, tags[code]));
  return new Map([bioesLabels, classes].flatMap((names) => names.map((name, code) => [name, code] as const)));
}

export function readsPartOfSpeech(rules: readonly Rule[]): boolean {
  return rules.some(({ patterns }) => patterns.flat().some(({ pos }) => pos));
}

/** A copy of the predictions, which rules modify in place. */
class TagCorrector {
  readonly codes: Uint16Array;
  private readonly classes: readonly string[];
  private readonly tags: readonly Tag[];
  private readonly codeByName: ReadonlyMap<string, number>;
  private readonly breaks: Uint8Array;
  private readonly tagging: Tagging;

  constructor(tagging: Tagging) {
    this.tagging = tagging;
    this.codes = tagging.predicted.slice();
    this.classes = getLabels(tagging.data).values;
    this.tags = tagging.tags ?? parseTags(this.classes);
    this.codeByName = indexTagNames(this.classes, this.tags);
    this.breaks = findSequenceBreaks(tagging.rows, tagging.data.sentences);
  }

  /** Scans from left to right, so that each match takes earlier changes into account. */
  applyPattern(pattern: Pattern): void {
    const predicates = pattern.map((token) => this.createTokenPredicate(token));
    const bindings: Bindings = new Map();
    for (let start = 0; start + pattern.length <= this.codes.length; start++) {
      if (bindings.size > 0) bindings.clear();
      const isMatch = predicates.every(
        (predicate, offset) =>
          (offset === 0 || !this.breaks[start + offset]) && predicate(start + offset, bindings),
      );
      if (!isMatch) continue;
      pattern.forEach(({ set, retype }, offset) => {
        if (set !== undefined) this.setLabels(start + offset, [substituteVariable(set, bindings)]);
        if (retype !== undefined) this.setEntityType(start + offset, substituteVariable(retype, bindings));
      });
    }
  }

  private createTokenPredicate({
    word,
    pos,
    tag,
  }: TokenPattern): (position: number, bindings: Bindings) => boolean {
    const hasWord = word && this.createAttributePredicate('word', word, (value) => value.toLowerCase());
    const hasPos = pos && this.createAttributePredicate('pos', pos, (value) => value);
    const hasTag = tag && this.createTagPredicate(tag);
    return (position, bindings) =>
      (hasWord?.(position) ?? true) && (hasPos?.(position) ?? true) && (hasTag?.(position, bindings) ?? true);
  }

  private createAttributePredicate(
    attribute: string,
    allowedValues: readonly string[],
    normalizeValue: (value: string) => string,
  ): (position: number) => boolean {
    const { data, rows } = this.tagging;
    const { codes, values } = getAttributeColumn(data, attribute);
    const allowedSet = new Set(allowedValues);
    const isAllowed = values.map((value) => allowedSet.has(normalizeValue(value)));
    return (position) => isAllowed[codes[rows[position]]];
  }

  private createTagPredicate(
    allowedValues: readonly string[],
  ): (position: number, bindings: Bindings) => boolean {
    const alternatives = allowedValues.map(parseVariable);
    const alternativesByCode = this.tags.map(({ type }, code) =>
      alternatives.filter(
        ({ prefix, variable, suffix }) =>
          this.codeByName.get(prefix + (variable ? type : '') + suffix) === code,
      ),
    );
    return (position, bindings) =>
      alternativesByCode[this.codes[position]].some(({ variable }) => {
        if (!variable) return true;
        const type = this.tags[this.codes[position]].type!;
        if (!bindings.has(variable)) bindings.set(variable, type);
        return bindings.get(variable) === type;
      });
  }

  private continuesEntity(position: number): boolean {
    if (position >= this.codes.length || this.breaks[position]) return false;
    return continuesChunk(this.tags[this.codes[position - 1]], this.tags[this.codes[position]]);
  }

  private setEntityType(position: number, newType: string): void {
    const { type } = this.tags[this.codes[position]];
    if (type === undefined || type === newType) return;
    let [start, end] = [position, position + 1];
    while (this.continuesEntity(start)) start--;
    while (this.continuesEntity(end)) end++;
    const labels = Array.from(this.codes.subarray(start, end), (code) =>
      formatBioesLabel(this.classes[code], this.tags[code], newType),
    );
    this.setLabels(start, labels);
  }

  /** Does nothing if any of `labels` is not a tag of the corpus. */
  private setLabels(start: number, labels: readonly string[]): void {
    const codes = labels.map((label) => this.codeByName.get(label) ?? -1);
    if (!codes.includes(-1)) this.codes.set(codes, start);
  }
}

/** The predictions after applying `rules` in order. */
export function applyRules(rules: readonly Rule[], tagging: Tagging): Uint16Array {
  const corrector = new TagCorrector(tagging);
  for (const { patterns } of rules) patterns.forEach((pattern) => corrector.applyPattern(pattern));
  return corrector.codes;
}
