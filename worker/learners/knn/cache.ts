import { LRUCache } from 'lru-cache';

/** The size limit of one thread's cache between tasks. Ten folds of the thesis's 100 features need a third of it. */
const MAX_CACHE_BYTES = 256 * 2 ** 20;
const OBJECT_OVERHEAD_BYTES = 128;

function estimateBytes(value: object): number {
  if (ArrayBuffer.isView(value)) return value.byteLength + OBJECT_OVERHEAD_BYTES;
  const fields: unknown[] = Object.values(value);
  return fields.reduce<number>(
    (sum, field) => sum + (field instanceof Object ? estimateBytes(field) : 8),
    OBJECT_OVERHEAD_BYTES,
  );
}

const cache = new LRUCache<string, object>({ maxSize: MAX_CACHE_BYTES, sizeCalculation: estimateBytes });
const ownerIds = new WeakMap<object, number>();
let ownerCount = 0;

/** Memoises `compute`, a pure function of `owner` and `key`, until the result is evicted. */
export function getOrCompute<Value extends object>(owner: object, key: string, compute: () => Value): Value {
  if (!ownerIds.has(owner)) ownerIds.set(owner, ownerCount++);
  const cacheKey = `${ownerIds.get(owner)} ${key}`;
  let value = cache.get(cacheKey) as Value | undefined;
  if (!value) cache.set(cacheKey, (value = compute()));
  return value;
}
