import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig(async ({ mode }) => {
  const checked = mode === 'checked';
  if (checked) await (await import('./scripts/build-kernels.mjs')).buildCheckedKernels();
  const checkedBinary = join(import.meta.dirname, 'kernels/generated/binary-checked.ts');
  return {
    resolve: { alias: checked ? { './generated/binary.ts': checkedBinary } : {} },
    test: {
      include: [checked ? 'suites/unit/*.test.ts' : 'suites/**/*.test.ts'],
      testTimeout: 180_000,
      hookTimeout: 180_000,
      // Loading and warming up the kernels again for each file would take longer than most tests.
      isolate: false,
      maxWorkers: 2,
    },
  };
});
