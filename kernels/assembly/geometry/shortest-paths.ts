import { Doubles, Ints, uninitialised } from '../runtime/list';
import { Heap, popHeap, pushHeap } from './heap';
import { distanceBetween } from './points';

/**
 * Multi-source Dijkstra by edge length: for each vertex the seed that is nearest, or -1.
 * @example const seedOf = kernels.nearestSeeds(positions, offsets, neighbours, seeds);
 */
export function nearestSeeds(points: Doubles, offsets: Ints, neighbours: Ints, seeds: Ints): Ints {
  const distances = uninitialised<f64>(offsets.length - 1).fill(Infinity);
  const seedOf = uninitialised<i32>(distances.length).fill(-1);
  const queue = new Heap();
  for (let i = 0; i < seeds.length; i++) {
    if (seedOf[seeds[i]] >= 0) continue;
    distances[seeds[i]] = 0;
    seedOf[seeds[i]] = seeds[i];
    pushHeap(queue, seeds[i], 0);
  }
  while (queue.size > 0) {
    const current = queue.costs[0];
    const from = popHeap(queue);
    if (current > distances[from]) continue;
    for (let i = offsets[from]; i < offsets[from + 1]; i++) {
      const to = neighbours[i];
      if (distances[to] <= current) continue;
      const total = current + distanceBetween(points, from, to);
      if (total >= distances[to]) continue;
      distances[to] = total;
      seedOf[to] = seedOf[from];
      pushHeap(queue, to, total);
    }
  }
  return seedOf;
}
