// README.md has the equations and the layout.
import { Lanes } from '../../kernels/simd/floats';
import { Span } from '../../kernels/simd/span';

const PENALTY: f32 = 1;

let rowCount = 0;
let laneCount = 0;
let foldCount = 0;
let sums = changetype<Span<f32>>(0);
/** Per lane, the sums of g, h and g² over all rows. */
let totals = changetype<Span<f32>>(0);

export let gradients = changetype<Span<f32>>(0);
export let curvatures = changetype<Span<f32>>(0);
export let foldEnds = changetype<Span<i32>>(0);
export let bins = changetype<Span<i32>>(0);
export let positions = changetype<Span<i32>>(0);
export let numbers = changetype<Span<f32>>(0);

export function initialize(newRowCount: i32, newLaneCount: i32, newFoldCount: i32): void {
  heap.reset();
  rowCount = newRowCount;
  laneCount = newLaneCount;
  foldCount = newFoldCount;
  gradients = Span.allocateZeroed<f32>(<i64>rowCount * laneCount);
  curvatures = Span.allocateZeroed<f32>(<i64>rowCount * laneCount);
  sums = Span.allocate<f32>(<i64>(rowCount + 1) * 2 * laneCount);
  totals = Span.allocateZeroed<f32>(3 * laneCount);
  foldEnds = Span.allocate<i32>(foldCount);
  bins = Span.allocate<i32>(rowCount);
  positions = Span.allocate<i32>(rowCount);
  numbers = Span.allocate<f32>(rowCount);
}

/** Must be called after the caller writes `gradients` and `curvatures`. */
export function computeTotals(): void {
  for (let cell = 0; cell < rowCount * laneCount; cell += 4) {
    const gradient = gradients.getVector(cell);
    totals.addVector(cell % laneCount, gradient);
    totals.addVector(laneCount + (cell % laneCount), curvatures.getVector(cell));
    totals.addVector(2 * laneCount + (cell % laneCount), f32x4.mul(gradient, gradient));
  }
}

/** Adds the rows in [start, end) to their bins' sums, or subtracts them if `sign` is −1. */
function accumulateBinSums(start: i32, end: i32, sign: f32): void {
  const signs = f32x4.splat(sign);
  for (let row = start; row < end; row++) {
    const binSums = sums.sliceFrom(bins[row] * 2 * laneCount);
    for (let lane = 0; lane < laneCount; lane += 4) {
      binSums.addVector(lane, f32x4.mul(signs, gradients.getVector(row * laneCount + lane)));
      binSums.addVector(laneCount + lane, f32x4.mul(signs, curvatures.getVector(row * laneCount + lane)));
    }
  }
}

export function computeBinnedGain(binCount: i32): f64 {
  sums.clear(binCount * 2 * laneCount);
  accumulateBinSums(0, rowCount, 1);
  let gain: f64 = 0;
  for (let fold = 0, start = 0; fold < foldCount; start = foldEnds[fold++]) {
    accumulateBinSums(start, foldEnds[fold], -1);
    let gains = f32x4.splat(0);
    for (let row = start; row < foldEnds[fold]; row++) {
      const binSums = sums.sliceFrom(bins[row] * 2 * laneCount);
      for (let lane = 0; lane < laneCount; lane += 4) {
        const penalisedCurvature = f32x4.add(binSums.getVector(laneCount + lane), f32x4.splat(PENALTY));
        const step = f32x4.div(binSums.getVector(lane), f32x4.add(penalisedCurvature, penalisedCurvature));
        const slope = f32x4.sub(
          gradients.getVector(row * laneCount + lane),
          f32x4.mul(curvatures.getVector(row * laneCount + lane), step),
        );
        gains = Lanes.multiplyAdd(step, slope, gains);
      }
    }
    gain += Lanes.sum(gains);
    accumulateBinSums(start, foldEnds[fold], 1);
  }
  return gain;
}

/** The column holds `valueCount` `numbers` in the rows at `positions`, and zero in all other rows. */
export function computeLinearGain(valueCount: i32): f64 {
  let gain: f64 = 0;
  for (let lane = 0; lane < laneCount; lane += 4) {
    let sumGx = f32x4.splat(0);
    let sumHx = sumGx;
    let sumHxx = sumGx;
    let sumGgx = sumGx;
    let sumGgxx = sumGx;
    for (let index = 0; index < valueCount; index++) {
      const x = f32x4.splat(numbers[index]);
      const gradient = gradients.getVector(positions[index] * laneCount + lane);
      const slope = f32x4.mul(gradient, x);
      const weightedCurvature = f32x4.mul(curvatures.getVector(positions[index] * laneCount + lane), x);
      sumGx = f32x4.add(sumGx, slope);
      sumHx = f32x4.add(sumHx, weightedCurvature);
      sumHxx = Lanes.multiplyAdd(weightedCurvature, x, sumHxx);
      sumGgx = Lanes.multiplyAdd(slope, gradient, sumGgx);
      sumGgxx = Lanes.multiplyAdd(slope, slope, sumGgxx);
    }
    const centre = f32x4.div(sumHx, f32x4.add(totals.getVector(laneCount + lane), f32x4.splat(1e-9)));
    const slope = f32x4.sub(sumGx, f32x4.mul(centre, totals.getVector(lane)));
    const curvature = f32x4.add(
      f32x4.pmax(f32x4.sub(sumHxx, f32x4.mul(centre, sumHx)), f32x4.splat(0)),
      f32x4.splat(PENALTY),
    );
    const shift = f32x4.sub(
      f32x4.mul(centre, totals.getVector(2 * laneCount + lane)),
      f32x4.add(sumGgx, sumGgx),
    );
    const noiseTerm = Lanes.multiplyAdd(centre, shift, sumGgxx);
    gain += Lanes.sum(f32x4.div(f32x4.sub(f32x4.mul(slope, slope), noiseTerm), curvature)) / 4;
  }
  return gain;
}
