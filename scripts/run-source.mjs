// Runs a TypeScript file of this project, which Node 20 cannot do by itself.
import { build } from 'esbuild';

const [entry] = process.argv.splice(2, 1);
await build({
  entryPoints: [entry],
  outfile: 'dist/source-run.js',
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
await import('../dist/source-run.js');
