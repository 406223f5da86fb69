import { Doubles, Ints, uninitialised, zeros } from '../runtime/list';
import { distanceBetween } from './points';

/**
 * For each vertex the seed that is nearest along the edges, or -1. It corrects labels from a first-in, first-out queue
 * (Bellman, Ford and Moore), which beats Dijkstra's heap where every vertex is within a few rings of a seed.
 * @example const seedOf = kernels.nearestSeeds(positions, offsets, neighbours, seeds);
 */
export function nearestSeeds(points: Doubles, offsets: Ints, neighbours: Ints, seeds: Ints): Ints {
  const count = offsets.length - 1;
  const distances = uninitialised<f64>(count).fill(Infinity);
  const seedOf = uninitialised<i32>(count).fill(-1);
  const isQueued = zeros<u8>(count);
  // A ring buffer. No vertex is in it twice, so it never fills.
  const queue = uninitialised<i32>(count + 1);
  let tail = 0;
  for (let i = 0; i < seeds.length; i++) {
    if (isQueued[seeds[i]]) continue;
    distances[seeds[i]] = 0;
    seedOf[seeds[i]] = seeds[i];
    isQueued[seeds[i]] = 1;
    queue[tail++] = seeds[i];
  }
  for (let head = 0; head != tail; head = head == count ? 0 : head + 1) {
    const from = queue[head];
    isQueued[from] = 0;
    for (let i = offsets[from]; i < offsets[from + 1]; i++) {
      const to = neighbours[i];
      const total = distances[from] + distanceBetween(points, from, to);
      if (!(total < distances[to])) continue;
      distances[to] = total;
      seedOf[to] = seedOf[from];
      if (isQueued[to]) continue;
      isQueued[to] = 1;
      queue[tail] = to;
      tail = tail == count ? 0 : tail + 1;
    }
  }
  return seedOf;
}
