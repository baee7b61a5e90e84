import { connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';
import { startListening } from '../../coordinator/farm/addresses.ts';

/** A TCP proxy between workers and a coordinator, both on loopback. */
export class FaultInjectingProxy {
  /** The coordinator's port, while it listens. */
  targetPort?: number;
  /** Flips a bit once this many more bytes have been sent to workers. */
  bytesUntilCorruption = Infinity;
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (worker) => this.relayConnection(worker));

  /** Returns the port for workers to dial. */
  start(): Promise<number> {
    onTestFinished(() => {
      this.server.close();
      this.resetConnections();
    });
    return startListening(this.server, { host: '127.0.0.1', port: 0 });
  }

  resetConnections(): void {
    for (const socket of this.sockets) socket.resetAndDestroy();
  }

  private relayConnection(worker: Socket): void {
    if (this.targetPort === undefined) return void worker.destroy();
    const coordinator = connect({ host: '127.0.0.1', port: this.targetPort, noDelay: true });
    for (const [socket, peerSocket] of [
      [worker, coordinator],
      [coordinator, worker],
    ]) {
      this.sockets.add(socket);
      socket.on('error', () => undefined);
      socket.on('close', () => {
        this.sockets.delete(socket);
        peerSocket.destroySoon();
      });
    }
    coordinator.on('data', (bytes: Buffer) => this.corruptIfDue(bytes));
    worker.pipe(coordinator).pipe(worker);
  }

  private corruptIfDue(bytes: Buffer): void {
    this.bytesUntilCorruption -= bytes.length;
    if (this.bytesUntilCorruption >= 0) return;
    bytes[bytes.length + this.bytesUntilCorruption] ^= 1;
    this.bytesUntilCorruption = Infinity;
  }
}
