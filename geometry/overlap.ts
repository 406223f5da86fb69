// How far two meshes take the same place.

import { range } from '../core/numbers.ts';
import { cross, dot, pointAt, subtract } from '../core/vector.ts';
import { type Bvh, interpolateAt } from './bvh.ts';
import type { TriangleMesh } from './topology.ts';

/** Fractions of a mesh's sampled vertices: those near another mesh, and of these, those clear of it on either side. */
export interface Overlap {
  readonly near: number;
  readonly outside: number;
  readonly inside: number;
}

/**
 * At most `most` indices, spread evenly below `count`.
 * @example spreadIndices(100, 4); // [12, 37, 62, 87]
 */
export function spreadIndices(count: number, most: number): number[] {
  const taken = Math.min(count, most);
  return range(taken).map((i) => Math.floor(((i + 0.5) * count) / taken));
}

/**
 * How much of a mesh lies within `reach` metres of `other`, whose BVH is `bvh`. Sides follow the winding of `other`.
 * @example const { near } = measureOverlap(jacket, shirt, new Bvh(shirt), 0.03);
 */
export function measureOverlap({ positions }: TriangleMesh, other: TriangleMesh, bvh: Bvh, reach: number): Overlap {
  const samples = spreadIndices(positions.length / 3, 128);
  const heights = samples.flatMap((v) => {
    const point = pointAt(positions, v);
    const hit = bvh.nearest(point, { far: reach });
    if (!hit) return [];
    const [a, b, c] = range(3).map((i) => pointAt(other.positions, other.triangles[3 * hit.triangle + i]));
    const offset = subtract(point, interpolateAt(other.positions, other.triangles, hit));
    return [hit.distance * Math.sign(dot(offset, cross(subtract(b, a), subtract(c, a))))];
  });
  const clearOn = (side: number): number =>
    heights.filter((height) => side * height > 0.01 * reach).length / (heights.length || 1);
  return { near: heights.length / (samples.length || 1), outside: clearOn(1), inside: clearOn(-1) };
}
