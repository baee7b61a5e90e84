import { expect, it } from 'vitest';
import { getDefaultThreadCount } from '../../worker/runtime/cpus.ts';

const createCgroupV2Files = (limits: Record<string, string>): Record<string, string> => ({
  '/proc/self/cgroup': '0::/jobs/job7\n',
  ...Object.fromEntries(
    Object.entries(limits).map(([group, cpuMax]) => [`/sys/fs/cgroup${group}/cpu.max`, cpuMax]),
  ),
});

const createCgroupV1Files = (quota: string): Record<string, string> => ({
  '/proc/self/cgroup': '5:cpuset:/other\n4:cpu,cpuacct:/pod\n',
  '/sys/fs/cgroup/cpu/pod/cpu.cfs_quota_us': quota,
  '/sys/fs/cgroup/cpu/pod/cpu.cfs_period_us': '100000\n',
});

it.each<[string, NodeJS.ProcessEnv, Record<string, string>, number]>([
  ['no limit', {}, {}, 64],
  ['a Slurm task', { SLURM_CPUS_PER_TASK: '4', SLURM_CPUS_ON_NODE: '16' }, {}, 4],
  ['a Slurm allocation', { SLURM_CPUS_ON_NODE: '16' }, {}, 16],
  ['a Slurm task larger than the affinity mask', { SLURM_CPUS_PER_TASK: '128' }, {}, 64],
  ['an unlimited cgroup', {}, createCgroupV2Files({ '/jobs/job7': 'max 100000\n' }), 64],
  ['a container', {}, createCgroupV2Files({ '': '200000 100000\n' }), 2],
  ['half a core', {}, createCgroupV2Files({ '/jobs/job7': '50000 100000\n' }), 1],
  [
    'a parent cgroup with a smaller quota',
    {},
    createCgroupV2Files({ '/jobs': '300000 100000\n', '/jobs/job7': '800000 100000\n' }),
    3,
  ],
  [
    'a parent cgroup with a larger quota',
    {},
    createCgroupV2Files({ '/jobs': '800000 100000\n', '/jobs/job7': '300000 100000\n' }),
    3,
  ],
  ['cgroup v1', {}, createCgroupV1Files('600000\n'), 6],
  ['an unlimited cgroup v1', {}, createCgroupV1Files('-1\n'), 64],
])('computes the default thread count of a 64-core machine under %s', (_, env, files, expectedCount) => {
  expect(getDefaultThreadCount(64, env, (path) => files[path] ?? '')).toBe(expectedCount);
});
