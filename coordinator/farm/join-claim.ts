// Prevents a second coordinator from overwriting the join file of a running one.
import { mkdirSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'node:tls';
import { InputError } from '../../shared/errors.ts';
import { CERTIFICATE_NAME, readJoinFile } from '../../shared/protocol/join-file.ts';
import { stripBrackets, parseAddress } from './addresses.ts';

const PROBE_TIMEOUT_MS = 2000;

/** A lock is held for little more than one probe, so an older lock was left by a killed process. */
const STALE_LOCK_TIMEOUT_MS = 3 * PROBE_TIMEOUT_MS;

/** A suspended or busy coordinator cannot complete the TLS handshake, but its kernel still accepts the connection. */
function isCoordinatorAlive(address: string, certificate: string): Promise<boolean> {
  const { host, port } = parseAddress('The join file', address);
  const socket = connect({ host: stripBrackets(host), port, ca: certificate, servername: CERTIFICATE_NAME });
  return new Promise<boolean>((resolve) => {
    socket.on('secureConnect', () => resolve(true)).on('error', () => resolve(false));
    socket.setTimeout(PROBE_TIMEOUT_MS, () => resolve(!socket.connecting));
  }).finally(() => socket.destroy());
}

/**
 * Uses `mkdir`, which is atomic on NFS too. If `path` cannot be created, the join file cannot be written either, so no
 * lock is needed.
 */
async function acquireLock(path: string): Promise<Disposable | undefined> {
  for (
    const startMs = performance.now();
    performance.now() - startMs < STALE_LOCK_TIMEOUT_MS;
    await sleep(20)
  ) {
    try {
      mkdirSync(path);
      break;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') return undefined;
    }
  }
  return { [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

/** Calls `publish`, which listens and writes `joinFile`. Throws instead if the coordinator in that file is alive. */
export async function claimJoinFile(joinFile: string, publish: () => Promise<void>): Promise<void> {
  using _lock = await acquireLock(`${joinFile}.featfarm-lock`);
  const previousJoinInfo = readJoinFile(joinFile);
  const addresses = previousJoinInfo && !previousJoinInfo.finishedAt ? previousJoinInfo.addresses : [];
  const probeResults = await Promise.all(
    addresses.map((address) => isCoordinatorAlive(address, previousJoinInfo!.certificate)),
  );
  if (probeResults.includes(true)) {
    throw new InputError(
      `The coordinator at ${addresses[probeResults.indexOf(true)]} is using ${joinFile}. Stop it, or choose another --join-file.`,
    );
  }
  await publish();
}
