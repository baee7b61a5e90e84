// The worker's end of shared/protocol/tunnel.ts.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { createClient } from '../../shared/protocol/client.ts';
import { createKeepaliveOptions } from '../../shared/protocol/contract.ts';
import { GREETING_PREFIX, readLine, type TunnelInfo } from '../../shared/protocol/tunnel.ts';
import { BUILD } from './offers.ts';
import type { Connect } from './worker.ts';

/** Resolves with undefined if the coordinator has exited. `connect` succeeds only once; the worker then exits. */
export async function openTunnel(): Promise<{ name: string; connect: Connect } | undefined> {
  const { stdin, stdout } = process;
  stdout.write(`${GREETING_PREFIX}${BUILD}\n`);
  const line = await readLine(stdin);
  if (line === undefined) return undefined;
  const tunnelInfo = JSON.parse(line) as TunnelInfo;
  // grpc-js can only dial an address, so a loopback server relays one connection to stdin and stdout.
  const relay = createServer({ noDelay: true }, (socket) => {
    relay.close();
    socket.on('error', () => undefined).on('close', () => stdin.destroy());
    stdin.pipe(socket).pipe(stdout);
  });
  await once(relay.unref().listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${(relay.address() as AddressInfo).port}`;
  const clients = [createClient(tunnelInfo, address, createKeepaliveOptions(tunnelInfo.leaseSeconds))];
  return { name: tunnelInfo.name, connect: () => Promise.resolve(clients.pop()) };
}
