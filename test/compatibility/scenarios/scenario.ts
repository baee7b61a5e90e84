import type * as Library from '../../../api/index.ts';

/** What a release is made to write. Command lines omit `featfarm`, and are split at spaces. */
export interface Scenario {
  /** The library's entry point, relative to the release's checkout. */
  readonly libraryPath: string;
  /** The contents of the input files, by file name. Two are experiments: `finished.yaml` and `interrupted.yaml`. */
  readonly files: Record<string, string>;
  /** The command lines of the runs that finish. The one named `search` selects from the columns `n0`, `n1`, `c0`, …. */
  readonly finished: Record<string, string>;
  /** The library calls that are interrupted. Each must pass `options` on. The one named `search` is left as if killed. */
  readonly interrupted: Record<string, (library: typeof Library, options: object) => Promise<unknown>>;
  /** Per model, the arguments of `train` and the file to predict. */
  readonly models: Record<string, readonly [trainArguments: string, input: string]>;
}

/** The header of `csv`, and its data rows from index `start` up to `end`. */
export function sliceRows(csv: string, start: number, end = Infinity): string {
  return csv
    .split('\n')
    .filter((_, lineIndex) => lineIndex === 0 || (lineIndex > start && lineIndex <= end))
    .join('\n');
}

export function toDecimalCommas(csv: string): string {
  return csv.replaceAll(',', ';').replaceAll('.', ',');
}

/** The first 58 tokens of `corpus`, as plain text. */
export function toPlainText(corpus: string): string {
  const lines = corpus.split('\n').slice(2, 60);
  return `${lines.map((line) => line.split(' ')[0]).join(' ')}\n`;
}

/** The first 30 distinct capitalised words of `corpus`, one per line. */
export function toWordList(corpus: string): string {
  return [...new Set(corpus.match(/^[A-Z]\w+/gm))].slice(0, 30).join('\n');
}
