// Whether skin can be seen from outside the character.

import type { Analysis } from '../anatomy/analysis.ts';
import { range } from '../core/numbers.ts';
import { pointAt, type Vec3 } from '../core/vector.ts';
import type { Bvh } from '../geometry/bvh.ts';
import type { SkinPose } from '../rig/skinning.ts';

const RAYS = 32;
/** One ray may slip through a crack that shows nothing. */
const LEAST_ESCAPES = 2;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** A Fibonacci lattice on the sphere. */
const DIRECTIONS = range(RAYS).map((i): Vec3 => {
  const y = 1 - (2 * i + 1) / RAYS;
  const radius = Math.sqrt(1 - y * y);
  return [radius * Math.cos(i * GOLDEN_ANGLE), y, radius * Math.sin(i * GOLDEN_ANGLE)];
});

/**
 * Whether any of some vertices is open to the outside, at rest or in any of the poses.
 * @example const isHidden = !isExposed(analysis, observation.vertices, poses);
 */
export function isExposed(analysis: Analysis, vertices: readonly number[], poses: readonly SkinPose[]): boolean {
  const { surface } = analysis;
  const shows = (bvh: Bvh, points: ArrayLike<number>): boolean =>
    vertices.some((vertex) => {
      const query = { skipVertex: vertex, near: 1e-4 * surface.size };
      return DIRECTIONS.filter((toward) => !bvh.cast(pointAt(points, vertex), toward, query)).length >= LEAST_ESCAPES;
    });
  return (
    shows(surface.bvh, surface.positions) ||
    poses.some((pose) => {
      const points = analysis.pose(pose);
      return shows(analysis.refittedBvh(points), points);
    })
  );
}
