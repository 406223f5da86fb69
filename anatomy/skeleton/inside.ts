// Where a joint lies with respect to the skin.

import { dot, subtract, type Vec3 } from '../../core/vector.ts';
import { interpolateAt, nearestCorner } from '../../geometry/bvh.ts';
import type { Surface } from '../../rig/surface.ts';

/**
 * Whether a point lies in front of the skin that is nearest to it, or of one shell. With no skin, nothing is outside.
 * @example isOutside(surface, tree.heads[root]);
 */
export function isOutside(surface: Surface, point: Vec3, shell?: number): boolean {
  const hit = surface.bvh.nearest(point, shell === undefined ? {} : { onlyGroup: shell });
  if (!hit) return false;
  const [place, normal] = [surface.positions, surface.normals].map((values) =>
    interpolateAt(values, surface.triangles, hit),
  );
  return dot(subtract(point, place), normal) > 0;
}

/**
 * The shell that is nearest to a point.
 * @example nearestShell(surface, tree.heads[sword]);
 */
export function nearestShell({ bvh, shellOf, triangles }: Surface, point: Vec3): number | undefined {
  const hit = bvh.nearest(point);
  return hit && shellOf[nearestCorner(triangles, hit)];
}

/**
 * How far a ray runs under the skin, in metres. It is zero for a ray that starts outside.
 * @example depthAlong(surface, tree.heads[head], frame.up);
 */
export function depthAlong({ bvh }: Surface, origin: Vec3, along: Vec3): number {
  const hit = bvh.cast(origin, along);
  return hit && !hit.front ? hit.distance : 0;
}
