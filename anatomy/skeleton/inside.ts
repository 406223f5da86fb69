import { dot, subtract, type Vec3 } from '../../core/vector.ts';
import { interpolateAt } from '../../geometry/bvh.ts';
import type { Surface } from '../../rig/surface.ts';

/**
 * Whether a point lies in front of the skin that is nearest to it. With no skin, nothing is outside.
 * @example isOutside(surface, tree.heads[root]);
 */
export function isOutside(surface: Surface, point: Vec3): boolean {
  const hit = surface.bvh.nearest(point);
  if (!hit) return false;
  const [place, normal] = [surface.positions, surface.normals].map((values) =>
    interpolateAt(values, surface.triangles, hit),
  );
  return dot(subtract(point, place), normal) > 0;
}
