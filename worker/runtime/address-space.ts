// Divides an address-space limit (`ulimit -v`) among the WebAssembly memories of a pool's threads.
//
// V8 reserves a memory's maximum size, 4 GB, when a kernel is instantiated. If the reservation fails, it retries with
// smaller ones, but first calls the near-heap-limit callback, in which Node terminates a worker thread
// (https://github.com/nodejs/node/issues/62870). The maximum must therefore be small enough that none fails.
import { existsSync, readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';

const MAX_PAGES_FLAG = '--wasm-max-mem-pages';
const PAGE_BYTES = 2 ** 16;
const MIN_PAGE_COUNT = 2 ** 10;
const MAX_PAGE_COUNT = 2 ** 16;

/** The address space that a thread reserves at startup, about 340 MB, rounded up. */
const THREAD_RESERVED_BYTES = 400e6;

/** One each for the learner's kernel, the ranking kernel, the ablation's ridge kernel, and JavaScript objects. */
const PARTITIONS_PER_THREAD = 4;

/** Returns the number after `label` in /proc/self/`file`, or undefined if there is none, as for "unlimited". */
function readProcNumber(file: string, label: string): number | undefined {
  const path = `/proc/self/${file}`;
  const match = existsSync(path) && RegExp(`^${label}\\s+(\\d+)`, 'm').exec(readFileSync(path, 'utf8'));
  return match ? Number(match[1]) : undefined;
}

/** Caps every WebAssembly memory of this process, unless there is no limit or Node's command line sets the cap. */
export function limitKernelMemory(threadCount: number): void {
  const limitBytes = readProcNumber('limits', 'Max address space');
  if (limitBytes === undefined || process.execArgv.some((flag) => flag.startsWith(MAX_PAGES_FLAG))) return;
  const usedBytes = 1024 * (readProcNumber('status', 'VmSize:') ?? 0);
  const bytesPerThread = (limitBytes - usedBytes) / threadCount - THREAD_RESERVED_BYTES;
  const pageCount = Math.floor(bytesPerThread / PARTITIONS_PER_THREAD / PAGE_BYTES);
  setFlagsFromString(`${MAX_PAGES_FLAG}=${Math.min(Math.max(pageCount, MIN_PAGE_COUNT), MAX_PAGE_COUNT)}`);
  // An unreachable kernel keeps its reservation until its own thread collects garbage, which `loadKernel` then forces.
  setFlagsFromString('--expose-gc');
}
