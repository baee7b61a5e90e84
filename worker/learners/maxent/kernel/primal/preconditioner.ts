import { combineVectors, factoriseCholesky, solveCholesky } from '../../../../kernels/simd/algebra';
import { BLOCK_ROWS, BlockCursor, CLASS_STRIDE } from './block-cursor';
import { writeVariances } from '../loss';
import { Bundles } from './bundles';
import { ClassHessian, RIDGE } from './class-hessian';
import { FullHessian } from './full-hessian';
import { Sketch } from './sketch';
import { computeDotProduct, multiplyElementwise } from '../../../../kernels/simd/floats';
import { Span } from '../../../../kernels/simd/span';
import { Column, Table } from '../table';

/** A full Hessian needs a float per row and class, and its factorisation must cost no more than a few passes. */
const MAX_FULL_CLASSES = 16;
const MAX_FULL_SLOTS = 256;

/** A symbolic table with three or more classes, such as a corpus, always uses block-diagonal Hessians. */
export function canUseFullHessian(table: Table): bool {
  if (table.classCount > (table.numericColumnCount > 0 ? MAX_FULL_CLASSES : 2)) return false;
  return table.slotCount <= MAX_FULL_SLOTS && table.slotCount * table.slotCount <= table.rowCount;
}

/** The block-diagonal Hessian of one class's weights: it omits the terms between a symbolic column and any other. */
class BlockHessian extends ClassHessian {
  /** Per slot, the sum of the rows' variances p(1 − p) times their cells; slot 0 has the total. */
  private readonly sums: Span<f64>;
  /**
   * The same sums for products of dense columns, as a lower triangle. `factorise` replaces it by its Cholesky factor.
   */
  private readonly products: Span<f64>;
  private readonly denseSubvector: Span<f64>;

  private readonly weightedValues: Span<f32> = Span.allocate<f32>(BLOCK_ROWS);

  constructor(
    private readonly table: Table,
    private readonly bundles: Bundles,

    private readonly cost: f64,
  ) {
    super();
    const denseCount = table.denseColumns.length;

    this.sums = Span.allocate<f64>(bundles.slotCount);
    this.products = Span.allocate<f64>(denseCount * denseCount);
    this.denseSubvector = Span.allocate<f64>(denseCount);
  }

  clear(): void {
    this.sums.clear(this.bundles.slotCount);
    this.products.clear(this.table.denseColumns.length ** 2);
  }

  addBlock(cursor: BlockCursor, variances: Span<f32>): void {
    const weightedValues = this.weightedValues;
    const denseCount = this.table.denseColumns.length;
    const length = cursor.length;
    cursor.accumulateSums(variances, this.sums);
    for (let index = 0; index < denseCount; index++) {
      multiplyElementwise(weightedValues, cursor.getDenseValues(index), variances, length);
      for (let otherIndex = 0; otherIndex <= index; otherIndex++) {
        this.products[this.getOffset(index, otherIndex)] += computeDotProduct(
          weightedValues,
          cursor.getDenseValues(otherIndex),
          length,
        );
      }
    }
  }

  /** Eliminates the intercept, which centres the numeric columns, then adds the penalty and factorises. */
  factorise(): void {
    const denseColumns = this.table.denseColumns;
    const sums = this.sums;
    this.bundles.reduceSums(sums);
    for (let index = 0; index < denseColumns.length; index++) {
      const mean = sums[denseColumns[index].firstSlot] / sums[0];
      const ridge = RIDGE * this.products[this.getOffset(index, index)];
      for (let otherIndex = 0; otherIndex <= index; otherIndex++) {
        const offset = this.getOffset(index, otherIndex);
        this.products[offset] =
          this.cost * (this.products[offset] - mean * sums[denseColumns[otherIndex].firstSlot]);
      }
      this.products[this.getOffset(index, index)] += 1 + this.cost * ridge;
    }
    factoriseCholesky(this.products, denseColumns.length);
  }

  solve(vector: Span<f64>): void {
    const table = this.table;
    const sums = this.sums;
    const interceptRatio = vector[0] / sums[0];
    combineVectors(vector, vector, -interceptRatio, sums, table.slotCount);
    this.solveDenseBlock(vector);
    for (let index = 0; index < table.symbolicColumns.length; index++) {
      this.solveSymbolicBlock(table.symbolicColumns[index], vector);
    }
    let shift: f64 = 0;
    for (let slot = 1; slot < table.slotCount; slot++) shift += sums[slot] * vector[slot];
    vector[0] = interceptRatio / this.cost - shift / sums[0];
  }

