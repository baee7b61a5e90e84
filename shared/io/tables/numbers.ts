// Parses numbers in locale and spreadsheet notations.

import type { DecimalMark } from '../types.ts';

const MISSING_NUMBER =
  /^(|[-–—.?]|n\/?a|n\.a\.|nan|null|none|<na>|\\n|#(n\/a|div\/0!|value!|ref!|num!|name\?))$/i;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

/** Digits, in groups of three if they are grouped, then a fraction and an exponent. */
const UNSIGNED_NUMBER = {
  '.': /^(?=\.?\d)(\d*|[1-9]\d{0,2}(?:[, '’]\d{3})+)(?:\.(\d*))?(e[-+]?\d+)?$/i,
  ',': /^(?=,?\d)(\d*|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,(\d*))?(e[-+]?\d+)?$/i,
};

/** Whether trimmed `text` denotes a missing value in a numeric column. */
export function isMissingNumber(text: string): boolean {
  return MISSING_NUMBER.test(text);
}

/**
 * The fast path: parses a minus sign, digits, `decimalMark` and an exponent between `start` and `end`, and returns NaN
 * for anything else. Up to 15 digits, it is several times faster than `Number`; mantissa and divisor are then both
 * exact, so the quotient is correctly rounded.
 */
export function parseSimpleNumber(
  text: string,
  decimalMark?: DecimalMark,
  start = 0,
  end = text.length,
): number {
  const markCode = decimalMark === '.' ? 46 : decimalMark === ',' ? 44 : -1;
  const digitsStart = start < end && text.charCodeAt(start) === 45 ? start + 1 : start;
  let mantissa = 0;
  let markOffset = -1;
  for (let offset = digitsStart; offset < end; offset++) {
    const code = text.charCodeAt(offset);
    if (code >= 48 && code <= 57) mantissa = mantissa * 10 + (code - 48);
    else if (code === markCode && markOffset < 0) markOffset = offset;
    else
      return (code === 101 || code === 69) && offset > digitsStart
        ? parseWithNumber(text.slice(start, end), decimalMark)
        : NaN;
  }
  const digitCount = end - digitsStart - (markOffset < 0 ? 0 : 1);
  if (digitCount < 1) return NaN;
  if (digitCount > 15) return parseWithNumber(text.slice(start, end), decimalMark);
  const magnitude = markOffset < 0 ? mantissa : mantissa / POWERS_OF_TEN[end - 1 - markOffset];
  return digitsStart > start ? 0 - magnitude : magnitude;
}

function parseWithNumber(text: string, decimalMark?: DecimalMark): number {
  return toFiniteOrNaN(Number(decimalMark === ',' ? text.replace(',', '.') : text));
}

function toFiniteOrNaN(value: number): number {
  return Number.isFinite(value) ? value : NaN;
}

/**
 * Parses trimmed text as a finite number, or returns NaN. It accepts grouped or full-width digits, a currency or
 * percent sign, and accounting negatives (parentheses or a trailing minus).
 */
export function parseNumber(rawText: string, decimalMark: DecimalMark): number {
  const text = rawText.replace(/[\uff01-\uff5e]/g, (character) => character.normalize('NFKC'));
  const simpleValue = parseSimpleNumber(text, decimalMark);
  if (!Number.isNaN(simpleValue) || text.length > 400 || !/\d/.test(text)) return simpleValue;
  const normalizedText = text
    .replace(/[\u00a0\u202f\u2009]/g, ' ')
    .replace(/[−–]/g, '-')
    .replace(/^\((.*)\)$|^(.*\d)-$/, '-$1$2')
    .replace(/^([-+]?)\p{Sc} ?| ?[\p{Sc}%]$/u, '$1');
  const match = UNSIGNED_NUMBER[decimalMark].exec(normalizedText.replace(/^[-+]/, ''));
  if (!match) return NaN;
  const [, integerPart, fraction = '', exponentPart = ''] = match;
  const exponent = text.endsWith('%') ? `${exponentPart}e-2` : exponentPart;
  const magnitude = toFiniteOrNaN(Number(`${integerPart.replace(/\D/g, '')}.${fraction}${exponent}`));
  return normalizedText[0] === '-' ? 0 - magnitude : magnitude;
}

export function isNumber(text: string): boolean {
  return !Number.isNaN(parseNumber(text, '.')) || !Number.isNaN(parseNumber(text, ','));
}

/** Whether at least half of the trimmed cells that are not missing are numbers. True if all are missing. */
export function isMostlyNumeric(cells: readonly string[]): boolean {
  if (cells.every((cell) => !Number.isNaN(parseSimpleNumber(cell, '.')))) return true;
  const nonMissingCells = cells.filter((cell) => !isMissingNumber(cell));
  return 2 * nonMissingCells.filter(isNumber).length >= nonMissingCells.length;
}

/** A number whose point cannot be a thousands separator. */
const UNAMBIGUOUS_DECIMAL_POINT = /^-?(0?\.\d+|\d{4,}\.\d+|\d+\.(\d\d?|\d{4,}))$/;

/** 1 if a cell can only be read with a decimal point, -1 if only with a comma, and otherwise 0. */
export function scoreDecimalMark(cell: string): number {
  if (!cell.includes('.') && !cell.includes(',')) return 0;
  if (UNAMBIGUOUS_DECIMAL_POINT.test(cell)) return 1;
  return Number(Number.isNaN(parseNumber(cell, ','))) - Number(Number.isNaN(parseNumber(cell, '.')));
}

export function toDecimalMark(evidence: number): DecimalMark | undefined {
  return evidence > 0 ? '.' : evidence < 0 ? ',' : undefined;
}
