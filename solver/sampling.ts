import type { Patch } from '../geometry/patch.ts';
import { type MeshPlace, TriangleTree } from '../geometry/triangle-tree.ts';
import { pointAt } from '../geometry/vector.ts';
import { hasBareVertex, weightedTriangles } from '../rig/weight-sets.ts';
import { type Influences, mapWeights, type Weights } from '../rig/weights.ts';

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

export function weightedTree({ positions, triangles }: Patch, weights: Weights): TriangleTree {
  return new TriangleTree({ positions, triangles: weightedTriangles(triangles, weights) });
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
