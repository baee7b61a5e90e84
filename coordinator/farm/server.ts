// A gRPC server that requires TLS and a bearer token.
import {
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  status,
  type ChannelOptions,
  type ServerInterceptor,
} from '@grpc/grpc-js';
import { createHash, timingSafeEqual } from 'node:crypto';
import { createServer, type Socket } from 'node:net';
import { CHANNEL_OPTIONS, FARM_SERVICE } from '../../shared/protocol/contract.ts';
import type { FarmHandlers } from '../../shared/protocol/messages.ts';
import { startListening, type Address } from './addresses.ts';
import type { Identity } from './identity.ts';

/** Tokens are compared by digest, because `timingSafeEqual` requires equal lengths. */
function computeDigest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

/** Rejects an unauthenticated call from its metadata, before any of its messages is read. */
function createAuthInterceptor(token: string): ServerInterceptor {
  const expectedDigest = computeDigest(`Bearer ${token}`);
  return (_, call) =>
    new ServerInterceptingCall(call, {
      start: (listen) =>
        listen({
          onReceiveMetadata: (metadata, next) => {
            if (timingSafeEqual(computeDigest(String(metadata.get('authorization')[0])), expectedDigest))
              next(metadata);
            else call.sendStatus({ code: status.UNAUTHENTICATED, details: 'The token is wrong or missing' });
          },
        }),
    });
}

/**
 * Accepts TCP connections itself and injects them into gRPC, because grpc-js cannot close those of a suspended peer or
 * with an incomplete handshake, and they would keep the process alive.
 */
export class FarmServer {
  readonly grpc: Server;
  private readonly listener = createServer();
  private readonly sockets = new Set<Socket>();

  constructor(handlers: FarmHandlers, { token, key, certificate }: Identity, options: ChannelOptions) {
    this.grpc = new Server({
      ...CHANNEL_OPTIONS,
      ...options,
      interceptors: [createAuthInterceptor(token)],
    });
    this.grpc.addService(FARM_SERVICE, handlers);
    const keyCertPair = { private_key: Buffer.from(key), cert_chain: Buffer.from(certificate) };
    // Client certificates are not checked, but without explicit root certificates the server would parse the system's.
    const injector = this.grpc.createConnectionInjector(
      ServerCredentials.createSsl(keyCertPair.cert_chain, [keyCertPair]),
    );
    this.listener.on('connection', (socket) => {
      this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
      injector.injectConnection(socket);
    });
  }

  /** Starts listening, and returns the port. */
  listen(address: Address): Promise<number> {
    return startListening(this.listener, address);
  }

  /** Gives peers `graceSeconds` to read the last messages and disconnect, then destroys their sockets. */
  async close(graceSeconds: number): Promise<void> {
    const destroySockets = (): void => this.sockets.forEach((socket) => socket.destroy());
    const timer = setTimeout(destroySockets, graceSeconds * 1000);
    await new Promise((resolve) => this.listener.close(resolve));
    clearTimeout(timer);
    this.grpc.forceShutdown();
  }
}
