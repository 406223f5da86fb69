import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['suites/**/*.test.ts'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // Loading and warming up the kernels again for each file would take longer than most tests.
    isolate: false,
    maxWorkers: 2,
  },
});
