// Reports a failed command, as text, as an event or as JSON.
import { CommanderError } from 'commander';
import { FeatfarmError, InputError, InterruptedError, getErrorMessage } from '../shared/errors.ts';
import { EXIT_STATUS } from './exit-status.ts';
import { escapeControlCharacters, printEvent, printJson } from './format/output.ts';

/**
 * Prints the error and returns the exit status. The flags are read from `argv`, since parsing them may be what failed.
 */
export function reportFailure(thrown: unknown, argv: readonly string[] = process.argv): number {
  // Commander has printed its own message, or the help.
  const isPrinted = thrown instanceof CommanderError;
  if (isPrinted && thrown.exitCode === 0) return 0;
  const cause = isPrinted ? new InputError(thrown.message.replace(/^error: /, '')) : thrown;
  const error = {
    code: cause instanceof FeatfarmError ? cause.code : 'failure',
    message: getErrorMessage(cause),
    run: cause instanceof InterruptedError ? cause.run : undefined,
  };
  if (argv.includes('--events')) printEvent({ type: 'error', ...error });
  else if (!isPrinted)
    console.error(`featfarm: ${error.message.split('\n').map(escapeControlCharacters).join('\n')}`);
  if (argv.includes('--json') && process.stdout.writable) printJson({ error });
  if (!(cause instanceof FeatfarmError) && process.env.FEATFARM_LOG === 'debug') console.error(cause);
  if (cause instanceof InputError) return EXIT_STATUS.badInput;
  return cause instanceof InterruptedError ? EXIT_STATUS.interrupted : EXIT_STATUS.failure;
}
