import { addTile } from './gram';
import { Span } from './span';

export function computeInnerProduct(x: Span<f64>, y: Span<f64>, length: i32): f64 {
  let sums = f64x2.splat(0);
  for (let i = 1; i < length; i += 2)
    sums = f64x2.add(sums, f64x2.mul(x.getVector(i - 1), y.getVector(i - 1)));
  const tailProduct = length & 1 ? x[length - 1] * y[length - 1] : 0;
  return f64x2.extract_lane(sums, 0) + f64x2.extract_lane(sums, 1) + tailProduct;
}

/** target = x + factor × y. `target` may alias `x` or `y`. */
export function combineVectors(
  target: Span<f64>,
  x: Span<f64>,
  factor: f64,
  y: Span<f64>,
  length: i32,
): void {
  const factors = f64x2.splat(factor);
  for (let i = 1; i < length; i += 2) {
    target.setVector(i - 1, f64x2.add(x.getVector(i - 1), f64x2.mul(factors, y.getVector(i - 1))));
  }
  if (length & 1) target[length - 1] = x[length - 1] + factor * y[length - 1];
}

/** A larger matrix is factorised a panel of columns at a time. */
const MAX_UNBLOCKED_SIZE = 256;
const PANEL_WIDTH = 32;
/** No eigenvalue is below 1, so only rounding error can give a smaller pivot. */
const MIN_PIVOT: f64 = 1;
/** For four rows, the amount to subtract from each element of the panel for the columns before it. */
const panelUpdates = changetype<Span<f64>>(memory.data(4 * MAX_UNBLOCKED_SIZE * 8, 16));

/**
 * Replaces the lower triangle of `matrix`, whose eigenvalues must be at least 1, by its Cholesky factor. If `size`
 * exceeds `MAX_UNBLOCKED_SIZE`, the buffer's row capacity must be a multiple of four.
 */
export function factoriseCholesky(matrix: Span<f64>, size: i32): void {
  const panelWidth = size > MAX_UNBLOCKED_SIZE ? PANEL_WIDTH : size;
  for (let panelStart = 0; panelStart < size; panelStart += panelWidth) {
    panelUpdates.clear(4 * panelWidth);
    for (let row = panelStart; row < size; row++) {
      const end = min(panelStart + panelWidth, row);
      const cells = matrix.sliceFrom(row * size + panelStart);
      if (panelStart > 0 && row % 4 === 0) {
        panelUpdates.clear(4 * panelWidth);
        for (let column = panelStart; column < min(panelStart + panelWidth, row + 4); column += 2)
          addTile(
            matrix.sliceFrom(row * size),
            matrix.sliceFrom(column * size),
            size,
            panelStart,
            panelUpdates.sliceFrom(column - panelStart),
            panelWidth,
          );
      }
      const updates = panelUpdates.sliceFrom((row % 4) * panelWidth);
      for (let offset = 0; panelStart + offset < end; offset++) {
        const pivotRow = matrix.sliceFrom((panelStart + offset) * size + panelStart);
        cells[offset] =
          (cells[offset] - updates[offset] - computeInnerProduct(cells, pivotRow, offset)) / pivotRow[offset];
      }
      const diagonal = row - panelStart;
      if (diagonal < panelWidth)
        cells[diagonal] = Math.sqrt(
          max(cells[diagonal] - updates[diagonal] - computeInnerProduct(cells, cells, diagonal), MIN_PIVOT),
        );
    }
  }
}

/** Solves L Lᵀ y = `x` for the Cholesky factor L in `factor`, and overwrites `x` with y. */
export function solveCholesky(factor: Span<f64>, size: i32, x: Span<f64>): void {
  for (let row = 0; row < size; row++) {
    x[row] = (x[row] - computeInnerProduct(factor.sliceFrom(row * size), x, row)) / factor[row * size + row];
  }
  for (let row = size - 1; row >= 0; row--) {
    x[row] /= factor[row * size + row];
    combineVectors(x, x, -x[row], factor.sliceFrom(row * size), row);
  }
}
