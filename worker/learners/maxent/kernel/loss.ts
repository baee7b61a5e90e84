import { Lanes, STRIDE } from '../../../kernels/simd/floats';
import { roundUp, Span } from '../../../kernels/simd/span';

/** With two classes, each lane's product grows by a factor of at most 2 per vector, so a block cannot overflow f32. */
const LOGISTIC_BLOCK_ROWS = 256;
/** Softmax denominators are multiplied, so that a block needs one logarithm. This many cannot overflow f64. */
const SOFTMAX_BLOCK_ROWS = 64;
/** The score of a padding row, which gives it zero residual and zero loss. */
const SATURATED_SCORE: f32 = 100;
/** Replaces the 1 in p(1 − p), so that a row misclassified with probability 1 keeps a positive variance. */
const ONE_PLUS_EPSILON: f32 = 1.00001;

/** The odds of the less likely class. Computing them in a separate loop improves instruction-level parallelism. */
const oddsBuffer = changetype<Span<f32>>(memory.data(LOGISTIC_BLOCK_ROWS * 4, 16));

/**
 * Replaces the `scores` of `rowCount` rows by their residuals (probability minus one-hot label), and returns the
 * weighted log loss. Consecutive classes are `stride` floats apart. The scores of class 0 are taken to be zero, and
 * with two classes they are not written. Residuals are unweighted, and zero for padding rows.
 */
export function computeLossAndResiduals(
  scores: Span<f32>,
  stride: i32,
  classCount: i32,
  labels: Span<u16>,
  rowWeights: Span<f32> | null,
  rowCount: i32,
): f64 {
  const length = roundUp(rowCount, STRIDE);
  const blockLength = classCount === 2 ? LOGISTIC_BLOCK_ROWS : SOFTMAX_BLOCK_ROWS;
  if (classCount > 2) scores.clear(length);
  else
    for (let row = rowCount; row < length; row++)
      scores[stride + row] = labels[row] & 1 ? SATURATED_SCORE : -SATURATED_SCORE;
  let loss: f64 = 0;
  for (let row = 0; row < length; row += blockLength) {
    const blockWeights = rowWeights ? rowWeights.sliceFrom(row) : null;
    if (classCount === 2)
      loss += computeLogisticLoss(
        scores.sliceFrom(stride + row),
        labels.sliceFrom(row),
        blockWeights,
        min(blockLength, length - row),
      );
    else
      loss += computeSoftmaxLoss(
        scores.sliceFrom(row),
        stride,
        classCount,
        labels.sliceFrom(row),
        blockWeights,
        rowCount - row,
      );
  }
  return loss;
}

function computeLogisticLoss(
  scores: Span<f32>,
  labels: Span<u16>,
  rowWeights: Span<f32> | null,
  length: i32,
): f64 {
  const minorOdds = oddsBuffer;
  for (let row = 0; row < length; row += 4) {
    minorOdds.setVector(row, Lanes.exp(v128.or(scores.getVector(row), i32x4.splat(1 << 31))));
  }
  const unity = f32x4.splat(1);
  const zero = f32x4.splat(0);
  let losses = zero;
  // The product of (1 + odds) over the rows, minus 1. Storing the product itself would round small odds away.
  let productMinusOne = zero;
  for (let row = 0; row < length; row += 4) {
    const sign = i32x4.shl(v128.load16x4_u(labels.getAddress(row)), 31);
    const negativeMargin = v128.xor(scores.getVector(row), sign);
    const isMisclassified = f32x4.gt(negativeMargin, zero);
    const rowOdds = minorOdds.getVector(row);
    const sum = f32x4.add(unity, rowOdds);
    const linearLoss = v128.and(negativeMargin, isMisclassified);
    if (rowWeights)
      losses = Lanes.multiplyAdd(
        rowWeights.getVector(row),
        f32x4.add(linearLoss, Lanes.log1p(rowOdds)),
        losses,
      );
    else {
      losses = f32x4.add(losses, linearLoss);
      productMinusOne = Lanes.multiplyAdd(productMinusOne, sum, rowOdds);
    }
    scores.setVector(
      row,
      v128.xor(f32x4.div(f32x4.pmax(rowOdds, v128.and(unity, isMisclassified)), sum), sign),
    );
  }
  return Lanes.sum(losses) + computeLogProduct(multiplyPairSums(unity, productMinusOne));
}

