import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';

/** A binary min-heap of addresses, keyed by bound. Among equal bounds the highest address, the newest, comes first. */
@unmanaged
export class PriorityQueue {
  items: Span<u64>;
  length: i32;

  static create(capacity: i32): PriorityQueue {
    const queue = allocateZeroedObject<PriorityQueue>();
    queue.items = Span.allocate<u64>(capacity + 1);
    return queue;
  }

  /** `bound` is not negative, so its bit pattern sorts in the same order. */
  push(bound: f32, address: usize): void {
    const items = this.items;
    const item = ((<u64>reinterpret<u32>(bound)) << 32) | (<u64>~(<u32>address));
    let index = this.length++;
    for (; index > 0 && items[(index - 1) >> 1] > item; index = (index - 1) >> 1)
      items[index] = items[(index - 1) >> 1];
    items[index] = item;
  }

  @inline
  get minBound(): f32 {
    return reinterpret<f32>(<u32>(this.items[0] >>> 32));
  }

  pop(): usize {
    const items = this.items;
    const address = <usize>~(<u32>items[0]);
    const length = --this.length;
    const item = items[length];
    let index = 0;
    for (let child = 1; child < length; child = 2 * index + 1) {
      child += <i32>(items[child + 1] < items[child]);
      if (items[child] >= item) break;
      items[index] = items[child];
      index = child;
    }
    items[index] = item;
    return address;
  }
}
