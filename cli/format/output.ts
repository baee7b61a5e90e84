/** Writes a result to standard output. */
export function printLine(text: string): void {
  process.stdout.write(`${text}\n`);
}

/**
 * The version of all JSON output. It is incremented when a field is removed or changes its meaning, not when one is
 * added.
 */
export const JSON_VERSION = 1;

export function printJson(value: object): void {
  printLine(JSON.stringify({ version: JSON_VERSION, ...value }));
}

/** Writes one line of `--events`. */
export function printEvent<Event extends { readonly type: string }>(event: Event): void {
  process.stderr.write(`${JSON.stringify({ version: JSON_VERSION, ...event })}\n`);
}

/** Prevents user-supplied `text` from sending escape sequences to the terminal. */
export function escapeControlCharacters(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
