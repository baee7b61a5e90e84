import { InputError } from './errors.ts';
import { formatCount } from './text/format.ts';

/** Input size limits. docs/input-formats.md states the same values. */
export const LIMITS = {
  rows: 20_000_000,
  columns: 2_000_000,
  /** Stored values. Zeros count only if the format requires decompressing them. */
  cells: 500_000_000,
  classes: 1_000,
  'different values in a column': 5_000_000,
  /** Summed over all categorical columns. Runs and models store them as JSON, which must fit in one string. */
  'characters of different values': 200_000_000,
  /** Including empty lines. */
  lines: 50_000_000,
  'spaces and line ends in a row': 5_000_000,
  /** Also applies to a quoted value that spans lines. */
  'characters in a line': 16_000_000,
  'bytes, unpacked': 8_000_000_000,
  /** A pipe or a workbook is read into memory in full. */
  'bytes in a pipe or workbook': 500_000_000,
  'bytes in a NumPy archive': 2_000_000_000,
  /** A chunk is one column of one row group, and is decompressed in full. */
  'bytes in a Parquet column chunk': 200_000_000,
  'cells in a sheet': 20_000_000,
  'words in a lexicon': 5_000_000,
  'names in a seed list': 2_000_000,
  'characters in a JSON array': 200_000_000,
  'characters of YAML': 2_000_000,
  'characters of plain text': 100_000_000,
  'words on each side of the window': 25,
} as const;

/** Throws an InputError if `count` exceeds the limit. `location` names the file, and the line if there is one. */
export function checkLimit(limitName: keyof typeof LIMITS, count: number, location: string): void {
  if (count <= LIMITS[limitName]) return;
  throw new InputError(
    `${location}: more than ${formatCount(LIMITS[limitName])} ${limitName}, which is the limit`,
  );
}
