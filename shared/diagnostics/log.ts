type LogFunction = (fields: object, message: string) => void;

/** The part of pino's interface that featfarm uses, so any pino logger is assignable to it. */
export interface Log {
  readonly debug: LogFunction;
  readonly info: LogFunction;
  readonly warn: LogFunction;
  readonly error: LogFunction;
}

const discardEntry: LogFunction = () => undefined;

export const SILENT_LOG: Log = {
  debug: discardEntry,
  info: discardEntry,
  warn: discardEntry,
  error: discardEntry,
};
