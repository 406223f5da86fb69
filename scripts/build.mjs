import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { buildCommand } from './build-command.mjs';
import { buildKernels } from './build-kernels.mjs';

await buildKernels();
rmSync('dist', { recursive: true, force: true });
const shared = { bundle: true, format: 'esm', target: 'es2023', logLevel: 'warning' };
// Every run validates its options. zod is bundled, so that only the part of it that is used has to load.
const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const external = Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => name !== 'zod');
const forNode = { ...shared, outdir: 'dist', platform: 'node', external, splitting: true };
await buildCommand(forNode);
await build({
  ...forNode,
  entryPoints: {
    index: 'index.ts',
    vitest: 'adapters/vitest.ts',
    testing: 'testing/index.ts',
    three: 'adapters/three.ts',
    'gltf-transform': 'adapters/gltf-transform.ts',
    'json-schemas': 'config/json-schemas.ts',
  },
});
await build({
  ...shared,
  format: 'iife',
  entryPoints: {
    'webgl-page': 'renders/webgl-page.ts',
    'studio-helper': 'studio/worker/main.ts',
  },
  outdir: 'dist',
  minify: true,
  define: { 'import.meta.url': '"file:///"' },
});
await build({ ...shared, entryPoints: { 'studio-page': 'studio/page/main.tsx' }, outdir: 'dist', minify: true });
for (const file of globSync('**/*.py', { cwd: 'adapters/blender' }))
  cpSync(`adapters/blender/${file}`, `dist/blender-scripts/${file}`);

const { JSON_SCHEMAS } = await import('../dist/json-schemas.js');
for (const [name, schema] of Object.entries(JSON_SCHEMAS))
  writeFileSync(`dist/${name}.schema.json`, `${JSON.stringify(schema, null, 2)}\n`);
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', 'tsconfig.types.json'], {
  stdio: 'inherit',
});
