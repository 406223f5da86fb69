// Loops over a whole mesh run as kernels, because JavaScript is slow until it has run for longer than most jobs last.
import { Arena } from './arena.ts';
import type { KernelName } from './kernel-binary.ts';

type NumberArray = Uint8Array | Int16Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;
interface ArrayKind {
  new (buffer: ArrayBuffer, start: number, length: number): NumberArray;
  readonly prototype: NumberArray;
}
type Results<Kinds extends readonly ArrayKind[]> = { -readonly [Index in keyof Kinds]: Kinds[Index]['prototype'] };

/** Numbers that a kernel wants in another type than they have. */
interface Converted {
  readonly kind: ArrayKind & { readonly BYTES_PER_ELEMENT: number };
  readonly numbers: ArrayLike<number>;
}

export const asDoubles = (numbers: ArrayLike<number>): Converted => ({ kind: Float64Array, numbers });
export const asInts = (numbers: ArrayLike<number>): Converted => ({ kind: Int32Array, numbers });

const PAGE_BYTES = 65536;
/** Growing is slow however little is added, and pages cost nothing until they are used. */
const SPARE_PAGES = 512;
/** A memory never shrinks, so one that has grown beyond this is let go. */
const KEPT_BYTES = 256 * 2 ** 20;
let scratch: Arena | undefined;

/** A short job is not worth starting them for. */
export function kernelsAreRunning(): boolean {
  return scratch !== undefined;
}

/**
 * Calls a kernel with copies of the arrays, and returns copies of those that it gives (see `assembly/list.ts`).
 * A kernel that gives too few has failed, and so has one that runs out of memory: both throw a RangeError.
 */
export function compute<const Kinds extends readonly ArrayKind[]>(
  name: KernelName,
  inputs: readonly (number | NumberArray | Converted)[],
  ...kinds: Kinds
): Results<Kinds> {
  scratch ??= new Arena();
  const { memory, kernels } = scratch;
  let top = PAGE_BYTES;
  const values = inputs.map((input): number => {
    if (typeof input === 'number') return input;
    const { kind, numbers } =
      'kind' in input ? input : { kind: input.constructor as Converted['kind'], numbers: input };
    const start = top + 16;
    top = start + 16 * Math.ceil((numbers.length * kind.BYTES_PER_ELEMENT) / 16);
    const missing = Math.ceil((top + 64 - memory.buffer.byteLength) / PAGE_BYTES);
    if (missing > 0) memory.grow(missing + SPARE_PAGES);
    new Int32Array(memory.buffer, start - 4, 1)[0] = numbers.length;
    new kind(memory.buffer, start, numbers.length).set(numbers);
    return start;
  });
  new Uint32Array(memory.buffer, top, kinds.length).fill(0);
  kernels.beginCall(top);
  try {
    kernels[name](...values);
  } catch (cause) {
    throw /unreachable/.test(String(cause)) ? new RangeError('There is not enough memory.', { cause }) : cause;
  } finally {
    if (memory.buffer.byteLength > KEPT_BYTES) scratch = undefined;
  }
  const words = new Uint32Array(memory.buffer);
  return kinds.map((kind, index) => {
    const start = words[top / 4 + index];
    if (start === 0) throw new RangeError(`${name} found no answer.`);
    return new kind(memory.buffer, start, words[start / 4 - 1]).slice();
  }) as Results<Kinds>;
}
