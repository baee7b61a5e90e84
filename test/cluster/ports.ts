import { createServer } from 'node:net';
import { startListening } from '../../coordinator/farm/addresses.ts';

/** Returns a loopback port that is currently unused. */
export async function findFreePort(): Promise<number> {
  const server = createServer();
  const port = await startListening(server, { host: '127.0.0.1', port: 0 });
  await new Promise((resolve) => server.close(resolve));
  return port;
}
