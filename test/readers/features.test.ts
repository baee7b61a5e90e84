import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { getFeatureNames } from '../../shared/data/dataset.ts';
import { formatFeatureName, parseFeatureName } from '../../shared/features/feature-name.ts';
import { PADDING } from '../../shared/features/template.ts';
import { listAdjacentFeatures } from '../../shared/features/window.ts';
import type { ReadOptions } from '../../shared/io/types.ts';
import { getCellsByColumn, createTempFile, loadContents, getInputErrorMessage } from './support.ts';

async function extractFeatureCells(
  sentences: string[],
  options?: ReadOptions,
): Promise<ReturnType<typeof getCellsByColumn>> {
  const text = sentences.map((sentence) => `${sentence.replaceAll(' ', ' N O\n')} N O\n`).join('\n');
  return getCellsByColumn(await loadContents(text, { format: 'conll', ...options }));
}

test("the first instance of the thesis's appendix A", async () => {
  const text = 'communicatiebureau N O\ndat Conj O\nFloralux N B-ORG\ninhuurde V O\n. Punc O\n';
  const loaded = await loadContents(text, { language: 'Dutch' });
  const instance = Object.values(getCellsByColumn(loaded)).map((cells) => cells[2]);
  const allFalse = 'NO NO NO NO NO';
  const onlyLastTrue = 'NO NO NO NO YES';
  // The appendix treats a full stop as an initial and gives it no affixes; section 4.2.1 specifies neither.
  expect(instance.join(' ')).toBe(
    [
      ...['communicatiebureau dat Floralux inhuurde .', 'N Conj N V Punc', 'NO NO YES NO NO', allFalse],
      ...[
        'YES YES NO YES NO',
        allFalse,
        allFalse,
        allFalse,
        allFalse,
        onlyLastTrue,
        onlyLastTrue,
        allFalse,
        allFalse,
        'YES NO NO NO NO',
        allFalse,
        allFalse,
        '18 3 8 8 1',
      ],
      ...['NO YES NO NO NO', 'comm dat Flor inhu .', 'reau dat alux urde .', 'B-ORG'],
    ].join(' '),
  );
  expect(getFeatureNames(loaded.data).slice(0, 6)).toEqual(
    'word_L2 word_L1 word_FOCUS word_R1 word_R2 pos_L2'.split(' '),
  );
});

test.each([
  ['firstCap', 'Émile Ωμέγα ǅ A', 'émile 1A 中 -'],
  ['allCaps', 'NAVO ÉÉN B52 U.S.', 'Navo 52 . 中'],
  ['allLowercase', 'één straße oud-lid', 'Een 52 . iPod'],
  ['internalCaps', 'McCoy iPod VN', 'Coy 𐐀a'],
  ['containsDigit', 'B52 ٣', 'vijf'],
  ['containsDigitAndAlpha', 'B52 3é', '52 3,5 B'],
  ['onlyDigits', '1999 ٣٤', '30,000 3a'],
  ['isPunctuation', '. ... « — $', 'a. 3'],
  ['containsPunctuation', 'a. 30,000 l’eau', 'eau 3'],
  ['isHyphenated', 'oud-lid a-b-', '-lid oud- - --'],
  ['isInitial', 'J J. A.B. AB. É. A.B.C.D.E.', 'AB j. ABCDEF. Jr. .'],
  ['isURL', 'http://example.org https://example.org http/x', 'httpd example.org'],
])('%s is true for %s and false for %s', async (name, positiveWords, negativeWords) => {
  const expected = [
    ...positiveWords.split(' ').map(() => 'YES'),
    ...negativeWords.split(' ').map(() => 'NO'),
  ];
  expect((await extractFeatureCells([positiveWords, negativeWords]))[`${name}_FOCUS`]).toEqual(expected);
});

test('lengths and affixes count characters, not code units', async () => {
  expect(await extractFeatureCells(['𐐀𐐨𐐩𐐪𐐫 ab'])).toMatchObject({
    wordLength_FOCUS: ['5', '2'],
    prefix_FOCUS: ['𐐀𐐨𐐩𐐪', 'ab'],
    suffix_FOCUS: ['𐐨𐐩𐐪𐐫', 'ab'],
  });
});

test('a quotation includes its marks and ends with its sentence', async () => {
  const { quotedText_FOCUS: flags } = await extractFeatureCells([`a " b ' c " d “ e`, 'f']);
  expect(flags.map((flag) => (flag === 'YES' ? 1 : 0))).toEqual([0, 1, 1, 1, 1, 1, 0, 1, 1, 0]);
});

test('function words come from the detected language, the named language, or a file', async () => {
  const getFlags = async (options?: ReadOptions): Promise<string> =>
    (await extractFeatureCells(['The het cat', 'the with the with'], options)).functionWord_FOCUS
      .slice(0, 3)
      .join();
  expect(await getFlags()).toBe('YES,NO,NO');
  expect(await getFlags({ language: 'nld' })).toBe('NO,YES,NO');
  expect(await getFlags({ functionWords: createTempFile('CAT\r\ndog\r\n') })).toBe('NO,NO,YES');
  expect(await getInputErrorMessage(getFlags({ language: 'Duch' }))).toContain('Did you mean "Dutch"?');
});

test('any window holds the neighbours within the sentence, and padding beyond it', async () => {
  const sentence = fc.array(fc.constantFrom('a', 'b', '-EMPTY-', '_'), { minLength: 1, maxLength: 6 });
  const sideLength = fc.nat(8);
  await fc.assert(
    fc.property(
      fc.array(sentence, { minLength: 1 }),
      sideLength,
      sideLength,
      async (sentences, left, right) => {
        const options = { window: `${left}-1-${right}`, language: 'en' };
        const actual = await extractFeatureCells(
          sentences.map((words) => words.join(' ')),
          options,
        );
        expect(Object.keys(actual)).toHaveLength(20 * (left + 1 + right) + 1);
        for (let offset = -left; offset <= right; offset++) {
          const expected = sentences.flatMap((words) =>
            words.map((_, index) => words[index + offset] ?? PADDING),
          );
          expect(actual[formatFeatureName('word', offset)]).toEqual(expected);
        }
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test.each([
  ['3', 'LEFT-1-RIGHT'],
  ['2-2-2', 'LEFT-1-RIGHT'],
  ['99-1-0', 'the limit'],
])('the window %s is rejected', async (window, message) => {
  expect(await getInputErrorMessage(extractFeatureCells(['a'], { window }))).toContain(message);
});

test.each([
  ['word_FOCUS', 'word', 0],
  ['word_L2', 'word', -2],
  ['suffix_R12', 'suffix', 12],
  ['pos_L1_R3', 'pos_L1', 3],
  ['two\nlines_L1', 'two\nlines', -1],
])('the feature name %j is the template %j at offset %i', (name, template, offset) => {
  expect(parseFeatureName(name)).toEqual({ template, offset });
  expect(formatFeatureName(template, offset)).toBe(name);
});

test.each(['word', '_FOCUS', 'word_L', 'word_l1', 'word_R1x'])(
  'the name %s has no window position',
  (name) => {
    expect(parseFeatureName(name)).toBeUndefined();
    expect(listAdjacentFeatures(name)).toEqual([]);
  },
);

test('adjacent features have the same template, at offsets that differ by one', () => {
  expect(listAdjacentFeatures('word_FOCUS')).toEqual(['word_L1', 'word_R1']);
  expect(listAdjacentFeatures('word_L1')).toEqual(['word_L2', 'word_FOCUS']);
});
