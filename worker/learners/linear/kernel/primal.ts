import { factoriseCholesky, computeInnerProduct, solveCholesky } from '../../../kernels/simd/algebra';
import { roundUp, Span } from '../../../kernels/simd/span';
import { Design } from './design';
import { addInnerProducts } from '../../../kernels/simd/gram';
import { addOuterProduct, SparseRows } from './sparse';

/** The block size determines the summation order, so it must not depend on the columns. */
const BLOCK_ROWS = 1024;
/** Padded so that the columns do not map to the same CPU cache sets. */
const STRIDE = BLOCK_ROWS + 8;

/** Returns the matrix of inner products of all slots and the target, which comes last. */
export function computeCrossProducts(design: Design): Span<f64> {
  const size = design.slotCount + 1;
  // The dense vectors, in order: the columns, the target, the intercept, and zero padding.
  const denseCount = design.denseSlots.length + 2;
  const paddedCount = roundUp(denseCount, 4);
  const block = Span.allocateZeroed<f64>(<i64>paddedCount * STRIDE);
  const denseProducts = Span.allocateZeroed<f64>(<i64>paddedCount * paddedCount);
  const sparseRows =
    design.sparseColumns.length > 0 ? new SparseRows(design.sparseColumns, design.rowCount) : null;
  const mixedProducts = Span.allocateZeroed<f64>(sparseRows ? <i64>size * denseCount : 0);
  const products = Span.allocateZeroed<f64>(<i64>size * size);
  for (let start = 0; start < design.rowCount; start += BLOCK_ROWS) {
    const blockRowCount = min(BLOCK_ROWS, design.rowCount - start);
    for (let index = 0; index < denseCount - 1; index++)
      design.readDenseColumn(index, start, blockRowCount, block.sliceFrom(index * STRIDE));
    block.sliceFrom((denseCount - 1) * STRIDE).copy(design.sqrtWeights.sliceFrom(start), blockRowCount);
    for (let index = 0; index < denseCount; index++) block[index * STRIDE + blockRowCount] = 0;
    addInnerProducts(block, paddedCount, STRIDE, roundUp(blockRowCount, 2), denseProducts, paddedCount);
    for (let row = 0; sparseRows && row < blockRowCount; row++) {
      const first = sparseRows.starts[start + row];
      const end = sparseRows.starts[start + row + 1];
      addOuterProduct(
        sparseRows.slots.sliceFrom(first),
        sparseRows.values.sliceFrom(first),
        end - first,
        products,
        size,
      );
      for (let entry = first; entry < end; entry++) {
        const sums = mixedProducts.sliceFrom(sparseRows.slots[entry] * denseCount);
        const value = sparseRows.values[entry];
        for (let index = 0; index < denseCount; index++) sums[index] += value * block[index * STRIDE + row];
      }
    }
  }
  for (let row = 0; row < size; row++)
    for (let column = 0; column < row; column++)
      products[column * size + row] = products[row * size + column];
  for (let index = 0; index < denseCount; index++) {
    const slot = getDenseSlot(design, index);
    for (let otherIndex = 0; otherIndex <= index; otherIndex++)
      setSymmetric(
        products,
        size,
        slot,
        getDenseSlot(design, otherIndex),
        denseProducts[index * paddedCount + otherIndex],
      );
    for (let otherIndex = 0; otherIndex < design.sparseColumns.length; otherIndex++) {
      const sparseSlot = design.sparseColumns[otherIndex].slot;
      setSymmetric(products, size, slot, sparseSlot, mixedProducts[sparseSlot * denseCount + index]);
    }
  }
  return products;
}

function getDenseSlot(design: Design, index: i32): i32 {
  const columnCount = design.denseSlots.length;
  return index < columnCount ? design.denseSlots[index] : index === columnCount ? design.slotCount : 0;
}

function setSymmetric(matrix: Span<f64>, size: i32, row: i32, column: i32, value: f64): void {
  matrix[row * size + column] = value;
  matrix[column * size + row] = value;
}

/** Returns the Cholesky factor of Zᵀ P Z / alpha + I, for the slots after the intercept. */
export function computeCholeskyFactor(products: Span<f64>, slotCount: i32, alpha: f64): Span<f64> {
  const dimension = slotCount - 1;
  const matrix = Span.allocate<f64>(<i64>roundUp(dimension, 4) * dimension);
  for (let slot = 1; slot < slotCount; slot++) {
    const slotProducts = products.sliceFrom(slot * (slotCount + 1));
    const matrixRow = matrix.sliceFrom((slot - 1) * dimension - 1);
    const mean = slotProducts[0] / products[0];
    for (let otherSlot = 1; otherSlot <= slot; otherSlot++)
      matrixRow[otherSlot] = (slotProducts[otherSlot] - mean * products[otherSlot]) / alpha;
    matrixRow[slot] += 1;
  }
  factoriseCholesky(matrix, dimension);
  return matrix;
}

/** Returns `slotCount` coefficients, given the slots' cross-products with each other and with the target. */
export function solvePrimal(products: Span<f64>, slotCount: i32, alpha: f64): Span<f64> {
  const targetProducts = products.sliceFrom(slotCount * (slotCount + 1));
  const mean = targetProducts[0] / products[0];
  const coefficients = Span.allocate<f64>(slotCount);
  for (let slot = 1; slot < slotCount; slot++)
    coefficients[slot] = (targetProducts[slot] - mean * products[slot]) / alpha;
  solveCholesky(computeCholeskyFactor(products, slotCount, alpha), slotCount - 1, coefficients.sliceFrom(1));
  coefficients[0] =
    mean - computeInnerProduct(products.sliceFrom(1), coefficients.sliceFrom(1), slotCount - 1) / products[0];
  return coefficients;
}

/**
 * Returns the change in the coefficients when the `removedCount` slots starting at `firstSlot` are constrained to zero
 * and the others are refitted: −H⁻¹ E (Eᵀ H⁻¹ E)⁻¹ `removedCoefficients`, where E selects those slots.
 */
export function computeCompensation(
  factor: Span<f64>,
  slotCount: i32,
  firstSlot: i32,
  removedCount: i32,
  removedCoefficients: Span<f64>,
): Span<f64> {
  const dimension = slotCount - 1;
  const changes = Span.allocateZeroed<f64>(slotCount);
  // No eigenvalue of H exceeds its trace, so those of trace × H⁻¹ are at least 1, as the factorisation requires.
  let trace: f64 = 0;
  for (let row = 0; row < dimension; row++)
    trace += computeInnerProduct(
      factor.sliceFrom(row * dimension),
      factor.sliceFrom(row * dimension),
      row + 1,
    );
  const block = Span.allocate<f64>(roundUp(removedCount, 4) * removedCount);
  for (let index = 0; index < removedCount; index++) {
    changes[firstSlot + index] = trace;
    solveCholesky(factor, dimension, changes.sliceFrom(1));
    block.sliceFrom(index * removedCount).copy(changes.sliceFrom(firstSlot), removedCount);
    changes.clear(slotCount);
  }
  for (let index = 0; index < removedCount; index++)
    changes[firstSlot + index] = -trace * removedCoefficients[index];
  factoriseCholesky(block, removedCount);
  solveCholesky(block, removedCount, changes.sliceFrom(firstSlot));
  solveCholesky(factor, dimension, changes.sliceFrom(1));
  return changes;
}
