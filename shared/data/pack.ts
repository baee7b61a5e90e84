// A dataset is transferred and stored as content-addressed blobs (SHA-256): one per array or dictionary, and a manifest
// that lists them. Datasets that differ in a few columns therefore share the other blobs in the store, on the network
// and in a worker's memory.
import { hash as digest } from 'node:crypto';
import { getCodesType, type Column, type Dataset, type DenseColumn, type SymbolicColumn } from './dataset.ts';

/** Bytes and their content hash. */
export interface Blob {
  readonly hash: string;
  readonly bytes: Uint8Array;
}

/** A column, with blob hashes in place of its contents. */
export type ColumnEntry =
  | { kind: 'symbolic'; name: string; codes: string; size: number; values: string }
  | { kind: 'numeric'; name: string; numbers: string }
  | { kind: 'sparse'; name: string; rows: string; numbers: string };

/** A dataset, with blob hashes in place of its contents. */
export interface Manifest {
  rows: number;
  columns: ColumnEntry[];
  /** The target. Stored manifests have it under this name. */
  labels: ColumnEntry;
  sentences?: string;
  groups?: string;
  folds?: string;
  weights?: string;
  times?: string;
}

export interface PackedDataset {
  /** The hash of the manifest's blob, which identifies the dataset. */
  readonly hash: string;
  readonly manifest: Manifest;
  /** Every blob, including the manifest. Array blobs are views of the dataset's buffers, not copies. */
  readonly blobs: ReadonlyMap<string, Uint8Array>;
}

/** 128 bits of SHA-256, in hexadecimal. */
export function computeHash(contents: Uint8Array | string): string {
  return digest('sha256', contents).slice(0, 32);
}

export function createBlob(bytes: Uint8Array): Blob {
  return { hash: computeHash(bytes), bytes };
}

/** Arrays and dictionaries are immutable, so each is hashed once, even if several datasets contain it. */
const blobCache = new WeakMap<object, Blob>();

function serializeContents(contents: object): Uint8Array {
  return ArrayBuffer.isView(contents)
    ? new Uint8Array(contents.buffer, contents.byteOffset, contents.byteLength)
    : Buffer.from(JSON.stringify(contents));
}

function parseJson<Value>(bytes: Uint8Array): Value {
  return JSON.parse(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString()) as Value;
}

export function packDataset(data: Dataset): PackedDataset {
  const blobs = new Map<string, Uint8Array>();
  const addBlob = (contents: object): string => {
    const blob = blobCache.getOrInsertComputed(contents, () => createBlob(serializeContents(contents)));
    blobs.set(blob.hash, blob.bytes);
    return blob.hash;
  };
  const packColumn = (column: Column): ColumnEntry => {
    const { name } = column;
    if (column.kind === 'sparse')
      return { kind: 'sparse', name, rows: addBlob(column.rows), numbers: addBlob(column.numbers) };
    return column.kind === 'numeric'
      ? { kind: 'numeric', name, numbers: addBlob(column.numbers) }
      : {
          kind: 'symbolic',
          name,
          codes: addBlob(column.codes),
          size: column.size,
          values: addBlob(column.values),
        };
  };
  const manifest: Manifest = {
    rows: data.rows,
    columns: data.columns.map(packColumn),
    labels: packColumn(data.target),
    sentences: data.sentences && addBlob(data.sentences),
    groups: data.groups && addBlob(data.groups),
    folds: data.folds && addBlob(data.folds),
    weights: data.weights && addBlob(data.weights),
    times: data.times && addBlob(data.times),
  };
  return { hash: addBlob(manifest), manifest, blobs };
}

export function parseManifest(bytes: Uint8Array): Manifest {
  return parseJson(bytes);
}

/** The hashes of the blobs that hold a column's contents. */
export function listColumnBlobs(entry: ColumnEntry): string[] {
  if (entry.kind === 'sparse') return [entry.rows, entry.numbers];
  return entry.kind === 'numeric' ? [entry.numbers] : [entry.codes, entry.values];
}

/** The hashes of all blobs that a manifest refers to, each once. */
export function listManifestBlobs(manifest: Manifest): string[] {
  const { columns, labels, sentences, groups, folds, weights, times } = manifest;
  const hashes = [...[...columns, labels].flatMap(listColumnBlobs), sentences, groups, folds, weights, times];
  return [...new Set(hashes.filter((hash) => hash !== undefined))];
}

/** The dataset whose manifest has `hash`, as views of the blobs from `getBytes`, which must be 8-byte aligned. */
export function unpackDataset(hash: string, getBytes: (hash: string) => Uint8Array): Dataset {
  const manifest = parseManifest(getBytes(hash));
  const createView = <View extends object>(
    ArrayType: { new (buffer: ArrayBuffer, offset: number, length: number): View; BYTES_PER_ELEMENT: number },
    hash: string,
  ): View => {
    const bytes = getBytes(hash);
    const array = new ArrayType(
      bytes.buffer as ArrayBuffer,
      bytes.byteOffset,
      bytes.length / ArrayType.BYTES_PER_ELEMENT,
    );
    blobCache.set(array, { hash, bytes });
    return array;
  };
  const dictionaries = new Map<string, string[]>();
  const getDictionary = (hash: string): string[] =>
    dictionaries.getOrInsertComputed(hash, () => parseJson<string[]>(getBytes(hash)));
  const unpackColumn = (entry: ColumnEntry): Column =>
    entry.kind === 'sparse'
      ? {
          // No object spread, so that V8 gives all sparse columns the same hidden class.
          kind: 'sparse',
          name: entry.name,
          length: manifest.rows,
          rows: createView(Uint32Array, entry.rows),
          numbers: createView(Float64Array, entry.numbers),
        }
      : entry.kind === 'numeric'
        ? { kind: 'numeric', name: entry.name, numbers: createView(Float64Array, entry.numbers) }
        : {
            ...entry,
            codes: createView<SymbolicColumn['codes']>(getCodesType(entry.size), entry.codes),
            get values() {
              return getDictionary(entry.values);
            },
          };
  const createOptionalView = (hash?: string): Uint32Array | undefined =>
    hash ? createView(Uint32Array, hash) : undefined;
  return {
    rows: manifest.rows,
    columns: manifest.columns.map(unpackColumn),
    target: unpackColumn(manifest.labels) as DenseColumn,
    sentences: createOptionalView(manifest.sentences),
    groups: createOptionalView(manifest.groups),
    folds: createOptionalView(manifest.folds),
    weights: manifest.weights ? createView(Float64Array, manifest.weights) : undefined,
    times: createOptionalView(manifest.times),
  };
}
