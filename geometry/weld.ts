import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';
import type { TriangleMesh } from './topology.ts';

/** The welded triangles, and the maps between them and the input. */
export interface Welding {
  /** The welded vertex of each input vertex. */
  readonly weldedOf: Uint32Array;
  /** The first input vertex of each welded one. */
  readonly firstCopy: Uint32Array;
  /** Without those that collapsed or repeat another. */
  readonly triangles: Uint32Array;
  /** The input triangle of each welded one. */
  readonly sourceTriangles: Uint32Array;
  /** How many welded vertices lie on an earlier vertex, and were not merged with it. */
  readonly keptApart: number;
}

/**
 * Merges coincident vertices along borders that continue one surface. Closed lips, and whole surfaces that merely
 * touch, stay apart. Different parts (`partOf`, by vertex) are joined only along shared border edges. `tolerance` is in
 * the units of the mesh, and `known` lists pairs that the file itself says are one vertex.
 * @example const { weldedOf, triangles } = weld(mesh, 1e-5, new Uint32Array(vertexCount));
 */
export function weld(mesh: TriangleMesh, tolerance: number, partOf: Uint32Array, known: Integers = []): Welding {
  return kernels.weld(mesh.positions, mesh.triangles, tolerance, partOf, known);
}
