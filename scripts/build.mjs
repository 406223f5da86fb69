import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildCommand } from './build-command.mjs';
import { buildKernels } from './build-kernels.mjs';

await buildKernels();
rmSync('dist', { recursive: true, force: true });
const shared = { bundle: true, format: 'esm', target: 'es2023', logLevel: 'warning' };
const forNode = { ...shared, outdir: 'dist', platform: 'node', packages: 'external', splitting: true };
await buildCommand(forNode);
await build({
  ...forNode,
  entryPoints: {
    index: 'index.ts',
    worker: 'commands/io/worker.ts',
    vitest: 'adapters/vitest.ts',
    three: 'adapters/three.ts',
    'gltf-transform': 'adapters/gltf-transform.ts',
    'config-schema': 'config/config-schema.ts',
    'marker-file': 'config/marker-file.ts',
  },
});
await build({
  ...shared,
  format: 'iife',
  entryPoints: {
    'webgl-page': 'renders/webgl-page.ts',
    'studio-helper': 'studio/helper/main.ts',
  },
  outdir: 'dist',
  minify: true,
  define: { 'import.meta.url': '"file:///"' },
});
await build({ ...shared, entryPoints: { 'studio-page': 'studio/page/main.tsx' }, outdir: 'dist', minify: true });

const { CONFIG_SCHEMA, POSE_FILE_SCHEMA } = await import('../dist/config-schema.js');
const { MARKER_FILE_SCHEMA } = await import('../dist/marker-file.js');
const schemas = { config: CONFIG_SCHEMA, poses: POSE_FILE_SCHEMA, markers: MARKER_FILE_SCHEMA };
for (const [name, schema] of Object.entries(schemas)) {
  writeFileSync(
    `dist/${name}.schema.json`,
    `${JSON.stringify(schema.toJSONSchema({ io: 'input', target: 'draft-7', reused: 'ref' }), null, 2)}\n`,
  );
}
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'], {
  stdio: 'inherit',
});
