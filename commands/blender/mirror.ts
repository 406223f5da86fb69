// Blender's Mirror modifier, so that a half mesh is solved and checked as the whole that it shows.

import { indicesWhere, range, sum } from '../../core/numbers.ts';
import { invert, type Matrix, transformPoint, transformPoints } from '../../core/transform.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { buildWeights, type Influences, type Weights } from '../../rig/weights.ts';

/** One axis of a Mirror modifier. */
export interface Mirror {
  /** From the mesh's space to that in which the plane goes through the origin. */
  readonly space: Matrix;
  readonly axis: number;
  /** A vertex that is nearer than this to its image is merged with it. */
  readonly merge: number;
  /** The side of the plane that Bisect keeps, 1 or -1, or 0 without Bisect. */
  readonly keeps: number;
  /** Whether the image gets the groups of the other side. */
  readonly flipsGroups: boolean;
}

/** A mesh in its own space, with the vertex of Blender's that each of its vertices comes from. */
export interface Cage {
  readonly positions: Float64Array;
  readonly triangles: Uint32Array;
  readonly triangleMaterials: Uint16Array;
  readonly weights: Weights;
  readonly origins: Uint32Array;
}

/**
 * A mesh and its image. The given vertices keep their numbers. Bisect adds no vertex: a triangle that it would cut is
 * kept or dropped whole, and pressed against the plane.
 * @example const whole = applyMirror(half, mirror, twins);
 */
export function applyMirror(cage: Cage, mirror: Mirror, twins: readonly number[]): Cage {
  const { space, axis, merge, keeps, flipsGroups } = mirror;
  const count = cage.origins.length;
  const back = invert(space);
  const points = transformPoints(space, cage.positions);
  const cornersOf = (t: number): number[] => [...cage.triangles.subarray(3 * t, 3 * t + 3)];
  const kept = indicesWhere(
    cage.triangleMaterials.length,
    (t) => keeps === 0 || sum(cornersOf(t).map((v) => keeps * points[3 * v + axis])) > 0,
  );
  for (const v of kept.flatMap(cornersOf)) if (keeps * points[3 * v + axis] < 0) points[3 * v + axis] = 0;
  const images = points.map((value, i) => (i % 3 === axis ? -value : value));

  const sources = range(count);
  const imageOf = range(count).map((v) => {
    const gap = distance(transformPoint(back, pointAt(points, v)), transformPoint(back, pointAt(images, v)));
    if (gap >= merge) return sources.push(v) - 1;
    points[3 * v + axis] = 0;
    return v;
  });
  const all = new Float64Array(3 * sources.length);
  for (const [v, source] of sources.entries()) all.set(pointAt(v < count ? points : images, source), 3 * v);

  const { offsets, joints, values } = cage.weights;
  const addFlipped = (row: Influences, v: number): Influences => {
    for (let i = offsets[v]; i < offsets[v + 1]; i++) row.add(flipsGroups ? twins[joints[i]] : joints[i], values[i]);
    return row;
  };
  const weights = buildWeights(sources.length, (row, v) => {
    if (v >= count) addFlipped(row, sources[v]);
    else if (imageOf[v] === v) addFlipped(row.addVertex(cage.weights, v), v).normalize();
    else row.addVertex(cage.weights, v);
  });
  const mirrored = kept.filter((t) => cornersOf(t).some((v) => imageOf[v] !== v));
  return {
    positions: transformPoints(back, all),
    triangles: Uint32Array.from([
      ...kept.flatMap(cornersOf),
      ...mirrored.flatMap((t) =>
        cornersOf(t)
          .reverse()
          .map((v) => imageOf[v]),
      ),
    ]),
    triangleMaterials: Uint16Array.from([...kept, ...mirrored], (t) => cage.triangleMaterials[t]),
    weights,
    origins: Uint32Array.from(sources, (source) => cage.origins[source]),
  };
}
