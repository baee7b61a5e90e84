// An attempt is one process executing a run. A command may be started twice, so a run can have several at once.
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type Sqlite from 'better-sqlite3';

/** A process that cannot be looked up counts as dead once its last heartbeat is this old. */
const HEARTBEAT_TIMEOUT_MS = 60_000;
/** The index of `starttime` in /proc/PID/stat, counted from the state field, which follows the program's name. */
const START_TIME_FIELD = 19;

export interface Attempt {
  readonly host: string;
  readonly pid: number;
  /** The PID namespace, on Linux: containers may share a host name, but not process ids. */
  readonly namespace?: string | null;
  /** On Linux: distinguishes the process from a later one with the same `pid`. */
  readonly startTime?: string | null;
  readonly updatedAt: string;
}

function tryReadProc(read: () => string): string | null {
  try {
    return read();
  } catch {
    return null;
  }
}

function readStartTime(pid: number): string | null {
  return tryReadProc(() => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[START_TIME_FIELD];
  });
}

export function identifyCurrentProcess(): Required<Omit<Attempt, 'updatedAt'>> {
  const namespace = tryReadProc(() => readlinkSync('/proc/self/ns/pid'));
  return { host: hostname(), pid: process.pid, namespace, startTime: readStartTime(process.pid) };
}

/** A process that is known to exist is alive however old `updatedAt` is, since it may be suspended. */
export function isAlive({ host, pid, namespace, startTime, updatedAt }: Attempt): boolean {
  const currentProcess = identifyCurrentProcess();
  if (host === currentProcess.host && (namespace ?? currentProcess.namespace) === currentProcess.namespace) {
    try {
      process.kill(pid, 0);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ESRCH') return false;
    }
    const actualStartTime = startTime && readStartTime(pid);
    if (actualStartTime) return actualStartTime === startTime;
  }
  return Date.now() - Date.parse(updatedAt) < HEARTBEAT_TIMEOUT_MS;
}

/** The ids of the runs that have a live attempt. */
export function findLiveRuns(db: Sqlite.Database): Set<string> {
  const selectAttempts = db.prepare<[], Attempt & { run: string }>(
    'SELECT run, host, pid, namespace, start_time AS startTime, updated_at AS updatedAt FROM attempts',
  );
  return new Set(selectAttempts.all().flatMap((attempt) => (isAlive(attempt) ? attempt.run : [])));
}
