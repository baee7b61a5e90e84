// V8 reserves 10 GB of address space for each WebAssembly instance, which fails under `ulimit -v`. Without the trap
// handler it inlines bounds checks instead, which is slightly slower. Node accepts the flag only at startup.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { constants } from 'node:os';

const DISABLE_TRAP_HANDLER_FLAG = '--disable-wasm-trap-handler';
const LIMITS_PATH = '/proc/self/limits';

/** Under an address-space limit, reruns this command in a child process without the trap handler and returns true. */
export function restartUnderAddressLimit(): boolean {
  if (process.execArgv.includes(DISABLE_TRAP_HANDLER_FLAG)) {
    // The IPC channel closes when the parent process is killed.
    process.on('disconnect', () => process.kill(process.pid, 'SIGKILL')).channel?.unref();
    return false;
  }
  if (!existsSync(LIMITS_PATH) || !/^Max address space +\d/m.test(readFileSync(LIMITS_PATH, 'utf8')))
    return false;
  const child = spawn(
    process.execPath,
    [DISABLE_TRAP_HANDLER_FLAG, ...process.execArgv, ...process.argv.slice(1)],
    {
      stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
      // By default glibc reserves a 64 MB malloc arena for every thread.
      env: { MALLOC_ARENA_MAX: '2', ...process.env },
      // Otherwise the child would receive SIGINT twice: from the terminal, and forwarded by this process.
      detached: true,
    },
  );
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  child.on('exit', (status, signal) => (process.exitCode = status ?? 128 + constants.signals[signal!]));
  return true;
}
