// The command and its workers are one classic script, apart from the library, because V8 can cache the bytecode of that.
// cli/load-bundle.ts loads it.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Libraries that few runs need, and that are large or find files of their own. They are imported when they are used. */
const IMPORTED_LATER = ['draco3dgltf', 'fflate', 'meshoptimizer', 'puppeteer-core', 'tinyglobby'];

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

export async function buildCommand({ target, logLevel }) {
  const shared = { bundle: true, platform: 'node', target, logLevel };
  const { outputFiles } = await build({
    ...shared,
    entryPoints: ['cli/bundle.ts'],
    format: 'iife',
    globalName: 'bundle',
    mainFields: ['module', 'main'],
    external: IMPORTED_LATER,
    define: { 'import.meta.url': 'moduleUrl' },
    banner: { js: "(function (require, importModule, moduleUrl) {\n'use strict';" },
    footer: { js: 'return bundle;\n})' },
    write: false,
  });
  // `import()` does not work in a script that comes from a cache. ASCII needs no decoding.
  const script = outputFiles[0].text.replaceAll(/\bimport\("/g, 'importModule("').replaceAll(/[^\0-~]/g, escaped);
  const name = `command-${createHash('sha256').update(script).digest('hex').slice(0, 8)}.js`;
  mkdirSync('dist', { recursive: true });
  writeFileSync(`dist/${name}`, script);
  await build({
    ...shared,
    entryPoints: { cli: 'cli/main.ts', worker: 'cli/worker-main.ts' },
    format: 'esm',
    outdir: 'dist',
    define: { BUNDLE_NAME: JSON.stringify(name) },
  });
  chmodSync('dist/cli.js', 0o755);
  // The first run writes the cache.
  execFileSync(process.execPath, ['dist/cli.js', '--version']);
}
