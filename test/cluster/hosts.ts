// Two hosts in network namespaces, connected by one veth pair only. Requires root.
import { execFileSync, spawnSync } from 'node:child_process';
import { onTestFinished } from 'vitest';

export interface Host {
  readonly address: string;
  /** The arguments to prepend to a command to run it on this host. */
  readonly commandPrefix: readonly string[];
  setLinkState(state: 'up' | 'down'): void;
}

export function canCreateNamespaces(): boolean {
  return spawnSync('unshare', ['--net', '--mount', 'ip', 'link', 'add', 'type', 'veth']).status === 0;
}

let namespaceCount = 0;

export function createHosts(): Host[] {
  const runIp = (...args: string[]): void => void execFileSync('ip', args);
  const names = [namespaceCount++, namespaceCount++].map((id) => `featfarm-${process.pid}-${id}`);
  for (const name of names) {
    runIp('netns', 'add', name);
    onTestFinished(() => runIp('netns', 'delete', name));
  }
  runIp('-n', names[0], 'link', 'add', 'veth0', 'type', 'veth', 'peer', 'name', 'veth0', 'netns', names[1]);
  return names.map((name, index) => {
    const address = `192.0.2.${index + 1}`;
    const setLinkState: Host['setLinkState'] = (state) => runIp('-n', name, 'link', 'set', 'veth0', state);
    runIp('-n', name, 'link', 'set', 'lo', 'up');
    runIp('-n', name, 'address', 'add', `${address}/24`, 'dev', 'veth0');
    setLinkState('up');
    return { address, commandPrefix: ['ip', 'netns', 'exec', name], setLinkState };
  });
}
