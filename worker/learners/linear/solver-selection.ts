import type { RowSet } from '../design/rows.ts';
import { countSlots, isDense, type Term } from './kernel.ts';

export interface CountedTerm extends Term {
  /** The number of training cells that one pass over the column reads. */
  readonly cellCount: number;
}

export type Solver = 'primal' | 'dual' | 'iterative';

/** A matrix up to the first dimension is always factorised, which is exact and fast; above the second, never. */
const [ALWAYS_DIRECT_DIMENSION, MAX_DIRECT_DIMENSION] = [512, 4096];
const MIN_ITERATIONS = 200;
/** The cost of each operation, relative to one multiplication in a dense matrix product. */
const [FACTORISATION_COST, DENSE_PASS_COST, SPARSE_PASS_COST] = [1.3, 5, 20];

/** Relative to the total weight. A smaller penalty would be below the rounding error of the cross-products. */
const MIN_RELATIVE_ALPHA = 1e-13;

export function clampAlpha(alpha: number, { totalWeight }: RowSet): number {
  return Math.max(alpha, MIN_RELATIVE_ALPHA * totalWeight);
}

/**
 * Returns the solver with the lowest estimated cost. The choice depends only on the candidate and the training rows.
 */
export function selectSolver(terms: readonly CountedTerm[], rowCount: number): Solver {
  const totalSlotCount = countSlots(terms);
  const [directSolver, dimension] =
    rowCount < totalSlotCount ? (['dual', rowCount] as const) : (['primal', totalSlotCount] as const);
  if (dimension <= ALWAYS_DIRECT_DIMENSION) return directSolver;
  let [denseCellCount, sparseCellCount] = [0, 0];
  for (const term of terms) {
    if (isDense(term)) denseCellCount += term.cellCount;
    else sparseCellCount += term.cellCount;
  }
  const directCost =
    (denseCellCount * Math.min(dimension, denseCellCount / rowCount)) / 2 +
    (FACTORISATION_COST * dimension ** 3) / 6;
  // The closer the design matrix is to square, the higher its condition number.
  const iterationCount = Math.max(MIN_ITERATIONS, dimension ** 2 / Math.max(rowCount, totalSlotCount));
  const iterativeCost =
    iterationCount * (DENSE_PASS_COST * denseCellCount + SPARSE_PASS_COST * sparseCellCount);
  return dimension <= MAX_DIRECT_DIMENSION && directCost <= iterativeCost ? directSolver : 'iterative';
}

/** Small problems are solved to full precision, which is cheap. Large ones stop well below the sampling error. */
export function computeStoppingCriteria(
  terms: readonly CountedTerm[],
): [tolerance: number, maxIterations: number] {
  const cellCount = terms.reduce((total, term) => total + term.cellCount, 0);
  const clamp = (min: number, value: number, max: number): number => Math.min(Math.max(min, value), max);
  return [clamp(1e-12, cellCount * cellCount * 2e-18, 1e-4), clamp(500, Math.round(5e9 / cellCount), 20_000)];
}
