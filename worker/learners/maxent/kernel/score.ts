import { Span } from '../../../kernels/simd/span';
import { SparseColumn, Table } from './table';

/** Per row, the first class with the highest score. Branchless, because the comparisons are unpredictable. */
function writeBestClasses(table: Table, scores: Span<f32>, rowCount: i32, bestClasses: Span<i32>): void {
  const laneCount = table.laneCount;
  const classCount = table.classCount;
  for (let row = 0; row < rowCount; row += 4) {
    let maxScore = f32x4.splat(0);
    let bestClass = maxScore;
    for (let classIndex = 1; classIndex < classCount; classIndex++) {
      const classScores = scores.sliceFrom(row * laneCount + classIndex - 1);
      const score = f32x4(
        classScores[0],
        classScores[laneCount],
        classScores[2 * laneCount],
        classScores[3 * laneCount],
      );
      bestClass = v128.bitselect(bestClass, i32x4.splat(classIndex), f32x4.le(score, maxScore));
      maxScore = f32x4.pmax(maxScore, score);
    }
    bestClasses.setVector(row, bestClass);
  }
}

function addSparseScores(
  column: SparseColumn,
  weights: Span<f32>,
  laneCount: i32,
  startRow: i32,
  rowCount: i32,
  scores: Span<f32>,
): void {
  const slotWeights = weights.sliceFrom(column.slot * laneCount);
  let entry = startRow === 0 ? 0 : column.nextEntry;
  for (; entry < column.entryCount && column.rows[entry] < startRow + rowCount; entry++) {
    const rowScores = scores.sliceFrom((column.rows[entry] - startRow) * laneCount);
    const value = f32x4.splat(column.values[entry]);
    for (let lane = 0; lane < laneCount; lane += 4)
      rowScores.addVector(lane, f32x4.mul(slotWeights.getVector(lane), value));
  }
  column.nextEntry = entry;
}

/**
 * Writes `table.laneCount` scores for each of `rowCount` rows from `startRow`, and each row's best class to `codes`,
 * which is a scratch buffer until then. Both buffers need capacity for a multiple of four rows. Successive calls must
 * cover the rows in order.
 */
export function scoreRows(
  table: Table,
  weights: Span<f32>,
  startRow: i32,
  rowCount: i32,
  codes: Span<i32>,
  scores: Span<f32>,
): void {
  const laneCount = table.laneCount;
  for (let row = 0; row < rowCount; row++) {
    for (let lane = 0; lane < laneCount; lane += 4)
      scores.setVector(row * laneCount + lane, weights.getVector(lane));
  }
  for (let index = 0; index < table.denseColumns.length; index++) {
    const column = table.denseColumns[index];
    const values = column.values.sliceFrom(startRow);
    for (let lane = 0; lane < laneCount; lane += 4) {
      const weight = weights.getVector(column.firstSlot * laneCount + lane);
      for (let row = 0; row < rowCount; row++) {
        scores.addVector(row * laneCount + lane, f32x4.mul(weight, f32x4.splat(values[row])));
      }
    }
  }
  for (let index = 0; index < table.symbolicColumns.length; index++) {
    const column = table.symbolicColumns[index];
    column.readCodes(startRow, rowCount, codes);
    for (let lane = 0; lane < laneCount; lane += 4) {
      const slotWeights = weights.sliceFrom(column.firstSlot * laneCount + lane);
      for (let row = 0; row < rowCount; row++) {
        scores.addVector(row * laneCount + lane, slotWeights.getVector(codes[row] * laneCount));
      }
    }
  }
  for (let index = 0; index < table.sparseColumns.length; index++)
    addSparseScores(table.sparseColumns[index], weights, laneCount, startRow, rowCount, scores);
  writeBestClasses(table, scores, rowCount, codes);
}
