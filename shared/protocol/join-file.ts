import { readFileSync } from 'node:fs';
import { getErrorMessage, InputError } from '../errors.ts';

/** The name in every coordinator's certificate. Workers pin one certificate, whatever the hostname. */
export const CERTIFICATE_NAME = 'featfarm';

export const JOIN_FORMAT = 'featfarm-join-1';

/** The contents of a join file. */
export interface JoinInfo {
  /** HOST:PORT for each address of the coordinator. */
  readonly addresses: readonly string[];
  readonly token: string;
  /** The coordinator's certificate, PEM-encoded. */
  readonly certificate: string;
  /** When the run finished, for workers that were disconnected at that time. */
  readonly finishedAt?: string;
}

/**
 * Returns the fields of the JSON file at `path`, which must have the given `format`, or undefined if it does not exist.
 * Errors never quote the contents, which are secret.
 */
export function readSecretFile(
  path: string,
  format: string,
  isValid: (fields: Record<string, unknown>) => boolean,
): object | undefined {
  try {
    const fields = JSON.parse(readFileSync(path, 'utf8')) as Record<string, unknown> | null;
    if (fields?.format === format && isValid(fields)) return fields;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    if (!(error instanceof SyntaxError))
      throw new InputError(`Cannot read ${path}: ${getErrorMessage(error)}`);
  }
  throw new InputError(`${path} exists, but is not a ${format} file`);
}

/** Whether the fields include a `certificate`, and a `token` that is a valid header value. */
export function hasCredentials({ token, certificate }: Record<string, unknown>): boolean {
  return typeof token === 'string' && /^[!-~]+$/.test(token) && typeof certificate === 'string';
}

export function readJoinFile(path: string): JoinInfo | undefined {
  return readSecretFile(
    path,
    JOIN_FORMAT,
    ({ addresses, ...otherFields }) =>
      hasCredentials(otherFields) &&
      Array.isArray(addresses) &&
      addresses.length > 0 &&
      addresses.every((address) => typeof address === 'string'),
  ) as JoinInfo | undefined;
}
