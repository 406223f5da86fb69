import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';
import type { SparseMatrix } from './laplacian.ts';
import { factorSymbolically, type SymbolicFactor } from './symbolic-factor.ts';

/** Triplets of a sparse matrix, in any order. */
export interface Triplets {
  readonly rows: Integers;
  readonly columns: Integers;
  readonly values: ArrayLike<number>;
}

/** A numerical method has no answer for this mesh, so that a simpler one may take over. */
export class SolveError extends Error {
  override readonly name: string = 'SolveError';
}

/**
 * Solves a positive definite matrix for each column of `rightHandSides`, with one factorisation, and gives the values whose size is
 * above `floor`. Regions that a column does not feed, and that lie behind values under an eighth of the floor, are not
 * solved: for a diffusion they are smaller still. Throws a `SolveError` if the matrix is not definite.
 */
export function solveSparse(
  matrix: SparseMatrix,
  rightHandSides: Triplets,
  floor: number,
  plan: SymbolicFactor = factorSymbolically(matrix),
): Triplets {
  const solution = kernels.solveSparse(
    matrix.offsets,
    matrix.neighbours,
    matrix.diagonal,
    matrix.values,
    plan.order,
    plan.placeOf,
    plan.blockStart,
    plan.blockOf,
    plan.rowStart,
    plan.rows,
    plan.panelStart,
    rightHandSides.rows,
    rightHandSides.columns,
    rightHandSides.values,
    floor,
  );
  if (!solution) throw new SolveError('the matrix is not positive definite');
  return solution;
}
