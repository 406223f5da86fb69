// The command is bundled apart from the library, so that what every run needs is one file: each costs milliseconds to load.
import { chmodSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { build } from 'esbuild';

/** esbuild makes a chunk for each set of entry points that share code. If all of them import the program, it stays whole. */
const keepProgramWhole = {
  name: 'keep-program-whole',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { path: relative('.', resolve(resolveDir, path)), namespace: 'later' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'later' }, ({ path }) => ({
      contents: `import './cli/program.ts'; export * from ${JSON.stringify(resolve(path))};`,
      resolveDir: '.',
    }));
  },
};

export async function buildCommand(options) {
  await build({
    ...options,
    entryPoints: { cli: 'cli/main.ts' },
    chunkNames: 'cli-[hash]',
    plugins: [keepProgramWhole],
  });
  chmodSync('dist/cli.js', 0o755);
}
