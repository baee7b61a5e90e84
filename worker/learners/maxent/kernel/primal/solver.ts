import { combineVectors, computeInnerProduct } from '../../../../kernels/simd/algebra';
import { BlockCursor } from './block-cursor';
import { Bundles } from './bundles';
import { Preconditioner } from './preconditioner';
import { History, Iterate } from './history';
import { Objective } from './objective';
import { Span } from '../../../../kernels/simd/span';
import { Table } from '../table';

const MAX_ITERATIONS = 2000;
const MAX_BACKTRACKS = 30;
/** c₁ in the Armijo (sufficient decrease) condition. */
const ARMIJO_CONSTANT: f64 = 1e-4;
/** Each backtracking step keeps at least this fraction of the step length. */
const MIN_BACKTRACKING_FACTOR: f64 = 0.1;
/** The relative error of an objective summed in single precision. */
const ROUNDING_ERROR: f64 = 1e-6;
/** A step with a larger relative decrement is long enough to change the Hessian. */
const LONG_STEP_DECREMENT: f64 = 0.03;
/** Short steps accumulate, so a full Hessian, which is cheap, is also updated once in this many iterations. */
const HESSIAN_UPDATE_INTERVAL = 6;
/** A prime, so that rows in a periodic order still give a representative sample. */
const SAMPLE_STRIDE = 11;
const SAMPLE_TOLERANCE: f64 = 1e-3;
/** Limits on the estimated convergence rate: the ratio of the next decrement to the current decrement. */
const MIN_CONVERGENCE_RATE: f64 = 0.01;
const MAX_CONVERGENCE_RATE: f64 = 100;
const MIN_SAMPLE_ROWS = 256;
const MIN_SAMPLE_ROWS_PER_SLOT = 2;
const MIN_SAMPLE_ROWS_PER_CLASS = 8;

/** L-BFGS on the weights, preconditioned by an approximate Hessian that is updated as the weights change. */
export class PrimalSolver {
  private readonly weightCount: i32;
  private readonly cursor: BlockCursor;
  private readonly objective: Objective;
  private readonly preconditioner: Preconditioner;
  private readonly history: History;
  private readonly direction: Span<f64>;
  private current: Iterate;
  private next: Iterate;

  constructor(
    private readonly table: Table,
    labels: Span<u16>,
    cost: f64,
  ) {
    const weightCount = table.slotCount * (table.classCount - 1);
    const bundles = new Bundles(table);
    const preconditioner = new Preconditioner(table, bundles, cost);
    this.weightCount = weightCount;
    this.cursor = BlockCursor.create(table, labels, bundles);
    this.objective = new Objective(table, bundles, cost);
    this.preconditioner = preconditioner;
    this.history = new History(weightCount, preconditioner);
    this.direction = Span.allocate<f64>(weightCount);
    this.current = new Iterate(weightCount);
    this.next = new Iterate(weightCount);
  }

  /**
   * Optimises `weights` in place, until the estimated remaining decrease is at most `tolerance` times the objective.
   * `isWarmStart` means that they are already near the optimum.
   */
  solve(weights: Span<f32>, tolerance: f64, isWarmStart: bool): void {
    for (let index = 0; index < this.weightCount; index++)
      this.current.point[index] = weights[this.toModelIndex(index)];
    if (!isWarmStart) this.initialiseFromSample(this.cursor);
    this.minimise(this.cursor, tolerance);
    for (let index = 0; index < this.weightCount; index++)
      weights[this.toModelIndex(index)] = <f32>this.current.point[index];
  }

