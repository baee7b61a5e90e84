import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { posix } from 'node:path';
import { MAX_THREADS } from '../../shared/protocol/limits.ts';

/** Returns the file's contents, or '' if it cannot be read. */
function readIfPresent(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

/** Returns `group` and its ancestors. The smallest quota among them applies. */
function listCgroupAncestors(group: string): string[] {
  const parent = posix.dirname(group);
  return parent === group ? [group] : [group, ...listCgroupAncestors(parent)];
}

/** Returns the cgroup v2 and v1 CPU quotas, in cores. An absent or unlimited quota is NaN or negative. */
function readCgroupQuotas(readFile: (path: string) => string): number[] {
  const membership = readFile('/proc/self/cgroup');
  const listGroups = (linePattern: RegExp): string[] =>
    listCgroupAncestors(linePattern.exec(membership)?.[1] ?? '/');
  const v2Quotas = listGroups(/^0::(.*)$/m).map((group) => {
    const [quota, period] = readFile(posix.join('/sys/fs/cgroup', group, 'cpu.max')).split(' ');
    return Number(quota) / Number(period);
  });
  const v1Quotas = listGroups(/^\d+:[^:]*\bcpu\b[^:]*:(.*)$/m).map((group) => {
    const readSetting = (name: string): number =>
      Number(readFile(posix.join('/sys/fs/cgroup/cpu', group, name)));
    return readSetting('cpu.cfs_quota_us') / readSetting('cpu.cfs_period_us');
  });
  return [...v2Quotas, ...v1Quotas];
}

/**
 * Returns the number of cores that this process may use. `availableParallelism` covers the affinity mask, but not
 * Slurm, and cgroups only in part: libuv 1.52 finds no v1 quota, and of nested v2 quotas it takes the outermost.
 */
export function getDefaultThreadCount(
  coreCount = availableParallelism(),
  env = process.env,
  readFile = readIfPresent,
): number {
  const slurmCpuCount = Number(env.SLURM_CPUS_PER_TASK ?? env.SLURM_CPUS_ON_NODE);
  const limits = [MAX_THREADS, coreCount, slurmCpuCount, ...readCgroupQuotas(readFile)].filter(
    (limit) => limit > 0,
  );
  return Math.ceil(Math.min(...limits));
}
