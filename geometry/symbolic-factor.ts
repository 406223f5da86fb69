import { kernels } from '../kernels/arena.ts';
import type { CsrGraph } from './topology.ts';

/** The sparsity structure of a supernodal Cholesky factor. Rows and columns are numbered in elimination order. */
export interface SymbolicFactor {
  /** The fill-reducing permutation: the unknown of each column. */
  readonly order: Int32Array;
  /** The column of each unknown. */
  readonly inverseOrder: Int32Array;
  /** The first column of each supernode, and then the column count. */
  readonly supernodeStart: Int32Array;
  /** The supernode of each column. */
  readonly supernodeOf: Int32Array;
  /** CSR offsets into `rows`: the sorted non-zero rows below each supernode's diagonal block. */
  readonly rowStart: Int32Array;
  readonly rows: Int32Array;
  /** Where each supernode's dense panel starts; the last entry is the total count of values. */
  readonly panelStart: Int32Array;
}

/**
 * Orders and symbolically factorises any symmetric matrix whose off-diagonal pattern is the given graph.
 * @example solveSparse(matrix, rightHandSides, 1e-3, factorSymbolically(matrix));
 */
export function factorSymbolically({ offsets, neighbours }: CsrGraph): SymbolicFactor {
  return kernels.factorSymbolically(offsets, neighbours);
}
