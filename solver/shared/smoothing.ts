import type { CsrGraph } from '../../geometry/topology.ts';
import { type Influences, influenceCount, mapWeights, type Weights } from '../../rig/weights.ts';

export interface Smoothing {
  readonly passes: number;
  readonly factor: number;
  readonly moves?: (vertex: number) => unknown;
  /** How much a neighbour counts, given its entry in the graph. The default is one. */
  readonly pull?: (weights: Weights, vertex: number, entry: number) => number;
}

/** Adds a share of the mean of a vertex's weighted neighbours, and says whether it had any. */
export function addNeighbours(
  row: Influences,
  { offsets, neighbours }: CsrGraph,
  weights: Weights,
  vertex: number,
  share: number,
  pull?: Smoothing['pull'],
): boolean {
  const pulls: number[] = [];
  let total = 0;
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
    pulls.push(influenceCount(weights, neighbours[i]) === 0 ? 0 : (pull?.(weights, vertex, i) ?? 1));
    total += pulls[pulls.length - 1];
  }
  if (total <= 0) return false;
  for (let i = 0; i < pulls.length; i++)
    if (pulls[i] > 0) row.addVertex(weights, neighbours[offsets[vertex] + i], (share * pulls[i]) / total);
  return true;
}

/** Moves each vertex toward the mean of its neighbours. */
export function smoothWeights(graph: CsrGraph, start: Weights, { passes, factor, moves, pull }: Smoothing): Weights {
  let weights = start;
  for (let pass = 0; pass < passes && factor > 0; pass++) {
    const before = weights;
    weights = mapWeights(before, (row, vertex) => {
      if (moves && !moves(vertex)) return;
      const pulled = addNeighbours(
        row.map((value) => value * (1 - factor)),
        graph,
        before,
        vertex,
        factor,
        pull,
      );
      if (!pulled) row.clear().addVertex(before, vertex);
      row.map((value) => (value < 1e-4 ? 0 : value)).normalize();
    });
  }
  return weights;
}

/** Gives some bones back the weights that they had, and fits the others into what is left. */
export function restoreBones(row: Influences, before: Influences, kept: (joint: number) => unknown): Influences {
  const room = 1 - before.total(kept);
  row.map((value, joint) => (kept(joint) ? 0 : value));
  if (row.count === 0)
    for (let i = 0; i < before.count; i++) if (!kept(before.joints[i])) row.add(before.joints[i], before.values[i]);
  row.normalize(room > 1e-6 ? room : 0).map((value) => value);
  for (let i = 0; i < before.count; i++) if (kept(before.joints[i])) row.add(before.joints[i], before.values[i]);
  return row;
}
