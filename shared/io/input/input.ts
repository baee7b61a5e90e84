// Files as bytes, text and lines. Everything streams, so memory does not depend on the size of a file.

import { isAscii, isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { pipeline, Readable } from 'node:stream';
import { TextDecoder } from 'node:util';
import { createGunzip } from 'node:zlib';
import { InputError, getErrorMessage } from '../../errors.ts';
import { checkLimit, LIMITS } from '../../limits.ts';

/** A file that can be read any number of times. */
export interface Input {
  readonly path: string;
  /** The value of `--encoding`. A byte-order mark overrides it. */
  readonly encoding?: string;
  /** The encoding of text that is not Unicode, if `encoding` is undefined. */
  readonly legacyEncoding: string;
  /** The contents, decompressed if the file is gzipped. */
  readBytes(): AsyncIterable<Buffer>;
  /** The size in bytes of an uncompressed regular file, which supports random access; otherwise undefined. */
  readonly size?: number;
}

/** Consecutive lines, without line endings. */
export interface LineBatch {
  /** The 1-based line number of `lines[0]`. */
  readonly firstLine: number;
  readonly lines: string[];
}

const CHUNK_BYTES = 2 ** 18;
const BYTE_ORDER_MARKS = { 'utf-8': '\xef\xbb\xbf', 'utf-16le': '\xff\xfe', 'utf-16be': '\xfe\xff' };
/** What Node's decoders return, without an error, for the CP949 and HKSCS extensions, which they lack. */
const UNMAPPED_CHARACTERS: Partial<Record<string, RegExp>> = {
  'euc-kr': /[\x80-\x9f]/,
  big5: /[\ue000-\uf8ff]/,
};

function toReadError(path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const reasons: Partial<Record<string, string>> = {
    ENOENT: 'no such file',
    EISDIR: 'it is a directory',
    EACCES: 'permission denied',
    Z_BUF_ERROR: 'the gzip file is truncated',
  };
  const reason = reasons[(error as NodeJS.ErrnoException).code ?? ''] ?? getErrorMessage(error);
  return new InputError(`Cannot read ${path}: ${reason}`);
}

/** Runs `read`, and converts any error into an InputError that names `path` and `formatName`. */
export async function wrapReadError<Result>(
  path: string,
  formatName: string,
  read: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${path} is not a readable ${formatName} (${getErrorMessage(error)})`);
  }
}

/** Reads all chunks of `bytes` into memory. */
export async function bufferChunks(path: string, bytes: AsyncIterable<Buffer>): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of bytes) {
    checkLimit('bytes in a pipe or workbook', (byteCount += chunk.length), path);
    chunks.push(chunk);
  }
  return chunks;
}

async function* streamContents(
  path: string,
  rawStream: Readable,
  isGzipped: boolean,
): AsyncGenerator<Buffer> {
  // An error in either stream is thrown by the loop below, so the callback is empty.
  const stream = isGzipped
    ? pipeline(rawStream, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined)
    : rawStream;
  let byteCount = 0;
  try {
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      checkLimit('bytes, unpacked', (byteCount += chunk.length), path);
      yield chunk;
    }
  } catch (error) {
    throw toReadError(path, error);
  }
}

/** The first 512 bytes of the first chunk, one character per byte. */
export async function readMagic(bytes: AsyncIterable<Buffer>): Promise<string> {
  for await (const chunk of bytes) return chunk.toString('latin1', 0, 512);
  return '';
}

export async function openInput(
  path: string,
  encoding?: string,
  legacyEncoding = 'windows-1252',
): Promise<Input> {
  try {
    const stats = path === '/dev/stdin' ? undefined : await stat(path);
    // A pipe can be read only once, so it is buffered.
    const bufferedChunks = stats?.isFile()
      ? undefined
      : await bufferChunks(path, stats ? createReadStream(path) : process.stdin);
    if (stats) checkLimit('bytes, unpacked', stats.size, path);
    const openRawStream = (): Readable =>
      bufferedChunks ? Readable.from(bufferedChunks) : createReadStream(path, { highWaterMark: CHUNK_BYTES });
    const isGzipped = (await readMagic(openRawStream())).startsWith('\x1f\x8b');
    return {
      path,
      encoding,
      legacyEncoding,
      size: bufferedChunks || isGzipped ? undefined : stats?.size,
      readBytes: () => streamContents(path, openRawStream(), isGzipped),
    };
  } catch (error) {
    throw toReadError(path, error);
  }
}

/** Random access to a file's bytes. A pipe or a gzipped file is buffered in memory. */
export interface RandomAccessFile {
  readonly byteLength: number;
  slice(start: number, end?: number): Promise<ArrayBuffer>;
}

export async function openRandomAccess(input: Input): Promise<RandomAccessFile> {
  const { path, size } = input;
  if (size === undefined) {
    const { buffer } = new Uint8Array(Buffer.concat(await bufferChunks(path, input.readBytes())));
    return {
      byteLength: buffer.byteLength,
      slice: (start, end) => Promise.resolve(buffer.slice(start, end)),
    };
  }
  const readSlice: RandomAccessFile['slice'] = async (start, end = size) => {
    const bytes = new Uint8Array(Math.min(end, size) - start);
    await using file = await open(path);
    await file.read(bytes, 0, bytes.length, start);
    return bytes.buffer;
  };
  return { byteLength: size, slice: readSlice };
}

/** Moves a lead byte among a chunk's last three bytes to the next chunk, so that no UTF-8 sequence is split. */
async function* alignChunks(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let tail: Buffer | undefined;
  for await (const chunk of chunks) {
    const bytes: Buffer = tail ? Buffer.concat([tail, chunk]) : chunk;
    const lastBytes = bytes.subarray(-3);
    const leadIndex = lastBytes.findLastIndex((byte) => byte >= 0xc2 && byte <= 0xf4);
    tail = leadIndex < 0 ? undefined : lastBytes.subarray(leadIndex);
    const end = bytes.length - (tail?.length ?? 0);
    if (end > 0) yield bytes.subarray(0, end);
  }
  if (tail) yield tail;
}

function createDecoder({ encoding, legacyEncoding }: Input, chunk: Buffer): TextDecoder {
  const magic = chunk.toString('latin1', 0, 3);
  const [bomEncoding] = Object.entries(BYTE_ORDER_MARKS).find(([, bom]) => magic.startsWith(bom)) ?? [];
  const label = bomEncoding ?? encoding ?? (isUtf8(chunk) ? 'utf-8' : legacyEncoding);
  try {
    return new TextDecoder(label, { fatal: true });
  } catch {
    throw new InputError(`Unknown encoding "${label}"`);
  }
}

/** The text in chunks, with its line endings unchanged. The first non-ASCII chunk determines the encoding. */
async function* readText(input: Input): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  try {
    for await (const chunk of alignChunks(input.readBytes())) {
      if (input.encoding !== undefined || !isAscii(chunk)) decoder ??= createDecoder(input, chunk);
      const text = decoder?.decode(chunk, { stream: true }) ?? chunk.toString('latin1');
      if (decoder && UNMAPPED_CHARACTERS[decoder.encoding]?.test(text)) {
        const problem = `has characters that Node's ${decoder.encoding} decoder lacks`;
        throw new InputError(`${input.path} ${problem}. Convert it to UTF-8, for example with \`iconv\`.`);
      }
      yield text;
    }
    decoder?.decode();
  } catch (error) {
    if (error instanceof InputError || !decoder) throw error;
    const remedy = 'Specify its encoding, such as --encoding windows-1252.';
    throw new InputError(`${input.path} is not valid ${decoder.encoding}. ${remedy}`);
  }
}

