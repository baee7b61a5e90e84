import { LRUCache } from 'lru-cache';
import { getLabels } from '../../../shared/data/dataset.ts';
import {
  copyEncodedColumn,
  Encoder,
  learnCoding,
  type Coding,
  type EncodedColumn,
} from '../design/coding.ts';
import { RowSet } from '../design/rows.ts';
import type { TrainTestSplit } from '../learner.ts';
import { encodeLabels, type EncodedLabels } from './labels.ts';

type SplitColumn = Readonly<Record<'train' | 'test', EncodedColumn>>;

/** Holds the columns that a step's candidates share, on ten folds of a corpus of 200,000 tokens. */
const CACHE_BYTES = 96 * 2 ** 20;
/** The size of the objects that wrap a column's arrays. On very small tables it exceeds that of the cells. */
const ENTRY_OVERHEAD_BYTES = 768;

/** A candidate with more columns would only thrash the cache, and produce as much garbage as it has cells. */
const MAX_CACHED_COLUMNS = 10_000;

export const encoder = new Encoder(Float32Array);

/** A candidate's columns, by their index in it. Each encoded column is valid until the next call. */
export interface CandidateColumns {
  /** Filled in by `getTrainColumn`, which must be called before `getTestColumn`. */
  readonly codings: readonly Coding[];
  readonly getTrainColumn: (index: number) => EncodedColumn;
  readonly getTestColumn: (index: number) => EncodedColumn;
}

function computeByteSize({ cells, positions }: EncodedColumn): number {
  return cells.byteLength + (positions?.byteLength ?? 0);
}

/** The encoded columns of all of a thread's splits. */
export class ColumnCache extends LRUCache<number, SplitColumn> {
  /** Each split reserves the next range of keys, one per column. */
  nextKey = 0;

  constructor() {
    super({
      maxSize: CACHE_BYTES,
      sizeCalculation: ({ train, test }) =>
        train.coding.byteLength + computeByteSize(train) + computeByteSize(test) + ENTRY_OVERHEAD_BYTES,
    });
  }
}

/** A split with its encoded labels and columns. A column is encoded again only if the cache has evicted it. */
export class PreparedSplit {
  readonly train: RowSet;
  readonly test: RowSet;
  readonly labels: EncodedLabels;
  private readonly firstKey: number;
  readonly split: TrainTestSplit;
  private readonly cache: ColumnCache;

  constructor(split: TrainTestSplit, cache: ColumnCache) {
    this.split = split;
    this.cache = cache;
    this.train = new RowSet(split.data, split.train);
    this.test = new RowSet(split.data, split.test);
    this.labels = encodeLabels(getLabels(split.data), this.train);
    this.firstKey = cache.nextKey;
    cache.nextKey += split.data.columns.length;
  }

  getColumns(features: readonly number[]): CandidateColumns {
    const { columns } = this.split.data;
    const codings: Coding[] = [];
    const testColumns: EncodedColumn[] = [];
    const encodeUncached = (index: number, rowSet: RowSet): EncodedColumn => {
      const column = columns[features[index]];
      return encoder.encode(column, (codings[index] ??= learnCoding(column, this.train)), rowSet);
    };
    if (features.length > MAX_CACHED_COLUMNS)
      return {
        codings,
        getTrainColumn: (index) => encodeUncached(index, this.train),
        getTestColumn: (index) => encodeUncached(index, this.test),
      };
    const getTrainColumn = (index: number): EncodedColumn => {
      const { train, test } = this.getColumn(features[index]);
      codings[index] = train.coding;
      testColumns[index] = test;
      return train;
    };
    return { codings, getTrainColumn, getTestColumn: (index) => testColumns[index] };
  }

  getColumn(feature: number): SplitColumn {
    let splitColumn = this.cache.get(this.firstKey + feature);
    if (!splitColumn) {
      const column = this.split.data.columns[feature];
      const coding = learnCoding(column, this.train);
      const train = copyEncodedColumn(encoder.encode(column, coding, this.train));
      splitColumn = { train, test: copyEncodedColumn(encoder.encode(column, coding, this.test)) };
      this.cache.set(this.firstKey + feature, splitColumn);
    }
    return splitColumn;
  }
}
