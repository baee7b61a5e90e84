import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect } from 'vitest';
import type { Dataset } from '../../shared/data/dataset.ts';
import { InputError } from '../../shared/errors.ts';
import { loadData } from '../../shared/io/loading/load.ts';
import type { LoadedDataset, ReadOptions } from '../../shared/io/types.ts';
import { decodeColumn } from '../support/columns.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

/** A file that is removed when the test ends. */
export function createTempFile(contents: string | Uint8Array, name = 'data'): string {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, contents);
  return path;
}

export function loadContents(
  contents: string | Uint8Array,
  options?: ReadOptions,
  name?: string,
): Promise<LoadedDataset> {
  return loadData(createTempFile(contents, name), options);
}

/** Each column's cells by name, the labels included. */
export function getCellsByColumn({ data }: { data: Dataset }): Record<string, (string | number)[]> {
  return Object.fromEntries(
    [...data.columns, data.target].map((column) => [column.name, decodeColumn(column)]),
  );
}

/** The message of the InputError that `promise` must reject with. */
export async function getInputErrorMessage(promise: Promise<unknown>): Promise<string> {
  const outcome = await promise.catch((error: unknown) => error);
  if (outcome instanceof InputError) return outcome.message;
  throw outcome instanceof Error ? outcome : new Error('The input was accepted');
}

export async function concatChunks(chunks: AsyncIterable<string>): Promise<string> {
  let text = '';
  for await (const chunk of chunks) text += chunk;
  return text;
}

/** Encodings and line endings that must not change what is read from a text. */
export const TEXT_VARIANTS: Record<string, (text: string) => string | Uint8Array> = {
  'Latin-1': (text) => Buffer.from(text, 'latin1'),
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'UTF-8 with a byte-order mark': (text) => `\ufeff${text}`,
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'decomposed accents': (text) => text.normalize('NFD'),
  'no final newline': (text) => text.trimEnd(),
  gzip: (text) => gzipSync(text),
};

export function ignoreInputError(error: unknown): undefined {
  if (!(error instanceof InputError)) throw error;
}

export function expectWellFormed(loaded?: LoadedDataset): void {
  for (const cells of Object.values(loaded ? getCellsByColumn(loaded) : {})) {
    expect(cells).toHaveLength(loaded!.data.rows);
    expect(cells.filter((cell) => cell === undefined || cell === Infinity || cell === -Infinity)).toEqual([]);
  }
}
