// Settings of V8 that shorten a run. None of them changes a result.
import { setFlagsFromString } from 'node:v8';

/** The newest V8 major version known to have the flags below. An unknown flag would print an error. */
const LAST_KNOWN_V8 = 13;

/** The defaults must come back: while a flag differs, V8 rejects every code cache, also those of Node's own modules. */
function withFlags<Result>(flags: string, defaults: string, compile: () => Result): Result {
  if (Number.parseInt(process.versions.v8, 10) > LAST_KNOWN_V8) return compile();
  setFlagsFromString(flags);
  try {
    return compile();
  } finally {
    setFlagsFromString(defaults);
  }
}

/**
 * Makes V8 optimise the WebAssembly that `compile` compiles at once. By default it tiers up only hot functions, which is
 * too late for a kernel that is called once. One background thread is used, so as not to compete with the solver.
 * @example optimisingAtOnce(compileKernels);
 */
export function optimisingAtOnce<Result>(compile: () => Result): Result {
  return withFlags(
    '--no-wasm-dynamic-tiering --no-wasm-lazy-compilation --wasm-num-compilation-tasks=1',
    '--wasm-dynamic-tiering --wasm-lazy-compilation --wasm-num-compilation-tasks=128',
    compile,
  );
}

/**
 * Makes V8 compile every function of the script that `compile` compiles, instead of each at its first call.
 * @example const cache = compilingEagerly(() => new Script(source)).createCachedData();
 */
export function compilingEagerly<Result>(compile: () => Result): Result {
  return withFlags('--no-lazy', '--lazy', compile);
}
