// Owns the scheduler and its servers: for the local worker, for ssh tunnels, for remote workers, and for metrics.
import { SILENT_LOG, type Log } from '../../shared/diagnostics/log.ts';
import { InterruptedError } from '../../shared/errors.ts';
import { createKeepaliveOptions } from '../../shared/protocol/contract.ts';
import { readJoinFile, type JoinInfo } from '../../shared/protocol/join-file.ts';
import { startListening, parseAddress, listReachableAddresses } from './addresses.ts';
import { loadOrCreateCredentials, writeJoinFile } from './credentials.ts';
import { createIdentity, type Identity } from './identity.ts';
import { claimJoinFile } from './join-claim.ts';
import { Scheduler, type SchedulerOptions } from './scheduler.ts';
import { FarmServer } from './server.ts';
import { FarmService } from './service.ts';
import { superviseHosts } from './ssh.ts';

/** How long remote workers have to receive the dismissal before their sockets are destroyed. */
const SHUTDOWN_GRACE_SECONDS = 1;

const LOOPBACK = { host: '127.0.0.1', port: 0 };

export class Coordinator {
  readonly scheduler: Scheduler;
  private privateIdentity?: Promise<Identity>;
  private readonly closeHandlers: ((isFinished: boolean) => void | Promise<void>)[] = [];
  private readonly build: string;
  private readonly log: Log;

  constructor(build: string, options: SchedulerOptions, log: Log) {
    this.build = build;
    this.log = log;
    this.scheduler = new Scheduler(options, log);
  }

  /** Listens on loopback, with credentials that exist only in this process's memory. */
  async listenPrivately(): Promise<JoinInfo> {
    const identity = await (this.privateIdentity ??= createIdentity());
    const port = await this.createServer(identity, { isRemote: false }).listen(LOOPBACK);
    return { addresses: [`127.0.0.1:${port}`], token: identity.token, certificate: identity.certificate };
  }

  /** Starts workers on `hosts`. If they `areRequired` and all fail permanently, the run stops. */
  async startSshWorkers(
    hosts: readonly string[],
    workerFlags: readonly string[],
    areRequired: boolean,
  ): Promise<void> {
    const { scheduler, build } = this;
    scheduler.acceptsWorkers = true;
    const identity = await (this.privateIdentity ??= createIdentity());
    const port = await this.createServer(identity, { isRemote: true }).listen(LOOPBACK);
    const { token, certificate } = identity;
    const sessionOptions = {
      build,
      port,
      token,
      certificate,
      workerFlags,
      leaseSeconds: scheduler.leaseSeconds,
    };
    const abortController = new AbortController();
    const supervision = superviseHosts(hosts, sessionOptions, abortController.signal, this.log).then(
      (error) => {
        if (error && areRequired) scheduler.stop(error);
      },
    );
    this.closeHandlers.push(() => {
      abortController.abort();
      return supervision;
    });
  }

  /** Accepts the workers that can read `joinFile`. */
  listen(listenAddress: string, joinFile: string, advertise?: string): Promise<void> {
    this.scheduler.acceptsWorkers = true;
    return claimJoinFile(joinFile, () => this.listenAndWriteJoinFile(listenAddress, joinFile, advertise));
  }

  private async listenAndWriteJoinFile(
    listenAddress: string,
    joinFile: string,
    advertise?: string,
  ): Promise<void> {
    const address = parseAddress('--listen', listenAddress);
    const credentials = await loadOrCreateCredentials(joinFile);
    const server = this.createServer(credentials, { isRemote: true });
    // This package and prom-client are imported lazily, to reduce the startup time of other runs.
    const { HealthImplementation } = await import('grpc-health-check');
    new HealthImplementation({ '': 'SERVING', 'featfarm.Farm': 'SERVING' }).addToServer(server.grpc);
    // Prefers the previous port, because workers with a copy of the previous join file dial only that port.
    const previousAddress = address.port === 0 ? readJoinFile(joinFile)?.addresses[0] : undefined;
    const port = await (previousAddress === undefined
      ? server.listen(address)
      : server
          .listen({ ...address, port: parseAddress(joinFile, previousAddress).port })
          .catch(() => server.listen(address)));
    const advertisedAddress = advertise ?? credentials.advertise;
    const addresses = listReachableAddresses(
      advertisedAddress === undefined
        ? { ...address, port }
        : parseAddress('--advertise', advertisedAddress, port),
    );
    const joinInfo = { addresses, token: credentials.token, certificate: credentials.certificate };
    await writeJoinFile(joinFile, joinInfo);
    this.closeHandlers.push(async (isFinished) => {
      // `finishedAt` notifies disconnected workers. If the join file is read-only, they exit after their --wait.
      if (isFinished)
        await writeJoinFile(joinFile, { ...joinInfo, finishedAt: new Date().toISOString() }).catch(
          () => undefined,
        );
    });
    this.log.info({ addresses, joinFile }, 'Accepting workers');
  }

  async serveMetrics(address: string): Promise<void> {
    const { createMetricsServer } = await import('./metrics.ts');
    const server = createMetricsServer(this.scheduler);
    const port = await startListening(server, parseAddress('--metrics', address));
    this.closeHandlers.push(() => server.close().closeAllConnections());
    this.log.info({ port }, 'Serving metrics');
  }

  /** If `isFinished`, remote workers exit; otherwise they wait for the run to be resumed. */
  async close(isFinished: boolean): Promise<void> {
    this.scheduler.stop(new InterruptedError());
    await Promise.all(this.closeHandlers.splice(0).map(async (close) => close(isFinished)));
  }

  /** The local worker needs no keepalive pings and no shutdown grace period, and its connections are not logged. */
  private createServer(identity: Identity, { isRemote }: { isRemote: boolean }): FarmServer {
    const service = new FarmService(this.scheduler, this.build, isRemote ? this.log : SILENT_LOG);
    const server = new FarmServer(
      service.handlers,
      identity,
      isRemote ? createKeepaliveOptions(this.scheduler.leaseSeconds) : {},
    );
    this.closeHandlers.push((isFinished) => {
      service.endCalls(isFinished);
      return server.close(isRemote ? SHUTDOWN_GRACE_SECONDS : 0);
    });
    return server;
  }
}
