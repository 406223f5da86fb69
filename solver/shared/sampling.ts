import { pointAt } from '../../core/vector.ts';
import { Bvh, type SurfacePoint } from '../../geometry/bvh.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { hasUnweightedVertex, weightedTriangles } from '../../rig/weight-sets.ts';
import { type Influences, mapWeights, type Weights } from '../../rig/weights.ts';

/** Adds the weights at a place inside a triangle. */
export function addInterpolated(
  row: Influences,
  weights: Weights,
  triangles: Uint32Array,
  { triangle, u, v }: SurfacePoint,
  share: number = 1,
): Influences {
  return row
    .addVertex(weights, triangles[3 * triangle], share * Math.max(0, 1 - u - v))
    .addVertex(weights, triangles[3 * triangle + 1], share * Math.max(0, u))
    .addVertex(weights, triangles[3 * triangle + 2], share * Math.max(0, v));
}

export function weightedBvh({ positions, triangles }: WeldedMesh, weights: Weights): Bvh {
  return new Bvh({ positions, triangles: weightedTriangles(triangles, weights) });
}

/** Gives each vertex without weights those of the nearest surface that has some, or else whatever `otherwise` adds. */
export function fillFromNearest(
  surface: WeldedMesh,
  weights: Weights,
  otherwise: (row: Influences, vertex: number) => unknown,
): Weights {
  if (!hasUnweightedVertex(weights)) return weights;
  const tree = weightedBvh(surface, weights);
  return mapWeights(weights, (row, vertex) => {
    if (row.count > 0) return;
    const hit = tree.nearest(pointAt(surface.positions, vertex));
    if (hit)
      addInterpolated(row, weights, tree.triangles, hit)
        .map((value) => value)
        .normalize();
    else otherwise(row, vertex);
  });
}
