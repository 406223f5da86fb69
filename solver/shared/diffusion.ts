import { solveSparse, type Triplets } from '../../geometry/cholesky.ts';
import type { SparseMatrix } from '../../geometry/laplacian.ts';
import type { SymbolicFactor } from '../../geometry/symbolic-factor.ts';
import { kernels } from '../../kernels/arena.ts';
import { weightsOfTriplets } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';

/** A screened Poisson problem, with one right-hand side for each joint. */
export interface Diffusion {
  /** The diagonal penalty term (a soft Dirichlet condition). A connected component with none stays unweighted. */
  readonly penalty: Float64Array;
  /** The right-hand sides: each target weight times its penalty. */
  readonly sources: Triplets;
  /** Weights under this ramp down, to zero at half of it. */
  readonly fade: number;
  readonly symbolic?: SymbolicFactor;
}

/**
 * Solves (L + diag(penalty)) w = sources for every joint with one factorisation, and normalises.
 * @example const weights = diffuse(surface.clampedLaplacian, { penalty, sources, fade: 0.02 });
 */
export function diffuse(laplacian: SparseMatrix, { penalty, sources, fade, symbolic }: Diffusion): Weights {
  const diagonal = kernels.addToDiagonal(laplacian.diagonal, penalty);
  return weightsOfTriplets(
    solveSparse({ ...laplacian, diagonal }, sources, fade / 2, symbolic, 'single'),
    diagonal.length,
    fade,
  );
}
