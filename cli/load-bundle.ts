// Compiling the command takes longer than checking a small character, so V8's bytecode for it is kept in a file.
// That file lies beside the script, where only those can change it who could change the script too.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { cachedDataVersionTag } from 'node:v8';
import { Script } from 'node:vm';
import { isMainThread } from 'node:worker_threads';
import { compilingEagerly } from './engine.ts';

/** The script's file name, which the build fills in. It has a hash in it, because V8 compares only a source's length. */
declare const BUNDLE_NAME: string;

const require = createRequire(import.meta.url);
// Importing node:fs would load its streams and promises too.
const fs: typeof import('node:fs') = require('node:fs');

function attempt<Result>(access: () => Result): Result | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}

function compile(filename: string): Script {
  const source = fs.readFileSync(filename, 'latin1');
  const cache = `${filename}.${cachedDataVersionTag()}.cache`;
  const cachedData = attempt(() => fs.readFileSync(cache));
  if (cachedData) {
    const script = new Script(source, { filename, cachedData });
    // V8 would give this lazily compiled script again, so a damaged cache is left for the next run to replace.
    if (script.cachedDataRejected) attempt(() => fs.rmSync(cache));
    return script;
  }
  const temporary = `${cache}.${process.pid}.cache`;
  // V8's flags hold for the whole process, so a worker must not change them.
  const file = isMainThread ? attempt(() => fs.openSync(temporary, 'wx')) : undefined;
  if (file === undefined) return new Script(source, { filename });
  const script = compilingEagerly(() => new Script(source, { filename }));
  const isWritten = attempt(() => {
    fs.writeFileSync(file, script.createCachedData());
    fs.fdatasyncSync(file);
    return true;
  });
  attempt(() => fs.closeSync(file));
  if (isWritten) attempt(() => fs.renameSync(temporary, cache));
  attempt(() => fs.rmSync(temporary, { force: true }));
  return script;
}

/**
 * Evaluates the bundle of `bundle.ts`. Where its cache can be neither read nor written, it only starts more slowly.
 * @example await loadBundle().runCommand();
 */
export function loadBundle(): typeof import('./bundle.ts') {
  const evaluate = compile(fileURLToPath(new URL(BUNDLE_NAME, import.meta.url))).runInThisContext();
  return evaluate(require, (name: string) => import(name), import.meta.url);
}