function computeSoftmaxLoss(
  blockScores: Span<f32>,
  stride: i32,
  classCount: i32,
  labels: Span<u16>,
  rowWeights: Span<f32> | null,
  rowCount: i32,
): f64 {
  const unity = f32x4.splat(1);
  let product = f64x2.splat(1);
  let losses = f32x4.splat(0);
  for (let row = 0, end = min(SOFTMAX_BLOCK_ROWS, roundUp(rowCount, STRIDE)); row < end; row += 4) {
    const scores = blockScores.sliceFrom(row);
    const rowLabels = v128.load16x4_u(labels.getAddress(row));
    const isValidRow = i32x4.lt_s(i32x4.add(i32x4.splat(row), i32x4(0, 1, 2, 3)), i32x4.splat(rowCount));
    let maxScore = f32x4.splat(0);
    for (let label = 1; label < classCount; label++)
      maxScore = f32x4.pmax(maxScore, scores.getVector(label * stride));

    // The other classes are summed separately: added to the label's term of 1, their small terms would be rounded away.
    let otherClassSum = f32x4.splat(0);
    let labelExponential = otherClassSum;
    let labelScore = otherClassSum;
    for (let label = 0; label < classCount; label++) {
      const isLabel = i32x4.eq(rowLabels, i32x4.splat(label));
      const score = f32x4.sub(scores.getVector(label * stride), maxScore);
      const exponential = Lanes.exp(score);
      scores.setVector(label * stride, exponential);
      labelScore = v128.or(labelScore, v128.and(score, isLabel));
      labelExponential = v128.or(labelExponential, v128.and(exponential, isLabel));
      otherClassSum = f32x4.add(otherClassSum, v128.andnot(exponential, isLabel));
    }
    labelScore = v128.and(labelScore, isValidRow);
    otherClassSum = v128.and(otherClassSum, isValidRow);
    labelExponential = v128.bitselect(labelExponential, unity, isValidRow);
    if (rowWeights) {
      const loss = f32x4.sub(
        Lanes.log1p(f32x4.add(f32x4.sub(labelExponential, unity), otherClassSum)),
        labelScore,
      );
      losses = Lanes.multiplyAdd(rowWeights.getVector(row), loss, losses);
    } else {
      losses = f32x4.sub(losses, labelScore);
      product = f64x2.mul(product, multiplyPairSums(labelExponential, otherClassSum));
    }

    const scale = v128.and(f32x4.div(unity, f32x4.add(labelExponential, otherClassSum)), isValidRow);
    for (let label = 0; label < classCount; label++) {
      const isLabel = i32x4.eq(rowLabels, i32x4.splat(label));
      const unnormalisedResidual = v128.bitselect(
        f32x4.neg(otherClassSum),
        scores.getVector(label * stride),
        isLabel,
      );
      scores.setVector(label * stride, f32x4.mul(unnormalisedResidual, scale));
    }
  }
  return Lanes.sum(losses) + computeLogProduct(product);
}

/** Adds `x` and `y` in double precision, and returns the products of lanes 0 and 2 and of lanes 1 and 3. */
function multiplyPairSums(x: v128, y: v128): v128 {
  const low = f64x2.add(f64x2.promote_low_f32x4(x), f64x2.promote_low_f32x4(y));
  const highX = f64x2.promote_low_f32x4(f32x4.shuffle(x, x, 2, 3, 2, 3));
  const highY = f64x2.promote_low_f32x4(f32x4.shuffle(y, y, 2, 3, 2, 3));
  return f64x2.mul(low, f64x2.add(highX, highY));
}

function computeLogProduct(factors: v128): f64 {
  return Math.log(f64x2.extract_lane(factors, 0) * f64x2.extract_lane(factors, 1));
}

/** Writes the weighted variances p(1 − p), computed from one class's `residuals`. */
export function writeVariances(
  variances: Span<f32>,
  residuals: Span<f32>,
  rowWeights: Span<f32> | null,
  length: i32,
): void {
  for (let row = 0; row < length; row += 4) {
    const absoluteResidual = f32x4.abs(residuals.getVector(row));
    const variance = f32x4.mul(absoluteResidual, f32x4.sub(f32x4.splat(ONE_PLUS_EPSILON), absoluteResidual));
    variances.setVector(row, rowWeights ? f32x4.mul(variance, rowWeights.getVector(row)) : variance);
  }
}
