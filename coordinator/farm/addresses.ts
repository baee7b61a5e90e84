import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import { InputError, getErrorMessage } from '../../shared/errors.ts';

export interface Address {
  /** An IPv6 address keeps its brackets. */
  readonly host: string;
  readonly port: number;
}

const ANY_IPV4 = '0.0.0.0';
const ANY_IPV6 = '[::]';

/** Parses HOST:PORT, or HOST alone if `defaultPort` is set. An empty host means every interface. */
export function parseAddress(flag: string, text: string, defaultPort?: number): Address {
  const match = /^(\[[\da-f:.]+\]|[\w.-]*)(?::(\d+))?$/i.exec(text);
  const port = Number(match?.[2] ?? defaultPort);
  if (!match || !(port <= 65_535)) {
    throw new InputError(`${flag} needs HOST:PORT, such as node1:7070 or [::1]:7070, not "${text}"`);
  }
  return { host: match[1] || ANY_IPV4, port };
}

export function stripBrackets(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

function formatAddress({ host, port }: Address): string {
  return `${host}:${port}`;
}

/** Starts `server`, and returns its port. */
export async function startListening(server: Server, { host, port }: Address): Promise<number> {
  try {
    await once(server.listen(port, stripBrackets(host)), 'listening');
  } catch (error) {
    throw new InputError(`Cannot listen on ${formatAddress({ host, port })}: ${getErrorMessage(error)}`);
  }
  // If `accept` fails, for example with EMFILE, the client retries.
  server.on('error', () => undefined);
  return (server.address() as AddressInfo).port;
}

/**
 * Returns the addresses at which other hosts may reach a server bound to `host`. For a wildcard host, it is unknown
 * which name or network they can use, so all are listed; a worker dials them concurrently.
 */
export function listReachableAddresses({ host, port }: Address): string[] {
  if (host !== ANY_IPV4 && host !== ANY_IPV6) return [formatAddress({ host, port })];
  const interfaces = Object.values(networkInterfaces()).flatMap((entries) => entries ?? []);
  const externalHosts = interfaces
    .filter((entry) => !entry.internal && (entry.family === 'IPv4' || (host === ANY_IPV6 && !entry.scopeid)))
    .map(({ family, address }) => (family === 'IPv4' ? address : `[${address}]`));
  const hosts = [hostname(), ...(externalHosts.length > 0 ? externalHosts : ['127.0.0.1'])];
  return hosts.map((host) => formatAddress({ host, port }));
}
