import { add, cross, dot, ORIGIN, pointAt, subtract, type Vec3 } from '../core/vector.ts';

/** Past this many corners, looking for ears would take too long, and a fan has to do. */
const MAX_EAR_CLIPPING_CORNERS = 256;

/**
 * Triangulates a polygon by ear clipping. Returns indices into `corners`, three for each triangle.
 * @example const triangles = triangulatePolygon(positions, face).map((i) => face[i]);
 */
export function triangulatePolygon(points: ArrayLike<number>, corners: readonly number[]): number[] {
  const remaining = corners.map((_, index) => index);
  const triangles: number[] = [];
  if (corners.length > 3 && corners.length <= MAX_EAR_CLIPPING_CORNERS) {
    const at = corners.map((corner) => subtract(pointAt(points, corner), pointAt(points, corners[0])));
    const normal = at.reduce((total: Vec3, point, i) => add(total, cross(point, at[(i + 1) % at.length])), ORIGIN);
    const turnsLeft = (a: number, b: number, c: number): boolean =>
      dot(cross(subtract(at[b], at[a]), subtract(at[c], at[a])), normal) > 0;
    const earAt = (i: number): number[] => [0, 1, 2].map((step) => remaining[(i + step) % remaining.length]);
    const isEar = (i: number): boolean => {
      const [a, b, c] = earAt(i);
      return (
        turnsLeft(a, b, c) &&
        !remaining.some(
          (other) =>
            other !== a &&
            other !== b &&
            other !== c &&
            turnsLeft(a, b, other) &&
            turnsLeft(b, c, other) &&
            turnsLeft(c, a, other),
        )
      );
    };
    while (remaining.length > 3) {
      const ear = Math.max(
        0,
        remaining.findIndex((_, i) => isEar(i)),
      );
      triangles.push(...earAt(ear));
      remaining.splice((ear + 1) % remaining.length, 1);
    }
  }
  for (let i = 2; i < remaining.length; i++) triangles.push(remaining[0], remaining[i - 1], remaining[i]);
  return triangles;
}
