import { kernels } from '../kernels/arena.ts';
import type { CsrGraph } from './topology.ts';

/** The shape of a Cholesky factor: which unknown comes when, and the dense blocks that they form. */
export interface SymbolicFactor {
  /** The unknown at each place, and the place of each unknown. */
  readonly order: Int32Array;
  readonly placeOf: Int32Array;
  readonly blockStart: Int32Array;
  readonly blockOf: Int32Array;
  /** The places below each block that its columns reach, sorted. */
  readonly rowStart: Int32Array;
  readonly rows: Int32Array;
  /** Where each block's values start; the last entry is their total count. */
  readonly panelStart: Int32Array;
}

/** Plans the factorisation of any symmetric matrix whose off-diagonal entries are the edges of `graph`. */
export function factorSymbolically({ offsets, neighbours }: CsrGraph): SymbolicFactor {
  return kernels.factorSymbolically(offsets, neighbours);
}
