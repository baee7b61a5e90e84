import { Span } from '../../../kernels/simd/span';
import { DualSolver } from './dual/solver';
import { NewtonSolver } from './newton/solver';
import { canUseFullHessian } from './primal/preconditioner';
import { PrimalSolver } from './primal/solver';
import { Table } from './table';

/** Row weights can move the cost beyond these limits, where it has no further effect and floats would overflow. */
const MIN_COST: f64 = 1e-12;
const MAX_COST: f64 = 1e10;

// The DUAL and NEWTON thresholds select a solver. Work is the number of multiplications in a pass over the rows.

/** A purely symbolic table uses the dual solver if it has at least this many slots and this much work. */
const MIN_DUAL_WIDE_SLOTS = 512;
const MIN_DUAL_WIDE_WORK: f64 = 2 ** 14;
/** With fewer slots, it needs at least three classes and this much work. */
const MIN_DUAL_MULTICLASS_WORK: f64 = 2 ** 21;

/** A mixed table, which has numeric columns too, uses the dual solver only within all four of these limits. */
const MAX_DUAL_MIXED_NUMERIC_COLUMNS = 16;
const MIN_DUAL_MIXED_CLASSES = 64;
const MIN_DUAL_MIXED_SLOTS = 2048;
const MAX_DUAL_MIXED_COST: f64 = 3;

/** With at least this many weights, the L-BFGS history makes the primal solver slower than Newton's method. */
const MIN_NEWTON_WEIGHTS: f64 = 2 ** 13;
/** The numeric column counts, for sparse and dense tables, at which the primal solver's Hessian costs too much. */
const MIN_NEWTON_SPARSE_COLUMNS = 13;
const MIN_NEWTON_DENSE_COLUMNS = 41;
/** A table that stores less than this fraction of its cells is sparse. */
const MIN_DENSE_FRACTION: f64 = 0.25;

// Convergence tolerances, relative to the objective. Each is proportional to the problem's size, within limits: a
// small problem is cheap to solve accurately, and a single row affects its score.

const DUAL_TOLERANCE_PER_ROW: f64 = 1e-7;
const MIN_DUAL_TOLERANCE: f64 = 2e-4;
const MAX_DUAL_TOLERANCE: f64 = 5e-3;

const NEWTON_TOLERANCE_PER_WORK: f64 = 1e-10;
const MIN_NEWTON_TOLERANCE: f64 = 1e-6;
const MAX_NEWTON_TOLERANCE: f64 = 3e-4;

const PRIMAL_TOLERANCE_PER_WORK: f64 = 5e-13;
const MIN_PRIMAL_TOLERANCE: f64 = 1e-10;
const MAX_PRIMAL_TOLERANCE: f64 = 1e-5;

/** The optimal intercept-only model: each intercept is the log odds of its class against class 0. */
function createPriorModel(table: Table, labels: Span<u16>): Span<f32> {
  const classWeights = Span.allocateZeroed<f64>(table.classCount);
  const rowWeights = table.rowWeights;
  for (let row = 0; row < table.rowCount; row++)
    classWeights[labels[row]] += rowWeights ? rowWeights[row] : 1;
  const weights = Span.allocateZeroed<f32>(<i64>table.slotCount * table.laneCount);
  for (let label = 1; label < table.classCount; label++)
    weights[label - 1] = <f32>Math.log(classWeights[label] / classWeights[0]);
  return weights;
}

/** The number of multiplications needed to score every row. */
function computeWork(table: Table): f64 {
  return table.storedCellCount * (table.classCount - 1);
}

/** The primal solver is more accurate, but slow with many rare values, or with many rows and classes. */
function shouldUseDualSolver(table: Table, cost: f64): bool {
  // Newton's method is more accurate too, and is much slower only when its planes exceed the CPU cache.
  if (table.numericColumnCount > 0)
    return (
      table.numericColumnCount <= MAX_DUAL_MIXED_NUMERIC_COLUMNS &&
      table.classCount >= MIN_DUAL_MIXED_CLASSES &&
      table.slotCount >= MIN_DUAL_MIXED_SLOTS &&
      cost <= MAX_DUAL_MIXED_COST
    );
  if (table.slotCount >= MIN_DUAL_WIDE_SLOTS) return computeWork(table) >= MIN_DUAL_WIDE_WORK;
  return table.classCount > 2 && computeWork(table) >= MIN_DUAL_MULTICLASS_WORK;
}

/** The primal solver multiplies every pair of numeric columns, zeros included, and keeps 30 doubles per weight. */
function shouldUseNewtonSolver(table: Table): bool {
  const numericColumnCount = table.numericColumnCount;
  if (numericColumnCount === 0) return false;
  if (<f64>table.slotCount * (table.classCount - 1) >= MIN_NEWTON_WEIGHTS) return true;
  const isSparse =
    table.storedCellCount <
    MIN_DENSE_FRACTION * <f64>table.rowCount * (numericColumnCount + table.symbolicColumns.length);
  return isSparse
    ? numericColumnCount >= MIN_NEWTON_SPARSE_COLUMNS
    : numericColumnCount >= MIN_NEWTON_DENSE_COLUMNS && !canUseFullHessian(table);
}

/**
 * Returns the weights, `table.laneCount` per slot. Every class must have a row. `warmStart` is an initial model near
 * the optimum; it is overwritten.
 */
export function trainModel(table: Table, labels: Span<u16>, C: f64, warmStart: Span<f32> | null): Span<f32> {
  if (table.classCount === 1) return createPriorModel(table, labels);
  // With two classes, the penalty on one weight vector is twice that on its two halves, one per class.
  const cost = min(max(table.classCount === 2 ? C / 2 : C, MIN_COST), MAX_COST);
  if (!warmStart && shouldUseDualSolver(table, cost)) {
    const weights = createPriorModel(table, labels);
    const tolerance = min(
      max(<f64>table.rowCount * DUAL_TOLERANCE_PER_ROW, MIN_DUAL_TOLERANCE),
      MAX_DUAL_TOLERANCE,
    );
    // The dual solver may not converge for a very large C. Another solver then restarts from the prior model.
    if (new DualSolver(table.toDense(), labels, weights, cost, tolerance).solve()) return weights;
  }
  const weights = warmStart ? warmStart : createPriorModel(table, labels);
  const work = computeWork(table);
  if (shouldUseNewtonSolver(table))
    new NewtonSolver(table, labels, cost).solve(
      weights,
      min(max(work * NEWTON_TOLERANCE_PER_WORK, MIN_NEWTON_TOLERANCE), MAX_NEWTON_TOLERANCE),
    );
  else
    new PrimalSolver(table.toDense(), labels, cost).solve(
      weights,
      min(max(work * PRIMAL_TOLERANCE_PER_WORK, MIN_PRIMAL_TOLERANCE), MAX_PRIMAL_TOLERANCE),
      warmStart !== null,
    );
  return weights;
}
