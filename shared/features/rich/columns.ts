// Derives columns from other columns. Strings are processed once per distinct value, never per token.
import { getCodesType, createSymbolicColumn, type SymbolicColumn } from '../../data/dataset.ts';

/** Per token, the row of a related token, or NO_ROW. */
export type Links = Int32Array;
export const NO_ROW = -1;

/** The value where a feature does not apply. No token is empty, so it cannot collide with one. */
export const NONE = '';

/** Per token, the value in the row that it links to, or NONE. */
export function gatherValues(links: Links, { name, codes, size, values }: SymbolicColumn): SymbolicColumn {
  const existingCode = values.indexOf(NONE);
  const noneCode = existingCode < 0 ? size : existingCode;
  const gatheredCodes = new (getCodesType(size + 1))(links.length);
  for (let row = 0; row < links.length; row++)
    gatheredCodes[row] = links[row] === NO_ROW ? noneCode : codes[links[row]];
  return createSymbolicColumn(name, gatheredCodes, existingCode < 0 ? [...values, NONE] : values);
}

/** The conjunction of two columns: each distinct pair of values becomes one value. */
export function combineColumns(left: SymbolicColumn, right: SymbolicColumn): SymbolicColumn {
  const rowCount = left.codes.length;
  // An open-addressing hash table, since a Map is several times slower and conjunctions dominate extraction time.
  const bitCount = 1 + Math.ceil(Math.log2(1 + Math.min(rowCount, left.size * right.size)));
  const firstRows = new Int32Array(2 ** bitCount).fill(NO_ROW);
  const codes = new Uint32Array(rowCount);
  const values: string[] = [];
  for (let row = 0; row < rowCount; row++) {
    const a = left.codes[row];
    const b = right.codes[row];
    let slot = Math.imul(Math.imul(a, 0x85ebca6b) ^ b, 0x9e3779b1) >>> (32 - bitCount);
    let firstRow = firstRows[slot];
    while (firstRow !== NO_ROW && (left.codes[firstRow] !== a || right.codes[firstRow] !== b)) {
      slot = (slot + 1) & (firstRows.length - 1);
      firstRow = firstRows[slot];
    }
    if (firstRow === NO_ROW) firstRows[slot] = row;
    // No token contains a tab, so distinct pairs give distinct strings.
    codes[row] =
      firstRow === NO_ROW ? values.push(`${left.values[a]}\t${right.values[b]}`) - 1 : codes[firstRow];
  }
  return createSymbolicColumn(left.name, codes, values);
}

/** A column of `rowCount` rows, in which each row has the value `values[getCode(row)]`. */
export function generateColumn(
  rowCount: number,
  values: readonly string[],
  getCode: (row: number) => number,
): SymbolicColumn {
  const codes = new (getCodesType(values.length))(rowCount);
  for (let row = 0; row < rowCount; row++) codes[row] = getCode(row);
  return createSymbolicColumn('', codes, values);
}
