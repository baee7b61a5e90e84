#!/usr/bin/env node
// The CLI entry point. Commands import the library lazily, which keeps --help fast.
import { FeatfarmError } from '../shared/errors.ts';
import { restartUnderAddressLimit } from './address-limit.ts';
import { reportFailure } from './failure.ts';
import { limitHeapGrowth } from './heap.ts';
import { createProgram } from './program.ts';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : reportFailure(error)),
);

// Piscina throws outside any promise when it cannot create the replacement for a terminated thread.
process.on('uncaughtException', (error: NodeJS.ErrnoException) => {
  const message = 'Cannot start a compute thread. Give this process more memory or fewer --threads';
  process.exit(reportFailure(error.code === 'ERR_WORKER_INIT_FAILED' ? new FeatfarmError(message) : error));
});

// A failed log write (full disk, closed pipe) must not abort the run.
process.stderr.on('error', () => undefined);

if (!restartUnderAddressLimit()) {
  limitHeapGrowth();
  createProgram()
    .parseAsync()
    .catch((error: unknown) => (process.exitCode = reportFailure(error)));
}
