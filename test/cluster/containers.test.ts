// The exact command lines of deploy/, run as processes with the image's files, user and mounts.
import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, copyFileSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { PYTHON } from '../support/peers.ts';
import { startCli, TestProcess } from '../support/process.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { canCreateNamespaces, createHosts, type Host } from './hosts.ts';

const dockerfile = readFileSync('deploy/Dockerfile', 'utf8');
const getLastInstruction = (name: string): string =>
  [...dockerfile.matchAll(RegExp(`^${name} (.*)$`, 'gm'))].at(-1)![1];
const ENTRYPOINT = JSON.parse(getLastInstruction('ENTRYPOINT')) as string[];
const [UID, GID] = getLastInstruction('USER').split(':').map(Number);

interface Container {
  readonly host: Host;
  /** SOURCE:TARGET:MODE. */
  readonly mounts: readonly string[];
}

/** Returns an /etc/hosts mount that resolves `name` to the coordinator, like Kubernetes or Compose DNS. */
function createHostsFileMount(name: string, { address }: Host): string {
  const path = join(createTempDirectory(), 'hosts');
  writeFileSync(path, `${address} ${name}\n`);
  return `${path}:/etc/hosts:ro`;
}

function createVolume(): string {
  const directory = createTempDirectory();
  chownSync(directory, UID, GID);
  return directory;
}

/** Mounts files as the kubelet mounts a Secret under `fsGroup`: owned by root and group-readable. */
function createSecretMount(sourceDirectory: string, ...names: string[]): string {
  const directory = createTempDirectory();
  chmodSync(directory, 0o755);
  for (const name of names) {
    copyFileSync(join(sourceDirectory, name), join(directory, name));
    chownSync(join(directory, name), 0, GID);
    chmodSync(join(directory, name), 0o440);
  }
  return `${directory}:/join:ro`;
}

function startContainer({ host, mounts }: Container, command: readonly string[]): TestProcess {
  const copyInstructions = [...dockerfile.matchAll(/^COPY --from=build \/app\/(\S+) (\S+)$/gm)];
  const imageMounts = copyInstructions.map(([, source, target]) => `${realpathSync(source)}:${target}:ro`);
  const sandboxCommand = [
    'unshare',
    '--mount',
    'sh',
    resolve('test/cluster/container.sh'),
    createTempDirectory(),
  ];
  const allMounts = [`${process.execPath}:/node/node:ro`, ...imageMounts, ...mounts];
  return new TestProcess(
    [
      ...host.commandPrefix,
      ...sandboxCommand,
      ...allMounts,
      '--',
      getLastInstruction('USER'),
      getLastInstruction('WORKDIR'),
      ...command,
    ],
    '/',
  );
}

function readPodArguments(file: string): string[] {
  const workload = parseAllDocuments(readFileSync(`deploy/kubernetes/${file}`, 'utf8')).at(-1)!;
  return (workload.toJS() as { spec: { template: { spec: { containers: { args: string[] }[] } } } }).spec
    .template.spec.containers[0].args;
}

it('includes in the build context every directory that the build reads or the image copies', () => {
  const { include } = JSON.parse(readFileSync('tsconfig.build.json', 'utf8')) as { include: string[] };
  const dockerignore = readFileSync('deploy/Dockerfile.dockerignore', 'utf8');
  for (const directory of [...include, 'python/adapter', 'examples'])
    expect(dockerignore).toContain(`!${directory}`);
});

describe.runIf(canCreateNamespaces())('the containers', () => {
  /** Returns functions that start the pods of the Kubernetes manifests, both with extra `args` and `mounts`. */
  async function createPods(
    args: string[] = [],
    mounts: string[] = [],
  ): Promise<Record<'coordinator' | 'worker', () => TestProcess>> {
    const [coordinatorHost, workerHost] = createHosts();
    const credentialsDirectory = createTempDirectory();
    await startCli(
      credentialsDirectory,
      'credentials',
      '--join-file=join.json',
      '--advertise=featfarm-coordinator:7070',
    ).waitForOutput();
    const createPodStarter =
      (file: string, host: Host, ...podMounts: string[]) =>
      (): TestProcess =>
        startContainer({ host, mounts: [`${createVolume()}:/tmp:rw`, ...podMounts, ...mounts] }, [
          ...ENTRYPOINT,
          ...readPodArguments(file),
          ...args,
        ]);
    return {
      coordinator: createPodStarter(
        'coordinator.yaml',
        coordinatorHost,
        `${createVolume()}:/data:rw`,
        createSecretMount(credentialsDirectory, 'join.json', 'join.json.key'),
      ),
      worker: createPodStarter(
        'workers.yaml',
        workerHost,
        createHostsFileMount('featfarm-coordinator', coordinatorHost),
        createSecretMount(credentialsDirectory, 'join.json'),
      ),
    };
  }

  it('of the Kubernetes manifests finish a search, across a restart of the coordinator', async () => {
    const pods = await createPods();
    const evictedPod = pods.coordinator();
    await evictedPod.waitForLog('Starting the run');
    expect(await evictedPod.kill('SIGTERM')).toBe(130);
    const worker = pods.worker();
    expect(await pods.coordinator().waitForOutput()).toMatch(/accuracy/i);
    expect(await worker.kill('SIGTERM'), worker.stderr).toBe(0);
  });

  it.runIf(process.env.FEATFARM_SCHEDULERS)(
    'of the Kubernetes manifests run their Python learner',
    async () => {
      const learner = resolve('deploy/kubernetes/learner');
      const [flag] = /--learner=\S+/.exec(readFileSync(join(learner, 'kustomization.yaml'), 'utf8'))!;
      const prefix = String(execFileSync(PYTHON, ['-c', 'import sys; print(sys.prefix)'])).trim();
      const pods = await createPods(
        [flag, '--python=/venv/bin/python'],
        [`${learner}:/learner:ro`, `${realpathSync(prefix)}:/venv:ro`],
      );
      pods.worker();
      expect(await pods.coordinator().waitForOutput()).toMatch(/Learner +python:model\.py:model/);
    },
  );

  it('of the Compose file finish a search, and pass their health check', async () => {
    type Service = { command: string[]; healthcheck: { test: string[] } };
    const { services } = parse(readFileSync('deploy/compose.yaml', 'utf8')) as {
      services: Record<string, Service>;
    };
    const [coordinatorHost, workerHost] = createHosts();
    const [names, joinVolume] = [createHostsFileMount('coordinator', coordinatorHost), createVolume()];
    const container = {
      host: coordinatorHost,
      mounts: [
        names,
        `${resolve('examples')}:/input:ro`,
        `${createVolume()}:/data:rw`,
        `${joinVolume}:/join:rw`,
      ],
    };
    const coordinator = startContainer(container, [...ENTRYPOINT, ...services.coordinator.command]);
    await coordinator.waitForLog('Accepting workers');
    expect(
      await startContainer(container, services.coordinator.healthcheck.test.slice(1)).waitForOutput(),
    ).toContain('0 connected');
    const worker = startContainer({ host: workerHost, mounts: [names, `${joinVolume}:/join:ro`] }, [
      ...ENTRYPOINT,
      ...services.worker.command,
    ]);
    expect(await coordinator.waitForOutput()).toMatch(/accuracy/i);
    expect(await worker.exited, worker.stderr).toBe(0);
  });
});
