import type { Points } from '../core/vector.ts';
import { kernels } from '../kernels/arena.ts';

/**
 * For each point, the first point that lies within `tolerance` of it on every axis: itself, if none comes earlier.
 * @example findCoincident(Float64Array.of(1, 2, 3, 1, 2, 3), 1e-5); // [0, 0]
 */
export function findCoincident(points: Points, tolerance: number): Uint32Array {
  return kernels.findCoincident(points, tolerance);
}
