import { Span } from '../../../../kernels/simd/span';
import { Row } from './rows';
import { Weights } from './weights';

// The dense columns' terms of each operation of `Weights`. They are separate because even an empty loop slows training
// on a corpus.

function addScaledLanes(target: Span<f32>, x: Span<f32>, factor: f32, laneCount: i32): void {
  const factors = f32x4.splat(factor);
  for (let lane = 0; lane < laneCount; lane += 4)
    target.addVector(lane, f32x4.mul(x.getVector(lane), factors));
}

export function addDenseScores(weights: Weights, row: Row, scores: Span<f32>): void {
  const columns = weights.table.denseColumns;
  const laneCount = weights.laneCount;
  for (let index = 0; index < columns.length; index++)
    addScaledLanes(
      scores,
      weights.values.sliceFrom(columns[index].firstSlot * laneCount),
      row.getDenseValues(laneCount)[index],
      laneCount,
    );
}

export function computeDenseSquaredNorm(weights: Weights, row: Row): f32 {
  const columns = weights.table.denseColumns;
  const values = row.getDenseValues(weights.laneCount);
  let sum: f32 = 0;
  for (let index = 0; index < columns.length; index++)
    sum += weights.dampingFactors[columns[index].firstSlot] * values[index] * values[index];
  return sum;
}

export function updateDenseWeights(weights: Weights, row: Row, changes: Span<f32>): void {
  const columns = weights.table.denseColumns;
  const laneCount = weights.laneCount;
  for (let index = 0; index < columns.length; index++) {
    const slot = columns[index].firstSlot;
    addScaledLanes(
      weights.values.sliceFrom(slot * laneCount),
      changes,
      weights.dampingFactors[slot] * row.getDenseValues(laneCount)[index],
      laneCount,
    );
  }
}
