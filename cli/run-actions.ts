// The actions of the commands that compute: each calls a library function with a progress display, and prints its
// result.
import { InputError } from '../shared/errors.ts';
import type { CommandOptions } from '../shared/options/index.ts';
import { SCORING_COMMANDS } from '../shared/options/option.ts';
import type { OutputOptions } from './flags.ts';
import { formatExperiment } from './format/experiment.ts';
import { escapeControlCharacters, printJson, printLine } from './format/output.ts';
import { formatResult } from './format/result.ts';
import { runWithProgress } from './run-with-progress.ts';

import * as runs from '../api/runs.ts';
import * as training from '../api/train.ts';

type RunOutputOptions = OutputOptions & { readonly events?: boolean };

const argv = process.argv.slice(2);

function printResult(result: runs.ResumeResult, { json }: RunOutputOptions): void {
  if (json) printJson(result);
  else printLine(result.experiment ? formatExperiment(result.experiment) : formatResult(result));
}

export async function startRun(
  command: (typeof SCORING_COMMANDS)[number],
  data: string,
  options: CommandOptions<'select'>,
  output: RunOutputOptions,
): Promise<void> {
  printResult(
    await runWithProgress({ ...(options as runs.SelectOptions), argv }, output, (progressOptions) =>
      runs[command](data, progressOptions),
    ),
    output,
  );
}

export async function resumeRun(options: CommandOptions<'resume'>, output: RunOutputOptions): Promise<void> {
  printResult(await runWithProgress(options, output, runs.resume), output);
}

export async function runExperiment(
  file: string,
  options: CommandOptions<'experiment'>,
  output: RunOutputOptions,
): Promise<void> {
  const result = await runWithProgress({ ...options, argv }, output, (progressOptions) =>
    runs.experiment(file, progressOptions),
  );
  if (output.json) printJson(result);
  else printLine(formatExperiment(result));
}

export async function trainModel(
  data: string,
  options: CommandOptions<'train'>,
  output: RunOutputOptions,
): Promise<void> {
  const { model } = options;
  if (model === undefined) throw new InputError('train requires --model FILE, the output path');
  const { summary } = await runWithProgress(options, output, (progressOptions) =>
    training.train(data, progressOptions),
  );
  if (output.json) return printJson({ model, ...summary });
  const { learner, rows, features, rules } = summary;
  if (rules) console.error(escapeControlCharacters(`Rules kept: ${rules.join(', ') || 'none'}`));
  console.error(`Wrote ${model}: ${learner}, trained on ${rows} rows of ${features.length} features`);
}
