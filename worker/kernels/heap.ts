import type { KernelMemory } from './wasm.ts';

/** A pointer into a kernel's memory, valid until its heap is reset. Addresses above 2 GB are negative numbers. */
export type Address = number;

type NumericArray = Uint8Array | Uint16Array | Uint32Array | Float32Array | Float64Array;
type ViewType<View> = new (buffer: ArrayBuffer, byteOffset?: number, length?: number) => View;

/** Copies arrays into a kernel that exports `allocate`, and reads them there. */
export class Heap {
  /** Views of the entire memory, by array type. Creating a view costs far more than copying a short array. */
  private readonly views = new Map<unknown, NumericArray>();
  private readonly kernel: { readonly memory: KernelMemory; allocate(byteCount: number): Address };

  constructor(kernel: { readonly memory: KernelMemory; allocate(byteCount: number): Address }) {
    this.kernel = kernel;
  }

  /** The view is valid until the kernel's next allocation. */
  createView<View>(Type: ViewType<View>, address: Address, length: number): View {
    return new Type(this.kernel.memory.buffer, address >>> 0, length);
  }

  write(address: Address, array: NumericArray): void {
    let view = this.views.get(array.constructor);
    // Growing the memory detaches existing views, whose length becomes 0.
    if (!view?.length) {
      view = new (array.constructor as ViewType<NumericArray>)(this.kernel.memory.buffer);
      this.views.set(array.constructor, view);
    }
    view.set(array, (address >>> 0) / array.BYTES_PER_ELEMENT);
  }

  store(array: NumericArray): Address {
    const address = this.kernel.allocate(array.byteLength);
    this.write(address, array);
    return address;
  }
}
