import {
  densifyColumn,
  Dictionary,
  createSymbolicColumn,
  type Column,
  type SymbolicColumn,
} from '../../shared/data/dataset.ts';

/** Creates a symbolic column from one string per row. */
export function encodeColumn(name: string, cells: readonly string[]): SymbolicColumn {
  const dictionary = new Dictionary();
  const codes = new Uint32Array(cells.length);
  for (let row = 0; row < cells.length; row++) codes[row] = dictionary.add(cells[row]);
  return createSymbolicColumn(name, codes, dictionary.values);
}

export function decodeColumn(column: SymbolicColumn): string[];
export function decodeColumn(column: Column): (string | number)[];
export function decodeColumn(input: Column): (string | number)[] {
  const column = densifyColumn(input);
  return column.kind === 'numeric'
    ? [...column.numbers]
    : Array.from(column.codes, (code) => column.values[code]);
}
