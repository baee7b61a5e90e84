import type { SymbolicColumn } from '../../../shared/data/dataset.ts';
import type { RowSet } from '../design/rows.ts';

/** Keeps the weight of every row, and so of every class, non-zero in single precision. */
const MIN_RELATIVE_WEIGHT = 1e-12;

export interface EncodedLabels {
  /** The label codes that have training rows, by descending total weight and then by name. This order breaks ties. */
  readonly classes: Uint16Array;
  /** The row count and the total row weight of each of `classes`. */
  readonly rowCounts: Uint32Array;
  readonly classWeights: Float64Array;
  /** Per row, an index into `classes`. */
  readonly classIndices: Uint16Array;
  /** Per row, its weight divided by `meanWeight`. */
  readonly rowWeights?: Float32Array;
  readonly meanWeight: number;
}

export function encodeLabels({ codes, size, values }: SymbolicColumn, train: RowSet): EncodedLabels {
  const { rows, weights } = train;
  const weightByCode = new Float64Array(size);
  for (let position = 0; position < rows.length; position++)
    weightByCode[codes[rows[position]]] += train.getWeight(position);
  const classes = Uint16Array.from(weightByCode.keys())
    .filter((code) => weightByCode[code] > 0)
    .sort((a, b) => weightByCode[b] - weightByCode[a] || (values[a] < values[b] ? -1 : 1));
  const classIndexByCode = new Uint16Array(size);
  classes.forEach((code, classIndex) => (classIndexByCode[code] = classIndex));
  const classIndices = new Uint16Array(rows.length);
  const rowCounts = new Uint32Array(classes.length);
  for (let position = 0; position < rows.length; position++)
    rowCounts[(classIndices[position] = classIndexByCode[codes[rows[position]]])]++;
  const meanWeight = train.totalWeight / rows.length;
  return {
    classes,
    rowCounts,
    classWeights: Float64Array.from(classes, (code) => weightByCode[code]),
    classIndices,
    rowWeights:
      weights &&
      new Float32Array(rows.length).map((_, position) =>
        Math.max(weights[rows[position]] / meanWeight, MIN_RELATIVE_WEIGHT),
      ),
    meanWeight,
  };
}