  private minimise(cursor: BlockCursor, tolerance: f64): void {
    this.history.clear();
    this.current.value = this.objective.evaluate(
      cursor,
      this.current.point,
      this.current.gradient,
      this.preconditioner,
    );
    let previousDecrement: f64 = Infinity;
    // The largest ratio of consecutive decrements. A block-diagonal Hessian makes it unreliable, so 1 is used.
    let convergenceRate: f64 = this.preconditioner.hasFullHessian ? MIN_CONVERGENCE_RATE : 1;
    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      this.direction.copy(this.current.gradient, this.weightCount);
      this.history.solve(this.direction);
      const slope = computeInnerProduct(this.direction, this.current.gradient, this.weightCount);
      const decrement = slope / 2 / this.current.value;
      // Growing decrements indicate a plateau, on which one small decrement does not show convergence.
      if (this.preconditioner.hasFullHessian && decrement > 0)
        convergenceRate = min(max(convergenceRate, decrement / previousDecrement), MAX_CONVERGENCE_RATE);
      previousDecrement = decrement;
      // For a very small C the first step's decrease is negligible, but without that step all rows would tie.
      if (iteration > 0 && decrement * convergenceRate <= tolerance) {
        // A step this short is safe, and a pass over the rows would only confirm it.
        if (convergenceRate < 1)
          combineVectors(this.current.point, this.current.point, -1, this.direction, this.weightCount);
        return;
      }
      const isLongStep = decrement > LONG_STEP_DECREMENT;
      const isHessianStale =
        this.preconditioner.hasFullHessian && (iteration + 1) % HESSIAN_UPDATE_INTERVAL === 0;
      if (!this.runLineSearch(cursor, slope, isLongStep, isLongStep || isHessianStale)) return;
    }
  }

  /** The first steps are long and need not be exact, so they are computed on a sample of the rows. */
  private initialiseFromSample(cursor: BlockCursor): void {
    if (
      cursor.rowCount / SAMPLE_STRIDE <
      max(MIN_SAMPLE_ROWS_PER_SLOT * this.table.slotCount, MIN_SAMPLE_ROWS)
    )
      return;
    const sample = cursor.createSample(SAMPLE_STRIDE);
    const classCounts = Span.allocateZeroed<i32>(this.table.classCount);
    for (let row = 0; row < sample.rowCount; row++) classCounts[sample.labels[row]] += 1;
    for (let label = 0; label < this.table.classCount; label++)
      if (classCounts[label] < MIN_SAMPLE_ROWS_PER_CLASS) return;
    this.initialiseFromSample(sample);
    this.minimise(sample, SAMPLE_TOLERANCE);
  }

  /** A backtracking line search along −`direction`. Returns false if no step satisfies the Armijo condition. */
  private runLineSearch(cursor: BlockCursor, slope: f64, isLongStep: bool, shouldUpdateHessian: bool): bool {
    const previous = this.current;
    const candidate = this.next;
    let stepLength: f64 = 1;
    for (let backtrackCount = 0; ; backtrackCount++) {
      if (backtrackCount === MAX_BACKTRACKS) return false;
      combineVectors(candidate.point, previous.point, -stepLength, this.direction, this.weightCount);
      candidate.value = this.objective.evaluate(
        cursor,
        candidate.point,
        candidate.gradient,
        shouldUpdateHessian ? this.preconditioner : null,
      );
      const increase = candidate.value - previous.value;
      if (increase <= ROUNDING_ERROR * previous.value - ARMIJO_CONSTANT * stepLength * slope) break;
      // Quadratic interpolation: the minimum of the parabola through both values and the slope.
      stepLength *= max(
        MIN_BACKTRACKING_FACTOR,
        (slope * stepLength) / (2 * (increase + slope * stepLength)),
      );
    }
    if (isLongStep) this.history.clear();
    // Even a long step carries the covariances of symbolic columns, which a block-diagonal Hessian omits.
    const isHessianIncomplete = !this.preconditioner.hasFullHessian && this.table.symbolicColumns.length > 0;
    if (!isLongStep || isHessianIncomplete) this.history.addPair(previous, candidate);
    this.current = candidate;
    this.next = previous;
    return true;
  }

  /** Maps `index` from the class-major layout of a point to the slot-major layout of a model. */
  private toModelIndex(index: i32): i32 {
    return (index % this.table.slotCount) * this.table.laneCount + index / this.table.slotCount;
  }
}
