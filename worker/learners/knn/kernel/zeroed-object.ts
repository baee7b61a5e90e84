import { reserveBytes } from '../../../kernels/simd/heap';

/** Unlike `new`, this lets reference fields be assigned later without a null check at each use. */
export function allocateZeroedObject<T>(byteLength: usize = offsetof<T>()): T {
  const address = reserveBytes(<i64>byteLength);
  memory.fill(address, 0, byteLength);
  return changetype<T>(address);
}
