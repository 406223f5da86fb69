import { pointAt } from '../../core/vector.ts';
import { Bvh, type SurfacePoint } from '../../geometry/bvh.ts';
import type { WeldedMesh } from '../../geometry/welded-mesh.ts';
import { hasUnweightedVertex, weightedTriangles } from '../../rig/weight-sets.ts';
import { type Influences, mapWeights, type Weights } from '../../rig/weights.ts';

/**
 * Adds the barycentrically interpolated weights at a surface point, times `factor`.
 * @example addInterpolated(row.clear(), weights, triangles, hit);
 */
export function addInterpolated(
  row: Influences,
  weights: Weights,
  triangles: Uint32Array,
  { triangle, u, v }: SurfacePoint,
  factor: number = 1,
): Influences {
  return row
    .addVertex(weights, triangles[3 * triangle], factor * Math.max(0, 1 - u - v))
    .addVertex(weights, triangles[3 * triangle + 1], factor * Math.max(0, u))
    .addVertex(weights, triangles[3 * triangle + 2], factor * Math.max(0, v));
}

/**
 * A BVH over the triangles whose corners all have weights.
 * @example const hit = weightedBvh(surface, weights).nearest(point);
 */
export function weightedBvh({ positions, triangles }: WeldedMesh, weights: Weights): Bvh {
  return new Bvh({ positions, triangles: weightedTriangles(triangles, weights) });
}

/**
 * Gives each vertex without weights those of the nearest surface that has some, or else whatever `otherwise` adds.
 * @example const filled = fillFromNearest(surface, weights, (row) => row.add(root, 1));
 */
export function fillFromNearest(
  surface: WeldedMesh,
  weights: Weights,
  otherwise: (row: Influences, vertex: number) => unknown,
): Weights {
  if (!hasUnweightedVertex(weights)) return weights;
  const bvh = weightedBvh(surface, weights);
  return mapWeights(weights, (row, vertex) => {
    if (row.count > 0) return;
    const hit = bvh.nearest(pointAt(surface.positions, vertex));
    if (hit)
      addInterpolated(row, weights, bvh.triangles, hit)
        .map((value) => value)
        .normalize();
    else otherwise(row, vertex);
  });
}
