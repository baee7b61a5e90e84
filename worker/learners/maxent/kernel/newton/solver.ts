import { addScaledVector, computeLongDotProduct, scaleAndAdd } from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';
import { Table } from '../table';
import { DiagonalPreconditioner } from './preconditioner';
import { DesignMatrix } from './design-matrix';
import { Objective } from './objective';

const MAX_ITERATIONS = 200;
const MAX_HESSIAN_PRODUCTS = 5000;
const MAX_LINE_SEARCH_ITERATIONS = 50;
/**
 * After this many secant steps the search bisects: the slope is nearly discontinuous, as it is near a row that is
 * misclassified with probability 1.
 */
const MAX_SECANT_ITERATIONS = 4;
/** Until the minimum is bracketed, the step length grows by a factor within these limits. */
const MIN_EXTRAPOLATION_FACTOR: f64 = 1.2;
const MAX_EXTRAPOLATION_FACTOR: f64 = 3;
/** A secant step is safeguarded to lie between these fractions of the bracket. */
const MIN_BRACKET_FRACTION: f64 = 0.2;
const MAX_BRACKET_FRACTION: f64 = 0.8;
/** While the bracket starts at 0, bisection divides the step length by this instead of by 2. */
const BACKTRACKING_DIVISOR: f64 = 10;
/** c₂ in the strong Wolfe curvature condition: a line search ends when |slope| is at most c₂ × |initial slope|. */
const CURVATURE_CONSTANT: f64 = 0.1;
/** The relative error of an objective whose scores are updated in single precision. */
const ROUNDING_ERROR: f64 = 1e-5;
/** Conjugate gradients stop only after an iteration whose decrease is at most this fraction of the mean so far. */
const TRUNCATION_TOLERANCE: f64 = 0.25;
/** The squared residual norm must also have fallen to this fraction of its initial value. */
const RESIDUAL_TOLERANCE: f64 = 0.25;
/** Replaces `RESIDUAL_TOLERANCE` for a step that may be the last of the fit. */
const FINAL_RESIDUAL_TOLERANCE: f64 = 1e-3;

/** Newton's method, with each step found by preconditioned conjugate gradients and a line search. */
export class NewtonSolver {
  private readonly matrix: DesignMatrix;
  private readonly objective: Objective;
  private readonly preconditioner: DiagonalPreconditioner;
  /** The gradient of the quadratic model at `step`. */
  private readonly gradient: Span<f32>;
  private readonly step: Span<f32>;
  private readonly direction: Span<f32>;
  private readonly scratch: Span<f32>;
  private hessianProductCount: i32 = 0;

  constructor(
    private readonly table: Table,
    labels: Span<u16>,
    cost: f64,
  ) {
    const matrix = new DesignMatrix(table);
    this.matrix = matrix;
    this.objective = new Objective(table, labels, matrix, cost);
    this.preconditioner = new DiagonalPreconditioner(table, matrix, cost);
    this.gradient = matrix.allocateSlotPlanes(table.classCount - 1);
    this.step = matrix.allocateSlotPlanes(table.classCount - 1);
    this.direction = matrix.allocateSlotPlanes(table.classCount - 1);
    this.scratch = matrix.allocateSlotPlanes(table.classCount - 1);
  }

  /** Optimises `weights` in place, until a step's predicted decrease is at most `tolerance` times the objective. */
  solve(weights: Span<f32>, tolerance: f64): void {
    const objective = this.objective;
    this.copyWeights(weights, true);
    objective.initialise(this.scratch);
    for (
      let iteration = 0;
      iteration < MAX_ITERATIONS && this.hessianProductCount < MAX_HESSIAN_PRODUCTS;
      iteration++
    ) {
      objective.computeGradient(this.gradient, this.preconditioner);
      const predictedDecrease = this.computeNewtonStep(tolerance * objective.value);
      if (!(predictedDecrease > 0) || !this.runLineSearch(-2 * predictedDecrease)) break;
      if (iteration > 0 && predictedDecrease <= tolerance * objective.value) break;
    }
    this.copyWeights(weights, false);
  }

