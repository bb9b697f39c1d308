import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    setupFiles: ['e2e/support/seed.ts'],
    // Tests wait for conditions, so these only decide how long a failure takes to show.
    testTimeout: 90_000,
    hookTimeout: 180_000,
    // Most polls send a request, so at shorter intervals waiting takes processor time from others.
    expect: { poll: { timeout: 45_000, interval: 100 } },
    // One more than two cores have, because much of a test is waiting.
    maxWorkers: 3,
    // Files share a process, so that it loads the sources once and can reuse its API servers.
    isolate: false,
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['{lib,components}/**/*.test.ts'],
          expect: { poll: { interval: 25 } },
        },
      },
      { extends: true, test: { name: 'integration', include: ['e2e/**/*.test.ts'] } },
    ],
  },
});
