import type { ColumnSource } from 'hyparquet-writer';
import { densifyColumn, type Column } from '../../data/dataset.ts';
import { MISSING } from '../tables/categories.ts';
import { formatCell } from '../tables/table.ts';

/** The types that a categorical column can be written as. A type applies if every value round-trips through it. */
const INFERRED_TYPES = [
  ['BOOLEAN', (text: string) => text === 'true'],
  ['TIMESTAMP', (text: string) => new Date(text)],
  ['INT64', (text: string) => BigInt(/^-?\d{1,18}$/.test(text) ? text : 0)],
  ['DOUBLE', Number],
] as const;

/** Numeric categories remain strings if `isFeature`, so that they are read back as categories. */
function toColumnSource(sourceColumn: Column, isFeature: boolean): ColumnSource {
  const column = densifyColumn(sourceColumn);
  const { name } = column;
  if (column.kind === 'numeric') {
    const { numbers } = column;
    if (numbers.every(Number.isSafeInteger))
      return { name, type: 'INT64', data: BigInt64Array.from(numbers, BigInt) };
    return {
      name,
      type: 'DOUBLE',
      data: Array.from(numbers, (value) => (Number.isNaN(value) ? null : value)),
    };
  }
  const isRoundTrippable = (parse: (typeof INFERRED_TYPES)[number][1]): boolean =>
    column.values.every((text) => text === MISSING || formatCell(parse(text)) === text);
  const [type, parse] = INFERRED_TYPES.slice(0, isFeature ? 2 : undefined).find(([, parse]) =>
    isRoundTrippable(parse),
  ) ?? ['STRING', String];
  const values = column.values.map((text) => (text === MISSING ? null : parse(text)));
  return { name, type, data: Array.from(column.codes, (code) => values[code]) };
}

/** A Parquet file of `features` followed by `otherColumns`. */
export async function encodeParquet(
  features: readonly Column[],
  otherColumns: readonly Column[],
): Promise<Uint8Array> {
  const { parquetWriteBuffer } = await import('hyparquet-writer');
  const columnData = [
    ...features.map((column) => toColumnSource(column, true)),
    ...otherColumns.map((column) => toColumnSource(column, false)),
  ];
  return new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 500_000 }));
}
