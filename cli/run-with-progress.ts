// Wraps a long computation with a progress display, signal handling and a hint on how to resume.
import type { SessionOptions } from '../api/session.ts';
import { isUserLearner } from '../api/user-learner.ts';
import { InterruptedError } from '../shared/errors.ts';
import { listCommandOptions } from '../shared/options/index.ts';
import { formatCommand, formatList } from '../shared/text/format.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { openDisplay } from './format/progress.ts';

type ProgressOptions = Required<Pick<SessionOptions, 'signal' | 'onProgress' | 'log'>>;

/** A run keeps its budget, and passing these options to `resume` would set a new one. */
const BUDGET_OPTIONS = ['accept', 'maxSeconds', 'maxEvaluations'];

/**
 * A resumed run has its stored options, but the farm, store and user-learner flags must be repeated.
 */
function formatResumeCommand(run: string, options: Readonly<Record<string, unknown>>): string {
  const repeatedOptions = listCommandOptions('resume').filter(
    ({ name, only }) => !only && options[name] !== undefined && !BUDGET_OPTIONS.includes(name),
  );
  const flags = repeatedOptions.flatMap(({ name, flag, kind }) => {
    const value = options[name] as string | string[];
    if (name === 'learner')
      return [value].flat().flatMap((learner) => (isUserLearner(learner) ? [flag, learner] : []));
    return kind.placeholder ? [flag, kind.isList ? formatList(value as string[]) : String(value)] : flag;
  });
  return formatCommand(['featfarm', 'resume', run, ...flags]);
}

/** Shows the progress of `compute`. The first SIGINT or SIGTERM saves and stops it; a second exits immediately. */
export async function runWithProgress<Options extends SessionOptions, Result>(
  options: Options,
  { events }: { readonly events?: boolean },
  compute: (options: Options & ProgressOptions) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  let [hasStarted, hasBestSubset] = [false, false];
  const onSignal = (): void => {
    // Until a run is in the store there is nothing to save.
    if (controller.signal.aborted || !hasStarted) process.exit(EXIT_STATUS.interrupted);
    controller.abort();
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  // The process that was reading the events has closed the pipe.
  if (events) process.stderr.once('error', () => controller.abort());
  const display = openDisplay(events);
  const onProgress: ProgressOptions['onProgress'] = (event) => {
    hasStarted ||= event.type === 'start';
    hasBestSubset ||= event.type === 'step' && event.step.action !== 'round';
    display.onProgress(event);
  };
  try {
    return await compute({ ...options, signal: controller.signal, log: display.log, onProgress });
  } catch (error) {
    if (error instanceof InterruptedError && error.run) {
      const command = formatResumeCommand(error.run, options);
      const acceptHint = hasBestSubset ? `\nOr accept the best subset so far: ${command} --accept` : '';
      error.message += `. Continue with: ${command}${acceptHint}`;
    }
    throw error;
  } finally {
    display.close();
  }
}
