import type { Dataset } from '../../shared/data/dataset.ts';
import {
  computeHash,
  listManifestBlobs,
  parseManifest,
  unpackDataset,
  type Manifest,
  type PackedDataset,
} from '../../shared/data/pack.ts';
import { InputError } from '../../shared/errors.ts';
import { Compressor, decompress, type StoredBytes } from './compression.ts';
import type { Database } from './database.ts';

const SELECT_BLOB_SQL = 'SELECT bytes, length FROM blobs WHERE hash = ?';

/** Stores the blobs that the store lacks. */
export function saveDataset(db: Database, { hash, blobs }: PackedDataset): void {
  const selectExists = db.prepare('SELECT 1 FROM blobs WHERE hash = ?').pluck();
  if (selectExists.get(hash)) return;
  const insertBlob = db.prepare('INSERT INTO blobs VALUES (?, ?, ?)');
  const compressor = new Compressor();
  for (const [blobHash, bytes] of blobs)
    if (!selectExists.get(blobHash)) insertBlob.run(blobHash, compressor.compress(bytes));
}

/** Returns a function that reads a blob and verifies it against its hash. */
function createBlobReader(db: Database): (hash: string) => Uint8Array {
  const selectBlob = db.prepare<[string], StoredBytes>(SELECT_BLOB_SQL).raw();
  return (hash) => {
    const storedBytes = selectBlob.get(hash);
    const bytes = storedBytes && decompress(storedBytes);
    if (bytes && computeHash(bytes) === hash) return bytes;
    throw new InputError(`The copy of the data in ${db.name} is corrupt. Repeat the command on a new store.`);
  };
}

/** The hashes of a stored dataset's blobs, including its manifest. */
export function listDatasetBlobs(db: Database, hash: string): string[] {
  const manifest = readManifest(db, hash);
  return manifest ? [hash, ...listManifestBlobs(manifest)] : [];
}

export function readManifest(db: Database, hash: string): Manifest | undefined {
  const storedBytes = db.prepare<[string], StoredBytes>(SELECT_BLOB_SQL).raw().get(hash);
  const bytes = storedBytes && decompress(storedBytes);
  return bytes && parseManifest(bytes);
}

export function loadDataset(db: Database, hash: string): Dataset {
  const readBlob = createBlobReader(db);
  // Dictionaries are decoded on first use, which may be after the store has closed.
  const hashes = [hash, ...listManifestBlobs(parseManifest(readBlob(hash)))];
  const blobs = db.transaction(() => new Map(hashes.map((blobHash) => [blobHash, readBlob(blobHash)])))();
  return unpackDataset(hash, (blobHash) => blobs.get(blobHash)!);
}
