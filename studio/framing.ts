import { maxBy, range } from '../core/numbers.ts';
import { addScaled, cross, dot, perpendicularTo, pointAt, scale, type Vec3 } from '../core/vector.ts';
import type { PosedSkin } from './posed-skin.ts';

const [YAWS, PITCHES] = [16, [0.1, 0.5, 1]];
const SAMPLED = 8;

/**
 * The direction toward a camera that sees most of some vertices, the first above all. The camera stays above them, and so
 * above the floor, and has no skin behind it at `distance` metres, so it is outside the body. Of directions that do
 * equally well, the nearest to `preferred` wins.
 * @example const back = clearDirection(skin, finding.vertices, [0, 1, 0], [0, 0, 1], 0.8);
 */
export function clearDirection(
  skin: PosedSkin,
  vertices: readonly number[],
  up: Vec3,
  preferred: Vec3,
  distance: number,
): Vec3 {
  const ahead = perpendicularTo(up, preferred);
  const directions = PITCHES.flatMap((pitch) =>
    range(YAWS).map((step) => {
      const yaw = (2 * Math.PI * step) / YAWS;
      const level = addScaled(scale(ahead, Math.cos(yaw)), cross(up, ahead), Math.sin(yaw));
      return addScaled(scale(level, Math.cos(pitch)), up, Math.sin(pitch));
    }),
  );
  const stride = Math.ceil(vertices.length / SAMPLED);
  const points = vertices.filter((_, i) => i % stride === 0).map((vertex) => pointAt(skin.points, vertex));
  // A layer of clothing may cover a fault from every side, and must not count as something in the way.
  const isClear = (from: Vec3, toward: Vec3, near: number): number => Number(!skin.cast(from, toward, { near }));
  const layer = 0.015 * skin.surface.size;
  const facing = pointAt(skin.normals, vertices[0]);
  return maxBy(directions, (toward) => {
    const seen = points.filter((point) => isClear(point, toward, layer)).length / points.length;
    const isOutside = isClear(points[0], toward, distance);
    return (
      4 * isOutside +
      isClear(points[0], toward, layer) +
      seen +
      0.4 * dot(toward, facing) +
      0.2 * dot(toward, preferred)
    );
  }) as Vec3;
}
