import { readFileSync } from 'node:fs';
import { InputError } from '../../shared/errors.ts';
import { MachineError } from '../../shared/protocol/machine-error.ts';
import { resolvePackageFile } from '../../shared/util/package-files.ts';

// Node's type declarations omit WebAssembly.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

export interface KernelMemory {
  readonly buffer: ArrayBuffer;
  grow(pageCount: number): number;
}

/**
 * A job exceeds a kernel's 32-bit address space, so it fails on any machine. A learner may rethrow it with the cause.
 */
export class KernelLimitError extends InputError {}

/**
 * Instantiates the kernel built from `worker/learners/NAME/kernel/index.ts` and returns its exports. `imports` holds
 * the host functions that the kernel declares, keyed by the name of the declaring file.
 */
export function loadKernel<Exports>(name: string, imports: object = {}): Exports & { memory: KernelMemory } {
  const module = new WebAssembly.Module(readFileSync(resolvePackageFile(`dist/wasm/${name}.wasm`)));
  const abort = (): never => {
    throw new Error(`The ${name} kernel aborted`);
  };
  const heap = {
    throwLimitError(): never {
      throw new KernelLimitError(`The ${name} learner would need more than its 4 GB of memory.`);
    },
    throwOutOfMemory(byteCount: number): never {
      throw new MachineError(`Out of memory: the ${name} learner needs ${Math.ceil(byteCount / 1e6)} MB`);
    },
  };
  // `gc` is exposed under an address-space limit, to free unreachable kernels' reservations: see limitKernelMemory.
  globalThis.gc?.();
  try {
    return new WebAssembly.Instance(module, { env: { abort }, heap, ...imports }).exports as never;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new MachineError(
      `Cannot reserve memory for the ${name} kernel. Under an address-space limit (ulimit -v), ` +
        'start Node with --disable-wasm-trap-handler, or set it in NODE_OPTIONS',
    );
  }
}
