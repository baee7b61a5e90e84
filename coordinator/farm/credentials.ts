// Persists a coordinator's identity: the join file for workers, and a key file that only the coordinator reads.

import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../shared/errors.ts';
import { writeSecret } from '../../shared/io/output/atomic.ts';
import {
  hasCredentials,
  JOIN_FORMAT,
  readJoinFile,
  readSecretFile,
  type JoinInfo,
} from '../../shared/protocol/join-file.ts';
import { createIdentity, type Identity } from './identity.ts';

const KEY_FORMAT = 'featfarm-key-1';

export interface Credentials extends Identity {
  /** The --advertise address of `featfarm credentials`. */
  readonly advertise?: string;
}

export function getKeyFilePath(joinFile: string): string {
  return `${joinFile}.key`;
}

/**
 * A mounted Kubernetes Secret is owned by root and group-readable. Any other file must be accessible to its owner only.
 */
function isPrivate(path: string): boolean {
  const currentUid = process.getuid?.();
  const { uid, mode } = statSync(path);
  return (
    currentUid === undefined ||
    (uid === currentUid ? (mode & 0o077) === 0 : uid === 0 && (mode & 0o007) === 0)
  );
}

function readKeyFile(path: string): Credentials | undefined {
  const storedCredentials = readSecretFile(
    path,
    KEY_FORMAT,
    (fields) => hasCredentials(fields) && typeof fields.key === 'string',
  );
  if (storedCredentials && !isPrivate(path)) {
    throw new InputError(
      `Other users can read ${path}, or own it. Delete it to generate new credentials, or chmod 600 it.`,
    );
  }
  return storedCredentials as Credentials | undefined;
}

/** Loads the key file of `joinFile`, or creates it if it does not exist. `advertise` is stored in it. */
export async function loadOrCreateCredentials(joinFile: string, advertise?: string): Promise<Credentials> {
  // Throws before anything is written if `joinFile` exists and is not a join file.
  readJoinFile(joinFile);
  const storedCredentials = readKeyFile(getKeyFilePath(joinFile));
  if (storedCredentials && (advertise === undefined || advertise === storedCredentials.advertise))
    return storedCredentials;
  const credentials = { ...(storedCredentials ?? (await createIdentity())), advertise };
  await writeSecret(getKeyFilePath(joinFile), `${JSON.stringify({ format: KEY_FORMAT, ...credentials })}\n`);
  return credentials;
}

/** Writes `joinFile` unless its contents are unchanged, because a pre-generated file may be read-only. */
export async function writeJoinFile(joinFile: string, joinInfo: JoinInfo): Promise<void> {
  const fields = { format: JOIN_FORMAT, ...joinInfo };
  const storedJoinInfo = readJoinFile(joinFile);
  if (storedJoinInfo && isDeepStrictEqual(storedJoinInfo, fields) && isPrivate(joinFile)) return;
  await writeSecret(joinFile, `${JSON.stringify(fields)}\n`);
}
