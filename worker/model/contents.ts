import type { TokenStyle } from '../../shared/io/corpora/plain-text/style.ts';
import type { Schema } from '../../shared/io/types.ts';
import type { Annotator } from './annotators.ts';
import type { ModelStep } from './chain.ts';

/** The serialized form of a model. Its keys are part of the file format. */
export interface ModelContents {
  /** The version of featfarm that trained the model. */
  readonly featfarm: string;
  readonly rows: number;
  readonly schema: Schema;
  /** The features that the steps need from the input. */
  readonly inputs: readonly string[];
  readonly steps: readonly ModelStep[];
  /** For a corpus: the data needed to tag plain text. */
  readonly tagger?: { readonly style: TokenStyle; readonly annotators: readonly Annotator[] };
}