  /** Minimises the quadratic model by truncated conjugate gradients, and returns the model's decrease. */
  private computeNewtonStep(decreaseTolerance: f64): f64 {
    const vectorLength = this.objective.vectorLength;
    const scratch = this.scratch;
    this.step.clear(vectorLength);
    this.direction.clear(vectorLength);
    let predictedDecrease: f64 = 0;
    let initialNorm: f64 = 0;
    let hasStagnated = false;
    let previousNorm: f64 = Infinity;
    for (let iteration = 1; this.hessianProductCount++ < MAX_HESSIAN_PRODUCTS; iteration++) {
      this.preconditioner.solve(this.gradient, scratch);
      const norm = computeLongDotProduct(this.gradient, scratch, vectorLength);
      if (iteration === 1) initialNorm = norm;
      else if (
        hasStagnated &&
        norm <=
          initialNorm *
            (predictedDecrease <= decreaseTolerance ? FINAL_RESIDUAL_TOLERANCE : RESIDUAL_TOLERANCE)
      )
        break;
      scaleAndAdd(this.direction, <f32>(norm / previousNorm), scratch, vectorLength);
      this.objective.multiplyHessian(this.direction, scratch);
      const stepLength = norm / computeLongDotProduct(this.direction, scratch, vectorLength);
      if (!(stepLength > 0 && stepLength < Infinity)) break;
      addScaledVector(this.step, this.direction, <f32>-stepLength, vectorLength);
      addScaledVector(this.gradient, scratch, <f32>-stepLength, vectorLength);
      const decrease = (stepLength * norm) / 2;
      predictedDecrease += decrease;
      hasStagnated = iteration * decrease <= TRUNCATION_TOLERANCE * predictedDecrease;
      previousNorm = norm;
    }
    return predictedDecrease;
  }

  /**
   * Steps to a point where the slope is near zero, which is detectable even when objective values differ only by
   * rounding. Returns false if it finds none.
   */
  private runLineSearch(initialSlope: f64): bool {
    const objective = this.objective;
    objective.setSearchDirection(this.step, this.scratch);
    let low: f64 = 0;
    let lowSlope = initialSlope;
    let high: f64 = Infinity;
    let highSlope: f64 = 0;
    let stepLength: f64 = 1;
    for (let iteration = 1; iteration <= MAX_LINE_SEARCH_ITERATIONS; iteration++) {
      const value = objective.computeValue(stepLength);
      const slope = objective.computeSlope(stepLength);
      const hasDecreased = value <= objective.value * (1 + ROUNDING_ERROR);
      if (
        hasDecreased &&
        (iteration === MAX_LINE_SEARCH_ITERATIONS || abs(slope) <= -CURVATURE_CONSTANT * initialSlope)
      ) {
        objective.takeStep(this.step, stepLength, value);
        return true;
      }
      if (slope < 0) {
        low = stepLength;
        lowSlope = slope;
      } else {
        high = stepLength;
        highSlope = slope;
      }
      // The root of the secant, safeguarded away from the ends of the bracket.
      if (high === Infinity)
        stepLength *= min(
          max(initialSlope / (initialSlope - slope), MIN_EXTRAPOLATION_FACTOR),
          MAX_EXTRAPOLATION_FACTOR,
        );
      else if (iteration > MAX_SECANT_ITERATIONS)
        stepLength = low === 0 ? high / BACKTRACKING_DIVISOR : (low + high) / 2;
      else
        stepLength =
          low +
          (high - low) *
            min(max(lowSlope / (lowSlope - highSlope), MIN_BRACKET_FRACTION), MAX_BRACKET_FRACTION);
    }
    return false;
  }

  /** Copies the slot-major `weights` to the class-major point if `isLoading`, and otherwise back. */
  private copyWeights(weights: Span<f32>, isLoading: bool): void {
    const laneCount = this.table.laneCount;
    for (let plane = 0; plane < this.table.classCount - 1; plane++) {
      const pointPlane = this.objective.point.sliceFrom(plane * this.matrix.slotStride);
      for (let slot = 0, slotCount = this.table.slotCount; slot < slotCount; slot++) {
        if (isLoading) pointPlane[slot] = weights[slot * laneCount + plane];
        else weights[slot * laneCount + plane] = pointPlane[slot];
      }
    }
  }
}
