import { expect, test } from 'vitest';
import { openInput, readAllText } from '../../shared/io/input/input.ts';
import { createTempFile, getInputErrorMessage } from './support.ts';

const CHUNK_BYTES = 2 ** 18;
const MEGABYTE = 2 ** 20;

async function decodeFile(contents: string | Uint8Array, encoding?: string): Promise<string> {
  return readAllText(await openInput(createTempFile(contents), encoding), 'characters of plain text');
}

/** One byte per character of `text`. */
function toBytes(text: string): Buffer {
  return Buffer.from(text, 'latin1');
}

test.each(['é', '€', '😀'])('%s is decoded as UTF-8 at any offset', async (character) => {
  for (const offset of [0, ...[1, 2, 3, 4].map((distance) => CHUNK_BYTES - distance), 4 * MEGABYTE]) {
    for (const suffix of ['', ' café']) {
      const text = `${'a'.repeat(offset)}${character}${suffix}`;
      expect((await decodeFile(text)).slice(-10)).toBe(text.slice(-10));
    }
  }
});

test.each([
  ['\xe9 \x80', 'é €'],
  ['\x93quoted\x94\n', '“quoted”\n'],
  ['\xe9', 'é'],
  ['\xefve \x96\n', 'ïve –\n'],
])('%j is decoded as Windows-1252 at any offset', async (bytes, expected) => {
  for (const offset of [0, CHUNK_BYTES - 1, MEGABYTE, 5 * MEGABYTE]) {
    const actual = await decodeFile(toBytes('a'.repeat(offset) + bytes));
    expect(actual.slice(offset)).toBe(expected);
  }
});

test.each(['', 'é', `${'é€😀'.repeat(CHUNK_BYTES / 4)}\n`])(
  'a byte-order mark determines the encoding, even with --encoding (%#)',
  async (text) => {
    const encodeUtf16 = (): Buffer => Buffer.from(`\ufeff${text}`, 'utf16le');
    for (const bytes of [Buffer.from(`\ufeff${text}`), encodeUtf16(), encodeUtf16().swap16()])
      for (const encoding of [undefined, 'koi8-r']) expect(await decodeFile(bytes, encoding)).toBe(text);
  },
);

test.each([
  ['a truncated last character', 'caf\xc3\xa9 caf\xc3'],
  ['Windows-1252 in a later chunk', `caf\xc3\xa9 ${'a'.repeat(MEGABYTE)} caf\xe9\n`],
])('UTF-8 with %s is rejected', async (_, bytes) => {
  expect(await getInputErrorMessage(decodeFile(toBytes(bytes)))).toMatch(
    /is not valid utf-8.*--encoding windows-1252/,
  );
});

test.each([
  ['euc-kr', '\xb0\xa1', '가', '\x8c\x63'],
  ['big5', '\xa4\x40', '一', '\x87\x40'],
])('%s is decoded, and its unsupported extension is rejected', async (encoding, bytes, text, extension) => {
  expect(await decodeFile(toBytes(bytes), encoding)).toBe(text);
  expect(await getInputErrorMessage(decodeFile(toBytes(extension), encoding))).toContain(
    'Convert it to UTF-8',
  );
});
