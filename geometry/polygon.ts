import { add, cross, dot, ORIGIN, pointAt, subtract, type Vec3 } from '../core/vector.ts';

/** Past this many corners, looking for ears would take too long, and a fan has to do. */
const MOST_CLIPPED = 256;

/** Cuts a polygon into triangles by clipping ears. Returns places in `corners`, three a triangle. */
export function triangulatePolygon(points: ArrayLike<number>, corners: readonly number[]): number[] {
  const left = corners.map((_, place) => place);
  const triangles: number[] = [];
  if (corners.length > 3 && corners.length <= MOST_CLIPPED) {
    const at = corners.map((corner) => subtract(pointAt(points, corner), pointAt(points, corners[0])));
    const normal = at.reduce((total: Vec3, point, i) => add(total, cross(point, at[(i + 1) % at.length])), ORIGIN);
    const turns = (a: number, b: number, c: number): boolean =>
      dot(cross(subtract(at[b], at[a]), subtract(at[c], at[a])), normal) > 0;
    const earAt = (i: number): number[] => [0, 1, 2].map((step) => left[(i + step) % left.length]);
    const isEar = (i: number): boolean => {
      const [a, b, c] = earAt(i);
      return (
        turns(a, b, c) &&
        !left.some(
          (other) =>
            other !== a && other !== b && other !== c && turns(a, b, other) && turns(b, c, other) && turns(c, a, other),
        )
      );
    };
    while (left.length > 3) {
      const ear = Math.max(
        0,
        left.findIndex((_, i) => isEar(i)),
      );
      triangles.push(...earAt(ear));
      left.splice((ear + 1) % left.length, 1);
    }
  }
  for (let i = 2; i < left.length; i++) triangles.push(left[0], left[i - 1], left[i]);
  return triangles;
}
