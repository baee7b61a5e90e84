// Selects a file's reader from its contents, or else from its name.

import { requireKnownName } from '../../text/names.ts';
import { readMagic, openInput, readHead } from '../input/input.ts';
import type { Reader, FileSample } from '../reader.ts';
import type { TableOptions } from '../tables/table.ts';
import { READERS } from './registry.ts';
import { rejectUnsupportedFormat } from './unsupported-formats.ts';

export interface DetectedFile extends FileSample {
  readonly reader: Reader;
  /** Absent if no rule matched, in which case `reader` is the last registered reader of its kind. */
  readonly format?: string;
}

/** `kind` restricts the readers, if the training data determines it. */
export async function detectFormat(
  path: string,
  options: TableOptions,
  kind?: Reader['kind'],
): Promise<DetectedFile> {
  const formats = READERS.map(({ format }) => format);
  const requestedReader = options.format
    ? READERS[formats.indexOf(requireKnownName('format', options.format, formats))]
    : undefined;
  const input = await openInput(path, options.encoding, options.trainingSchema?.file.encoding);
  const binarySample: FileSample = { input, magic: await readMagic(input.readBytes()), lines: [] };
  rejectUnsupportedFormat(binarySample);
  const requestedOrBinaryReader =
    requestedReader ?? READERS.find(({ isBinary, rule }) => isBinary && rule?.matches(binarySample));
  const file = requestedOrBinaryReader?.isBinary
    ? binarySample
    : { ...binarySample, lines: await readHead(input) };
  const matchedReader =
    requestedOrBinaryReader ??
    READERS.find((reader) => reader.kind === (kind ?? reader.kind) && reader.rule?.matches(file));
  const reader = matchedReader ?? READERS.findLast((reader) => reader.kind === (kind ?? 'table'))!;
  return { ...file, reader, format: matchedReader?.format };
}
