// Size limits and intervals that both ends of proto/farm.proto rely on.

/** Neither end accepts a larger message. One outcome, such as the probabilities of a fold, must fit in it. */
export const MAX_MESSAGE_BYTES = 2 ** 30;

/** The approximate maximum size of a task, and of a batch of assignments or reports. */
export const TARGET_MESSAGE_BYTES = 4 * 2 ** 20;

export const MAX_HASHES_PER_FETCH = 16_384;

export const MAX_THREADS = 1024;

/** Error messages and names are truncated to this many characters, which is enough for the end of a traceback. */
export const MAX_TEXT_LENGTH = 2000;

export const HEARTBEAT_SECONDS = 1;

/** The default --lease: how long a coordinator waits for a worker's next message before its leases expire. */
export const DEFAULT_LEASE_SECONDS = 20;

/** The number of splits for which a thread caches its learners' precomputed data. */
export const MAX_CACHED_SPLITS_PER_THREAD = 16;

/** Groups items into messages of about TARGET_MESSAGE_BYTES. There is always at least one group. */
export function groupIntoMessages<Item>(
  items: readonly Item[],
  getByteCount: (item: Item) => number,
): Item[][] {
  const groups: Item[][] = [[]];
  let byteCount = 0;
  for (const item of items) {
    if (byteCount >= TARGET_MESSAGE_BYTES) {
      groups.push([]);
      byteCount = 0;
    }
    groups[groups.length - 1].push(item);
    byteCount += getByteCount(item);
  }
  return groups;
}
