import { subscribe } from 'node:diagnostics_channel';
import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { compileKernels } from '../kernels/host.ts';

const V8_VERSION = Number.parseInt(process.versions.v8, 10);
/** The newest V8 major version known to have the flags below. An unknown flag would print an error. */
const LAST_KNOWN_V8 = 13;

function setFlags(flags: string): void {
  if (V8_VERSION <= LAST_KNOWN_V8) setFlagsFromString(flags);
}

/**
 * Compiles the kernels and makes V8 optimise them at once. By default it tiers up only hot functions, which is too late for
 * a kernel that is called once. One compiler thread is used, so as not to compete with the solver. Results are unaffected.
 */
function optimiseKernelsEarly(): void {
  setFlags('--no-wasm-dynamic-tiering --no-wasm-lazy-compilation --wasm-num-compilation-tasks=1');
  compileKernels();
  // While a flag differs from its default, V8 rejects all stored bytecode, also that of Node's own modules.
  setFlags('--wasm-dynamic-tiering --wasm-lazy-compilation --wasm-num-compilation-tasks=128');
}

/** The commands that run long enough for V8 to optimise much of their JavaScript. */
const LONG_COMMANDS = ['bind', 'check', 'rig', 'update'];

/**
 * Makes V8 inline and collect less. The flags stay set, at the cost of the code caches of the few modules that load later.
 * The kernels do the heavy loops, so deep inlining speeds nothing up, and it takes a fifth of the processor time. New typed
 * arrays count against the limit of a heap that is small beside them, so by default they set off many full collections.
 */
function prepareForLongRun(): void {
  setFlags('--max-inlined-bytecode-size-cumulative=100 --heap-growing-percent=500');
}

/**
 * Makes V8 collect when its heap has grown by 30%. Otherwise a check of many clips holds far more garbage than data.
 * @example limitHeapGrowth();
 */
export function limitHeapGrowth(): void {
  setFlags('--heap-growing-percent=30');
}

/**
 * Makes V8 optimise less JavaScript once workers take most of the cores. Each thread has its own compiler, which works in
 * the background for nearly as long as the thread itself: that is free beside one thread, and else takes what workers bring.
 */
function optimiseLessBesideWorkers(): void {
  let threads = 1;
  // The process's `worker` event would come too late: a solve starts its worker and runs on without a pause.
  subscribe('worker_threads', () => {
    if (2 * ++threads > availableParallelism())
      setFlags(V8_VERSION === 11 ? '--interrupt-budget=1000000' : '--no-turbo-inlining');
  });
}

/**
 * Sets V8 up for a command, before it starts. Results are unaffected.
 * @example tuneEngine('bind');
 */
export function tuneEngine(command: string): void {
  optimiseKernelsEarly();
  if (LONG_COMMANDS.includes(command)) prepareForLongRun();
  optimiseLessBesideWorkers();
}
