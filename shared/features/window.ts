import { getCodesType, createSymbolicColumn, type Dataset, type SymbolicColumn } from '../data/dataset.ts';
import { InputError } from '../errors.ts';
import { checkLimit } from '../limits.ts';
import { formatFeatureName, parseFeatureName } from './feature-name.ts';
import { PADDING, type FeatureSettings } from './template.ts';

export { parseFeatureName };

/** Parses a window in the notation of the thesis: `2-1-2` is two words, the focus word, and two words. */
export function parseWindow(text: string): FeatureSettings['window'] {
  const match = /^(\d+)-1-(\d+)$/.exec(text);
  if (!match) throw new InputError(`A window is LEFT-1-RIGHT, such as 3-1-3, not "${text}"`);
  const [left, right] = [Number(match[1]), Number(match[2])];
  checkLimit('words on each side of the window', Math.max(left, right), `Window ${text}`);
  return [left, right];
}

export function listWindowOffsets([left, right]: FeatureSettings['window']): number[] {
  return Array.from({ length: left + 1 + right }, (_, index) => index - left);
}

/** The features of the same template at the offsets one lower and one higher; none if `name` has no window position. */
export function listAdjacentFeatures(name: string): string[] {
  const parsed = parseFeatureName(name);
  return parsed ? [-1, 1].map((step) => formatFeatureName(parsed.template, parsed.offset + step)) : [];
}

/** Every run and model on a corpus includes this feature's column, even if its learner does not use it. */
export const WORD_FEATURE: string = formatFeatureName('word', 0);

/** The feature column that is an unchanged copy of the corpus column `attribute`. */
export function getAttributeColumn(data: Dataset, attribute: string): SymbolicColumn {
  return data.columns.find(({ name }) => name === formatFeatureName(attribute, 0)) as SymbolicColumn;
}

/** The column with PADDING as the last value of its dictionary, which `shiftColumn` requires. */
export function withPadding({ name, codes, values }: SymbolicColumn): SymbolicColumn {
  return createSymbolicColumn(name, codes, [...values, PADDING]);
}

/** Gives each row the value at `row + offset`, or padding if that is outside the row's sentence. */
export function shiftColumn(padded: SymbolicColumn, offset: number, sentences: Uint32Array): SymbolicColumn {
  const { codes, size, values } = padded;
  const shiftedCodes = new (getCodesType(size))(codes.length);
  if (offset >= 0) shiftedCodes.set(codes.subarray(offset));
  else if (-offset < codes.length) shiftedCodes.set(codes.subarray(0, offset), -offset);
  for (let index = 1; index < sentences.length; index++) {
    const start = sentences[index - 1];
    const end = sentences[index];
    const paddingStart = offset < 0 ? start : Math.max(start, end - offset);
    const paddingEnd = offset < 0 ? Math.min(end, start - offset) : end;
    for (let row = paddingStart; row < paddingEnd; row++) shiftedCodes[row] = size - 1;
  }
  return createSymbolicColumn(formatFeatureName(padded.name, offset), shiftedCodes, values);
}
