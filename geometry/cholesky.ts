import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';
import type { SparseMatrix } from './laplacian.ts';
import { factorSymbolically, type SymbolicFactor } from './symbolic-factor.ts';

/** A sparse matrix in coordinate (COO) form, in any order. */
export interface Triplets {
  readonly rows: Integers;
  readonly columns: Integers;
  readonly values: ArrayLike<number>;
}

/**
 * A numerical method failed on this mesh. Callers may fall back to a simpler one.
 * @example throw new SolveError('the matrix is not positive definite');
 */
export class SolveError extends Error {
  override readonly name: string = 'SolveError';
}

/**
 * Solves A·X = B by sparse Cholesky, with one factorisation for all right-hand sides, and returns the entries of X
 * whose magnitude exceeds `floor`. Back substitution skips a supernode that has no source and depends only on values
 * under `floor` / 8: in a diffusion, its own are smaller still. Throws a `SolveError` unless A is positive definite.
 * Single precision takes half the time, and gives about five digits for a Laplacian with a penalty.
 * @example const { rows, columns, values } = solveSparse(matrix, rightHandSides, 1e-3);
 */
export function solveSparse(
  matrix: SparseMatrix,
  rightHandSides: Triplets,
  floor: number,
  symbolic: SymbolicFactor = factorSymbolically(matrix),
  precision: 'single' | 'double' = 'double',
): Triplets {
  const solution = kernels.solveSparse(
    matrix.offsets,
    matrix.neighbours,
    matrix.diagonal,
    matrix.values,
    symbolic.order,
    symbolic.inverseOrder,
    symbolic.supernodeStart,
    symbolic.supernodeOf,
    symbolic.rowStart,
    symbolic.rows,
    symbolic.panelStart,
    rightHandSides.rows,
    rightHandSides.columns,
    rightHandSides.values,
    floor,
    precision === 'single',
  );
  if (!solution) throw new SolveError('the matrix is not positive definite');
  return solution;
}