  private solveDenseBlock(vector: Span<f64>): void {
    const denseColumns = this.table.denseColumns;
    const subvector = this.denseSubvector;
    for (let index = 0; index < denseColumns.length; index++)
      subvector[index] = vector[denseColumns[index].firstSlot];
    solveCholesky(this.products, denseColumns.length, subvector);
    for (let index = 0; index < denseColumns.length; index++)
      vector[denseColumns[index].firstSlot] = subvector[index];
  }

  /** A centred one-hot column's Hessian is diagonal minus rank one, so the Sherman-Morrison formula inverts it. */
  private solveSymbolicBlock(column: Column, vector: Span<f64>): void {
    const sums = this.sums.sliceFrom(column.firstSlot);
    const subvector = vector.sliceFrom(column.firstSlot);
    const cost = this.cost;
    let weightedSum: f64 = 0;
    let coefficientSum: f64 = 0;
    for (let code = 1; code < column.slotCount; code++) {
      const coefficient = sums[code] / (1 + cost * sums[code]);
      weightedSum += coefficient * subvector[code];
      coefficientSum += coefficient;
    }
    const correction = (cost * weightedSum) / coefficientSum;
    for (let code = 1; code < column.slotCount; code++) {
      subvector[code] = (subvector[code] + sums[code] * correction) / (1 + cost * sums[code]);
    }
  }

  private getOffset(index: i32, otherIndex: i32): i32 {
    return index * this.table.denseColumns.length + otherIndex;
  }
}

/**
 * An approximate Hessian that is cheap to invert: one block per class. For two classes a full block omits no terms, and
 * the solver becomes Newton's method.
 */
export class Preconditioner {
  /** Whether it includes the covariances of all columns, and not only those of the dense columns. */
  readonly hasFullHessian: bool;
  private readonly classHessians: ClassHessian[] = [];
  private readonly variances: Span<f32> = Span.allocate<f32>(BLOCK_ROWS);
  private readonly referenceGradient: Span<f64>;

  constructor(
    private readonly table: Table,
    bundles: Bundles,
    cost: f64,
  ) {
    const sketch = canUseFullHessian(table) ? new Sketch(table) : null;

    this.hasFullHessian = sketch !== null;
    this.referenceGradient = Span.allocate<f64>(table.slotCount);
    // The factor compensates for the omitted cross-class terms; it is exact when all classes are equally likely.
    const scaledCost = (cost * table.classCount) / (table.classCount - 1);
    // Two classes have the same variances, so they share a block.
    for (let label = table.classCount === 2 ? 1 : 0; label < table.classCount; label++) {
      if (sketch) this.classHessians.push(new FullHessian(table, sketch, scaledCost));
      else this.classHessians.push(new BlockHessian(table, bundles, scaledCost));
    }
  }

  clear(): void {
    for (let label = 0; label < this.classHessians.length; label++) this.classHessians[label].clear();
  }

  addBlock(cursor: BlockCursor, residuals: Span<f32>): void {
    const variances = this.variances;
    for (let label = 0; label < this.classHessians.length; label++) {
      const classResiduals = residuals.sliceFrom((this.table.classCount === 2 ? 1 : label) * CLASS_STRIDE);
      writeVariances(variances, classResiduals, cursor.rowWeights, cursor.length);
      this.classHessians[label].addBlock(cursor, variances);
    }
  }

  factorise(): void {
    for (let label = 0; label < this.classHessians.length; label++) this.classHessians[label].factorise();
  }

  /** Multiplies `vector` by the inverse Hessian, in place. The gradient of class 0 is minus the sum of the others. */
  solve(vector: Span<f64>): void {
    const slotCount = this.table.slotCount;
    const classCount = this.table.classCount;
    const referenceGradient = this.referenceGradient;
    referenceGradient.clear(slotCount);
    for (let label = 1; label < classCount; label++) {
      combineVectors(
        referenceGradient,
        referenceGradient,
        -1,
        vector.sliceFrom((label - 1) * slotCount),
        slotCount,
      );
    }
    this.classHessians[0].solve(referenceGradient);
    for (let label = 1; label < classCount; label++) {
      const classVector = vector.sliceFrom((label - 1) * slotCount);
      this.classHessians[label % this.classHessians.length].solve(classVector);
      combineVectors(classVector, classVector, -1, referenceGradient, slotCount);
    }
  }
}
