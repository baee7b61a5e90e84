import {
  credentials,
  makeClientConstructor,
  Metadata,
  status,
  type ChannelOptions,
  type ServiceError,
} from '@grpc/grpc-js';
import { FeatfarmError } from '../errors.ts';
import { CHANNEL_OPTIONS, createKeepaliveOptions, FARM_SERVICE } from './contract.ts';
import { CERTIFICATE_NAME, type JoinInfo } from './join-file.ts';
import type { CoordinatorInfo, FarmClient } from './messages.ts';

const DIAL_TIMEOUT_MS = 10_000;

const Client = makeClientConstructor(FARM_SERVICE, 'Farm');

/** None of the join file's addresses has a coordinator that accepts its credentials. */
export class DialError extends FeatfarmError {
  override readonly name: string = 'DialError';
  readonly isRefusal: boolean;

  /** `isRefusal` means that a server responded, but its certificate or token does not match the join file. */
  constructor(message: string, isRefusal: boolean) {
    super(message);
    this.isRefusal = isRefusal;
  }
}

/** Creates a client that trusts only `certificate`, and sends `token` with every call. */
export function createClient(
  { token, certificate }: Pick<JoinInfo, 'token' | 'certificate'>,
  address: string,
  options: ChannelOptions = {},
): FarmClient {
  const bearerCredentials = credentials.createFromMetadataGenerator((_, callback) => {
    const metadata = new Metadata();
    metadata.set('authorization', `Bearer ${token}`);
    callback(null, metadata);
  });
  return new Client(address, credentials.createSsl(Buffer.from(certificate)).compose(bearerCredentials), {
    ...CHANNEL_OPTIONS,
    ...options,
    'grpc.ssl_target_name_override': CERTIFICATE_NAME,
    // Clusters often set https_proxy for downloads, and such a proxy cannot reach their nodes.
    'grpc.enable_http_proxy': 0,
    // The global subchannel pool would carry one attempt's backoff over to the next.
    'grpc.use_local_subchannel_pool': 1,
    'grpc.service_config_disable_resolution': 1,
    'grpc.enable_retries': 0,
  }) as unknown as FarmClient;
}

function pingCoordinator(client: FarmClient, signal?: AbortSignal): Promise<CoordinatorInfo> {
  return new Promise((resolve, reject) => {
    const cancelCall = (): void => call.cancel();
    const call = client.Ping({}, { deadline: Date.now() + DIAL_TIMEOUT_MS }, (error, info) => {
      signal?.removeEventListener('abort', cancelCall);
      if (error) reject(error);
      else resolve(info!);
    });
    signal?.addEventListener('abort', cancelCall);
  });
}

function describeRefusal({ code, details }: ServiceError): string | undefined {
  if (code === status.UNAUTHENTICATED) return 'rejected the token in the join file';
  return /certificate/i.test(details)
    ? 'presented a certificate that does not match the join file'
    : undefined;
}

function createDialError(addresses: readonly string[], errors: readonly ServiceError[]): DialError {
  for (const [index, error] of errors.entries()) {
    const refusal = describeRefusal(error);
    if (refusal) return new DialError(`The coordinator at ${addresses[index]} ${refusal}`, true);
  }
  return new DialError(`No coordinator responds at ${addresses.join(' or ')}: ${errors[0].details}`, false);
}

/** Dials all addresses concurrently, and returns a client for the first that responds. */
export async function dialCoordinator(
  joinInfo: JoinInfo,
  signal?: AbortSignal,
): Promise<{ client: FarmClient; id: string }> {
  const { addresses } = joinInfo;
  const probes = addresses.map((address) => createClient(joinInfo, address));
  try {
    const { id, leaseSeconds, address } = await Promise.any(
      probes.map(async (probe, index) => ({
        ...(await pingCoordinator(probe, signal)),
        address: addresses[index],
      })),
    );
    // The keepalive options depend on the response's `leaseSeconds`, and a channel's options are immutable.
    return { client: createClient(joinInfo, address, createKeepaliveOptions(leaseSeconds)), id };
  } catch (error) {
    throw createDialError(addresses, (error as AggregateError).errors as ServiceError[]);
  } finally {
    for (const probe of probes) probe.close();
  }
}
