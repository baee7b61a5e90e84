// The 20 features of Bogers (2004), section 4.2.1, in the order of its appendix A.
import { InputError } from '../errors.ts';
import {
  createTokenFlagTemplate,
  createWordFlagTemplate,
  getWords,
  createWordTemplate,
  type Corpus,
  type FeatureSettings,
  type Template,
} from './template.ts';

const AFFIX_LENGTH = 4;
const UPPER = /[\p{Lu}\p{Lt}]/u;
const LOWER = /\p{Ll}/u;
const DIGIT = /\p{Nd}/u;
const SINGLE_QUOTE = /^['`‘’‚‹›]$/;
const DOUBLE_QUOTE = /^(["“”„«»「」]|``|'')$/;

function createPatternTemplate(name: string, pattern: RegExp): Template {
  return createWordFlagTemplate(name, (word) => pattern.test(word));
}

/** `word`, indexable by code point. A code point outside the Basic Multilingual Plane takes two UTF-16 code units. */
function splitCodePoints(word: string): string | string[] {
  return /[\ud800-\udfff]/.test(word) ? [...word] : word;
}

/** Like `word.slice(start, end)`, with indexes in code points. */
export function sliceCodePoints(word: string, start: number, end?: number): string {
  const slice = splitCodePoints(word).slice(start, end);
  return typeof slice === 'string' ? slice : slice.join('');
}

function markFirstWords({ sentences }: Corpus, flags: Uint8Array): void {
  for (const start of sentences.subarray(0, -1)) flags[start] = 1;
}

/** A quotation includes its marks, and runs to the next mark of the same kind or the end of the sentence. */
function markQuotations(corpus: Corpus, flags: Uint8Array): void {
  const { codes, values } = getWords(corpus);
  const quoteKinds = values.map((word) => (SINGLE_QUOTE.test(word) ? 1 : DOUBLE_QUOTE.test(word) ? 2 : 0));
  for (let sentence = 1, row = 0; sentence < corpus.sentences.length; sentence++) {
    for (let openQuoteKind = 0; row < corpus.sentences[sentence]; row++) {
      const quoteKind = quoteKinds[codes[row]];
      if (openQuoteKind || quoteKind) flags[row] = 1;
      openQuoteKind = openQuoteKind === quoteKind ? 0 : openQuoteKind || quoteKind;
    }
  }
}

/** The template that copies the corpus column `name`. */
export function createAttributeTemplate(name: string): Template {
  const computeColumn: Template['compute'] = ({ attributes }) => {
    const column = attributes.get(name);
    if (!column) throw new InputError(`The ${name}_* features need a "${name}" column, which the file lacks`);
    return column;
  };
  return { name, compute: computeColumn };
}

export function createThesisTemplates(settings: FeatureSettings): Template[] {
  const functionWords = new Set(settings.functionWords);
  return [
    ...settings.attributes.map(createAttributeTemplate),
    createPatternTemplate('firstCap', /^[\p{Lu}\p{Lt}]/u),
    createWordFlagTemplate('allCaps', (word) => UPPER.test(word) && !LOWER.test(word)),
    createWordFlagTemplate('allLowercase', (word) => LOWER.test(word) && !UPPER.test(word)),
    createPatternTemplate('internalCaps', /.[\p{Lu}\p{Lt}]/su),
    createPatternTemplate('containsDigit', DIGIT),
    createWordFlagTemplate('containsDigitAndAlpha', (word) => DIGIT.test(word) && /\p{L}/u.test(word)),
    createPatternTemplate('onlyDigits', /^\p{Nd}+$/u),
    createPatternTemplate('isPunctuation', /^[\p{P}\p{S}]+$/u),
    createPatternTemplate('containsPunctuation', /[\p{P}\p{S}]/u),
    createPatternTemplate('isHyphenated', /.[-‐‑]./su),
    createPatternTemplate('isInitial', /^(\p{Lu}|(\p{Lu}\.?){0,4}\p{Lu}\.)$/u),
    createTokenFlagTemplate('firstSentenceWord', markFirstWords),
    createTokenFlagTemplate('quotedText', markQuotations),
    createPatternTemplate('isURL', /^https?[:/]/i),
    createWordTemplate('wordLength', (word) => String(splitCodePoints(word).length)),
    createWordFlagTemplate('functionWord', (word) => functionWords.has(word.toLowerCase())),
    createWordTemplate('prefix', (word) => sliceCodePoints(word, 0, AFFIX_LENGTH)),
    createWordTemplate('suffix', (word) => sliceCodePoints(word, -AFFIX_LENGTH)),
  ];
}
