import { Span } from './span';

/** The number of vectors in a block, which stays in cache while it is multiplied with all other vectors. */
const BLOCK_VECTOR_COUNT = 64;

function addPair(sums: Span<f64>, first: v128, second: v128): void {
  const pair = f64x2.add(f64x2.shuffle(first, second, 0, 2), f64x2.shuffle(first, second, 1, 3));
  sums.setVector(0, f64x2.add(sums.getVector(0), pair));
}

/**
 * Adds the inner products of four vectors from `row0` with two from `column0`, each `stride` apart, to a 4 × 2 tile of
 * `sums`, whose rows have `size` elements. The eight accumulators just fit in the registers.
 */
export function addTile(
  row0: Span<f64>,
  column0: Span<f64>,
  stride: i32,
  length: i32,
  sums: Span<f64>,
  size: i32,
): void {
  const row1 = row0.sliceFrom(stride);
  const row2 = row0.sliceFrom(2 * stride);
  const row3 = row0.sliceFrom(3 * stride);
  const column1 = column0.sliceFrom(stride);
  let sum00 = f64x2.splat(0);
  let sum01 = sum00;
  let sum10 = sum00;
  let sum11 = sum00;
  let sum20 = sum00;
  let sum21 = sum00;
  let sum30 = sum00;
  let sum31 = sum00;
  for (let i = 0; i < length; i += 2) {
    const left = column0.getVector(i);
    const right = column1.getVector(i);
    let cells = row0.getVector(i);
    sum00 = f64x2.add(sum00, f64x2.mul(cells, left));
    sum01 = f64x2.add(sum01, f64x2.mul(cells, right));
    cells = row1.getVector(i);
    sum10 = f64x2.add(sum10, f64x2.mul(cells, left));
    sum11 = f64x2.add(sum11, f64x2.mul(cells, right));
    cells = row2.getVector(i);
    sum20 = f64x2.add(sum20, f64x2.mul(cells, left));
    sum21 = f64x2.add(sum21, f64x2.mul(cells, right));
    cells = row3.getVector(i);
    sum30 = f64x2.add(sum30, f64x2.mul(cells, left));
    sum31 = f64x2.add(sum31, f64x2.mul(cells, right));
  }
  addPair(sums, sum00, sum01);
  addPair(sums.sliceFrom(size), sum10, sum11);
  addPair(sums.sliceFrom(2 * size), sum20, sum21);
  addPair(sums.sliceFrom(3 * size), sum30, sum31);
}

/**
 * Adds the Gram matrix of `vectorCount` vectors, `stride` apart, to the lower triangle of the `size` × `size` matrix
 * `sums`. `vectorCount` must be a multiple of four and `length` even. Elements above the diagonal may change too.
 */
export function addInnerProducts(
  vectors: Span<f64>,
  vectorCount: i32,
  stride: i32,
  length: i32,
  sums: Span<f64>,
  size: i32,
): void {
  for (let blockStart = 0; blockStart < vectorCount; blockStart += BLOCK_VECTOR_COUNT) {
    for (let row = blockStart; row < vectorCount; row += 4) {
      for (
        let column = blockStart, end = min(blockStart + BLOCK_VECTOR_COUNT, row + 4);
        column < end;
        column += 2
      )
        addTile(
          vectors.sliceFrom(row * stride),
          vectors.sliceFrom(column * stride),
          stride,
          length,
          sums.sliceFrom(row * size + column),
          size,
        );
    }
  }
}
