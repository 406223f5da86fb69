import { setFlagsFromString } from 'node:v8';

/** The newest V8 major version known to have the flags below. An unknown flag would print an error. */
const LAST_KNOWN_V8 = 13;

/**
 * Makes V8 optimise WebAssembly at once. By default it tiers up only hot functions, which is too late for a kernel that
 * is called once. One compiler thread is used, so as not to compete with the solver. Results are unaffected.
 * @example optimiseKernelsEarly(); // before compileKernels()
 */
export function optimiseKernelsEarly(): void {
  if (Number.parseInt(process.versions.v8, 10) <= LAST_KNOWN_V8)
    setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-lazy-compilation --wasm-num-compilation-tasks=1');
}
