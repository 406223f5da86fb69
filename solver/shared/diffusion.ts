import { solveSparse, type Triplets } from '../../geometry/cholesky.ts';
import type { SparseMatrix } from '../../geometry/laplacian.ts';
import type { SymbolicFactor } from '../../geometry/symbolic-factor.ts';
import { kernels } from '../../kernels/arena.ts';
import { weightsOfTriplets } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';

export interface Diffusion {
  /** How firmly each vertex is held to its sources. A connected piece that nothing holds stays without weights. */
  readonly attraction: Float64Array;
  /** The sources, each already multiplied by its vertex's hold. */
  readonly sources: Triplets;
  /** Weights under this fade, and are gone at half of it. */
  readonly fade: number;
  readonly plan?: SymbolicFactor;
}

/** Solves (L + attraction) w = sources for every joint with one factorisation, and normalises. */
export function diffuse(laplacian: SparseMatrix, { attraction, sources, fade, plan }: Diffusion): Weights {
  const diagonal = kernels.addToDiagonal(laplacian.diagonal, attraction);
  return weightsOfTriplets(solveSparse({ ...laplacian, diagonal }, sources, fade / 2, plan), diagonal.length, fade);
}
