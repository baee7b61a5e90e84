import { getHeapStatistics, setFlagsFromString } from 'node:v8';

const LARGE_HEAP_BYTES = 2 ** 27;

/**
 * V8 lets a heap grow to several times its live size, which on 100,000 columns leaves 1 GB of garbage across the
 * threads. More frequent collection would slow a small job, so growth is limited only from LARGE_HEAP_BYTES on.
 */
export function limitHeapGrowth(): void {
  const timer = setInterval(() => {
    if (getHeapStatistics().used_heap_size < LARGE_HEAP_BYTES) return;
    setFlagsFromString('--heap-growing-percent=10');
    clearInterval(timer);
  }, 250).unref();
}
