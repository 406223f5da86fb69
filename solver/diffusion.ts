import { Cholesky } from '../geometry/cholesky.ts';
import type { Elimination } from '../geometry/elimination.ts';
import type { SparseMatrix } from '../geometry/laplacian.ts';
import type { Influences, Weights } from '../rig/weights.ts';
import { EntryList } from './entry-list.ts';

export interface Diffusion {
  /** How firmly each vertex is held to its sources. Every connected piece needs one that is held. */
  readonly holds: Float64Array;
  /** The sources, each already multiplied by its vertex's hold. */
  readonly sources: EntryList;
  /** Values under this are left out. */
  readonly floor: number;
  readonly finish: (row: Influences, vertex: number) => unknown;
  readonly plan?: Elimination;
}

/** Solves (L + holds) w = sources for every joint with one factorisation. */
export function diffuse(laplacian: SparseMatrix, { holds, sources, floor, finish, plan }: Diffusion): Weights {
  // The last term keeps a piece that nothing holds from making the matrix singular; it stays without weights.
  const diagonal = laplacian.diagonal.map((value, v) => value * (1 + 1e-11) + holds[v] || 1);
  const solved = new EntryList();
  new Cholesky({ ...laplacian, diagonal }, plan).solve(sources, floor, (vertex, joint, value) => {
    if (value > 0) solved.add(vertex, joint, value);
  });
  return solved.toWeights(diagonal.length, finish);
}
