import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Many tests wait for child processes or timeouts, so three workers are faster than two even on two cores.
    maxWorkers: 3,
    // The tests start the CLI over a thousand times.
    env: { NODE_COMPILE_CACHE: resolve('node_modules/.cache/compiled') },
  },
});
