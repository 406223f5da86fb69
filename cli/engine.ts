import { setFlagsFromString } from 'node:v8';

/** The last V8 that is known to have these flags: one that does not would complain on stderr. */
const LAST_KNOWN_V8 = 13;

/**
 * By default a kernel is optimised only after it has run for a while, which is too late for one that is called once. One
 * thread does it, so that it does not push the solver off its core. The flags change only the speed, never a result.
 */
export function optimiseKernelsEarly(): void {
  if (Number.parseInt(process.versions.v8, 10) <= LAST_KNOWN_V8)
    setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-lazy-compilation --wasm-num-compilation-tasks=1');
}
