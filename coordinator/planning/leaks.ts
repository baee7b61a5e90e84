// Detects target leakage: a column that alone predicts the target, as one that was recorded after the outcome does.
import {
  countFrequencies,
  densifyColumn,
  type Dataset,
  type DenseColumn,
} from '../../shared/data/dataset.ts';
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { listAllRows } from '../../shared/folds/units.ts';
import { mean } from '../../shared/statistics/descriptive.ts';
import { createRandom, shuffleArray } from '../../shared/statistics/random.ts';
import { getTargetType } from '../../shared/targets/index.ts';
import { formatTruncatedList, quoteValue } from '../../shared/text/format.ts';

/** A column leaks if its `computeDistanceRatio` is at most this. */
const MAX_LEAK_RATIO = 0.03;
const SAMPLE_ROWS = 1000;
const MIN_ROWS = 40;
const MIN_ROWS_PER_STRATUM = 5;
/** With more columns than this, a numeric column is skipped if it exceeds MAX_PRESCREEN_RATIO on PRESCREEN_ROWS rows. */
const MAX_COLUMNS_WITHOUT_PRESCREEN = 100;
const PRESCREEN_ROWS = 24;
const MAX_PRESCREEN_RATIO = 0.25;
/** A sparse column can leak only if its non-zero count is at least this fraction of the rows outside the largest class. */
const MIN_SPARSE_COVERAGE = 0.9;

/** A sample that takes rows from the strata in rotation, so that a rare class is well represented in any prefix. */
function sampleBalancedRows(data: Dataset): number[] {
  const { codes, size } = getTargetType(data).getStrata(data);
  const stratumCounts = new Uint32Array(size);
  const sample = shuffleArray(listAllRows(data), createRandom(1)).filter(
    (row) => stratumCounts[codes[row]]++ < SAMPLE_ROWS / size,
  );
  const stratumRanks = new Uint32Array(size);
  return Array.from(sample, (row) => [stratumRanks[codes[row]]++, row])
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row);
}

/** The 0-1 distance of two rows' classes, or the squared distance of their numeric targets. */
function getTargetDistance({ target }: Dataset, a: number, b: number): number {
  return target.kind === 'symbolic'
    ? Number(target.codes[a] !== target.codes[b])
    : (target.numbers[a] - target.numbers[b]) ** 2;
}

/** The mean target distance of `rows` that are adjacent when sorted by `column`, divided by `meanDistance`. */
function computeDistanceRatio(
  data: Dataset,
  column: DenseColumn,
  rows: readonly number[],
  meanDistance: number,
): number {
  const cells = column.kind === 'symbolic' ? column.codes : column.numbers;
  const getSortKey = (row: number): number => (Number.isNaN(cells[row]) ? Infinity : cells[row]);
  const sorted = rows.toSorted((a, b) => getSortKey(a) - getSortKey(b) || 0);
  let [pairCount, totalDistance] = [0, 0];
  for (let index = 1; index < sorted.length; index++) {
    if (column.kind === 'symbolic' && cells[sorted[index]] !== cells[sorted[index - 1]]) continue;
    pairCount++;
    totalDistance += getTargetDistance(data, sorted[index], sorted[index - 1]);
  }
  // A numeric column that separates the classes perfectly still has one boundary between each two classes.
  const boundaryCount =
    column.kind === 'numeric' && data.target.kind === 'symbolic' ? data.target.size - 1 : 0;
  return pairCount < rows.length / 2 ? 1 : (totalDistance - boundaryCount) / (pairCount * meanDistance);
}

export function findLeaks(data: Dataset): Warning[] {
  const { target, columns } = data;
  const balancedRows = sampleBalancedRows(data);
  const minRowCount = Math.max(MIN_ROWS, MIN_ROWS_PER_STRATUM * getTargetType(data).getStrata(data).size);
  if (data.sentences || balancedRows.length < minRowCount) return [];
  // The sort is stable, so the rows are shuffled to make the order of equal cells independent of the target.
  const [prescreenRows, sample] = [balancedRows.slice(0, PRESCREEN_ROWS), balancedRows].map((rows) =>
    shuffleArray([...rows], createRandom(2)),
  );
  const meanDistance = mean(sample.slice(1).map((row, index) => getTargetDistance(data, row, sample[index])));
  const minorityRowCount =
    target.kind === 'symbolic' ? data.rows - Math.max(...countFrequencies(target)) : data.rows;
  const leakingColumns = columns.filter((column) => {
    if (column.kind === 'sparse' && column.rows.length < MIN_SPARSE_COVERAGE * minorityRowCount) return false;
    const dense = densifyColumn(column);
    const shouldPrescreen = columns.length > MAX_COLUMNS_WITHOUT_PRESCREEN && dense.kind === 'numeric';
    if (
      shouldPrescreen &&
      computeDistanceRatio(data, dense, prescreenRows, meanDistance) > MAX_PRESCREEN_RATIO
    )
      return false;
    return computeDistanceRatio(data, dense, sample, meanDistance) <= MAX_LEAK_RATIO;
  });
  if (leakingColumns.length === 0) return [];
  const names = formatTruncatedList(leakingColumns.map(({ name }) => quoteValue(name)));
  const message = `${names} alone predicts ${quoteValue(target.name)} almost perfectly. If it is not known before the outcome is, leave it out with --ignore.`;
  return [{ code: 'leaking-column', message }];
}
