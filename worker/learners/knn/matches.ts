import type { Column, Dataset } from '../../../shared/data/dataset.ts';
import { subtractSorted, type Batch } from '../../../shared/learners/knn/batches.ts';
import { getCodes } from './codes.ts';
import { getTargets, type Training } from './training.ts';

/** The weighted row count of each class that occurs in a set of training rows. */
export type ClassCounts = ReadonlyMap<number, number>;

/** Returns a cell's code or number. As keys of a Map, all missing values are equal, and so are both zeros. */
function getCellValue(column: Column, row: number): number {
  if (column.kind === 'symbolic') return column.codes[row];
  if (column.kind === 'numeric') return column.numbers[row];
  let [low, high] = [0, column.rows.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (column.rows[middle] < row) low = middle + 1;
    else high = middle;
  }
  return column.rows[low] === row ? column.numbers[low] : 0;
}

/** A node of a trie over the training rows: the rows that agree on a list of columns. Children are built on demand. */
export class TrieNode {
  private cachedClassCounts?: ClassCounts;
  /** Per additional column, the rows with each of its values. */
  private children?: Map<number, Map<number, TrieNode | number[]>>;
  private readonly training: Training;
  private readonly rows: ArrayLike<number>;

  constructor(training: Training, rows: ArrayLike<number> = training.train) {
    this.training = training;
    this.rows = rows;
  }

  get classCounts(): ClassCounts {
    return (this.cachedClassCounts ??= this.countClasses());
  }

  /** Returns the rows that also agree with `row` of `data` on `column`, if there are any. */
  findChild(column: number, data: Dataset, row: number): TrieNode | undefined {
    this.children ??= new Map();
    let childrenByValue = this.children.get(column);
    if (!childrenByValue)
      this.children.set(
        column,
        (childrenByValue = this.groupRowsByValue(this.training.data.columns[column])),
      );
    const value = getCellValue(data.columns[column], row);
    let child = childrenByValue.get(value);
    if (Array.isArray(child)) childrenByValue.set(value, (child = new TrieNode(this.training, child)));
    return child;
  }

  private groupRowsByValue(column: Column): Map<number, number[]> {
    const { rows } = this;
    const rowsByValue = new Map<number, number[]>();
    for (let index = 0; index < rows.length; index++) {
      const value = getCellValue(column, rows[index]);
      if (!rowsByValue.get(value)?.push(rows[index])) rowsByValue.set(value, [rows[index]]);
    }
    return rowsByValue;
  }

  private countClasses(): ClassCounts {
    const { rows } = this;
    const { classByRow, weights } = getTargets(this.training);
    const classCounts = new Map<number, number>();
    for (let index = 0; index < rows.length; index++) {
      const classIndex = classByRow[rows[index]];
      classCounts.set(classIndex, (classCounts.get(classIndex) ?? 0) + (weights ? weights[rows[index]] : 1));
    }
    return classCounts;
  }
}

/** Finds the training rows that are identical to a query, for each subset of a batch. */
export class ExactMatches {
  private readonly root: TrieNode;
  /** The columns that all subsets have, and each subset's remaining columns. */
  private columns?: { commonColumns: number[]; specificColumns: number[][] };
  /** The last query, and the rows that equal it in the common columns. */
  private lastQuery?: { data: Dataset; row: number; node?: TrieNode };
  private readonly training: Training;
  private readonly batch: Batch;

  constructor(training: Training, batch: Batch) {
    this.training = training;
    this.batch = batch;
    this.root = new TrieNode(training);
  }

  findClassCounts(subsetIndex: number, data: Dataset, row: number): ClassCounts | undefined {
    const { commonColumns, specificColumns } = (this.columns ??= this.orderColumns());
    const findChild = (node: TrieNode | undefined, column: number): TrieNode | undefined =>
      node?.findChild(column, data, row);
    if (this.lastQuery?.data !== data || this.lastQuery.row !== row) {
      this.lastQuery = { data, row, node: commonColumns.reduce(findChild, this.root) };
    }
    return specificColumns[subsetIndex].reduce(findChild, this.lastQuery.node)?.classCounts;
  }

  /** The columns with the highest cardinality go first, because they eliminate rows fastest. */
  private orderColumns(): { commonColumns: number[]; specificColumns: number[][] } {
    const { base, subsets } = this.batch;
    const removedColumns = new Set(subsets.flatMap(({ features }) => subtractSorted(base, features)));
    const commonColumns = base.filter((column) => !removedColumns.has(column));
    const cardinalities = new Map(
      base.map((column) => [column, getCodes(this.training.data.columns[column]).size]),
    );
    const sortByCardinality = (columns: number[]): number[] =>
      columns.toSorted((a, b) => cardinalities.get(b)! - cardinalities.get(a)!);
    return {
      commonColumns: sortByCardinality(commonColumns),
      specificColumns: subsets.map(({ features }) =>
        sortByCardinality(subtractSorted(features, commonColumns)),
      ),
    };
  }
}
