// Finds duplicate rows in a table. Duplicates in different folds would leak the target from training to test rows.
import type { Dataset } from '../data/dataset.ts';
import { sum } from '../statistics/descriptive.ts';
import { listAllRows } from './units.ts';

/** A row's duplicates are attributed to chance if their expected count under independent columns reaches this value. */
const MAX_EXPECTED_DUPLICATES = 0.1;
/**
 * A set of equal rows above this fraction of the table is a frequent value combination, whatever its expected count.
 */
const MAX_DUPLICATE_SET_FRACTION = 0.05;
/** Value frequencies are estimated from a sample of about this many rows. */
const SAMPLE_ROW_COUNT = 2000;

const floatBuffer = new Float64Array(1);
const floatWords = new Uint32Array(floatBuffer.buffer);

/** A 26-bit hash of `cell` and `salt`. Sums of such hashes over all columns are exact in a double. */
function hashCell(cell: number, salt: number): number {
  floatBuffer[0] = cell + 0;
  let hash = Math.imul(floatWords[0] ^ salt, 0x9e3779b1);
  hash = Math.imul(hash ^ (hash >>> 15) ^ floatWords[1], 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13) ^ salt, 0xc2b2ae35);
  return (hash ^ (hash >>> 16)) >>> 6;
}

/** The sets of two or more rows with equal features. For most tables, a few columns suffice to rule out all rows. */
function findDuplicateSets({ rows: rowCount, columns }: Dataset): number[][] {
  const [lowHashes, highHashes] = [new Float64Array(rowCount), new Float64Array(rowCount)];
  let candidateRows = listAllRows({ rows: rowCount });
  const getRowHash = (row: number): number =>
    (lowHashes[row] % 2 ** 26) * 2 ** 26 + (highHashes[row] % 2 ** 26);
  const dropUniqueRows = (): void => {
    const sortedHashes = Float64Array.from(candidateRows, getRowHash).sort();
    const repeatedHashes = new Set(sortedHashes.filter((key, index) => key === sortedHashes[index + 1]));
    candidateRows = candidateRows.filter((row) => repeatedHashes.has(getRowHash(row)));
  };
  for (
    let columnIndex = 0, nextFilterColumnCount = 4;
    columnIndex < columns.length && candidateRows.length > 0;
    columnIndex++
  ) {
    const column = columns[columnIndex];
    const [columnRows, cells] = [
      column.kind === 'sparse' ? column.rows : candidateRows,
      column.kind === 'symbolic' ? column.codes : column.numbers,
    ];
    for (let position = 0; position < columnRows.length; position++) {
      const cell = cells[column.kind === 'sparse' ? position : columnRows[position]];
      lowHashes[columnRows[position]] += hashCell(cell, 2 * columnIndex + 1);
      highHashes[columnRows[position]] += hashCell(cell, 2 * columnIndex + 2);
    }
    if (columnIndex + 1 < nextFilterColumnCount && columnIndex + 1 < columns.length) continue;
    dropUniqueRows();
    nextFilterColumnCount *= 4;
  }
  const sets = new Map<number, number[]>();
  for (const row of candidateRows) sets.getOrInsertComputed(getRowHash(row), () => []).push(row);
  return [...sets.values()];
}

/** Per row of `queryRows`, the expected number of equal rows if the columns were independent. */
function estimateDuplicateCounts({ rows: rowCount, columns }: Dataset, queryRows: Uint32Array): Float64Array {
  const expectedCounts = new Float64Array(rowCount).fill(rowCount);
  const sampleRows = listAllRows({ rows: Math.min(rowCount, SAMPLE_ROW_COUNT) }).map((index, _, { length }) =>
    Math.floor((index * rowCount) / length),
  );
  let [activeRows, allZeroProbability] = [queryRows, 1];
  for (const column of columns) {
    if (column.kind === 'sparse') {
      const density = column.rows.length / rowCount;
      allZeroProbability *= 1 - density;
      for (const row of column.rows) expectedCounts[row] *= density / (1 - density);
    } else if (activeRows.length > 0) {
      const [cells, counts] = [
        column.kind === 'symbolic' ? column.codes : column.numbers,
        new Map<number, number>(),
      ];
      for (const row of sampleRows) counts.set(cells[row], (counts.get(cells[row]) ?? 0) + 1);
      for (const row of activeRows) expectedCounts[row] *= (counts.get(cells[row]) ?? 1) / sampleRows.length;
      // For a row far below the threshold, the remaining columns cannot change the outcome.
      activeRows = activeRows.filter((row) => expectedCounts[row] > MAX_EXPECTED_DUPLICATES / 1000);
    }
  }
  return Float64Array.from(queryRows, (row) => expectedCounts[row] * allZeroProbability);
}

/**
 * Group ids under which duplicate rows share a group, and the number of rows that duplicate an earlier one. Returns
 * undefined if chance explains the duplicates.
 */
export function findDuplicateGroups(
  data: Dataset,
): { groups: Uint32Array; duplicateCount: number } | undefined {
  const sets = findDuplicateSets(data).filter(
    ({ length }) => length <= Math.max(3, MAX_DUPLICATE_SET_FRACTION * data.rows),
  );
  if (sets.length === 0) return undefined;
  const sampleEstimates = estimateDuplicateCounts(
    data,
    listAllRows(data).filter((row) => row % Math.ceil(data.rows / SAMPLE_ROW_COUNT) === 0),
  );
  const expectedCount =
    (data.rows / sampleEstimates.length) *
    sum([...sampleEstimates.filter((estimate) => estimate < MAX_EXPECTED_DUPLICATES)]);
  const setEstimates = estimateDuplicateCounts(
    data,
    Uint32Array.from(sets, ([firstRow]) => firstRow),
  );
  const significantSets = sets.filter((_, index) => setEstimates[index] < MAX_EXPECTED_DUPLICATES);
  const duplicateCount = sum(significantSets.map(({ length }) => length - 1));
  if (duplicateCount === 0 || duplicateCount < expectedCount + 4 * Math.sqrt(expectedCount)) return undefined;
  const groups = listAllRows(data);
  for (const set of significantSets) for (const row of set) groups[row] = set[0];
  return { groups, duplicateCount };
}
