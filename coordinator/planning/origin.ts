// A run's source, and the files that it is to write. None of this affects its scores.
import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Source } from '../../shared/data/source.ts';
import type { Warning } from '../../shared/diagnostics/warnings.ts';
import { InputError } from '../../shared/errors.ts';
import type { Schema } from '../../shared/io/types.ts';
import { checkReducible } from '../../shared/io/writers/reduced.ts';
import { checkDestination } from './destination.ts';
import type { Experiment } from './experiment.ts';
import type { RunOptions } from './options.ts';

export interface Origin {
  /** The data file's path as the user gave it. `path` is its absolute, resolved form. */
  readonly source: string;
  readonly path?: string;
  readonly schema: Schema;
  /** Warnings about the data and the options. */
  readonly warnings: readonly Warning[];
  readonly guessedTarget?: true;
  /** The values of `--fold-column`, by fold. */
  readonly foldNames?: readonly string[];
  /** The arguments of the command line that started it. */
  readonly argv?: readonly string[];
  /** An absolute path for the final candidate's predictions. */
  readonly predictions?: string;
  /** For the predictions: each row that follows skipped rows, with its row number in the source file. */
  readonly gaps?: readonly (readonly [row: number, number: number])[];
  /** For `--out`: the absolute paths of the source table and of the output, and the source's `getFileStamp`. */
  readonly reduced?: { readonly from?: string; readonly stamp?: string; readonly to: string };
  /**
   * The experiment that the run is a stage of, and the stage's name. Resuming the run also runs the remaining stages.
   */
  readonly experiment?: Experiment;
  readonly stage?: string;
}

export function getFileStamp(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.size}@${stats.mtimeMs}`;
}

/** `path` is absent for a pipe and for rows in memory. */
export function locateSource(source: unknown): Pick<Origin, 'source' | 'path'> {
  if (typeof source !== 'string') return { source: '(rows in memory)' };
  return {
    source,
    path: statSync(source, { throwIfNoEntry: false })?.isFile() ? realpathSync(source) : undefined,
  };
}

export function findRowNumberGaps(rowNumbers: Uint32Array = new Uint32Array()): Origin['gaps'] {
  const gaps: [number, number][] = [];
  rowNumbers.forEach(
    (rowNumber, row) => rowNumber !== (rowNumbers[row - 1] ?? 0) + 1 && gaps.push([row, rowNumber]),
  );
  return gaps;
}

/** Checks the paths before any work is done. */
export async function planOutputs(
  source: Source,
  schema: Schema,
  options: RunOptions,
): Promise<Pick<Origin, 'predictions' | 'reduced'>> {
  const { predictions, out } = options;
  for (const path of [predictions, out])
    if (path !== undefined) await checkDestination(path, source, options);
  const outputs = { predictions: predictions && resolve(predictions) };
  if (out === undefined) return outputs;
  if (outputs.predictions === resolve(out))
    throw new InputError('--predictions and --out name the same file');
  checkReducible(schema, out);
  if (typeof source !== 'string') return { ...outputs, reduced: { to: resolve(out) } };
  if (!statSync(source).isFile())
    throw new InputError(
      '--out reads the table again after the search, so the table cannot come from a pipe',
    );
  return { ...outputs, reduced: { from: resolve(source), stamp: getFileStamp(source), to: resolve(out) } };
}
