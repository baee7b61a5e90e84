// A Python process that runs python/adapter, and the protocol for talking to it.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { FeatfarmError } from '../../../shared/errors.ts';
import type { LearnerSource } from '../../../shared/learners/user/reference.ts';
import { MachineError } from '../../../shared/protocol/machine-error.ts';
import { resolvePackageFile } from '../../../shared/util/package-files.ts';

export type PythonSource = Extract<LearnerSource, { language: 'python' }> & { readonly python: string };

export interface Reply {
  readonly fingerprint?: string;
  readonly error?: string;
  /** The error might not happen on another machine. */
  readonly isMachineError?: boolean;
  readonly arrays: Readonly<Record<string, Float64Array | undefined>>;
}

/** The numerical libraries start a thread per core unless these are 1. */
const THREAD_VARIABLES = [
  'OMP_NUM_THREADS',
  'OPENBLAS_NUM_THREADS',
  'MKL_NUM_THREADS',
  'BLIS_NUM_THREADS',
  'VECLIB_MAXIMUM_THREADS',
  'NUMEXPR_NUM_THREADS',
  'NUMBA_NUM_THREADS',
  'LOKY_MAX_CPU_COUNT',
];

const REPLY_PREFIX_BYTES = 8;
const OUTPUT_TAIL_LENGTH = 300;

function createEnvironment(): NodeJS.ProcessEnv {
  const threadLimits = Object.fromEntries(THREAD_VARIABLES.map((name) => [name, '1']));
  // The order of a set of strings depends on the hash seed.
  return { ...process.env, ...threadLimits, PYTHONHASHSEED: '0', PYTHONUNBUFFERED: '1' };
}

/** Encodes the JSON's length, the JSON, and then the bytes of the typed arrays in `request`. */
function encodeRequest(request: object): Uint8Array[] {
  const arrays: Uint8Array[] = [];
  const json = JSON.stringify(request, (_, value: unknown) => {
    if (!ArrayBuffer.isView(value)) return value;
    arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    return {
      $array: value.constructor.name.replace('Array', '').toLowerCase(),
      byteLength: value.byteLength,
    };
  });
  const header = Buffer.from(json);
  return [new Uint8Array(Uint32Array.of(header.length).buffer), header, ...arrays];
}

function decodeReply(header: Buffer, body: Buffer): Reply {
  const reply = JSON.parse(header.toString()) as Omit<Reply, 'arrays'> & { arrays: Record<string, number> };
  const numbers = new Float64Array(new Uint8Array(body).buffer);
  let end = 0;
  const arrays = Object.entries(reply.arrays).map(([name, elementCount]) => [
    name,
    numbers.subarray(end, (end += elementCount)),
  ]);
  return { ...reply, arrays: Object.fromEntries(arrays) as Reply['arrays'] };
}

/**
 * The process exits when its stdin closes: on `close`, when this thread ends, or when this process dies for any reason.
 */
export class PythonProcess {
  private readonly channel: Socket;
  private readonly chunks: AsyncIterator<Buffer, undefined>;
  private pendingBytes = Buffer.alloc(0);
  private outputTail = '';
  /** Resolves, once the process has exited or failed to start, to an error that gives the reason. */
  private readonly exitError: Promise<Error>;
  readonly close: () => void;

  constructor(command: 'fingerprint' | 'serve', source: PythonSource, onOutput?: (text: string) => void) {
    const { python, module, attribute, name } = source;
    const child = spawn(python, [resolvePackageFile('python/adapter/start.py'), command, module, attribute], {
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      env: createEnvironment(),
      // Keeps Ctrl-C from reaching the child: featfarm handles it, and saves the run first.
      detached: true,
    });
    this.close = () => child.stdin.destroy();
    this.exitError = new Promise((resolve) => {
      child.on('error', ({ code }: NodeJS.ErrnoException) => {
        const message = `Cannot start ${python} (${code}). Give --python the path of a Python interpreter.`;
        resolve(new FeatfarmError(message, { code: 'missing-python' }));
      });
      child.on('close', (status, signal) => {
        const exitDescription = signal ? `was killed by ${signal}` : `exited with status ${status}`;
        const hint = signal === 'SIGKILL' ? ', perhaps for lack of memory' : '';
        const output = this.outputTail.trim() && `. It last printed: ${this.outputTail.trim()}`;
        resolve(new MachineError(`The Python process of ${name} ${exitDescription}${hint}${output}`));
      });
    });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        this.outputTail = (this.outputTail + text).slice(-OUTPUT_TAIL_LENGTH);
        onOutput?.(text);
      });
    }
    // A broken pipe means that the process has exited, which `exitError` reports in more detail.
    this.channel = (child.stdio[3] as Socket).on('error', () => undefined);
    this.chunks = this.channel[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  }

  private async readBytes(byteCount: number): Promise<Buffer> {
    const parts = [this.pendingBytes];
    for (let length = this.pendingBytes.length; length < byteCount;) {
      const chunk = (await this.chunks.next().catch(() => undefined))?.value;
      if (!chunk) throw await this.exitError;
      length += chunk.length;
      parts.push(chunk as Buffer<ArrayBuffer>);
    }
    const buffer = parts.length === 1 ? this.pendingBytes : Buffer.concat(parts);
    this.pendingBytes = buffer.subarray(byteCount);
    return buffer.subarray(0, byteCount);
  }

  /** The first reply is unsolicited, and contains the fingerprint. */
  async receiveReply(): Promise<Reply> {
    const [headerBytes, bodyBytes] = new Uint32Array(
      new Uint8Array(await this.readBytes(REPLY_PREFIX_BYTES)).buffer,
    );
    return decodeReply(await this.readBytes(headerBytes), await this.readBytes(bodyBytes));
  }

  sendRequest(request: object): Promise<Reply> {
    this.channel.cork();
    for (const part of encodeRequest(request)) this.channel.write(part);
    this.channel.uncork();
    return this.receiveReply();
  }
}
