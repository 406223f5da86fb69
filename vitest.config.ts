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

/**
 * By default V8's optimising compiler and garbage collector take over a third of the suite's processor time, on threads
 * that compete with the other worker. The tests run much code a few times each, and the kernels do the heavy loops.
 */
const V8_FLAGS = [
  '--max-inlined-bytecode-size-cumulative=100',
  '--min-semi-space-size=32',
  '--max-semi-space-size=32',
  '--initial-old-space-size=512',
  '--single-threaded-gc',
  // Code that one file has warmed up is still there for the next.
  '--no-flush-bytecode',
  '--retain-maps-for-n-gc=1000',
];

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
      execArgv: V8_FLAGS,
    },
  };
});
