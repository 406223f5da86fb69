// Loops over a whole mesh run as kernels, because JavaScript is slow until it has run for longer than most jobs last.

import { Kernels } from './generated/bindings.ts';
import type { ArrayKind, TypedArray } from './host.ts';
import { KeptArray, KernelHost } from './host.ts';

const scratch = new KernelHost(256 * 2 ** 20);

/**
 * The kernels, for calls that keep nothing: arrays are copied in, and results are copied out.
 * @example const lengths = kernels.edgeLengths(positions, edges);
 */
export const kernels: Kernels = new Kernels(scratch);

/**
 * Whether `kernels` has been instantiated. A short job is not worth the start-up cost.
 * @example const box = kernelsAreRunning() ? kernels.findBox(points) : undefined;
 */
export function kernelsAreRunning(): boolean {
  return scratch.started;
}

/**
 * The same kernels with a memory of their own, for arrays that many calls work on. All is freed with the arena.
 * @example
 * const arena = new Arena();
 * const distances = arena.zeros(Float32Array, 4);
 * arena.kernels.measureSegments(packs, 0, 0, 0, 0, 0, 0, false, distances);
 */
export class Arena {
  readonly #host: KernelHost = new KernelHost();
  readonly kernels: Kernels = new Kernels(this.#host);

  zeros<Kind extends TypedArray>(kind: ArrayKind<Kind>, length: number): KeptArray<Kind> {
    const host = this.#host;
    try {
      host.beginCall();
      const address = host.allocate(kind, length, true);
      host.exports.keepAllocated();
      return new KeptArray(host, kind, address, length);
    } catch (error) {
      throw host.explain('allocate', error);
    }
  }

  /** A copy of some numbers, followed by `spare` zeros. */
  keep<Kind extends TypedArray>(kind: ArrayKind<Kind>, numbers: ArrayLike<number>, spare: number = 0): KeptArray<Kind> {
    const array = this.zeros(kind, numbers.length + spare);
    // Between arrays of one kind this copies bits, so integers that are packed among floats survive.
    array.view.set(numbers);
    return array;
  }
}
