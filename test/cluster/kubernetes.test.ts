// deploy/ against a real API server and controllers, and Compose's validator. Requires FEATFARM_SCHEDULERS=1.
import { execFileSync, spawnSync } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { writeTestFile } from '../support/cli.ts';
import { CLI_COMMAND, TestProcess, waitUntil } from '../support/process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { findFreePort } from './ports.ts';

type Kubectl = (...args: string[]) => { status: number | null; stdout: string; stderr: string };

function pollUntil<Value>(condition: () => Value): Promise<Value> {
  return vi.waitUntil(condition, { timeout: 100_000, interval: 500 });
}

async function startControlPlane(): Promise<{ runKubectl: Kubectl; env: NodeJS.ProcessEnv }> {
  const stateDirectory = createTempDirectory();
  const [clientUrl, peerUrl] = [
    `http://127.0.0.1:${await findFreePort()}`,
    `http://127.0.0.1:${await findFreePort()}`,
  ];
  const [port, token] = [await findFreePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  writeFileSync(join(stateDirectory, 'key.pem'), privateKey.export({ type: 'sec1', format: 'pem' }));
  writeFileSync(join(stateDirectory, 'tokens.csv'), `${token},test,test,system:masters\n`);
  new TestProcess(
    [
      'etcd',
      `--listen-client-urls=${clientUrl}`,
      `--advertise-client-urls=${clientUrl}`,
      `--listen-peer-urls=${peerUrl}`,
    ],
    stateDirectory,
  );
  const flags = `--etcd-servers=${clientUrl} --secure-port=${port} --bind-address=127.0.0.1 --advertise-address=127.0.0.1
    --endpoint-reconciler-type=none --cert-dir=. --token-auth-file=tokens.csv --service-cluster-ip-range=192.0.2.0/24
    --service-account-issuer=test --service-account-key-file=key.pem --service-account-signing-key-file=key.pem`;
  new TestProcess(['kube-apiserver', ...flags.split(/\s+/)], stateDirectory);
  const cluster = {
    server: `https://127.0.0.1:${port}`,
    'certificate-authority': join(stateDirectory, 'apiserver.crt'),
  };
  const config = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  const env = {
    HOME: stateDirectory,
    KUBECONFIG: writeTestFile(stateDirectory, 'config', JSON.stringify(config)),
  };
  const runKubectl: Kubectl = (...args) =>
    spawnSync('kubectl', args, { env: { ...process.env, ...env }, encoding: 'utf8' });
  await pollUntil(() => runKubectl('get', 'namespace', 'default').status === 0);
  const controllers = '--controllers=job,deployment,replicaset,serviceaccount,garbagecollector';
  new TestProcess(
    [
      'kube-controller-manager',
      `--kubeconfig=${env.KUBECONFIG}`,
      controllers,
      '--secure-port=0',
      '--leader-elect=false',
    ],
    stateDirectory,
  );
  await pollUntil(() => runKubectl('get', 'serviceaccount', 'default').status === 0);
  runKubectl('label', 'namespace', 'default', 'pod-security.kubernetes.io/enforce=restricted');
  return { runKubectl, env };
}

/** Sets a pod's `status`, as a kubelet would; the test runs none. Returns the pod's arguments. */
async function simulatePodStatus(runKubectl: Kubectl, role: string, status: object): Promise<string> {
  const selector = [`--selector=role=${role}`, '--field-selector=status.phase=Pending'];
  const pod = await pollUntil(
    () => runKubectl('get', 'pods', ...selector, '-o', 'name').stdout.split('\n')[0],
  );
  const { stdout } = runKubectl('get', pod, '-o', 'jsonpath={.spec.containers[0].args}');
  runKubectl('patch', pod, '--subresource=status', '--type=merge', '-p', JSON.stringify({ status }));
  return stdout;
}

function createExitStatus(exitCode: number): object {
  const container = { name: 'coordinator', state: { terminated: { exitCode } } };
  return { phase: exitCode === 0 ? 'Succeeded' : 'Failed', containerStatuses: [container] };
}

describe.runIf(process.env.FEATFARM_SCHEDULERS)('the deployment files', () => {
  it(
    'load data, exit on failure and on success, and run again on the same volume',
    { timeout: 300_000 },
    async () => {
      const [directory, volume] = [createTempDirectory(), createTempDirectory()];
      cpSync('deploy/kubernetes', directory, { recursive: true });
      const { runKubectl, env } = await startControlPlane();
      const writeScript = (name: string, text: string): void =>
        writeFileSync(join(directory, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 });
      writeScript('featfarm', `exec "${CLI_COMMAND.join('" "')}" "$@"`);
      // Only a kubelet could execute a command in a pod.
      writeScript(
        'kubectl',
        `[ "$1" = exec ] && exec tar -C ${volume} -xf -\nPATH=${process.env.PATH} exec kubectl "$@"`,
      );
      const startRunScript = (...files: string[]): TestProcess =>
        new TestProcess([join(directory, 'run.sh'), ...files], '/', {
          ...env,
          PATH: `${directory}:${process.env.PATH}`,
        });
      const listResourceUids = (): string =>
        runKubectl('get', 'deployment,pvc', '-o', 'jsonpath={.items[*].metadata.uid}').stdout;

      const first = startRunScript(writeTestFile(directory, 'my: data.csv', 'a,b\n'));
      await simulatePodStatus(runKubectl, 'files', {
        phase: 'Running',
        conditions: [{ type: 'Ready', status: 'True' }],
      });
      await simulatePodStatus(runKubectl, 'coordinator', createExitStatus(2));
      expect(await first.exited, first.stderr).toBe(1);
      expect(readFileSync(join(volume, 'my: data.csv'), 'utf8')).toBe('a,b\n');
      const volumeClaimUid = listResourceUids();
      expect(volumeClaimUid).toMatch(/^\S+$/);

      const kustomization = readFileSync(join(directory, 'kustomization.yaml'), 'utf8');
      writeTestFile(directory, 'kustomization.yaml', kustomization.replace('# components', 'components'));
      const second = startRunScript();
      await waitUntil(() => second.stdout.includes('Follow the search') || !second.isRunning);
      expect(await simulatePodStatus(runKubectl, 'worker', { phase: 'Running' })).toContain(
        '--learner=python:',
      );
      expect(await simulatePodStatus(runKubectl, 'coordinator', createExitStatus(0))).toContain(
        '--learner=python:',
      );
      await second.waitForOutput();
      runKubectl('delete', '-k', directory, '--ignore-not-found');
      expect(listResourceUids()).toBe(volumeClaimUid);

      // The restricted Pod Security Standard was in force.
      expect(runKubectl('run', 'unrestricted', '--image=featfarm').stderr).toContain('PodSecurity');
    },
  );

  it('pass docker-compose config', () => {
    const services = execFileSync('docker-compose', ['-f', 'deploy/compose.yaml', 'config', '--services']);
    expect(String(services).trim().split('\n').sort()).toEqual(['coordinator', 'worker']);
  });
});
