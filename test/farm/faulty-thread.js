// A compute thread whose learner injects the fault in each candidate's `fault` setting.
import { existsSync, writeFileSync } from 'node:fs';

// Top-level await makes Piscina load this module with `import`, not `require`. See `format` in scripts/bundle.ts.
const { MachineError } = await import('../../dist/shared/protocol/machine-error.js');
const { createTaskRunner } = await import('../../dist/worker/runtime/task-runner.js');

const sleepSync = (durationMs) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, durationMs);

const FAULTS = {
  throw() {
    throw new Error('Bad candidate');
  },
  machine() {
    throw new MachineError('No space left');
  },
  exit: () => process.exit(1),
  memory: () => new ArrayBuffer(2 ** 50),
  hang: () => sleepSync(Infinity),
  slow: () => sleepSync(700),
};

/** With `marker`, the fault occurs only if that file does not exist, and creates it. */
function injectFault({ fault, marker }) {
  if (marker && existsSync(marker)) return;
  if (marker) writeFileSync(marker, '');
  FAULTS[fault]?.();
}

export default createTaskRunner(
  async (name) =>
    name === 'broken'
      ? Promise.reject(new Error('No such package'))
      : {
          // Like a learner whose candidates share computation, it fails before it returns any prediction.
          evaluate({ data, test }, candidates) {
            for (const { settings } of candidates) injectFault(settings);
            return candidates.map(() => ({
              labels: Uint16Array.from(test, (row) => data.target.codes[row]),
            }));
          },
        },
  'maxent',
);
