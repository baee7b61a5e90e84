// A worker's size-bounded cache of downloaded datasets and splits.
import { LRUCache } from 'lru-cache';
import { totalmem } from 'node:os';
import { listManifestBlobs, parseManifest } from '../../shared/data/pack.ts';
import type { Log } from '../../shared/diagnostics/log.ts';
import { MAX_HASHES_PER_FETCH } from '../../shared/protocol/limits.ts';
import type { Assignment } from '../../shared/protocol/messages.ts';
import { sum } from '../../shared/statistics/descriptive.ts';
import type { Download } from './download.ts';
import { shareDataset, type SharedDataset } from './shared-dataset.ts';
import type { TaskInputs } from './thread-task.ts';

/** The approximate bookkeeping overhead per blob, which exceeds the contents of a sparse column. */
const BYTES_PER_ENTRY = 256;

/** The blobs of one download, in one buffer. It is freed when no cached dataset references any of them. */
interface Slab {
  readonly hashes: readonly string[];
  readonly byteCount: number;
  referenceCount: number;
}

/** Returns one eighth of the machine's or container's memory, in bytes. */
function computeDefaultCapacity(): number {
  return Math.ceil(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 8);
}

/** Outlives connections and runs, so that a worker downloads no column twice unless it was evicted. */
export class BlobCache {
  /** In order of use, least recent first. */
  private readonly datasets = new Map<string, SharedDataset>();
  private readonly blobs = new Map<string, Uint8Array>();
  private readonly slabs = new Map<ArrayBufferLike, Slab>();
  private readonly splits: LRUCache<string, Uint8Array>;
  private readonly pendingDownloads = new Map<string, Promise<unknown>>();
  /** Datasets are fetched sequentially, so that concurrent requests download their common columns only once. */
  private lastDownload: Promise<unknown> = Promise.resolve();
  private readonly log: Log;
  private readonly capacityBytes: number;

  /** `capacityBytes` applies separately to splits and to datasets. The newest dataset is exempt, whatever its size. */
  constructor(log: Log, capacityBytes = computeDefaultCapacity()) {
    this.log = log;
    this.capacityBytes = capacityBytes;
    this.splits = new LRUCache({
      maxSize: capacityBytes,
      sizeCalculation: ({ length }) => length + 4 * BYTES_PER_ENTRY,
    });
  }

  async loadInputs(assignment: Assignment, download: Download): Promise<TaskInputs> {
    const [dataset, split, attachment] = await Promise.all([
      this.loadDataset(assignment.dataset, download),
      this.loadSplit(assignment.split, download),
      // An attachment is used by one search step only, so it is not cached.
      assignment.attachment
        ? this.deduplicateDownload(assignment.attachment, () => download([assignment.attachment]))
        : [],
    ]);
    return { dataset, split, attachment: attachment.at(0) };
  }

  /** Concurrent calls with the same `key` share one download. */
  private deduplicateDownload<Value>(key: string, startDownload: () => Promise<Value>): Promise<Value> {
    return this.pendingDownloads.getOrInsertComputed(key, () =>
      startDownload().finally(() => this.pendingDownloads.delete(key)),
    ) as Promise<Value>;
  }

  private async loadSplit(hash: string, download: Download): Promise<Uint8Array> {
    const split = this.splits.get(hash) ?? (await this.deduplicateDownload(hash, () => download([hash])))[0];
    this.splits.set(hash, split);
    return split;
  }

  private loadDataset(hash: string, download: Download): SharedDataset | Promise<SharedDataset> {
    const cachedDataset = this.datasets.get(hash);
    if (cachedDataset) {
      this.datasets.delete(hash);
      this.datasets.set(hash, cachedDataset);
      return cachedDataset;
    }
    return this.deduplicateDownload(hash, () => {
      const datasetPromise = this.lastDownload.then(() => this.fetchDataset(hash, download));
      this.lastDownload = datasetPromise.catch(() => undefined);
      return datasetPromise;
    });
  }

  private async fetchDataset(hash: string, download: Download): Promise<SharedDataset> {
    try {
      await this.fetchMissingBlobs([hash], download);
      const blobHashes = listManifestBlobs(parseManifest(this.blobs.get(hash)!));
      this.log.debug(
        { dataset: hash, blobs: await this.fetchMissingBlobs(blobHashes, download) },
        'Fetched a dataset',
      );
      const dataset = shareDataset([hash, ...blobHashes], this.blobs);
      for (const buffer of dataset.slabs) this.slabs.get(buffer)!.referenceCount++;
      this.datasets.set(hash, dataset);
      this.evictOlderDatasets(dataset);
      return dataset;
    } finally {
      this.freeUnusedSlabs();
    }
  }

  /** Downloads the blobs that are not cached, and returns their count. */
  private async fetchMissingBlobs(requiredHashes: readonly string[], download: Download): Promise<number> {
    const missingHashes = requiredHashes.filter((hash) => !this.blobs.has(hash));
    for (let start = 0; start < missingHashes.length; start += MAX_HASHES_PER_FETCH) {
      const hashes = missingHashes.slice(start, start + MAX_HASHES_PER_FETCH);
      const blobs = await download(hashes);
      blobs.forEach((blob, index) => this.blobs.set(hashes[index], blob));
      const { buffer } = blobs[0];
      this.slabs.set(buffer, {
        hashes,
        byteCount: buffer.byteLength + hashes.length * BYTES_PER_ENTRY,
        referenceCount: 0,
      });
    }
    return missingHashes.length;
  }

  private evictOlderDatasets(newestDataset: SharedDataset): void {
    const getSlabs = ({ slabs }: SharedDataset): Slab[] => slabs.map((buffer) => this.slabs.get(buffer)!);
    const sumBytes = (slabs: Iterable<Slab>): number => sum(Array.from(slabs, ({ byteCount }) => byteCount));
    const olderDatasets = [...this.datasets].slice(0, -1);
    let excessBytes = sumBytes(this.slabs.values()) - sumBytes(getSlabs(newestDataset)) - this.capacityBytes;
    excessBytes += sum(olderDatasets.map(([, { index }]) => index.byteLength));
    for (const [hash, dataset] of olderDatasets) {
      if (excessBytes <= 0) return;
      this.datasets.delete(hash);
      Atomics.store(dataset.evicted, 0, 1);
      excessBytes -=
        dataset.index.byteLength + sumBytes(getSlabs(dataset).filter((slab) => --slab.referenceCount === 0));
    }
  }

  private freeUnusedSlabs(): void {
    for (const [buffer, { hashes, referenceCount }] of this.slabs) {
      if (referenceCount > 0) continue;
      this.slabs.delete(buffer);
      for (const hash of hashes) this.blobs.delete(hash);
    }
  }
}
