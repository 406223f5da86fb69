import { mix, type Vec3 } from './vector.ts';

export interface Bounds {
  readonly low: Vec3;
  readonly high: Vec3;
  readonly centre: Vec3;
  /** The longest side; 1 where there is none, so that it can always divide. */
  readonly size: number;
}

export function boundsOf(...pointSets: ArrayLike<number>[]): Bounds {
  const low: [number, number, number] = [Infinity, Infinity, Infinity];
  const high: [number, number, number] = [-Infinity, -Infinity, -Infinity];
  for (const points of pointSets) {
    for (let i = 0; i < points.length; i += 3) {
      for (let axis = 0; axis < 3; axis++) {
        const value = points[i + axis];
        if (value < low[axis]) low[axis] = value;
        if (value > high[axis]) high[axis] = value;
      }
    }
  }
  if (low[0] > high[0]) return { low: [0, 0, 0], high: [0, 0, 0], centre: [0, 0, 0], size: 1 };
  const size = Math.max(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
  return { low, high, centre: mix(low, high, 0.5), size: size || 1 };
}

/** The widest gap between two boxes along an axis; zero or less where they overlap. */
export function gapBetween(a: Bounds, b: Bounds): number {
  return Math.max(...[0, 1, 2].map((axis) => Math.max(a.low[axis] - b.high[axis], b.low[axis] - a.high[axis])));
}