/** The entire text, with its line endings unchanged. */
export async function readAllText(input: Input, limitName: keyof typeof LIMITS): Promise<string> {
  let text = '';
  for await (const chunk of readText(input)) checkLimit(limitName, (text += chunk).length, input.path);
  return text;
}

/** The text in blocks of complete lines, with all line endings normalized to `\n`. */
export async function* readBlocks(input: Input): AsyncGenerator<string> {
  let partialLine = '';
  let isAfterCarriageReturn = false;
  let [lineCount, blankLength] = [0, 0];
  for await (const chunk of readText(input)) {
    if (chunk.includes('\0')) {
      throw new InputError(`${input.path} is not text. If it is UTF-16, add --encoding utf-16le.`);
    }
    const rawText: string = isAfterCarriageReturn && chunk[0] === '\n' ? chunk.slice(1) : chunk;
    const text = rawText.includes('\r') ? rawText.replace(/\r\n?/g, '\n') : rawText;
    isAfterCarriageReturn = chunk.endsWith('\r');
    let end = 0;
    for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', end), lineCount++)
      end = offset + 1;
    checkLimit('lines', lineCount, input.path);
    blankLength = /[^ \n]/.test(text) ? 0 : blankLength + text.length;
    checkLimit('spaces and line ends in a row', blankLength, input.path);
    if (end > 0) yield partialLine + text.slice(0, end);
    partialLine = end > 0 ? text.slice(end) : partialLine + text;
    checkLimit('characters in a line', partialLine.length, input.path);
  }
  if (partialLine) yield `${partialLine}\n`;
}

export async function* readLines(input: Input): AsyncGenerator<LineBatch> {
  let firstLine = 1;
  for await (const block of readBlocks(input)) {
    const lines = block.slice(0, -1).split('\n');
    yield { firstLine, lines };
    firstLine += lines.length;
  }
}

/** The first 500 lines, or fewer if they are very long, for detecting a file's layout. */
export async function readHead(input: Input): Promise<string[]> {
  let head: string[] = [];
  let characterCount = 0;
  for await (const { lines } of readLines(input)) {
    head = head.concat(lines.slice(0, 500 - head.length));
    characterCount += lines.reduce((sum, line) => sum + line.length, 0);
    if (head.length === 500 || (characterCount > 1e6 && head.length >= 5)) break;
  }
  return head;
}

async function checkLineCount(input: Input, columnCount: number): Promise<void> {
  let lineCount = 0;
  for await (const block of readBlocks(input)) {
    for (let start = 0; start < block.length; start = block.indexOf('\n', start) + 1) {
      if (block[start] !== '\n') lineCount++;
    }
    checkLimit('rows', lineCount, input.path);
    checkLimit('cells', lineCount * columnCount, input.path);
  }
}

/**
 * Returns a limit check to call with the number of rows read so far. When that becomes large, the check counts the
 * lines of `input` once, which is fast and needs no memory, so an oversized file is rejected before it exhausts memory.
 */
export function createSizeCheck(
  path: string,
  columnCount: number,
  input?: Input,
): (rowCount: number, valueCount?: number) => Promise<void> {
  let uncountedInput = input;
  return async (rowCount, valueCount = rowCount * columnCount) => {
    checkLimit('rows', rowCount, path);
    checkLimit('cells', valueCount, path);
    if (!uncountedInput || (rowCount < LIMITS.rows / 20 && valueCount < LIMITS.cells / 50)) return;
    await checkLineCount(uncountedInput, valueCount / rowCount);
    uncountedInput = undefined;
  };
}
