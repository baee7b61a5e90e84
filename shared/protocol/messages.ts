// The decoded message types of proto/farm.proto.
export type { Assignment__Output as Assignment } from '../../proto/generated/featfarm/Assignment.ts';
export type { BlobChunk__Output as BlobChunk } from '../../proto/generated/featfarm/BlobChunk.ts';
export type { CoordinatorInfo__Output as CoordinatorInfo } from '../../proto/generated/featfarm/CoordinatorInfo.ts';
export type { FarmClient, FarmHandlers } from '../../proto/generated/featfarm/Farm.ts';
export type { FarmStatus__Output as FarmStatus } from '../../proto/generated/featfarm/FarmStatus.ts';
export type { Hello__Output as Hello } from '../../proto/generated/featfarm/Hello.ts';
export type { Orders__Output as Orders } from '../../proto/generated/featfarm/Orders.ts';
export type { Outcome__Output as WireOutcome } from '../../proto/generated/featfarm/Outcome.ts';
export type { Report__Output as Report } from '../../proto/generated/featfarm/Report.ts';
export type { WorkerMessage__Output as WorkerMessage } from '../../proto/generated/featfarm/WorkerMessage.ts';
