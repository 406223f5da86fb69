import type { Vec3 } from '../core/vector.ts';
import { dot, lerp } from '../core/vector.ts';
import { kernels, kernelsAreRunning } from '../kernels/arena.ts';

/** An axis-aligned bounding box, in the units of its points. */
export interface Bounds {
  readonly low: Vec3;
  readonly high: Vec3;
  readonly centre: Vec3;
  /** The longest side, or 1 if that is zero, so that it is safe to divide by. */
  readonly size: number;
}

/**
 * The bounding box of one or more arrays of packed points.
 * @example boundsOf([0, 0, 0, 1, 2, 0]).size; // 2
 */
export function boundsOf(...pointSets: ArrayLike<number>[]): Bounds {
  let [x0, y0, z0, x1, y1, z1] = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];
  for (const set of pointSets) {
    const points = set.length > 600 && kernelsAreRunning() ? kernels.findBox(set) : set;
    for (let i = 0; i < points.length; i += 3) {
      const x = points[i],
        y = points[i + 1],
        z = points[i + 2];
      if (x < x0) x0 = x;
      if (x > x1) x1 = x;
      if (y < y0) y0 = y;
      if (y > y1) y1 = y;
      if (z < z0) z0 = z;
      if (z > z1) z1 = z;
    }
  }
  const [low, high]: Vec3[] = [
    [x0, y0, z0],
    [x1, y1, z1],
  ];
  if (low[0] > high[0]) return { low: [0, 0, 0], high: [0, 0, 0], centre: [0, 0, 0], size: 1 };
  const size = Math.max(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
  return { low, high, centre: lerp(low, high, 0.5), size: size || 1 };
}

/**
 * The widest gap between two boxes along an axis; zero or less where they overlap.
 * @example const overlap = gapBetween(bodyBounds, hatBounds) <= 0;
 */
export function gapBetween(a: Bounds, b: Bounds): number {
  return Math.max(...[0, 1, 2].map((axis) => Math.max(a.low[axis] - b.high[axis], b.low[axis] - a.high[axis])));
}

/**
 * How far a ray with a unit direction runs before it leaves a box for good.
 * @example reachOfBounds(boundsOf([0, 0, 0, 1, 2, 1]), [0.5, 0.5, 0.5], [0, 1, 0]); // 1.5
 */
export function reachOfBounds({ low, high }: Bounds, from: Vec3, toward: Vec3): number {
  return Math.min(
    ...toward.map((step, axis) => (step === 0 ? Infinity : ((step > 0 ? high : low)[axis] - from[axis]) / step)),
  );
}

/**
 * The centre and size as four numbers, with which the kernels map points into the unit cube.
 * @example kernels.toUnitCube(positions, frameOf(boundsOf(positions)));
 */
export function frameOf({ centre, size }: Bounds): Float64Array {
  return Float64Array.of(...centre, size);
}

/**
 * The interval that points cover when projected onto a unit direction.
 * @example const height = extentOf(points, [0, 1, 0]).size;
 */
export function extentOf(points: readonly Vec3[], toward: Vec3): { low: number; size: number } {
  const values = points.map((point) => dot(point, toward)).sort((a, b) => a - b);
  return { low: values[0], size: values[values.length - 1] - values[0] };
}
