import type { Points } from '../core/vector.ts';
import { kernels } from '../kernels/arena.ts';
import type { CsrGraph, Topology } from './topology.ts';

/** A symmetric matrix: its diagonal, and one value for each entry of `neighbours`. */
export interface SparseMatrix extends CsrGraph {
  readonly diagonal: Float64Array;
  readonly values: Float64Array;
}

export function edgeLengths(positions: Points, { edges }: Topology): Float64Array {
  return kernels.edgeLengths(positions, edges);
}

/** Half the sum of the cotangents opposite each edge. */
export function cotangentWeights(positions: Points, topology: Topology): Float64Array {
  return kernels.cotangentWeights(edgeLengths(positions, topology), topology.cornerEdges);
}

/** The positive semi-definite Laplacian of a graph with weighted edges. */
export function laplacianOf(
  graph: CsrGraph & { neighbourEdges: Uint32Array },
  edgeWeights: ArrayLike<number>,
): SparseMatrix {
  const { offsets, neighbours, neighbourEdges } = graph;
  const { diagonal, values } = kernels.assembleLaplacian(offsets, neighbourEdges, edgeWeights);
  return { offsets, neighbours, diagonal, values };
}

export function cotangentLaplacian(positions: Points, topology: Topology): SparseMatrix {
  return laplacianOf(topology, cotangentWeights(positions, topology));
}

/** The matrix of some unknowns, in rising order, that have no neighbours but each other. */
export function subMatrix(matrix: SparseMatrix, chosen: Int32Array): SparseMatrix {
  return kernels.subMatrix(matrix.offsets, matrix.neighbours, matrix.diagonal, matrix.values, chosen);
}
