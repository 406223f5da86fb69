import { boundsOf } from './bounds.ts';
import type { Points } from './vector.ts';

/** For each point, the first point that lies within `tolerance` of it on every axis: itself, if none comes earlier. */
export function findCoincident(points: Points, tolerance: number): Uint32Array {
  const count = points.length / 3;
  const { low } = boundsOf(points);
  // Cells are much wider than the tolerance, so most points look into one only. The odd shift keeps round
  // coordinates off the cell walls.
  const perCell = 1 / (32 * tolerance);
  const slack = tolerance * perCell;
  const mask = 2 ** Math.ceil(Math.log2(2 * count + 2)) - 1;
  const slotOf = (x: number, y: number, z: number): number =>
    (Math.imul(x, 73856093) ^ Math.imul(y, 19349663) ^ Math.imul(z, 83492791)) & mask;
  const heads = new Int32Array(mask + 1).fill(-1);
  const links = new Int32Array(count);
  const first = new Uint32Array(count);
  for (let i = 0; i < count; i++) {
    const px = points[3 * i],
      py = points[3 * i + 1],
      pz = points[3 * i + 2];
    const x = (px - low[0]) * perCell + 1.37,
      y = (py - low[1]) * perCell + 1.37,
      z = (pz - low[2]) * perCell + 1.37;
    let match = i;
    for (let cx = (x - slack) | 0; cx <= x + slack; cx++) {
      for (let cy = (y - slack) | 0; cy <= y + slack; cy++) {
        for (let cz = (z - slack) | 0; cz <= z + slack; cz++) {
          for (let other = heads[slotOf(cx, cy, cz)]; other >= 0; other = links[other]) {
            if (other > match || Math.abs(points[3 * other] - px) > tolerance) continue;
            if (Math.abs(points[3 * other + 1] - py) > tolerance) continue;
            if (Math.abs(points[3 * other + 2] - pz) <= tolerance) match = other;
          }
        }
      }
    }
    first[i] = match;
    if (match !== i) continue;
    const slot = slotOf(x | 0, y | 0, z | 0);
    links[i] = heads[slot];
    heads[slot] = i;
  }
  return first;
}
