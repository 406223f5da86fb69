import { asDoubles, asInts, compute } from '../kernels/compute.ts';
import type { SparseMatrix } from './laplacian.ts';
import { factorSymbolically, type SymbolicFactor } from './symbolic-factor.ts';

/** Triplets of a sparse matrix, in any order. */
export interface Triplets {
  readonly rows: ArrayLike<number>;
  readonly columns: ArrayLike<number>;
  readonly values: ArrayLike<number>;
}

/**
 * Solves a positive definite matrix for each column of `sides`, with one factorisation, and gives the values whose size is
 * above `floor`. Regions that a column does not feed, and that lie behind values under an eighth of the floor, are not
 * solved: for a diffusion they are smaller still. Throws a RangeError if the matrix is not definite.
 */
export function solveSparse(
  matrix: SparseMatrix,
  sides: Triplets,
  floor: number,
  plan: SymbolicFactor = factorSymbolically(matrix),
): Triplets {
  const [rows, columns, values] = compute(
    'solveSparse',
    [
      ...[matrix.offsets, matrix.neighbours, matrix.diagonal, matrix.values],
      ...[plan.order, plan.placeOf, plan.blockStart, plan.blockOf, plan.rowStart, plan.rows, plan.panelStart],
      ...[asInts(sides.rows), asInts(sides.columns), asDoubles(sides.values), floor],
    ],
    Int32Array,
    Int32Array,
    Float64Array,
  );
  return { rows, columns, values };
}
