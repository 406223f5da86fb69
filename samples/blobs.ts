// The isosurface of a smooth union of capsules, like a scanned or generated mesh (surface nets: Gibson 1998).

import { clamp, range } from '../core/numbers.ts';
import type { Vec3 } from '../core/vector.ts';
import { distanceToSegment, lerp, mean, parameterAlong } from '../core/vector.ts';
import { boundsOf } from '../geometry/bounds.ts';
import type { Shape } from './assemble.ts';

/** Its two ends, and its radius at each, in metres. */
export type Capsule = readonly [Vec3, Vec3, number, number];

const CELL_EDGES = range(8).flatMap((corner) =>
  [1, 2, 4].filter((step) => !(corner & step)).map((step) => [corner, corner | step]),
);

/** One pass of Laplacian smoothing, which removes slivers. */
function smoothed({ points, faces }: Shape): Shape {
  const around = points.map((point): Vec3[] => [point, point, point, point]);
  for (const face of faces) for (const point of face) around[point].push(...face.map((other) => points[other]));
  return { points: around.map(mean), faces };
}

/**
 * Meshes a smooth union of capsules. `blend` is the width of the fillets and `cell` the grid spacing, in metres.
 * @example const shape = meltCapsules([[[0, 0, 0], [0, 1, 0], 0.1, 0.1]], 0.02, 0.01);
 */
export function meltCapsules(capsules: readonly Capsule[], blend: number, cell: number): Shape {
  const margin = Math.max(...capsules.flatMap(([, , a, b]) => [a, b])) + blend + 2 * cell;
  const { low, high, centre } = boundsOf(capsules.flatMap(([a, b]) => [...a, ...b]));
  const counts = [0, 1, 2].map((axis) => 2 * Math.ceil(((high[axis] - low[axis]) / 2 + margin) / cell));
  const strides = [1, counts[0], counts[0] * counts[1]];
  const coordinate = (node: number, axis: number): number =>
    centre[axis] + ((Math.floor(node / strides[axis]) % counts[axis]) - (counts[axis] - 1) / 2) * cell;
  const positionOf = (node: number): Vec3 => [coordinate(node, 0), coordinate(node, 1), coordinate(node, 2)];
  const totals = new Float64Array(strides[2] * counts[2]);
  for (const [a, b, from, to] of capsules) {
    const reach = Math.max(from, to) + 3 * blend + 2 * cell;
    const [xs, ys, zs] = strides.map((stride, axis) =>
      range(counts[axis])
        .map((step) => step * stride)
        .filter(
          (node) => Math.abs(2 * coordinate(node, axis) - a[axis] - b[axis]) < Math.abs(a[axis] - b[axis]) + 2 * reach,
        ),
    );
    for (const z of zs)
      for (const y of ys)
        for (const x of xs) {
          const point = positionOf(x + y + z);
          const gap = distanceToSegment(point, a, b);
          if (gap < reach)
            totals[x + y + z] += Math.exp(
              (-4 * (gap - from - (to - from) * clamp(parameterAlong(point, a, b), 0, 1))) / blend,
            );
        }
  }
  const field = totals.map((total) => -Math.log(total + 1e-30));
  return surfaceNets(field, strides, positionOf);
}

/**
 * Meshes the zero level of a field on a grid, which is negative inside and positive all along the grid's border.
 * @example const shape = surfaceNets(field, voxels.strides, voxels.centreOf);
 */
export function surfaceNets(
  field: ArrayLike<number>,
  strides: readonly number[],
  positionOf: (node: number) => Vec3,
): Shape {
  const shape: Shape = { points: [], faces: [] };
  const pointOfCell = new Map<number, number>();
  const pointIn = (node: number): number => {
    if (pointOfCell.has(node)) return pointOfCell.get(node) as number;
    const corner = (bits: number): number =>
      node + (bits & 1) + (bits & 2 ? strides[1] : 0) + (bits & 4 ? strides[2] : 0);
    const crossed = CELL_EDGES.map((ends) => ends.map(corner)).filter(([a, b]) => field[a] < 0 !== field[b] < 0);
    pointOfCell.set(node, shape.points.length);
    return (
      shape.points.push(
        mean(crossed.map(([a, b]) => lerp(positionOf(a), positionOf(b), field[a] / (field[a] - field[b])))),
      ) - 1
    );
  };
  for (let node = 0; node < field.length - strides[2]; node++) {
    for (let axis = 0; axis < 3; axis++) {
      if (field[node] < 0 === field[node + strides[axis]] < 0) continue;
      const [u, v] = [strides[(axis + 1) % 3], strides[(axis + 2) % 3]];
      const quad = [node, node - u, node - u - v, node - v].map(pointIn);
      shape.faces.push(field[node] < 0 ? quad : quad.reverse());
    }
  }
  return smoothed(shape);
}
