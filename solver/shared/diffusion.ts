import { solveSparse, type Triplets } from '../../geometry/cholesky.ts';
import type { SparseMatrix } from '../../geometry/laplacian.ts';
import type { SymbolicFactor } from '../../geometry/symbolic-factor.ts';
import { compute } from '../../kernels/compute.ts';
import { weightsOfTriplets } from '../../rig/weight-sets.ts';
import type { Weights } from '../../rig/weights.ts';

export interface Diffusion {
  /** How firmly each vertex is held to its sources. A connected piece that nothing holds stays without weights. */
  readonly holds: Float64Array;
  /** The sources, each already multiplied by its vertex's hold. */
  readonly sources: Triplets;
  /** Weights under this fade, and are gone at half of it. */
  readonly fade: number;
  readonly plan?: SymbolicFactor;
}

/** Solves (L + holds) w = sources for every joint with one factorisation, and normalises. */
export function diffuse(laplacian: SparseMatrix, { holds, sources, fade, plan }: Diffusion): Weights {
  const [diagonal] = compute('addHolds', [laplacian.diagonal, holds], Float64Array);
  return weightsOfTriplets(solveSparse({ ...laplacian, diagonal }, sources, fade / 2, plan), diagonal.length, fade);
}
