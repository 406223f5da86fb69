// Makes new weights meet weights that must stay: at a seam, at the edge of a region, or on the layer beneath.

import { indicesWhere, smoothstep } from '../../core/numbers.ts';
import { shortestPaths } from '../../geometry/shortest-paths.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { influenceCount, mapWeights, type Weights } from '../../rig/weights.ts';

/** The difference at an anchor fades out over this fraction of the character's size. */
const BLEND_LENGTH = 0.03;

/**
 * Gives each vertex that has weights in `anchors` those, and adds their difference from `fresh` to the vertices nearby,
 * fading with geodesic distance. `size` is the character's, in metres, and `limit` the most influences of a free vertex.
 * @example const seamless = meetAnchors(surface, fresh, weightsOnSeam, size, 4);
 */
export function meetAnchors(
  surface: WeldedMesh,
  fresh: Weights,
  anchors: Weights,
  size: number,
  limit: number,
): Weights {
  const { positions, topology, vertexCount } = surface;
  const isFree = (v: number): boolean => influenceCount(anchors, v) === 0;
  const edge = indicesWhere(vertexCount, (v) => !isFree(v) && neighboursOf(topology, v).some(isFree));
  const reach = BLEND_LENGTH * size;
  const { seedOf, distances } = shortestPaths(positions, topology, edge, { limit: reach });
  return mapWeights(fresh, (row, v) => {
    if (!isFree(v)) return row.clear().addVertex(anchors, v);
    if (seedOf[v] < 0) return row;
    const fade = smoothstep(reach, 0, distances[v]);
    row.addVertex(anchors, seedOf[v], fade).addVertex(fresh, seedOf[v], -fade);
    return row
      .map((value) => (value > 1e-3 ? value : 0))
      .limitSmoothly(limit)
      .normalize();
  });
}
