import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { KernelLimitError, loadKernel } from '../../worker/kernels/wasm.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

const GB = 2 ** 30;

describe('the memory of a kernel', () => {
  interface HeapExports {
    resetHeap(): void;
    allocate(byteCount: number): number;
  }

  it('allocates blocks larger than 1 GB, and rejects an allocation that would exceed 4 GB', () => {
    const kernel = loadKernel<HeapExports>('maxent');
    const [firstAddress, secondAddress] = [2.5 * GB, GB].map((byteCount) => kernel.allocate(byteCount) >>> 0);
    expect(secondAddress - firstAddress).toBeGreaterThanOrEqual(2.5 * GB);
    expect(kernel.memory.buffer.byteLength).toBeGreaterThanOrEqual(secondAddress + GB);
    for (const byteCount of [GB / 2, 4 * GB, 8 * GB + 16])
      expect(() => kernel.allocate(byteCount)).toThrow(KernelLimitError);
    kernel.resetHeap();
    expect(kernel.allocate(16)).toBe(firstAddress);
  });

  it('throws MachineError when the host cannot grow it', () => {
    const script = `import('./worker/kernels/wasm.ts')
      .then(({ loadKernel }) => loadKernel('maxent').allocate(5e8))
      .catch((error) => console.log(String(error)))`;
    const flags = ['--wasm-max-mem-pages=2000', '--eval', script];
    expect(execFileSync(process.execPath, flags, { encoding: 'utf8' })).toMatch(
      /^MachineError: Out of memory: the maxent learner needs 50\d MB/,
    );
  });
});

describe('the build', () => {
  it('recompiles a kernel when a transitive import has changed', () => {
    const root = createTempDirectory();
    symlinkSync(resolve('node_modules'), join(root, 'node_modules'));
    cpSync('worker/kernels/simd', join(root, 'worker/kernels/simd'), { recursive: true });
    mkdirSync(join(root, 'worker/learners/toy/kernel'), { recursive: true });
    writeFileSync(
      join(root, 'worker/learners/toy/kernel/index.ts'),
      `import { Span } from '../../../kernels/simd/span';
      export function allocate(): Span<u8> { return Span.allocateZeroed<u8>(1); }`,
    );
    const buildToyKernel = (): Buffer => {
      const script = `import(${JSON.stringify(resolve('scripts/kernels.ts'))}).then((m) => m.buildKernels())`;
      execFileSync(process.execPath, ['--eval', script], { cwd: root });
      return readFileSync(join(root, 'dist/wasm/toy.wasm'));
    };
    const originalBinary = buildToyKernel();
    const heapPath = join(root, 'worker/kernels/simd/heap.ts');
    writeFileSync(heapPath, readFileSync(heapPath, 'utf8').replace('1 << 20', '1 << 21'));
    expect(buildToyKernel().equals(originalBinary)).toBe(false);
  });
});
