import {
  combineVectors,
  factoriseCholesky,
  computeInnerProduct,
  solveCholesky,
} from '../../../kernels/simd/algebra';
import { roundUp, Span } from '../../../kernels/simd/span';
import { Design } from './design';
import { addInnerProducts } from '../../../kernels/simd/gram';
import { addOuterProduct } from './sparse';

const PANEL_COLUMNS = 256;
const STRIDE = PANEL_COLUMNS + 8;

/** Returns the lower triangle of Z Zᵀ, excluding the intercept, in a `size` × `size` matrix. */
function computeGramMatrix(design: Design, size: i32): Span<f64> {
  const rowCount = design.rowCount;
  const products = Span.allocateZeroed<f64>(<i64>size * size);
  const panel = Span.allocateZeroed<f64>(<i64>size * STRIDE);
  const column = Span.allocate<f64>(rowCount);
  for (let firstColumn = 0; firstColumn < design.denseSlots.length; firstColumn += PANEL_COLUMNS) {
    const columnCount = min(PANEL_COLUMNS, design.denseSlots.length - firstColumn);
    for (let index = 0; index < columnCount; index++) {
      design.readDenseColumn(firstColumn + index, 0, rowCount, column);
      for (let row = 0; row < rowCount; row++) panel[row * STRIDE + index] = column[row];
    }
    for (let row = 0; row < rowCount; row++) panel[row * STRIDE + columnCount] = 0;
    addInnerProducts(panel, size, STRIDE, roundUp(columnCount, 2), products, size);
  }
  for (let index = 0; index < design.sparseColumns.length; index++) {
    const sparseColumn = design.sparseColumns[index];
    addOuterProduct(sparseColumn.indices, sparseColumn.values, sparseColumn.nonZeroCount, products, size);
  }
  return products;
}

/** Solves for one dual variable per row, and returns the coefficients Zᵀ × duals. */
export function solveDual(design: Design, alpha: f64): Span<f64> {
  const rowCount = design.rowCount;
  const sqrtWeights = design.sqrtWeights;
  const size = roundUp(rowCount, 4);
  const products = computeGramMatrix(design, size);
  const totalWeight = computeInnerProduct(sqrtWeights, sqrtWeights, rowCount);
  // Each row's inner product with the weighted mean row, and the squared norm of that mean.
  const meanProducts = Span.allocateZeroed<f64>(rowCount);
  for (let row = 0; row < rowCount; row++) {
    meanProducts[row] +=
      computeInnerProduct(products.sliceFrom(row * size), sqrtWeights, row + 1) / totalWeight;
    combineVectors(
      meanProducts,
      meanProducts,
      sqrtWeights[row] / totalWeight,
      products.sliceFrom(row * size),
      row,
    );
  }
  const meanSquaredNorm = computeInnerProduct(meanProducts, sqrtWeights, rowCount) / totalWeight;
  // Centres and packs the matrix in place, which is safe because no entry moves to a higher address.
  for (let row = 0; row < rowCount; row++) {
    for (let otherRow = 0; otherRow <= row; otherRow++) {
      const shift =
        sqrtWeights[row] * (meanProducts[otherRow] - meanSquaredNorm * sqrtWeights[otherRow]) +
        sqrtWeights[otherRow] * meanProducts[row];
      products[row * rowCount + otherRow] = (products[row * size + otherRow] - shift) / alpha;
    }
    products[row * rowCount + row] += 1;
  }
  const duals = design.readTarget();
  const mean = design.centre(duals);
  for (let row = 0; row < rowCount; row++) duals[row] /= alpha;
  factoriseCholesky(products, rowCount);
  solveCholesky(products, rowCount, duals);
  design.centre(duals);

  const coefficients = Span.allocate<f64>(design.slotCount);
  const column = Span.allocate<f64>(rowCount);
  coefficients[0] = mean - computeInnerProduct(meanProducts, duals, rowCount);
  for (let index = 0; index < design.denseSlots.length; index++) {
    design.readDenseColumn(index, 0, rowCount, column);
    coefficients[design.denseSlots[index]] = computeInnerProduct(column, duals, rowCount);
  }
  for (let index = 0; index < design.sparseColumns.length; index++)
    coefficients[design.sparseColumns[index].slot] = design.sparseColumns[index].dot(duals);
  return coefficients;
}
