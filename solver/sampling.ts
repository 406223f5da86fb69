import { type Patch, selectTriangles } from '../geometry/patch.ts';
import { type MeshPlace, TriangleTree } from '../geometry/triangle-tree.ts';
import { pointAt } from '../geometry/vector.ts';
import { hasBareVertex } from '../rig/weight-sets.ts';
import { type Influences, influenceCount, mapWeights, type Weights } from '../rig/weights.ts';

/** Adds the weights at a place inside a triangle. */
export function addAtPlace(
  row: Influences,
  weights: Weights,
  triangles: Uint32Array,
  { triangle, u, v }: MeshPlace,
  share: number = 1,
): Influences {
  return row
    .addVertex(weights, triangles[3 * triangle], share * Math.max(0, 1 - u - v))
    .addVertex(weights, triangles[3 * triangle + 1], share * Math.max(0, u))
    .addVertex(weights, triangles[3 * triangle + 2], share * Math.max(0, v));
}

/** The tree of the triangles whose corners all have weights. */
export function weightedTree({ positions, triangles }: Patch, weights: Weights): TriangleTree {
  const has = (corner: number): boolean => influenceCount(weights, triangles[corner]) > 0;
  return new TriangleTree({
    positions,
    triangles: selectTriangles(triangles, (t) => has(3 * t) && has(3 * t + 1) && has(3 * t + 2)),
  });
}

/** Gives each vertex without weights those of the nearest surface that has some, or else whatever `otherwise` adds. */
export function fillFromNearest(
  patch: Patch,
  weights: Weights,
  otherwise: (row: Influences, vertex: number) => unknown,
): Weights {
  if (!hasBareVertex(weights)) return weights;
  const tree = weightedTree(patch, weights);
  return mapWeights(weights, (row, vertex) => {
    if (row.count > 0) return;
    const hit = tree.nearest(pointAt(patch.positions, vertex));
    if (hit)
      addAtPlace(row, weights, tree.triangles, hit)
        .map((value) => value)
        .normalize();
    else otherwise(row, vertex);
  });
}
