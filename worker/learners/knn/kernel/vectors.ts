import { Span } from '../../../kernels/simd/span';
import { allocateZeroedObject } from './zeroed-object';
import { Entry, Matrix } from './compressed';
import { Rows } from './rows';
import { clamp, getExponent, computePowerOfTwo } from './scaling';
import { Subset } from './subset';

const TIMBL_MAX_PRODUCT = <f64>i32.MAX_VALUE;
/** TiMBL's formulas apply unchanged to products whose binary exponent is within these limits. See README.md. */
const MIN_COSINE_EXPONENT = -32;
const MIN_PRODUCT_EXPONENT = -12;
const MAX_PRODUCT_EXPONENT = 256;
const MAX_PRODUCT_MAGNITUDE: f64 = 1e300;

/** Cosine and dot product with every row. The products accumulate column by column, in summation order. */
@unmanaged
export class VectorScan {
  /** Each row's numbers are divided by 2 to the power of its entry in `exponents`. */
  matrix: Matrix<f64>;
  isCosine: bool;
  weights: Span<f64>;
  exponents: Span<i32>;
  /** The mean exponent of the non-zero rows. */
  meanExponent: i32;
  /** Per row, its weighted dot product with itself and with the query. */
  squaredNorms: Span<f64>;
  products: Span<f64>;
  queryExponent: i32;
  querySquaredNorm: f64;

  static create(rows: Rows, weights: Span<f64>, columnCount: i32, isCosine: bool): VectorScan {
    const scan = allocateZeroedObject<VectorScan>();
    const matrix = Matrix.create<f64>(rows, columnCount);
    scan.matrix = matrix;
    scan.isCosine = isCosine;
    scan.weights = weights;
    scan.exponents = Span.allocate<i32>(matrix.rowCount);
    scan.squaredNorms = Span.allocate<f64>(matrix.rowCount);
    scan.products = Span.allocate<f64>(matrix.stride);
    matrix.values.clear(matrix.denseValueCount);
    let exponentSum: i64 = 0;
    let nonZeroRowCount = 0;
    for (let row = 0; row < matrix.rowCount; row++) {
      const firstEntry = matrix.firstEntries[row];
      exponentSum += scan.exponents[row] = scan.normaliseRow(firstEntry);
      scan.squaredNorms[row] = scan.computeSquaredNorm(firstEntry);
      nonZeroRowCount += <i32>(scan.squaredNorms[row] > 0);
      for (let entry = firstEntry; !entry.isEnd; entry = entry.next)
        matrix.set(row, entry.column, entry.number);
    }
    scan.meanExponent = <i32>(exponentSum / max(nonZeroRowCount, 1));
    return scan;
  }

  /** Divides a row by 2 to the exponent of its largest magnitude, and returns that exponent. */
  normaliseRow(firstEntry: Entry): i32 {
    let maxMagnitude: f64 = 0;
    for (let entry = firstEntry; !entry.isEnd; entry = entry.next) {
      if (this.weights[entry.column] === 0) entry.number = 0;
      if (abs(entry.number) > maxMagnitude) maxMagnitude = abs(entry.number);
    }
    const exponent = maxMagnitude > 0 ? getExponent(maxMagnitude) : 0;
    // Two factors, because their product may not be a normal number.
    const firstFactor = computePowerOfTwo(-exponent / 2);
    const secondFactor = computePowerOfTwo(exponent / 2 - exponent);
    for (let entry = firstEntry; !entry.isEnd; entry = entry.next)
      entry.number = entry.number * firstFactor * secondFactor;
    return exponent;
  }

  computeSquaredNorm(firstEntry: Entry): f64 {
    let sum: f64 = 0;
    for (let entry = firstEntry; !entry.isEnd; entry = entry.next)
      sum += entry.number * entry.number * this.weights[entry.column];
    return sum;
  }

  setQuery(query: Entry): void {
    this.queryExponent = this.normaliseRow(query);
    this.querySquaredNorm = this.computeSquaredNorm(query);
    this.products.clear(this.matrix.stride);
    for (let entry = query; !entry.isEnd; entry = entry.next)
      this.addColumnProducts(entry.column, entry.number);
  }

  addColumnProducts(column: i32, number: f64): void {
    const matrix = this.matrix;
    const products = this.products;
    const values = matrix.values;
    const rows = matrix.rowIndices;
    const start = matrix.starts[column];
    const weight = this.weights[column];
    if (!matrix.isDense(column)) {
      for (let index = start, end = matrix.ends[column]; index < end; index++)
        products[rows[index]] += number * values[index] * weight;
      return;
    }
    const numbers = f64x2.splat(number);
    const weights = f64x2.splat(weight);
    for (let row = 0, end = matrix.stride; row < end; row += 2) {
      const terms = f64x2.mul(f64x2.mul(numbers, values.getVector(start + row)), weights);
      products.setVector(row, f64x2.add(products.getVector(row), terms));
    }
  }

  run(subset: Subset, groupCount: i32): void {
    const matrix = this.matrix;
    const products = this.products;
    const typicalExponent = this.queryExponent + this.meanExponent;
    const shift =
      typicalExponent < MIN_PRODUCT_EXPONENT || typicalExponent > MAX_PRODUCT_EXPONENT ? typicalExponent : 0;
    subset.clear(groupCount);
    // Most sparse rows share no column with the query, so their distance is 1. They are offered last, if at all.
    for (let row = 0; row < matrix.rowCount; row++) {
      if (products[row] === 0) continue;
      const exponent = this.queryExponent + this.exponents[row];
      const distance = this.isCosine
        ? computeCosineDistance(products[row], this.querySquaredNorm * this.squaredNorms[row], exponent)
        : computeProductDistance(products[row], exponent - shift);
      matrix.addRowIfWithinRadius(row, distance, subset);
    }
    if (!subset.isWithinRadius(1)) return;
    for (let row = 0; row < matrix.rowCount; row++)
      if (products[row] === 0) matrix.addRowIfWithinRadius(row, 1, subset);
  }
}

/** TiMBL adds ε to the product of the norms, which here has been divided by 2 to the power of `exponent`. */
function computeCosineDistance(product: f64, squaredNormProduct: f64, exponent: i32): f64 {
  const epsilon = f64.EPSILON * computePowerOfTwo(exponent < MIN_COSINE_EXPONENT ? 0 : -exponent);
  return squaredNormProduct > 0 ? 1 - product / (sqrt(squaredNormProduct) + epsilon) : 1;
}

function computeProductDistance(product: f64, exponent: i32): f64 {
  return (
    (TIMBL_MAX_PRODUCT -
      clamp(product * computePowerOfTwo(exponent), -MAX_PRODUCT_MAGNITUDE, MAX_PRODUCT_MAGNITUDE)) /
    TIMBL_MAX_PRODUCT
  );
}
