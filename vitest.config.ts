import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

/** Every test of these needs the corpus, Blender, Chrome or a second install. */
const EXTERNAL = [
  'suites/e2e/{binding-cases,blender,browser,corpus,library-examples,package,studio-{keeping,page,tools},vitest-versions}.test.ts',
];
const SUITES = {
  checked: { include: ['suites/unit/*.test.ts'] },
  external: { include: ['suites/{e2e,properties,release}/*.test.ts'] },
  quick: { include: ['suites/**/*.test.ts'], exclude: EXTERNAL, env: { SKINPROOF_CORPUS: '' } },
};

export default defineConfig(async ({ mode }) => {
  const checked = mode === 'checked';
  if (checked) await (await import('./scripts/build-kernels.mjs')).buildCheckedKernels();
  const checkedBinary = join(import.meta.dirname, 'kernels/generated/binary-checked.ts');
  return {
    resolve: { alias: checked ? { './generated/binary.ts': checkedBinary } : {} },
    test: {
      ...(SUITES[mode] ?? { include: ['suites/**/*.test.ts'] }),
      testTimeout: 600_000,
      hookTimeout: 600_000,
      // Loading and warming up the kernels again for each file would take longer than most tests.
      isolate: false,
      maxWorkers: 2,
    },
  };
});
