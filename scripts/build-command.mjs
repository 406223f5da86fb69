// The command and its workers are one classic script, apart from the library, because V8 can cache the bytecode of that.
// cli/load-bundle.ts loads it.
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';

/** Libraries that few runs need, and that are large or find files of their own. They are imported when they are used. */
const IMPORTED_LATER = ['draco3dgltf', 'fflate', 'meshoptimizer', 'puppeteer-core', 'tinyglobby'];

const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** By default V8 would compile a function, and so store it, only once it is called. */
function bytecodeOf(source) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source);
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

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
  mkdirSync('dist', { recursive: true });
  writeFileSync('dist/command.js', script);
  writeFileSync('dist/command.js.bytecode', bytecodeOf(script));
  await build({
    ...shared,
    entryPoints: { cli: 'cli/main.ts', worker: 'cli/worker-main.ts' },
    format: 'esm',
    outdir: 'dist',
    define: { BUILT_BY: JSON.stringify(`${process.version} ${process.platform} ${process.arch}`) },
  });
  chmodSync('dist/cli.js', 0o755);
}
