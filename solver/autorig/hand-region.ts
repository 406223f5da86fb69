// Tells a hand from the hip or thigh that it rests on.

import type { Markers } from '../../anatomy/markers.ts';
import { indicesWhere, maxBy, sum } from '../../core/numbers.ts';
import { direction, distance, dot, lerp, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import { growTree } from '../../geometry/curve-skeleton.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import { selectTriangles } from '../../geometry/welded-mesh.ts';
import { divide } from './centre-lines.ts';
import { HAND_REACH } from './hand-volume.ts';
import type { ShapeView } from './shape.ts';

/** A hand is sunk if its skin meets the body's along a line longer than this fraction of the arm. */
const SUNK = 0.5;

/** The sphere whose surface is nearest to a point, of some that are packed as centre and radius. */
function nearestSphere(spheres: Float64Array, [x, y, z]: Vec3): number {
  let nearest = 0;
  let least = Infinity;
  for (let i = 0; i < spheres.length; i += 4) {
    const dx = spheres[i] - x;
    const dy = spheres[i + 1] - y;
    const dz = spheres[i + 2] - z;
    const gap = Math.sqrt(dx * dx + dy * dy + dz * dz) - spheres[i + 3];
    if (gap >= least) continue;
    least = gap;
    nearest = i >> 2;
  }
  return nearest;
}

/**
 * The mesh without those parts near a hand that belong to the trunk, the head or the legs. Each medial ball goes to the
 * bone that it is best connected with, and each vertex to its nearest ball. A hand that is sunk into the body has no
 * fingers to be told, so it gets no triangles unless its tips are marked. All is in body space.
 * @example const hand = handVolume(armSurface(mesh, () => view, markers, elbow, wrist, shoulder), elbow, wrist, shoulder);
 */
export function armSurface(
  mesh: TriangleMesh,
  viewOf: () => ShapeView,
  { chin, neck, spineRoot, left, right }: Markers,
  elbow: Vec3,
  wrist: Vec3,
  shoulder: Vec3,
  hasTips: boolean = false,
): TriangleMesh {
  const reach = HAND_REACH * distance(shoulder, wrist);
  const legs = [left, right].map((side) =>
    [spineRoot, side?.hip, side?.knee, side?.ankle].filter((joint) => joint !== undefined),
  );
  const body = [[chin, neck, spineRoot], ...legs].flatMap((line) => divide(line, 8));
  if (body.every((point) => distance(point, wrist) > 1.2 * reach)) return mesh;

  const { balls } = viewOf();
  const ballAt = (point: Vec3): number =>
    maxBy(balls.keys(), (ball) => balls[ball].radius - distance(balls[ball].centre, point)) as number;
  const arm = new Set([elbow, lerp(elbow, wrist, 0.5), wrist].map((point) => ballAt(point)));
  const sources = [...arm, ...body.map((point) => ballAt(point))];
  const { order, parents } = growTree(balls, new Map(sources.map((ball) => [ball, 0])));
  for (const ball of order) if (arm.has(parents[ball])) arm.add(ball);
  const near = indicesWhere(
    balls.length,
    (ball) => distance(balls[ball].centre, wrist) < 1.2 * reach + balls[ball].radius,
  );
  const spheres = Float64Array.from(near.flatMap((ball) => [...balls[ball].centre, balls[ball].radius]));
  const kept = new Uint8Array(mesh.positions.length / 3);
  for (let v = 0; v < kept.length; v++) {
    const point = pointAt(mesh.positions, v);
    kept[v] = Number(distance(point, wrist) < 1.2 * reach && arm.has(near[nearestSphere(spheres, point)]));
  }
  const { positions, triangles } = mesh;
  const cornersKept = (t: number): number =>
    kept[triangles[3 * t]] + kept[triangles[3 * t + 1]] + kept[triangles[3 * t + 2]];
  const along = direction(elbow, wrist);
  const cornerOf = (t: number, corner: number): Vec3 => pointAt(positions, triangles[3 * t + corner]);
  const border = indicesWhere(triangles.length / 3, (t) => cornersKept(t) === 2)
    .filter((t) => dot(subtract(cornerOf(t, 0), wrist), along) > 0 && distance(cornerOf(t, 0), wrist) < 0.7 * reach)
    .map((t) => distance(cornerOf(t, 0), cornerOf(t, 1)));
  const isSunk = !hasTips && sum(border) > SUNK * distance(shoulder, wrist);
  return { positions, triangles: selectTriangles(triangles, (t) => !isSunk && cornersKept(t) > 1) };
}
