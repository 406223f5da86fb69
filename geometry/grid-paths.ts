import { MinHeap } from './shortest-paths.ts';

/**
 * The index offsets of a cell's neighbours (8 in 2D, 26 in 3D), each with its length in cells.
 * @example gridSteps([1, width]).length; // 8
 */
export function gridSteps(strides: readonly number[]): [step: number, length: number][] {
  const steps = strides.reduce<[number, number][]>(
    (known, stride) =>
      known.flatMap(([step, axes]): [number, number][] => [
        [step - stride, axes + 1],
        [step, axes],
        [step + stride, axes + 1],
      ]),
    [[0, 0]],
  );
  return steps.filter(([, axes]) => axes > 0).map(([step, axes]) => [step, Math.sqrt(axes)]);
}

/**
 * Dijkstra's algorithm on a grid: the least cost from any seed to each cell, or Infinity. `costs` is per cell of
 * length; zero blocks a cell.
 * @example const geodesic = gridDistances(voxels.solid, voxels.strides, [seed]);
 */
export function gridDistances(
  costs: ArrayLike<number>,
  strides: readonly number[],
  seeds: Iterable<number>,
): Float64Array {
  const distances = new Float64Array(costs.length).fill(Infinity);
  const [queue, steps] = [new MinHeap(), gridSteps(strides)];
  for (const seed of seeds) {
    distances[seed] = 0;
    queue.push(seed, 0);
  }
  while (queue.size > 0) {
    const current = queue.leastCost;
    const from = queue.pop();
    if (current > distances[from]) continue;
    for (let i = 0; i < steps.length; i++) {
      const to = from + steps[i][0];
      const total = current + steps[i][1] * costs[to];
      if (!(costs[to] > 0 && total < distances[to])) continue;
      distances[to] = total;
      queue.push(to, total);
    }
  }
  return distances;
}
