// Cloth that is modelled as two coincident sheets, back to back, for engines that cull back faces.

import { findCoincident } from './coincident.ts';
import { connectedComponents, neighboursOf } from './topology.ts';
import type { MeshData, WeldedMesh } from './welded-mesh.ts';

/** In a double sheet, at most this fraction of the vertices lie where the two sides go their own ways. */
const PARTING = 0.2;

/**
 * Pairs of vertices, one after the other, that are the front and the back of one sheet. Lips, and solids that touch, also
 * have coincident vertices, but their surfaces part there. `tolerance` is in the units of the mesh.
 * @example const pairs = findDoubleSides(surface, surface.meshOf, 1e-5);
 */
export function findDoubleSides(mesh: MeshData<WeldedMesh>, partOf: Uint32Array, tolerance: number): number[] {
  const { positions, topology } = mesh;
  const first = findCoincident(positions, tolerance);
  const twinOf = new Map<number, number>();
  for (let v = 0; v < first.length; v++) {
    const other = first[v];
    if (other !== v && partOf[other] === partOf[v]) twinOf.set(v, other).set(other, v);
  }
  if (twinOf.size === 0) return [];
  const parts = (v: number): boolean => {
    const ofTwin = neighboursOf(topology, twinOf.get(v) as number);
    return neighboursOf(topology, v).some((next) => !twinOf.has(next) && !ofTwin.includes(next));
  };
  return connectedComponents(topology, [...twinOf.keys()])
    .filter((patch) => patch.length > 3 && patch.filter(parts).length <= PARTING * patch.length)
    .flatMap((patch) => patch.flatMap((v) => [v, twinOf.get(v) as number]));
}
