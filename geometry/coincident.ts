import { asDoubles, compute } from './compute.ts';
import type { Points } from './vector.ts';

/** For each point, the first point that lies within `tolerance` of it on every axis: itself, if none comes earlier. */
export function findCoincident(points: Points, tolerance: number): Uint32Array {
  return compute('findCoincident', [asDoubles(points), tolerance], Uint32Array)[0];
}
