import type { Points } from '../core/vector.ts';

/**
 * The signed angle, in radians, between the normals of the triangles a-b-c and b-a-d. Zero where they lie flat.
 * @example const bend = dihedralAngle(posed, a, b, c, d) - dihedralAngle(rest, a, b, c, d);
 */
export function dihedralAngle(points: Points, a: number, b: number, c: number, d: number): number {
  const x = points[3 * a],
    y = points[3 * a + 1],
    z = points[3 * a + 2];
  const ex = points[3 * b] - x,
    ey = points[3 * b + 1] - y,
    ez = points[3 * b + 2] - z;
  const cx = points[3 * c] - x,
    cy = points[3 * c + 1] - y,
    cz = points[3 * c + 2] - z;
  const dx = points[3 * d] - x,
    dy = points[3 * d + 1] - y,
    dz = points[3 * d + 2] - z;
  const nx = ey * cz - ez * cy,
    ny = ez * cx - ex * cz,
    nz = ex * cy - ey * cx;
  const mx = dy * ez - dz * ey,
    my = dz * ex - dx * ez,
    mz = dx * ey - dy * ex;
  return Math.atan2(
    (nx * dx + ny * dy + nz * dz) * Math.sqrt(ex * ex + ey * ey + ez * ez),
    nx * mx + ny * my + nz * mz,
  );
}
