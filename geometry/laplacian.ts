// Cotangent weights from mollified edge lengths: Sharp and Crane 2020, "A Laplacian for Nonmanifold Triangle Meshes".
import type { Graph, Topology } from './topology.ts';
import { distanceBetween, type Points } from './vector.ts';

/** Every triangle inequality gets this margin, as a share of the mean edge, so that slivers have finite weights. */
const MOLLIFY_MARGIN = 1e-4;

/** A symmetric matrix: its diagonal, and one value for each entry of `neighbours`. */
export interface SparseMatrix extends Graph {
  readonly diagonal: Float64Array;
  readonly values: Float64Array;
}

export function edgeLengths(positions: Points, { edges, edgeCount }: Topology): Float64Array {
  const lengths = new Float64Array(edgeCount);
  for (let edge = 0; edge < edgeCount; edge++)
    lengths[edge] = distanceBetween(positions, edges[2 * edge], edges[2 * edge + 1]);
  return lengths;
}

/** Half the sum of the cotangents opposite each edge. */
export function cotangentWeights(positions: Points, topology: Topology): Float64Array {
  const { cornerEdges, edgeCount } = topology;
  const lengths = edgeLengths(positions, topology);
  let total = 0;
  for (let edge = 0; edge < edgeCount; edge++) total += lengths[edge];
  const margin = (MOLLIFY_MARGIN * total) / edgeCount || 1;
  let padding = 0;
  for (let i = 0; i < cornerEdges.length; i += 3) {
    const a = lengths[cornerEdges[i]],
      b = lengths[cornerEdges[i + 1]],
      c = lengths[cornerEdges[i + 2]];
    padding = Math.max(padding, margin - (a + b + c - 2 * Math.max(a, b, c)));
  }
  const weights = new Float64Array(edgeCount);
  for (let i = 0; i < cornerEdges.length; i += 3) {
    const a = lengths[cornerEdges[i]] + padding,
      b = lengths[cornerEdges[i + 1]] + padding,
      c = lengths[cornerEdges[i + 2]] + padding;
    const eightAreas = 2 * Math.sqrt((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c));
    weights[cornerEdges[i]] += (b * b + c * c - a * a) / eightAreas;
    weights[cornerEdges[i + 1]] += (a * a + c * c - b * b) / eightAreas;
    weights[cornerEdges[i + 2]] += (a * a + b * b - c * c) / eightAreas;
  }
  return weights;
}

/** The positive semi-definite Laplacian of a graph with weighted edges. */
export function laplacianOf(
  graph: Graph & { neighbourEdges: Uint32Array },
  edgeWeights: ArrayLike<number>,
): SparseMatrix {
  const { offsets, neighbours, neighbourEdges } = graph;
  const diagonal = new Float64Array(offsets.length - 1);
  const values = new Float64Array(neighbours.length);
  for (let v = 0; v < diagonal.length; v++) {
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      values[i] = -edgeWeights[neighbourEdges[i]];
      diagonal[v] -= values[i];
    }
  }
  return { offsets, neighbours, diagonal, values };
}

export function cotangentLaplacian(positions: Points, topology: Topology): SparseMatrix {
  return laplacianOf(topology, cotangentWeights(positions, topology));
}
