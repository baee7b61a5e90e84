/** A stable identifier of a failure's cause, for programs. docs/library.md lists the codes. */
export type ErrorCode =
  'failure' | 'bad-input' | 'interrupted' | 'missing-python' | 'missing-package' | 'learner-not-named';

export interface ErrorDetails extends ErrorOptions {
  readonly code?: ErrorCode;
}

/** A failure that the message explains in full. The command line prints it without a stack trace. */
export class FeatfarmError extends Error {
  override readonly name: string = 'FeatfarmError';
  readonly code: ErrorCode;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, details);
    this.code = details.code ?? 'failure';
  }
}

/** Invalid usage or input, which the user can correct. The command line exits with status 2. */
export class InputError extends FeatfarmError {
  override readonly name: string = 'InputError';

  constructor(message: string, details?: ErrorDetails) {
    super(message, { code: 'bad-input', ...details });
  }

  /** An error at a 1-based `line` of `file`. */
  static atLine(file: string, line: number, description: string): InputError {
    return new InputError(`${file}:${line}: ${description}`);
  }
}

/** The caller aborted a run. Everything computed so far is stored, and `run` can be resumed. */
export class InterruptedError extends FeatfarmError {
  override readonly name: string = 'InterruptedError';
  readonly run?: string;

  constructor(run?: string) {
    super(run === undefined ? 'Interrupted' : `Run ${run} was interrupted; its results so far are saved`, {
      code: 'interrupted',
    });
    this.run = run;
  }
}

/** The message of anything thrown. */
export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
