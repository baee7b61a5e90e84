// Host functions, implemented in worker/kernels/wasm.ts.
declare function throwLimitError(): void;
declare function throwOutOfMemory(byteCount: f64): void;

const PAGE_BITS = 16;
/** As scripts/kernels.ts sets it: one page short of 4 GB, so that the memory's end fits in 32 bits. */
const MAX_PAGES = 65535;
/** Kept free after each block, so that small objects made by `new` seldom have to grow the memory. */
const HEADROOM_BYTES: i64 = 1 << 20;
/** Less than the maximum block size of AssemblyScript's allocator, which is 1 GB. */
const CHUNK_BYTES: i64 = 1 << 29;

/** Grows the memory by at least 50%, so that growth is rare. If that fails, grows it to exactly `pageCount`. */
function growMemory(pageCount: i32): void {
  const currentPageCount = memory.size();
  const preferredPageCount = min(max(pageCount, currentPageCount + currentPageCount / 2), MAX_PAGES);
  if (memory.grow(preferredPageCount - currentPageCount) < 0 && memory.grow(pageCount - currentPageCount) < 0)
    throwOutOfMemory(<f64>((<i64>pageCount) << PAGE_BITS));
}

/**
 * Allocates `byteCount` uninitialised bytes and returns their address, a multiple of 16. Use it instead of
 * `heap.alloc`, whose addresses wrap around at 4 GB. Compute `byteCount` in 64 bits: `<i64>rowCount * width`.
 */
export function reserveBytes(byteCount: i64): usize {
  // This is a bump allocator, so an empty block has the address of the next allocation.
  const start = heap.alloc(0);
  const pageCount = ((<i64>start + byteCount + HEADROOM_BYTES) >> PAGE_BITS) + 1;
  if (byteCount < 0 || pageCount > MAX_PAGES) throwLimitError();
  if (pageCount > memory.size()) growMemory(<i32>pageCount);
  for (let remainingBytes = byteCount; remainingBytes > 0; remainingBytes -= CHUNK_BYTES)
    heap.alloc(<usize>min(remainingBytes, CHUNK_BYTES));
  return start;
}
