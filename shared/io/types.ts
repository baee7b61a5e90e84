import type { Dataset } from '../data/dataset.ts';
import type { Warning } from '../diagnostics/warnings.ts';
import type { FeatureSettings } from '../features/template.ts';
import type { GroupOptions } from '../options/option.ts';
import type { READING_OPTIONS } from '../options/reading.ts';

export type ColumnKind = 'numeric' | 'symbolic';
export type DecimalMark = '.' | ',';

/** How a text file separates its cells. A space `delimiter` matches any run of spaces and tabs. */
export interface Dialect {
  readonly delimiter: string;
  /** False for TiMBL's formats, where a quotation mark is an ordinary character. */
  readonly quotes: boolean;
}

/** How to read a source as a dataset. JSON-serializable. Lists of columns may contain globs. */
export type ReadOptions = GroupOptions<typeof READING_OPTIONS> & {
  /** `regression` or `classification` sets the type of a table's target. Other tasks do not affect reading. */
  task?: string;
};

/** The format options of one file. Omitted options are detected from the file. */
export type FileOptions = GroupOptions<typeof READING_OPTIONS, 'predict'>;

export interface CorpusSchema extends FeatureSettings {
  readonly kind: 'corpus';
  /** The names of all of the file's columns, in order. */
  readonly columns: readonly string[];
  readonly layout: {
    /** The first column numbers the tokens. */
    readonly numbered: boolean;
    /** The source of the column names. */
    readonly names: 'file' | 'given' | 'position';
    /** Other files keep their token-number column, and any language prefix of their words. */
    readonly verbatim?: true;
  };
  readonly target: string;
  readonly classes: readonly string[];
  readonly tagNames?: readonly string[];
}

export interface TableFeature {
  readonly name: string;
  readonly kind: ColumnKind;
  /** The categories, for counting unseen values and normalizing numbers such as `3.0` to their training spelling. */
  readonly values?: readonly string[];
  /** Numeric-looking categories in other files keep their spelling. */
  readonly verbatim?: true;
  /** The decimal mark, if it differs from `layout.decimal`. */
  readonly decimal?: DecimalMark;
}

export interface TableSchema {
  readonly kind: 'table';
  /** The names of all of the file's columns, in order; also assumed for a file without a header. */
  readonly columns: readonly string[];
  readonly target: string;
  /** Absent for classification. */
  readonly task?: 'regression';
  /** Empty for regression. */
  readonly classes: readonly string[];
  readonly features: readonly TableFeature[];
  /** The columns of `--weight` and `--time`. */
  readonly weight?: string;
  readonly time?: string;
  readonly missing: readonly string[];
  /** The user's options for the training file, used to read that file again. */
  readonly file: FileOptions;
  /** The detected layout of the training file: the default for test and prediction files. */
  readonly layout: {
    readonly decimal?: DecimalMark;
    readonly dialect?: Dialect;
    readonly sheet?: string;
    /** The names that `columns` replaced. */
    readonly header?: readonly string[];
  };
}

/** Everything needed to read other data like the training data. Stored as JSON in runs and model files. */
export type Schema = CorpusSchema | TableSchema;

export interface LoadedDataset {
  readonly data: Dataset;
  readonly schema: Schema;
  /** For example, about an identifier column or a class with one row. */
  readonly warnings: Warning[];
  /** A few lines that describe how the data was interpreted. */
  readonly summary: string[];
  /** Present if the user specified no target, so that it was inferred. */
  readonly guessedTarget?: true;
  /** Per row of `data`, its 1-based number among the source's data rows; absent if no row was dropped. */
  readonly rowNumbers?: Uint32Array;
  /** Per fold of `data.folds`, its value in the fold column. */
  readonly foldNames?: readonly string[];
}

export interface MatchOptions extends FileOptions {
  /** Exact names. Only these features are computed or required; they are returned in the schema's order. */
  features?: readonly string[];
  /** Reject a source that lacks a label for any row. */
  labelled?: boolean;
}

/** Additional output columns. */
export interface ExtraColumns {
  readonly names: readonly string[];
  getCells(row: number): string[];
}

export interface MatchedDataset {
  /**
   * Has separate dictionaries; see `recodeColumn` and `concatDatasets`. Without a target column, all labels are `?`
   * (classification) or 0 (regression).
   */
  readonly data: Dataset;
  /** For example, per-column counts of values that the training data lacks. */
  readonly warnings: Warning[];
  /** As in `LoadedDataset`. */
  readonly rowNumbers?: Uint32Array;
  /** The source as text chunks, with `extraColumns` appended and then a column `name` of `cells`, one per row. */
  appendColumn(name: string, cells: readonly string[], extraColumns?: ExtraColumns): AsyncIterable<string>;
}
