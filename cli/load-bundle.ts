// Compiling the command takes longer than checking a small character, so the build stores V8's bytecode for it.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

/** The Node that made the bytecode, which the build fills in. V8's own test does not tell two builds of one V8 apart. */
declare const BUILT_BY: string;

/**
 * Evaluates the bundle of `bundle.ts`. Any other Node than the build's compiles it from its source.
 * @example await loadBundle().runCommand();
 */
export function loadBundle(): typeof import('./bundle.ts') {
  const filename = fileURLToPath(new URL('command.js', import.meta.url));
  const isSameNode = BUILT_BY === `${process.version} ${process.platform} ${process.arch}`;
  const cachedData = isSameNode ? readFileSync(`${filename}.bytecode`) : undefined;
  const evaluate = new Script(readFileSync(filename, 'latin1'), { filename, cachedData }).runInThisContext();
  return evaluate(createRequire(import.meta.url), (name: string) => import(name), import.meta.url);
}
