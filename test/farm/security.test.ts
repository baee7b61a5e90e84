import {
  credentials,
  makeClientConstructor,
  Metadata,
  status,
  type ChannelCredentials,
  type ServiceDefinition,
  type ServiceError,
} from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { service as healthService } from 'grpc-health-check';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createIdentity } from '../../coordinator/farm/identity.ts';
import { CERTIFICATE_NAME, JOIN_FORMAT, type JoinInfo } from '../../shared/protocol/join-file.ts';
import type { FarmClient, Orders } from '../../shared/protocol/messages.ts';
import type { FoldResult } from '../../shared/tasks/task.ts';
import { BUILD, listLearnerOffers } from '../../worker/runtime/offers.ts';
import { generateTableDataset } from '../support/synthetic.ts';
import { createTempDirectory } from '../support/temp-directory.ts';
import { createRecordingLog, startCoordinator, startWorker, type TestCoordinator } from './support.ts';
import {
  collectOutcomes,
  collectScores,
  computeScoresDirectly,
  createFoldWork,
  createSingleFeatureCandidates,
  EMPTY_SUMMARY,
} from './work.ts';

const contractService = loadSync('proto/farm.proto')['featfarm.Farm'] as ServiceDefinition;
const table = generateTableDataset({ rowCount: 40 });
const workSpecs = createFoldWork(table, 2, createSingleFeatureCandidates(1)).slice(1);
const hello = { build: BUILD, name: 'raw client', threads: 1, learners: listLearnerOffers([]) };
const otherIdentity = await createIdentity();
const outcome = { score: 1, summary: EMPTY_SUMMARY };
const CHANNEL_OPTIONS = { 'grpc.ssl_target_name_override': CERTIFICATE_NAME, 'grpc.enable_http_proxy': 0 };

/** Creates a client from the proto file, independently of the workers' client code. */
function createRawClient({ addresses }: JoinInfo, channelCredentials: ChannelCredentials): FarmClient {
  const client = new (makeClientConstructor(contractService, 'Farm'))(
    addresses[0],
    channelCredentials,
    CHANNEL_OPTIONS,
  );
  onTestFinished(() => client.close());
  return client as unknown as FarmClient;
}

function createTlsCredentials(certificate: string): ChannelCredentials {
  return credentials.createSsl(Buffer.from(certificate));
}

function createBearerMetadata(token?: string): Metadata {
  const metadata = new Metadata();
  if (token !== undefined) metadata.set('authorization', `Bearer ${token}`);
  return metadata;
}

/** Resolves with the error code of `stream`, or rejects if it emits data first. */
function waitForErrorCode(stream: NodeJS.EventEmitter): Promise<status> {
  return new Promise((resolve, reject) => {
    stream.on('data', () => reject(new Error('The coordinator sent data')));
    stream.on('error', ({ code }: ServiceError) => resolve(code));
  });
}

/** Asserts that no result was accepted, and that a real worker then produces the correct scores. */
async function expectWorkIntact(
  { coordinator, joinFile }: TestCoordinator,
  scores: Promise<unknown>,
): Promise<void> {
  expect(coordinator.scheduler.getStatus().results).toBe(0);
  startWorker(joinFile);
  expect(await scores).toEqual(await computeScoresDirectly(table, workSpecs));
}

describe('a caller gets no data and cannot submit a score', () => {
  it.each<[string, (validJoinInfo: JoinInfo) => [ChannelCredentials, Metadata], status]>([
    [
      'with a wrong token',
      (validJoinInfo) => [createTlsCredentials(validJoinInfo.certificate), createBearerMetadata('wrong')],
      status.UNAUTHENTICATED,
    ],
    [
      'with no token',
      (validJoinInfo) => [createTlsCredentials(validJoinInfo.certificate), createBearerMetadata()],
      status.UNAUTHENTICATED,
    ],
    [
      'with a wrong certificate',
      (validJoinInfo) => [
        createTlsCredentials(otherIdentity.certificate),
        createBearerMetadata(validJoinInfo.token),
      ],
      status.UNAVAILABLE,
    ],
    [
      'in plain text',
      (validJoinInfo) => [credentials.createInsecure(), createBearerMetadata(validJoinInfo.token)],
      status.UNAVAILABLE,
    ],
  ])('%s', async (_, createCallCredentials, code) => {
    const farm = await startCoordinator();
    const scores = collectScores(farm.coordinator.scheduler, workSpecs);
    for (const joinInfo of [farm.joinInfo, await farm.coordinator.listenPrivately()]) {
      const [channelCredentials, metadata] = createCallCredentials(joinInfo);
      const client = createRawClient(joinInfo, channelCredentials);
      const work = client.Work(metadata);
      work.write({ hello });
      work.write({ reports: [{ id: 1, outcomes: [outcome] }] });
      const codes = await Promise.all([
        waitForErrorCode(work),
        waitForErrorCode(client.Fetch({ hashes: [workSpecs[0].dataset.hash] }, metadata)),
        new Promise((resolve) => client.Status({}, metadata, (error) => resolve(error?.code))),
      ]);
      expect(codes).toEqual([code, code, code]);
    }
    expect(farm.coordinator.scheduler.listWorkers()).toEqual([]);
    await expectWorkIntact(farm, scores);
  });
});

