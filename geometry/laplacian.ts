import type { Points } from '../core/vector.ts';
import { kernels } from '../kernels/arena.ts';
import type { CsrGraph, Topology } from './topology.ts';

/** A symmetric matrix: its diagonal, and its off-diagonal entries in CSR form. */
export interface SparseMatrix extends CsrGraph {
  readonly diagonal: Float64Array;
  readonly values: Float64Array;
}

/**
 * The length of each edge, in the units of the positions.
 * @example const lengths = edgeLengths(surface.positions, surface.topology);
 */
export function edgeLengths(positions: Points, { edges }: Topology): Float64Array {
  return kernels.edgeLengths(positions, edges);
}

/**
 * Half the sum of the cotangents opposite each edge.
 * @example const weights = cotangentWeights(surface.positions, surface.topology);
 */
export function cotangentWeights(positions: Points, topology: Topology): Float64Array {
  return kernels.cotangentWeights(edgeLengths(positions, topology), topology.cornerEdges);
}

/**
 * The positive semi-definite Laplacian of a graph with weighted edges.
 * @example const uniform = laplacianOf(topology, new Float64Array(topology.edgeCount).fill(1));
 */
export function laplacianOf(
  graph: CsrGraph & { neighbourEdges: Uint32Array },
  edgeWeights: ArrayLike<number>,
): SparseMatrix {
  const { offsets, neighbours, neighbourEdges } = graph;
  const { diagonal, values } = kernels.assembleLaplacian(offsets, neighbourEdges, edgeWeights);
  return { offsets, neighbours, diagonal, values };
}

/**
 * The positive semi-definite cotangent Laplacian (stiffness matrix), with no mass term.
 * @example const laplacian = cotangentLaplacian(surface.positions, surface.topology);
 */
export function cotangentLaplacian(positions: Points, topology: Topology): SparseMatrix {
  return laplacianOf(topology, cotangentWeights(positions, topology));
}

/**
 * The principal submatrix of some unknowns. They must be in ascending order. In a solve, the others are then held at zero.
 * @example const ofShell = subMatrix(laplacian, Int32Array.from(shellVertices));
 */
export function subMatrix(matrix: SparseMatrix, chosen: Int32Array): SparseMatrix {
  return kernels.subMatrix(matrix.offsets, matrix.neighbours, matrix.diagonal, matrix.values, chosen);
}
