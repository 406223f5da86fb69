import { distanceBetween, type Points } from '../core/vector.ts';
import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';
import type { CsrGraph } from './topology.ts';

/**
 * A binary min-heap of integers by cost. It has no decrease-key: push an item again instead.
 * @example const queue = new MinHeap(); queue.push(seed, 0);
 */
export class MinHeap {
  private readonly costs: number[] = [];
  private readonly items: number[] = [];

  get size(): number {
    return this.items.length;
  }

  get leastCost(): number {
    return this.costs[0];
  }

  push(item: number, cost: number): void {
    const { costs, items } = this;
    let at = items.length;
    for (; at > 0 && costs[(at - 1) >> 1] > cost; at = (at - 1) >> 1) {
      costs[at] = costs[(at - 1) >> 1];
      items[at] = items[(at - 1) >> 1];
    }
    costs[at] = cost;
    items[at] = item;
  }

  pop(): number {
    const { costs, items } = this;
    const top = items[0];
    const cost = costs.pop() as number;
    const item = items.pop() as number;
    if (items.length === 0) return top;
    let at = 0;
    for (let child = 1; child < items.length; child = 2 * at + 1) {
      if (child + 1 < items.length && costs[child + 1] < costs[child]) child++;
      if (costs[child] >= cost) break;
      costs[at] = costs[child];
      items[at] = items[child];
      at = child;
    }
    costs[at] = cost;
    items[at] = item;
    return top;
  }
}

/** Options of `shortestPaths`. Costs are edge lengths by default, and no path costs more than `limit`. */
export interface PathOptions {
  readonly limit?: number;
  /** The cost at which a seed starts. */
  readonly start?: (seed: number) => number;
  /** The cost of an edge for the path from `seed`; Infinity bars it. */
  readonly cost?: (from: number, to: number, length: number, seed: number) => number;
}

/** The result of `shortestPaths`, by vertex. */
export interface Paths {
  /** Infinity where no path arrives. */
  readonly distances: Float64Array;
  /** The seed that each path starts from, or -1. */
  readonly seedOf: Int32Array;
  /** The vertices reached, nearest first. */
  readonly reached: number[];
}

/**
 * Multi-source Dijkstra along the edges of a mesh, which approximates geodesic distance.
 * @example const { distances } = shortestPaths(positions, topology, [seed], { limit: 0.1 });
 */
export function shortestPaths(
  positions: Points,
  { offsets, neighbours }: CsrGraph,
  seeds: Iterable<number>,
  options: PathOptions = {},
): Paths {
  const { limit = Infinity, start, cost } = options;
  const distances = new Float64Array(offsets.length - 1).fill(Infinity);
  const seedOf = new Int32Array(distances.length).fill(-1);
  const reached: number[] = [];
  const queue = new MinHeap();
  for (const seed of seeds) {
    if (seedOf[seed] >= 0) continue;
    distances[seed] = start?.(seed) ?? 0;
    seedOf[seed] = seed;
    queue.push(seed, distances[seed]);
  }
  while (queue.size > 0) {
    const current = queue.leastCost;
    const from = queue.pop();
    if (current > distances[from]) continue;
    reached.push(from);
    for (let i = offsets[from]; i < offsets[from + 1]; i++) {
      const to = neighbours[i];
      if (distances[to] <= current) continue;
      const length = distanceBetween(positions, from, to);
      const total = current + (cost ? cost(from, to, length, seedOf[from]) : length);
      if (total >= distances[to] || total > limit) continue;
      distances[to] = total;
      seedOf[to] = seedOf[from];
      queue.push(to, total);
    }
  }
  return { distances, seedOf, reached };
}

/**
 * The `seedOf` of `shortestPaths` with no options, as a kernel: for many seeds spread over a whole mesh.
 * @example const seedOf = nearestSeeds(positions, topology, seeds);
 */
export function nearestSeeds(positions: Points, { offsets, neighbours }: CsrGraph, seeds: Integers): Int32Array {
  return kernels.nearestSeeds(positions, offsets, neighbours, seeds);
}
