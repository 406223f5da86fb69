import { maxBy, range } from '../../core/numbers.ts';
import { addScaled, cross, distance, mean, perpendicularTo, type Vec3 } from '../../core/vector.ts';
import type { Voxels } from '../../geometry/voxels.ts';

/** A cross-section of a limb, in metres. */
export interface Section {
  readonly centre: Vec3;
  /** That of a disc of the same area. */
  readonly radius: number;
}

/**
 * Whether a point lies in a solid voxel.
 * @example const inside = isSolid(voxels, marker);
 */
export function isSolid(voxels: Voxels, point: Vec3): boolean {
  return voxels.solid[voxels.indexOf(...point)] > 0;
}

/**
 * The cross-section perpendicular to `along` that is nearest to a point in body space. It stays on that point's side of
 * the body, as legs may touch. Nothing, if there is none or it extends beyond `reach` metres.
 * @example const centre = sectionAt(voxels, ankle, [0, 1, 0], 0.3)?.centre;
 */
export function sectionAt(voxels: Voxels, point: Vec3, along: Vec3, reach: number): Section | undefined {
  const [first, half] = [perpendicularTo(along), Math.ceil(reach / voxels.cell)];
  const [second, side] = [cross(along, first), 2 * half + 1];
  const pointOf = (cell: number): Vec3 =>
    addScaled(
      addScaled(point, first, ((cell % side) - half) * voxels.cell),
      second,
      (Math.floor(cell / side) - half) * voxels.cell,
    );
  const solid = new Set(
    range(side * side).filter((cell) => isSolid(voxels, pointOf(cell)) && pointOf(cell)[0] * point[0] > 0),
  );
  const seed = maxBy(solid, (cell) => -distance(pointOf(cell), point));
  if (seed === undefined) return undefined;
  const found = new Set([seed]);
  for (const cell of found) {
    if (distance(pointOf(cell), point) > reach - voxels.cell) return undefined;
    for (const next of [cell - 1, cell + 1, cell - side, cell + side]) if (solid.has(next)) found.add(next);
  }
  return { centre: mean([...found].map(pointOf)), radius: voxels.cell * Math.sqrt(found.size / Math.PI) };
}

/**
 * How far the solid extends from a point along a unit direction, in metres.
 * @example const toCrown = reachFrom(voxels, head, [0, 1, 0]);
 */
export function reachFrom(voxels: Voxels, point: Vec3, toward: Vec3): number {
  let far = 0;
  while (isSolid(voxels, addScaled(point, toward, far + voxels.cell / 2))) far += voxels.cell / 2;
  return far;
}
