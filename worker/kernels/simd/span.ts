import { reserveBytes } from './heap';

const CACHE_LINE_BYTES: usize = 64;
/** Padding to align a span, and to let SIMD loops and prefetches read past its end. */
const PADDING_BYTES: usize = 4 * CACHE_LINE_BYTES;

/** An array represented by a bare pointer: no length, no bounds checks. It is valid until the heap is reset. */
@unmanaged
export class Span<T> {
  /** Gives `span[index]` its type in TypeScript tools, which ignore `@operator`. */
  [key: number]: T;

  /** The elements are uninitialised. */
  static allocate<T>(length: i64): Span<T> {
    const address = reserveBytes(length * sizeof<T>() + PADDING_BYTES);
    return changetype<Span<T>>((address + CACHE_LINE_BYTES - 1) & ~(CACHE_LINE_BYTES - 1));
  }

  static allocateZeroed<T>(length: i64): Span<T> {
    const span = Span.allocate<T>(length);
    span.clear(<i32>length);
    return span;
  }

  @inline
  getAddress(index: i32): usize {
    return changetype<usize>(this) + ((<usize>index) << alignof<T>());
  }

  @inline
  @operator('[]')
  get(index: i32): T {
    return load<T>(this.getAddress(index));
  }

  @inline
  @operator('[]=')
  set(index: i32, value: T): void {
    store<T>(this.getAddress(index), value);
  }

  /** The SIMD vector that starts `vectorOffset` vectors after `index`. A constant offset is folded into the load. */
  @inline
  getVector(index: i32, vectorOffset: i32 = 0): v128 {
    return v128.load(this.getAddress(index) + vectorOffset * 16);
  }

  @inline
  setVector(index: i32, value: v128): void {
    v128.store(this.getAddress(index), value);
  }

  @inline
  addVector(index: i32, value: v128): void {
    const address = this.getAddress(index);
    v128.store(address, f32x4.add(v128.load(address), value));
  }

  @inline
  sliceFrom(index: i32): Span<T> {
    return changetype<Span<T>>(this.getAddress(index));
  }

  clear(length: i32): void {
    memory.fill(this.getAddress(0), 0, <usize>length * sizeof<T>());
  }

  copy(source: Span<T>, length: i32): void {
    memory.copy(this.getAddress(0), source.getAddress(0), <usize>length * sizeof<T>());
  }
}

export function roundUp(count: i32, multiple: i32): i32 {
  return ((count + multiple - 1) / multiple) * multiple;
}
