import { densifyColumn, createSymbolicColumn, type Dataset, type DenseColumn } from '../data/dataset.ts';
import { findSentenceStarts } from '../tags/sentences.ts';

function selectColumnRows(column: DenseColumn, rows: Uint32Array): DenseColumn {
  if (column.kind === 'numeric')
    return { ...column, numbers: Float64Array.from(rows, (row) => column.numbers[row]) };
  return createSymbolicColumn(
    column.name,
    rows.map((row) => column.codes[row]),
    column.values,
  );
}

/** The dataset restricted to `features` and `rows`, which must be complete sentences. Dictionaries are unchanged. */
export function selectRows(data: Dataset, features: readonly number[], rows: Uint32Array): Dataset {
  return {
    rows: rows.length,
    columns: features.map((feature) => selectColumnRows(densifyColumn(data.columns[feature]), rows)),
    target: selectColumnRows(data.target, rows),
    sentences: data.sentences && findSentenceStarts(data, rows),
  };
}
