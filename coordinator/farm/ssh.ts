// Supervises one worker per host, through the system's ssh. A worker exits when its stdin closes, so none outlives this
// process, however it terminates.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../../shared/diagnostics/log.ts';
import { FeatfarmError } from '../../shared/errors.ts';
import { MAX_TEXT_LENGTH } from '../../shared/protocol/limits.ts';
import { GREETING_PREFIX, readLine, type TunnelInfo } from '../../shared/protocol/tunnel.ts';
import { SSH_ERROR_STATUS, buildSshArguments, suggestStartupRemedy } from './ssh-command.ts';

/** The backoff delays before successive restarts of a lost worker. Their sum exceeds a reboot. */
const RESTART_DELAYS_SECONDS = [0.2, 1, 2, 4, 8, 15, 30, 60, 60, 120, 300];

/** A session that lasts longer resets the backoff. */
const MIN_STABLE_SESSION_MS = 5000;

/** How long ssh has to exit before SIGKILL, and how long its output may arrive after it exits. */
const GRACE_PERIOD_MS = 1000;

/** The statuses with which featfarm exits after printing an error that would recur on a restart. */
const FATAL_EXIT_STATUSES: (number | null)[] = [1, 2];

export interface SshSessionOptions extends Omit<TunnelInfo, 'name'> {
  readonly build: string;
  /** The coordinator's loopback port. */
  readonly port: number;
  readonly workerFlags: readonly string[];
}

interface SessionResult {
  /** Whether the worker sent its greeting. */
  readonly hasStarted: boolean;
  readonly reason: string;
  /** Whether a retry would fail in the same way. */
  readonly isPermanent: boolean;
}

/** Returns featfarm's error message if `stderr` has one, or else the last line that is not a JSON log record. */
function extractErrorMessage(stderr: string): string {
  const lines = stderr.split(/\r?\n/).filter((line) => line.trim() && !line.startsWith('{'));
  const errorLineIndex = lines.findLastIndex((line) => line.startsWith('featfarm: '));
  return lines
    .slice(errorLineIndex)
    .join(' ')
    .replace(/^featfarm: |\.$/g, '')
    .slice(0, MAX_TEXT_LENGTH);
}

/** Runs one ssh process until it exits. */
async function runSession(
  host: string,
  options: SshSessionOptions,
  signal: AbortSignal,
): Promise<SessionResult> {
  // Detached, ssh does not receive the terminal's SIGINT, on which this process saves its results.
  const ssh = spawn('ssh', buildSshArguments(host, options.workerFlags), {
    detached: true,
    windowsHide: true,
  });
  let stderr = '';
  ssh.stderr.on('data', (bytes: Buffer) => (stderr = stderr.slice(-8 * MAX_TEXT_LENGTH) + bytes.toString()));
  ssh.stdin.on('error', () => undefined);
  const runAfterGracePeriod = (action: () => void): void => void setTimeout(action, GRACE_PERIOD_MS).unref();
  // A ControlPersist master process may keep these streams open after ssh exits.
  ssh.on('exit', () =>
    runAfterGracePeriod(() => [ssh.stdout, ssh.stderr].forEach((stream) => stream.destroy())),
  );
  const exited = new Promise<number | null | Error>((resolve) =>
    ssh.on('close', resolve).on('error', resolve),
  );
  let workerBuild: string | undefined = undefined;
  const closeSession = (): void => {
    ssh.stdin.end();
    ssh.stdout.resume();
    if (workerBuild === undefined) ssh.kill();
    else runAfterGracePeriod(() => ssh.kill('SIGKILL'));
  };
  signal.addEventListener('abort', closeSession);

  workerBuild = await readLine(ssh.stdout, GREETING_PREFIX);
  if (workerBuild === options.build) {
    const { token, certificate, leaseSeconds } = options;
    ssh.stdin.write(
      `${JSON.stringify({ name: host, token, certificate, leaseSeconds } satisfies TunnelInfo)}\n`,
    );
    const socket = connect({ host: '127.0.0.1', port: options.port, noDelay: true });
    socket.on('error', () => undefined).on('close', closeSession);
    ssh.stdout.pipe(socket).pipe(ssh.stdin);
    void exited.then(() => socket.destroy());
  } else if (workerBuild !== undefined) closeSession();
  const status = await exited;
  signal.removeEventListener('abort', closeSession);

  const hasStarted = workerBuild !== undefined;
  if (status instanceof Error)
    return { hasStarted, isPermanent: true, reason: `Cannot run ssh: ${status.message}` };
  if (hasStarted && workerBuild !== options.build)
    return {
      hasStarted,
      isPermanent: true,
      reason: `The host runs ${workerBuild}. Install ${options.build} there`,
    };
  const errorMessage = extractErrorMessage(stderr) || 'The connection ended';
  if (hasStarted)
    return { hasStarted, isPermanent: FATAL_EXIT_STATUSES.includes(status), reason: errorMessage };
  const reason = `${errorMessage}. ${suggestStartupRemedy(host, status, options.build)}`;
  return { hasStarted, isPermanent: status !== SSH_ERROR_STATUS && status !== null, reason };
}

/** Resolves with the reason once the host has failed permanently, or with undefined once `signal` aborts. */
async function superviseHost(
  host: string,
  options: SshSessionOptions,
  signal: AbortSignal,
  log: Log,
): Promise<string | undefined> {
  // A host whose worker never started is not retried: it is more likely mistyped than down.
  for (let remainingDelays: number[] | undefined; !signal.aborted;) {
    const startMs = performance.now();
    const { hasStarted, isPermanent, reason } = await runSession(host, options, signal);
    if (signal.aborted) break;
    if (hasStarted && (!remainingDelays || performance.now() - startMs > MIN_STABLE_SESSION_MS))
      remainingDelays = [...RESTART_DELAYS_SECONDS];
    const delaySeconds = isPermanent ? undefined : remainingDelays?.shift();
    if (delaySeconds === undefined) {
      log.warn({ host, problem: reason }, 'Continuing without a failed host');
      return `${host}: ${reason}`;
    }
    if (hasStarted) log.warn({ host, problem: reason }, 'Restarting the worker on a host');
    await sleep(delaySeconds * 1000, undefined, { signal }).catch(() => undefined);
  }
  return undefined;
}

/** Resolves when every ssh process has exited: with an error if all hosts failed before `signal` aborted. */
export async function superviseHosts(
  hosts: readonly string[],
  options: SshSessionOptions,
  signal: AbortSignal,
  log: Log,
): Promise<FeatfarmError | undefined> {
  const failures = await Promise.all(
    [...new Set(hosts)].map((host) => superviseHost(host, options, signal, log)),
  );
  if (failures.includes(undefined)) return undefined;
  return new FeatfarmError(`The workers on all --ssh hosts have failed.\n  ${failures.join('\n  ')}`);
}
