import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { mapWeights, type Weights } from '../../rig/weights.ts';
import { evenSides, swapSides } from '../cleanup/mirror.ts';

/**
 * Limits the influences, and makes the weights exactly symmetric on each shell that is over 90% mirrored.
 * @example const limited = limitSymmetrically(rigged, weights, 4);
 */
export function limitSymmetrically(rigged: RiggedSurface, weights: Weights, limit: number): Weights {
  const { surface, rig } = rigged;
  const exact = rigged.mirrorMap;
  const paired = surface.shells.map(() => 0);
  for (let v = 0; v < exact.length; v++) if (exact[v] >= 0) paired[surface.shellOf[v]]++;
  const counts = (v: number): boolean =>
    v >= 0 && paired[surface.shellOf[v]] > 0.9 * surface.shells[surface.shellOf[v]].vertexCount;
  const images = exact.map((image, v) => (counts(v) && counts(image) ? image : -1));
  const half = mapWeights(weights, (row, v) => {
    if (images[v] === v) return evenSides(row, rig, limit);
    if (images[v] > v) swapSides(row.clear().addVertex(weights, images[v]), rig).addVertex(weights, v);
    return row
      .normalize()
      .map((value) => (value < 0.002 ? 0 : value))
      .limitSmoothly(limit)
      .normalize();
  });
  return mapWeights(
    half,
    (row, v) => images[v] >= 0 && images[v] < v && swapSides(row.clear().addVertex(half, images[v]), rig),
  );
}
