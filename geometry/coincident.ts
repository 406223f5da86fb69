import type { Points } from '../core/vector.ts';
import { asDoubles, compute } from '../kernels/compute.ts';

/** For each point, the first point that lies within `tolerance` of it on every axis: itself, if none comes earlier. */
export function findCoincident(points: Points, tolerance: number): Uint32Array {
  return compute('findCoincident', [asDoubles(points), tolerance], Uint32Array)[0];
}
