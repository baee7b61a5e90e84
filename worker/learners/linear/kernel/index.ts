// The exports that ../kernel.ts calls. Designs and spans are passed to and from JavaScript as addresses.
import { Span } from '../../../kernels/simd/span';
import { Design } from './design';
import { IterativeSolver } from './iterative';

export { solveDual } from './dual';
export { computeCompensation, computeCrossProducts, computeCholeskyFactor, solvePrimal } from './primal';

/** Frees all allocations. */
export function reset(): void {
  heap.reset();
}

export function allocate(byteCount: f64): Span<u8> {
  return Span.allocate<u8>(<i64>byteCount);
}

/** `weights`, if not null, is overwritten with its square roots. */
export function createDesign(rowCount: i32, weights: Span<f64> | null): Design {
  const sqrtWeights = weights ? weights : Span.allocate<f64>(rowCount);
  for (let row = 0; row < rowCount; row++) sqrtWeights[row] = weights ? Math.sqrt(weights[row]) : 1;
  return new Design(rowCount, sqrtWeights, weights !== null);
}

export function addDense(design: Design): void {
  design.addDense();
}

export function addSparse(design: Design, nonZeroCount: i32, rows: Span<i32>, values: Span<f64>): void {
  design.addSparse(nonZeroCount, rows, values);
}

export function addSymbolic(design: Design, codes: usize, bytesPerCode: i32, valueCount: i32): void {
  if (bytesPerCode === 1) design.addSymbolic(changetype<Span<u8>>(codes), valueCount);
  else if (bytesPerCode === 2) design.addSymbolic(changetype<Span<u16>>(codes), valueCount);
  else design.addSymbolic(changetype<Span<u32>>(codes), valueCount);
}

export function solveIteratively(design: Design, alpha: f64, tolerance: f64, maxIterations: i32): Span<f64> {
  return new IterativeSolver(design, alpha).solve(tolerance, maxIterations);
}
