import { type Entries, solveSparse } from '../geometry/cholesky.ts';
import { compute } from '../geometry/compute.ts';
import type { Elimination } from '../geometry/elimination.ts';
import type { SparseMatrix } from '../geometry/laplacian.ts';
import { weightsOfEntries } from '../rig/weight-sets.ts';
import type { Weights } from '../rig/weights.ts';

export interface Diffusion {
  /** How firmly each vertex is held to its sources. A connected piece that nothing holds stays without weights. */
  readonly holds: Float64Array;
  /** The sources, each already multiplied by its vertex's hold. */
  readonly sources: Entries;
  /** Weights under this fade, and are gone at half of it. */
  readonly fade: number;
  readonly plan?: Elimination;
}

/** Solves (L + holds) w = sources for every joint with one factorisation, and normalises. */
export function diffuse(laplacian: SparseMatrix, { holds, sources, fade, plan }: Diffusion): Weights {
  const [diagonal] = compute('addHolds', [laplacian.diagonal, holds], Float64Array);
  return weightsOfEntries(solveSparse({ ...laplacian, diagonal }, sources, fade / 2, plan), diagonal.length, fade);
}
