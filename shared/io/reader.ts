// The interface that a file format implements. registry.ts lists the readers.
import type { Input } from './input/input.ts';
import type { Table, TableOptions } from './tables/table.ts';
import type { CorpusSchema, MatchOptions, LoadedDataset, MatchedDataset, ReadOptions } from './types.ts';

/** A file, with enough of its start to detect its format. */
export interface FileSample {
  readonly input: Input;
  /** The first bytes after decompression, one character per byte. */
  readonly magic: string;
  /** The first few hundred lines; empty if the format is binary. */
  readonly lines: readonly string[];
}

export interface FileFormat {
  /** The value of `--format` that selects this reader. */
  readonly format: string;
  /** The format is detected from `magic` alone, before the file is decoded as text. */
  readonly isBinary?: true;
  /** The detection rule and its description. Without a rule, only `--format` selects the reader. */
  readonly rule?: { readonly reason: string; matches(file: FileSample): boolean };
}

export interface TableReader extends FileFormat {
  readonly kind: 'table';
  open(file: FileSample, options: TableOptions): Promise<Table>;
}

export interface CorpusReader extends FileFormat {
  readonly kind: 'corpus';
  load(file: FileSample, options: ReadOptions): Promise<LoadedDataset>;
  loadWithSchema(file: FileSample, schema: CorpusSchema, options: MatchOptions): Promise<MatchedDataset>;
}

export type Reader = TableReader | CorpusReader;
