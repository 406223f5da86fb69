// Goldberg and Tarjan 1988, "A New Approach to the Maximum-Flow Problem": FIFO push-relabel with global relabelling.

import type { Topology } from './topology.ts';

const UNREACHABLE = 0x3fffffff;

/**
 * Divides some vertices of a mesh into an inside and an outside at the least cost, and returns 1 for those inside. An
 * edge between the two costs its capacity. A vertex with a positive `pull` costs that much outside, and one with a
 * negative pull inside. Vertices that are not listed are outside.
 * @example const inside = minCut(topology, region, (edge) => lengths[edge], (vertex) => votes[vertex]);
 */
export function minCut(
  { offsets, neighbours, neighbourEdges, edgeCount }: Topology,
  vertices: readonly number[],
  capacity: (edge: number) => number,
  pull: (vertex: number) => number,
): Uint8Array {
  const count = offsets.length - 1;
  const listed = new Uint8Array(count);
  for (const v of vertices) listed[v] = 1;
  // Two arcs for each edge: first the one that leaves its lower vertex.
  const residual = new Float64Array(2 * edgeCount);
  const arcOf = (from: number, entry: number): number => 2 * neighbourEdges[entry] + (from < neighbours[entry] ? 0 : 1);
  const excess = new Float64Array(count);
  for (const v of vertices) {
    excess[v] = pull(v);
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      if (!listed[neighbours[i]]) excess[v] -= capacity(neighbourEdges[i]);
      else if (v < neighbours[i]) residual[arcOf(v, i)] = residual[arcOf(v, i) ^ 1] = capacity(neighbourEdges[i]);
    }
  }

  const height = new Int32Array(count);
  /** Sets each height to the number of arcs to a vertex that can still absorb flow. Returns those with flow to pass on. */
  const relabelAll = (): number[] => {
    for (const v of vertices) height[v] = excess[v] < 0 ? 0 : UNREACHABLE;
    const reached = vertices.filter((v) => excess[v] < 0);
    for (const v of reached) {
      for (let i = offsets[v]; i < offsets[v + 1]; i++) {
        const next = neighbours[i];
        if (height[next] !== UNREACHABLE || !(residual[arcOf(v, i) ^ 1] > 0)) continue;
        height[next] = height[v] + 1;
        reached.push(next);
      }
    }
    return reached.filter((v) => excess[v] > 0).reverse();
  };
  for (let active = relabelAll(); active.length > 0; active = relabelAll()) {
    for (let at = 0, relabels = 0; at < active.length && relabels < vertices.length / 2; at++) {
      const v = active[at];
      let lowest = UNREACHABLE;
      for (let i = offsets[v]; i < offsets[v + 1] && excess[v] > 0; i++) {
        const next = neighbours[i];
        const arc = arcOf(v, i);
        if (!(residual[arc] > 0)) continue;
        if (height[next] >= height[v]) {
          lowest = Math.min(lowest, height[next]);
          continue;
        }
        const flow = Math.min(excess[v], residual[arc]);
        if (excess[next] <= 0 && excess[next] + flow > 0) active.push(next);
        residual[arc] -= flow;
        residual[arc ^ 1] += flow;
        excess[v] -= flow;
        excess[next] += flow;
      }
      if (!(excess[v] > 0)) continue;
      height[v] = Math.min(lowest + 1, UNREACHABLE);
      relabels++;
      if (lowest < UNREACHABLE) active.push(v);
    }
  }
  for (const v of vertices) listed[v] = height[v] === UNREACHABLE ? 1 : 0;
  return listed;
}
