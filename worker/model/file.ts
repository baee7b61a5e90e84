// A model file contains, in order: the magic bytes, the format version and the header length (32 bits each), the
// header, the arrays, and the SHA-256 of all preceding bytes. The header is JSON, with references in place of arrays.
// Numbers are little-endian. docs/models.md guarantees that every later release reads this format.
import { createHash } from 'node:crypto';
import { InputError } from '../../shared/errors.ts';
import { openInput } from '../../shared/io/input/input.ts';
import type { ModelContents } from './contents.ts';
import { FORMAT_VERSION, migrateModel } from './migrations.ts';

const MAGIC = Buffer.from('featfarm model\n\0');
const PREAMBLE_BYTES = MAGIC.length + 8;
const DIGEST_BYTES = 32;
const ARRAY_TYPES = {
  Uint8Array,
  Uint16Array,
  Uint32Array,
  Int16Array,
  Int32Array,
  Float32Array,
  Float64Array,
};
/** A string list of at least this length is stored outside the header, and only once if several steps share it. */
const MIN_EXTERNAL_LIST_LENGTH = 100;

interface ArrayReference {
  readonly $array: keyof typeof ARRAY_TYPES | 'strings';
  /** In bytes, from the end of the header. */
  readonly offset: number;
  readonly length: number;
}

function computeDigest(chunks: readonly Uint8Array[]): Buffer {
  return chunks.reduce((hash, chunk) => hash.update(chunk), createHash('sha256')).digest();
}

export function encodeModel(contents: ModelContents): Uint8Array[] {
  const arrays: Uint8Array[] = [];
  let totalBytes = 0;
  const storeArray = ($array: ArrayReference['$array'], bytes: Uint8Array): ArrayReference => {
    arrays.push(bytes);
    totalBytes += bytes.length;
    return { $array, offset: totalBytes - bytes.length, length: bytes.length };
  };
  const listReferences = new Map<unknown, ArrayReference>();
  const storeList = (list: unknown[]): ArrayReference => {
    const json = JSON.stringify(list);
    const reference = listReferences.get(json) ?? storeArray('strings', Buffer.from(json));
    listReferences.set(json, reference).set(list, reference);
    return reference;
  };
  const header = Buffer.from(
    JSON.stringify(contents, (_, value: unknown) => {
      if (ArrayBuffer.isView(value)) {
        const type = value.constructor.name as ArrayReference['$array'];
        return storeArray(type, new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      }
      const isLongList =
        Array.isArray(value) && value.length >= MIN_EXTERNAL_LIST_LENGTH && typeof value[0] === 'string';
      return isLongList ? (listReferences.get(value) ?? storeList(value)) : value;
    }),
  );
  const preamble = Buffer.concat([MAGIC], PREAMBLE_BYTES);
  preamble.writeUInt32LE(FORMAT_VERSION, MAGIC.length);
  preamble.writeUInt32LE(header.length, MAGIC.length + 4);
  const chunks = [preamble, header, ...arrays];
  return [...chunks, computeDigest(chunks)];
}

function checkMagic(name: string, leadingBytes: Buffer): void {
  if (!leadingBytes.subarray(0, MAGIC.length).equals(MAGIC))
    throw new InputError(`${name} is not a featfarm model`);
}

function validateModelFile(name: string, bytes: Buffer): void {
  checkMagic(name, bytes);
  const version = bytes.length < PREAMBLE_BYTES ? 0 : bytes.readUInt32LE(MAGIC.length);
  if (version > FORMAT_VERSION) {
    throw new InputError(
      `The model ${name} has format version ${version}, and this featfarm reads up to ${FORMAT_VERSION}. Upgrade featfarm.`,
    );
  }
  if (!computeDigest([bytes.subarray(0, -DIGEST_BYTES)]).equals(bytes.subarray(-DIGEST_BYTES))) {
    throw new InputError(`The model ${name} is damaged or truncated. Copy or train it again.`);
  }
}

export function decodeModel(name: string, bytes: Buffer): ModelContents {
  validateModelFile(name, bytes);
  const headerEnd = PREAMBLE_BYTES + bytes.readUInt32LE(MAGIC.length + 4);
  const listsByOffset = new Map<number, unknown>();
  const resolveReference = ({ $array, offset, length }: ArrayReference): unknown => {
    const arrayBytes = bytes.subarray(headerEnd + offset, headerEnd + offset + length);
    // A typed array requires alignment, which the copy has and the file's bytes may lack.
    if ($array !== 'strings') return new ARRAY_TYPES[$array](new Uint8Array(arrayBytes).buffer);
    if (!listsByOffset.has(offset)) listsByOffset.set(offset, JSON.parse(arrayBytes.toString()));
    return listsByOffset.get(offset);
  };
  const contents = JSON.parse(bytes.toString('utf8', PREAMBLE_BYTES, headerEnd), (_, value: unknown) =>
    value instanceof Object && '$array' in value ? resolveReference(value as ArrayReference) : value,
  ) as ModelContents;
  return migrateModel(contents, bytes.readUInt32LE(MAGIC.length));
}

export async function readModel(path: string): Promise<ModelContents> {
  const chunks: Buffer[] = [];
  for await (const chunk of (await openInput(path)).readBytes()) {
    // Rejects a large file of another format before reading all of it.
    if (chunks.push(chunk) === 1) checkMagic(path, chunk);
  }
  return decodeModel(path, Buffer.concat(chunks));
}
