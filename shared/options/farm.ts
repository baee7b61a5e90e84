import { DEFAULT_LEASE_SECONDS, MAX_THREADS } from '../protocol/limits.ts';
import {
  createListKind,
  createDurationKind,
  createStringKind,
  booleanKind,
  createIntegerKind,
} from './kinds.ts';
import { COMPUTING_COMMANDS, defineOption } from './option.ts';

/** Where a run computes. None of these affects its result. */
export const FARM_OPTIONS = {
  threads: defineOption(
    createIntegerKind(0, MAX_THREADS),
    [...COMPUTING_COMMANDS, 'worker'],
    'compute threads; with 0, only workers compute (default: all cores)',
  ),
  ssh: defineOption(
    createListKind('hosts'),
    COMPUTING_COMMANDS,
    'start a worker on each of these hosts, through ssh',
  ),
  listen: defineOption(
    createStringKind('host:port'),
    COMPUTING_COMMANDS,
    'the address on which to accept workers; port 0 picks a free one',
  ),
  joinFile: defineOption(
    createStringKind('file'),
    COMPUTING_COMMANDS,
    'where to write the join file, from which workers read the address and credentials',
  ),
  advertise: defineOption(
    createStringKind('host[:port]'),
    COMPUTING_COMMANDS,
    "the address that workers connect to (default: this host's)",
  ),
  metrics: defineOption(
    createStringKind('host:port'),
    COMPUTING_COMMANDS,
    'the address on which to serve Prometheus metrics',
  ),
  lease: defineOption(
    createDurationKind(
      'from 2 to 86400 seconds',
      (durationSeconds) => durationSeconds >= 2 && durationSeconds <= 86_400,
    ),
    COMPUTING_COMMANDS,
    "seconds without a message after which a worker's tasks are reassigned",
    { default: DEFAULT_LEASE_SECONDS },
  ),
  taskTimeout: defineOption(
    createDurationKind('of at least 1 second', (durationSeconds) => durationSeconds >= 1),
    COMPUTING_COMMANDS,
    'the time after which a task counts as hung (default: adaptive, at least 1h)',
  ),
};

export const CLUSTER_OPTIONS = {
  join: defineOption(
    createStringKind('file'),
    ['worker', 'status'],
    "the coordinator's join file; a worker waits for it to appear",
    { required: true },
  ),
  stay: defineOption(
    booleanKind,
    ['worker'],
    'serve successive runs, and wait without a timeout unless --wait is given',
  ),
  name: defineOption(createStringKind('name'), ['worker'], 'the name in status and logs (default: HOST:PID)'),
  wait: defineOption(
    createDurationKind('of 0 seconds or more', (durationSeconds) => durationSeconds >= 0),
    ['worker'],
    'exit after this many seconds without a coordinator',
    { default: 3600 },
  ),
  joinFile: defineOption(
    createStringKind('file'),
    ['credentials'],
    'the join file; the key is written to FILE.key',
    {
      required: true,
    },
  ),
  advertise: defineOption(
    createStringKind('host:port'),
    ['credentials'],
    'the address at which workers connect to the coordinator',
    { required: true },
  ),
};
