import type { Dataset } from '../data/dataset.ts';
import { getTargetType } from '../targets/index.ts';

/** A partition of `rows` into units, which a split never divides. */
export interface Units {
  readonly rows: Uint32Array;
  /** Per position in `rows`, its unit, numbered from 0. */
  readonly unitIndexes: Uint32Array;
  /** Per unit, its number of rows. */
  readonly sizes: readonly number[];
}

/** Rows with the same `getKey(row)`, an integer below `data.rows`, form a unit. */
export function groupIntoUnits(data: Dataset, rows: Uint32Array, getKey: (row: number) => number): Units {
  const unitByKey = new Int32Array(data.rows).fill(-1);
  const sizes: number[] = [];
  const unitIndexes = rows.map((row) => {
    const key = getKey(row);
    if (unitByKey[key] < 0) unitByKey[key] = sizes.push(0) - 1;
    sizes[unitByKey[key]]++;
    return unitByKey[key];
  });
  return { rows, unitIndexes, sizes };
}

/** The smallest units that a split may separate: a corpus's sentences, a table's groups, or single rows. */
export function findSmallestUnits(data: Dataset, rows: Uint32Array): Units {
  const { sentences, groups } = data;
  if (!sentences) return groupIntoUnits(data, rows, (row) => (groups ? groups[row] : row));
  let sentence = 0;
  return groupIntoUnits(data, rows, (row) => {
    while (sentences[sentence + 1] <= row) sentence++;
    return sentence;
  });
}

/** Per unit, its stratum: among the classes of its rows, the one that is rarest in `rows`. */
export function computeUnitStrata(data: Dataset, { rows, unitIndexes, sizes }: Units): Int32Array {
  const { codes, size } = getTargetType(data).getStrata(data);
  const frequencies = new Uint32Array(size);
  for (const row of rows) frequencies[codes[row]]++;
  const strata = new Int32Array(sizes.length).fill(-1);
  rows.forEach((row, position) => {
    const unit = unitIndexes[position];
    if (strata[unit] < 0 || frequencies[codes[row]] < frequencies[strata[unit]]) strata[unit] = codes[row];
  });
  return strata;
}

export function listAllRows(data: Pick<Dataset, 'rows'>): Uint32Array {
  return new Uint32Array(data.rows).map((_, row) => row);
}
