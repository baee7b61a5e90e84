import { BlockCursor } from './block-cursor';
import { Span } from '../../../../kernels/simd/span';

/** Covers the rounding of single-precision sums, which could make a matrix indefinite. */
export const RIDGE: f64 = 1e-5;

/** An estimate of the Hessian of one class's weights. */
export abstract class ClassHessian {
  abstract clear(): void;
  /** Accumulates the `variances` p(1 − p) of the rows in the cursor's current block. */
  abstract addBlock(cursor: BlockCursor, variances: Span<f32>): void;
  abstract factorise(): void;
  /** Multiplies one class's `vector` by the inverse of this Hessian, in place. */
  abstract solve(vector: Span<f64>): void;
}
