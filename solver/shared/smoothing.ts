import type { CsrGraph } from '../../geometry/topology.ts';
import { type Influences, influenceCount, mapWeights, type Weights } from '../../rig/weights.ts';

/** Laplacian smoothing: each pass moves the vertices that `moves` accepts by `factor`, from 0 to 1. */
export interface Smoothing {
  readonly passes: number;
  readonly factor: number;
  readonly moves?: (vertex: number) => unknown;
  /** The weight of a neighbour, given its entry in the CSR graph. The default is one. */
  readonly edgeWeight?: (weights: Weights, vertex: number, entry: number) => number;
}

/**
 * Adds `factor` times the mean of those neighbours that have weights, and returns whether there were any.
 * @example addNeighbours(row, topology, weights, vertex, 0.5);
 */
export function addNeighbours(
  row: Influences,
  { offsets, neighbours }: CsrGraph,
  weights: Weights,
  vertex: number,
  factor: number,
  edgeWeight?: Smoothing['edgeWeight'],
): boolean {
  const edgeWeights: number[] = [];
  let total = 0;
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) {
    edgeWeights.push(influenceCount(weights, neighbours[i]) === 0 ? 0 : (edgeWeight?.(weights, vertex, i) ?? 1));
    total += edgeWeights[edgeWeights.length - 1];
  }
  if (total <= 0) return false;
  for (let i = 0; i < edgeWeights.length; i++)
    if (edgeWeights[i] > 0) row.addVertex(weights, neighbours[offsets[vertex] + i], (factor * edgeWeights[i]) / total);
  return true;
}

/**
 * Laplacian smoothing of weights, by Jacobi iteration.
 * @example const smooth = smoothWeights(topology, weights, { passes: 2, factor: 0.5 });
 */
export function smoothWeights(
  graph: CsrGraph,
  start: Weights,
  { passes, factor, moves, edgeWeight }: Smoothing,
): Weights {
  let weights = start;
  for (let pass = 0; pass < passes && factor > 0; pass++) {
    const before = weights;
    weights = mapWeights(before, (row, vertex) => {
      if (moves && !moves(vertex)) return;
      const hadNeighbours = addNeighbours(
        row.map((value) => value * (1 - factor)),
        graph,
        before,
        vertex,
        factor,
        edgeWeight,
      );
      if (!hadNeighbours) row.clear().addVertex(before, vertex);
      row.map((value) => (value < 1e-4 ? 0 : value)).normalize();
    });
  }
  return weights;
}

/**
 * Restores the weights of the `kept` joints from `before`, and rescales the others so that all sum to one.
 * @example restoreBones(row, before, (joint) => locked[joint]);
 */
export function restoreBones(row: Influences, before: Influences, kept: (joint: number) => unknown): Influences {
  const remaining = 1 - before.total(kept);
  row.map((value, joint) => (kept(joint) ? 0 : value));
  if (row.count === 0)
    for (let i = 0; i < before.count; i++) if (!kept(before.joints[i])) row.add(before.joints[i], before.values[i]);
  row.normalize(remaining > 1e-6 ? remaining : 0).map((value) => value);
  for (let i = 0; i < before.count; i++) if (kept(before.joints[i])) row.add(before.joints[i], before.values[i]);
  return row;
}