describe('an authenticated worker loses its connection, and its task', () => {
  it.each<[string, object]>([
    ['a task that is not leased to it', { id: 99, outcomes: [outcome] }],
    ['too many outcomes', { outcomes: [outcome, outcome] }],
    ['no score', { outcomes: [{ summary: EMPTY_SUMMARY }] }],
    ['a NaN score', { outcomes: [{ ...outcome, score: NaN }] }],
    ['a summary that is not JSON', { outcomes: [{ ...outcome, summary: '{' }] }],
    ['a payload that was not requested', { outcomes: [{ ...outcome, payload: Buffer.of(1, 0) }] }],
    ['a negative time', { seconds: -1, outcomes: [outcome] }],
  ])('for reporting %s', async (_, report) => {
    const farm = await startCoordinator();
    const scores = collectScores(farm.coordinator.scheduler, workSpecs);
    const client = createRawClient(farm.joinInfo, createTlsCredentials(farm.joinInfo.certificate));
    const work = client.Work(createBearerMetadata(farm.joinInfo.token));
    work.write({ hello });
    const [{ assignments }] = (await once(work, 'data')) as [Orders];
    work.write({ reports: [{ id: assignments[0].id, ...report }] });
    expect(await waitForErrorCode(work)).toBe(status.INVALID_ARGUMENT);
    await expectWorkIntact(farm, scores);
  });
});

it('accepts an outcome of 70 MB', async () => {
  const { coordinator, joinInfo } = await startCoordinator();
  const payload = Buffer.alloc(70e6);
  const outcomes = collectOutcomes(coordinator.scheduler, [
    { ...workSpecs[0], outcomeBytes: payload.length },
  ]);
  const work = createRawClient(joinInfo, createTlsCredentials(joinInfo.certificate)).Work(
    createBearerMetadata(joinInfo.token),
  );
  work.on('error', () => undefined).write({ hello });
  const [{ assignments }] = (await once(work, 'data')) as [Orders];
  work.write({ reports: [{ id: assignments[0].id, outcomes: [{ ...outcome, payload }] }] });
  expect(((await outcomes)[0][0] as FoldResult).payload?.length).toBe(payload.length);
  work.cancel();
});

describe('credentials', () => {
  it('are readable by their owner alone, omit the private key from the join file, and are not logged', async () => {
    const log = createRecordingLog();
    const { coordinator, joinFile, joinInfo } = await startCoordinator({ log });
    startWorker(joinFile, { log });
    await collectScores(coordinator.scheduler, workSpecs);
    const modes = readdirSync(dirname(joinFile)).map(
      (name) => statSync(join(dirname(joinFile), name)).mode & 0o777,
    );
    expect(modes).toEqual([0o600, 0o600]);
    expect(readFileSync(joinFile, 'utf8')).not.toContain('PRIVATE KEY');
    expect(log.lines.join()).toContain('A worker joined');
    expect(log.lines.join()).not.toContain(joinInfo.token);
  });

  it('contain a certificate that OpenSSL accepts', async () => {
    for (let iteration = 0; iteration < 50; iteration++) {
      const certificate = new X509Certificate((await createIdentity()).certificate);
      expect(certificate.verify(certificate.publicKey)).toBe(true);
      expect(certificate.checkHost(CERTIFICATE_NAME, { subject: 'never' })).toBe(CERTIFICATE_NAME);
    }
  });

  it('are rejected if other users can read the key file', async () => {
    const { coordinator, joinFile } = await startCoordinator();
    await coordinator.close(false);
    chmodSync(`${joinFile}.key`, 0o644);
    await expect(startCoordinator({ joinFile })).rejects.toThrow(/Other users can read/);
  });

  it.each(['data.csv', 'data.csv.key'])('never overwrite an unrelated file, such as %s', async (name) => {
    const directory = createTempDirectory();
    writeFileSync(join(directory, name), 'a,b\n');
    await expect(startCoordinator({ joinFile: join(directory, 'data.csv') })).rejects.toThrow(
      /exists, but is not a featfarm/,
    );
    expect([readdirSync(directory), readFileSync(join(directory, name), 'utf8')]).toEqual([[name], 'a,b\n']);
  });

  it.each([
    [{ token: 'wrong' }, /rejected the token in the join file/],
    [{ certificate: otherIdentity.certificate }, /presented a certificate that does not match the join file/],
  ])('that are wrong stop a worker with the reason (%#)', async (invalidFields, message) => {
    const { joinInfo } = await startCoordinator();
    const joinFileCopy = join(createTempDirectory(), 'copy.json');
    writeFileSync(joinFileCopy, JSON.stringify({ ...joinInfo, ...invalidFields, format: JOIN_FORMAT }));
    await expect(startWorker(joinFileCopy).exited).rejects.toThrow(message);
  });
});

it('serves the standard health check', async () => {
  const { joinInfo } = await startCoordinator();
  const Health = makeClientConstructor(healthService, 'Health');
  const client = new Health(
    joinInfo.addresses[0],
    createTlsCredentials(joinInfo.certificate),
    CHANNEL_OPTIONS,
  );
  onTestFinished(() => client.close());
  const checkHealth = client.Check.bind(client) as (...args: unknown[]) => void;
  const response = await new Promise((resolve) => {
    checkHealth({ service: '' }, createBearerMetadata(joinInfo.token), (error: unknown, reply: unknown) =>
      resolve(error ?? reply),
    );
  });
  expect(response).toEqual({ status: 'SERVING' });
});
