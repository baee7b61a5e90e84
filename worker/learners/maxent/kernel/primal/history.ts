import { combineVectors, computeInnerProduct } from '../../../../kernels/simd/algebra';
import { Preconditioner } from './preconditioner';
import { Span } from '../../../../kernels/simd/span';

const HISTORY_SIZE = 12;

/** A point, with the objective's value and gradient there. */
export class Iterate {
  readonly point: Span<f64>;
  readonly gradient: Span<f64>;
  value: f64 = 0;

  constructor(weightCount: i32) {
    this.point = Span.allocate<f64>(weightCount);
    this.gradient = Span.allocate<f64>(weightCount);
  }
}

/** The L-BFGS correction pairs: the latest steps s and gradient changes y, which update the preconditioner. */
export class History {
  private pairCount: i32 = 0;
  private readonly steps: Span<f64>[] = [];
  private readonly gradientChanges: Span<f64>[] = [];
  private readonly curvatures: Span<f64> = Span.allocate<f64>(HISTORY_SIZE);
  private readonly alphas: Span<f64> = Span.allocate<f64>(HISTORY_SIZE);
  private readonly scratch: Span<f64>;

  constructor(
    private readonly weightCount: i32,
    private readonly preconditioner: Preconditioner,
  ) {
    this.scratch = Span.allocate<f64>(weightCount);
    // Allocated up front, so that a fit that exceeds the memory limit fails before its first step.
    for (let index = 0; index < HISTORY_SIZE; index++) {
      this.steps.push(Span.allocate<f64>(weightCount));
      this.gradientChanges.push(Span.allocate<f64>(weightCount));
    }
  }

  clear(): void {
    this.pairCount = 0;
  }

  addPair(previous: Iterate, current: Iterate): void {
    const weightCount = this.weightCount;
    const index = this.pairCount++ % HISTORY_SIZE;
    combineVectors(this.steps[index], current.point, -1, previous.point, weightCount);
    combineVectors(this.gradientChanges[index], current.gradient, -1, previous.gradient, weightCount);
    this.curvatures[index] = computeInnerProduct(this.steps[index], this.gradientChanges[index], weightCount);
    // The objective is convex, so only rounding error can make the curvature s · y non-positive.
    if (this.curvatures[index] <= 0) this.clear();
  }

  /** The two-loop recursion: multiplies `vector` by the approximate inverse Hessian, in place. */
  solve(vector: Span<f64>): void {
    const weightCount = this.weightCount;
    const oldestStep = max(0, this.pairCount - HISTORY_SIZE);
    for (let step = this.pairCount - 1; step >= oldestStep; step--) {
      const index = step % HISTORY_SIZE;
      this.alphas[index] =
        computeInnerProduct(this.steps[index], vector, weightCount) / this.curvatures[index];
      combineVectors(vector, vector, -this.alphas[index], this.gradientChanges[index], weightCount);
    }
    this.preconditioner.solve(vector);
    if (this.pairCount > 0)
      combineVectors(vector, vector, this.computeInitialScale() - 1, vector, weightCount);
    for (let step = oldestStep; step < this.pairCount; step++) {
      const index = step % HISTORY_SIZE;
      const beta =
        computeInnerProduct(this.gradientChanges[index], vector, weightCount) / this.curvatures[index];
      combineVectors(vector, vector, this.alphas[index] - beta, this.steps[index], weightCount);
    }
  }

  /** The factor γ for the inverse preconditioner that best satisfies the secant equation of the latest pair. */
  private computeInitialScale(): f64 {
    const index = (this.pairCount - 1) % HISTORY_SIZE;
    this.scratch.copy(this.gradientChanges[index], this.weightCount);
    this.preconditioner.solve(this.scratch);
    return (
      this.curvatures[index] /
      computeInnerProduct(this.scratch, this.gradientChanges[index], this.weightCount)
    );
  }
}
