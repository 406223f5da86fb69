import { mirrorPlane } from '../../anatomy/mirror-map.ts';
import type { Rig } from '../../anatomy/rig.ts';
import type { RiggedSurface } from '../../anatomy/rigged-surface.ts';
import { reflect } from '../../anatomy/skeleton/symmetry.ts';
import { pointAt } from '../../core/vector.ts';
import { spreadIndices } from '../../geometry/overlap.ts';
import { type Influences, mapWeights, type Weights } from '../../rig/weights.ts';
import { evenSides, swapSides } from '../cleanup/mirror.ts';

/** A few samples spare a scan or a generated mesh, which is one shell, the search for every vertex's image. */
function hasMirroredSamples({ surface, rig }: RiggedSurface): boolean {
  if (surface.shells.length > 1) return true;
  const samples = spreadIndices(surface.vertexCount, 64);
  const isMirrored = (v: number): boolean => {
    const image = reflect(pointAt(surface.positions, v), mirrorPlane(rig));
    return surface.bvh.nearest(image, { far: 5e-4 * rig.size }) !== undefined;
  };
  return samples.filter(isMirrored).length > 0.7 * samples.length;
}

/**
 * The mirror image of each vertex on the shells that are over 90% mirrored, and -1 elsewhere.
 * @example const images = mirrorImages(rigged);
 */
export function mirrorImages(rigged: RiggedSurface): Int32Array {
  const { surface } = rigged;
  if (!hasMirroredSamples(rigged)) return new Int32Array(surface.vertexCount).fill(-1);
  const { mirrorMap } = rigged;
  const paired = surface.shells.map(() => 0);
  for (let v = 0; v < mirrorMap.length; v++) if (mirrorMap[v] >= 0) paired[surface.shellOf[v]]++;
  const counts = (v: number): boolean =>
    v >= 0 && paired[surface.shellOf[v]] > 0.9 * surface.shells[surface.shellOf[v]].vertexCount;
  return mirrorMap.map((image, v) => (counts(v) && counts(image) ? image : -1));
}

/**
 * Gives each pair of mirror images the sum of their weights, as `reduce` cuts it down to `limit` joints.
 * @example const even = symmetrise(rig, images, weights, 4, (row) => row.limit(4).normalize());
 */
export function symmetrise(
  rig: Rig,
  images: Int32Array,
  weights: Weights,
  limit: number,
  reduce: (row: Influences) => unknown,
): Weights {
  const half = mapWeights(weights, (row, v) => {
    if (images[v] === v) return evenSides(row, rig, limit);
    if (images[v] > v) swapSides(row.clear().addVertex(weights, images[v]), rig).addVertex(weights, v);
    return reduce(row);
  });
  if (!images.some((image) => image >= 0)) return half;
  return mapWeights(
    half,
    (row, v) => images[v] >= 0 && images[v] < v && swapSides(row.clear().addVertex(half, images[v]), rig),
  );
}

/**
 * Limits the influences, and makes the weights of mirror images exactly symmetric.
 * @example const limited = limitSymmetrically(rig, mirrorImages(rigged), weights, 4);
 */
export function limitSymmetrically(rig: Rig, images: Int32Array, weights: Weights, limit: number): Weights {
  return symmetrise(rig, images, weights, limit, (row) =>
    row
      .normalize()
      .map((value) => (value < 0.002 ? 0 : value))
      .limitSmoothly(limit)
      .normalize(),
  );
}
