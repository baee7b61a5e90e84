// The gRPC handlers, which delegate to the scheduler.
import { status } from '@grpc/grpc-js';
import { randomUUID } from 'node:crypto';
import { Readable, type Writable } from 'node:stream';
import type { Log } from '../../shared/diagnostics/log.ts';
import { MAX_HASHES_PER_FETCH, MAX_TEXT_LENGTH } from '../../shared/protocol/limits.ts';
import type { FarmHandlers, WorkerMessage } from '../../shared/protocol/messages.ts';
import type { Scheduler } from './scheduler.ts';
import { assertProtocol, validateHello, ProtocolError } from './validation.ts';
import type { WorkerConnection } from './worker-connection.ts';

/** A stream buffers 16 messages, so this bounds the coordinator's memory per Fetch call. */
const CHUNK_BYTES = 256 * 1024;

type WorkCall = Parameters<FarmHandlers['Work']>[0];
type FetchCall = Parameters<FarmHandlers['Fetch']>[0];

/** Small blobs share a chunk and large ones span many. */
function* generateChunks(blobs: readonly Uint8Array[]): Generator<{ sizes: number[]; data: Buffer }> {
  let sizes = blobs.map((blob) => blob.length);
  let parts: Uint8Array[] = [];
  let remainingBytes = CHUNK_BYTES;
  for (const blob of blobs) {
    for (let offset = 0; offset < blob.length;) {
      const part = blob.subarray(offset, offset + remainingBytes);
      parts.push(part);
      offset += part.length;
      remainingBytes -= part.length;
      if (remainingBytes > 0) continue;
      yield { sizes, data: Buffer.concat(parts) };
      [sizes, parts, remainingBytes] = [[], [], CHUNK_BYTES];
    }
  }
  yield { sizes, data: Buffer.concat(parts) };
}

export class FarmService {
  private readonly id = randomUUID();
  private readonly calls = new Set<WorkCall>();
  private readonly scheduler: Scheduler;
  private readonly build: string;
  private readonly log: Log;

  constructor(scheduler: Scheduler, build: string, log: Log) {
    this.scheduler = scheduler;
    this.build = build;
    this.log = log;
  }

  readonly handlers: FarmHandlers = {
    Ping: (_, respond) => respond(null, { id: this.id, leaseSeconds: this.scheduler.leaseSeconds }),
    Work: (call: WorkCall) => this.handleWork(call),
    Fetch: (call: FetchCall) => this.handleFetch(call),
    Status: (_, respond) => respond(null, { build: this.build, ...this.scheduler.getStatus() }),
  };

  /** Ends every Work call. Unless `dismissed`, the workers keep trying to reconnect. */
  endCalls(dismissed: boolean): void {
    for (const call of this.calls) {
      if (dismissed) call.write({ dismissed });
      call.end();
    }
    this.calls.clear();
  }

  private handleWork(call: WorkCall): void {
    let worker: WorkerConnection | undefined;
    const endCall = (code: status, details: string): void => {
      if (!this.calls.delete(call)) return;
      const level = code === status.CANCELLED ? 'info' : 'warn';
      this.log[level]({ worker: worker?.name ?? call.getPeer(), reason: details }, 'A worker left');
      call.emit('error', { code, details });
      if (worker) this.scheduler.removeWorker(worker);
    };
    this.calls.add(call);
    call.on('data', (message: WorkerMessage) => {
      if (!this.calls.has(call)) return;
      try {
        if (worker) this.scheduler.handleMessage(worker, message);
        else worker = this.registerWorker(call, message.hello, endCall);
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        endCall(status.INVALID_ARGUMENT, error.message);
      }
    });
    for (const event of ['end', 'cancelled'])
      call.on(event, () => endCall(status.CANCELLED, 'The connection closed'));
  }

  private registerWorker(
    call: WorkCall,
    hello: WorkerMessage['hello'],
    endCall: (code: status, details: string) => void,
  ): WorkerConnection | undefined {
    assertProtocol(!!hello, 'the first message must contain hello');
    if (hello.build !== this.build) {
      const [name, workerBuild] = [hello.name, hello.build].map((text) => text.slice(0, MAX_TEXT_LENGTH));
      const mismatch = `The worker ${name} is ${workerBuild}, but the coordinator is ${this.build}`;
      endCall(status.FAILED_PRECONDITION, `${mismatch}. Install the same release on both`);
      return undefined;
    }
    validateHello(hello);
    this.log.info({ worker: hello.name, threads: hello.threads }, 'A worker joined');
    return this.scheduler.addWorker(hello, {
      send: (orders) => this.calls.has(call) && call.write(orders),
      drop: (reason) => endCall(status.ABORTED, reason),
      refuse: (reason) => endCall(status.FAILED_PRECONDITION, reason),
    });
  }

  private handleFetch(call: FetchCall): void {
    const { hashes } = call.request;
    const rejectCall = (code: status, details: string): void => void call.emit('error', { code, details });
    if (hashes.length > MAX_HASHES_PER_FETCH)
      return rejectCall(
        status.INVALID_ARGUMENT,
        `A request may contain at most ${MAX_HASHES_PER_FETCH} hashes`,
      );
    const blobs: Uint8Array[] = [];
    for (const hash of hashes) {
      const blob = this.scheduler.findBlob(hash);
      if (!blob) return rejectCall(status.NOT_FOUND, 'No open submission uses the requested blob');
      blobs.push(blob);
    }
    Readable.from(generateChunks(blobs), { highWaterMark: 1 }).pipe(call as Writable);
  }
}
