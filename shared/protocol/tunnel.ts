// A worker started with `--join -` connects to its coordinator through its stdin and stdout, which ssh forwards. The
// worker writes a greeting line, the coordinator replies with a line of `TunnelInfo` as JSON, and all further bytes are
// one TLS connection. The two ends alternate, so neither reads past the end of a line.
import type { Readable } from 'node:stream';
import type { JoinInfo } from './join-file.ts';

/** The --join value that selects the tunnel instead of a join file. */
export const TUNNEL_JOIN_PATH = '-';

/** Followed by the worker's release. Any preceding output of a login script is skipped. */
export const GREETING_PREFIX = 'featfarm-tunnel-1 ';

export interface TunnelInfo extends Pick<JoinInfo, 'token' | 'certificate'> {
  /** The name under which the worker registers. */
  readonly name: string;
  readonly leaseSeconds: number;
}

const MAX_LINE_LENGTH = 65_536;

/** Returns the rest of the line after `prefix`, or undefined if `stream` ends first. The stream is left paused. */
export function readLine(stream: Readable, prefix = ''): Promise<string | undefined> {
  return new Promise((resolve) => {
    let text = '';
    const onData = (bytes: Buffer): void => {
      text = text.slice(-MAX_LINE_LENGTH) + bytes.toString();
      const start = text.indexOf(prefix);
      const end = start < 0 ? -1 : text.indexOf('\n', start);
      if (end < 0) return;
      stream.off('data', onData).pause();
      resolve(text.slice(start + prefix.length, end));
    };
    stream.on('data', onData);
    for (const event of ['end', 'close', 'error']) stream.on(event, () => resolve(undefined));
  });
}
