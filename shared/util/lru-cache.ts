import { LRUCache } from 'lru-cache';

/** A map that evicts the least recently used entry when it exceeds `capacity` entries. */
export class LruCache<Key extends NonNullable<unknown>, Value extends NonNullable<unknown>> extends LRUCache<
  Key,
  Value
> {
  /** `dispose` is called with each value that is evicted or deleted. */
  constructor(capacity: number, dispose?: (value: Value) => void) {
    // Unlike `max`, `maxSize` preallocates nothing, so `capacity` may be Infinity.
    super({ maxSize: Math.min(capacity, Number.MAX_SAFE_INTEGER), sizeCalculation: () => 1, dispose });
  }

  /** Same contract as `Map.prototype.getOrInsertComputed`. */
  getOrInsertComputed(key: Key, compute: () => Value): Value {
    let value = this.get(key);
    if (value === undefined) this.set(key, (value = compute()));
    return value;
  }
}
