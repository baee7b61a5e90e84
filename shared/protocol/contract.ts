// The gRPC service of proto/farm.proto.
import type { ChannelOptions, ServiceDefinition } from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { resolvePackageFile } from '../util/package-files.ts';
import { MAX_MESSAGE_BYTES } from './limits.ts';

/** The options match those with which scripts/build.ts generates the types. */
const packageDefinition = loadSync(resolvePackageFile('proto/farm.proto'), { longs: Number, defaults: true });

export const FARM_SERVICE = packageDefinition['featfarm.Farm'] as ServiceDefinition;

/** Options for both ends of a connection. */
export const CHANNEL_OPTIONS: ChannelOptions = {
  'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
  'grpc.enable_channelz': 0,
  // HTTP/2's default flow-control window would limit a transfer to 64 kB per round trip.
  'grpc-node.flow_control_window': 8 * 2 ** 20,
};

/** Returns channel options that detect a half-open connection, with a timeout longer than `leaseSeconds`. */
export function createKeepaliveOptions(leaseSeconds: number): ChannelOptions {
  return {
    'grpc.keepalive_time_ms': 5000,
    'grpc.keepalive_timeout_ms': Math.ceil(1000 * Math.max(30, leaseSeconds + 10)),
  };
}
