// Builds the ssh command that starts a worker on a host, and interprets its exit status.
import { dirname } from 'node:path';
import { InputError } from '../../shared/errors.ts';
import { TUNNEL_JOIN_PATH } from '../../shared/protocol/tunnel.ts';
import { formatCommand, quoteValue } from '../../shared/text/format.ts';

/** ssh may pass parts of a destination to a shell, in a ProxyCommand, so shell metacharacters are rejected. */
const DESTINATION_PATTERN =
  /^(ssh:\/\/)?(\w[\w.-]*@)*(\w[\w.-]*|\[[\da-f:.]+\]|[\da-f.]*:[\da-f.]*:[\da-f:.]*)(:\d+)?$/i;

const SSH_OPTIONS = [
  // The user could not respond to prompts from several hosts at once, repeated at each restart.
  'BatchMode=yes',
  'ConnectTimeout=20',
  // These override configuration that is meant for the user's interactive sessions.
  'ClearAllForwardings=yes',
  'RemoteCommand=none',
];

/** The exit status of ssh for its own errors, and of a shell for a missing command. */
export const SSH_ERROR_STATUS = 255;
const COMMAND_NOT_FOUND_STATUS = 127;

export function checkHost(host: string): void {
  if (!DESTINATION_PATTERN.test(host))
    throw new InputError(`--ssh needs hosts such as node1, me@node1 or node1:2222, not ${quoteValue(host)}`);
}

/** `workerFlags` specify the user's learners, which a worker accepts only from its own command line. */
export function buildSshArguments(host: string, workerFlags: readonly string[]): string[] {
  const directory = formatCommand([process.cwd()]);
  // Without `--wait=0`, a release without tunnel support would wait for a join file named "-".
  const workerCommand = [
    process.env.FEATFARM ?? 'featfarm',
    'worker',
    `--join=${TUNNEL_JOIN_PATH}`,
    '--wait=0',
    ...workerFlags,
  ];
  const script = [
    // A non-interactive shell lacks the PATH entries of nvm or conda.
    `PATH=$PATH:${formatCommand([dirname(process.execPath)])}`,
    // Learner paths resolve against the coordinator's working directory, if the user owns that path on the host too.
    ...(workerFlags.length > 0 ? [`test -O ${directory} && cd ${directory}`] : []),
    `exec ${formatCommand(workerCommand)}`,
  ];
  const hasPort = /^[^:]+:\d+$|\]/.test(host) && !host.startsWith('ssh://');
  // The login shell may be csh or fish, which share only their quoting rules with sh.
  const command = formatCommand(['exec', 'sh', '-c', script.join('; ')]);
  return [
    '-T',
    ...SSH_OPTIONS.flatMap((option) => ['-o', option]),
    '--',
    hasPort ? `ssh://${host}` : host,
    command,
  ];
}

/** Returns the remedy for a session that exited with `status` before the worker sent its handshake. */
export function suggestStartupRemedy(host: string, status: number | null, build: string): string {
  if (status === SSH_ERROR_STATUS) return 'Check that ssh connects to it non-interactively';
  if (status === COMMAND_NOT_FOUND_STATUS)
    return `Install ${build} on ${host}, or set FEATFARM to its path there`;
  return `Check that ${host} has ${build} and the learner's dependencies installed`;
}
