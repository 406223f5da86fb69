import type { Points } from '../core/vector.ts';
import { asDoubles, compute } from '../kernels/compute.ts';
import type { CsrGraph, Topology } from './topology.ts';

/** A symmetric matrix: its diagonal, and one value for each entry of `neighbours`. */
export interface SparseMatrix extends CsrGraph {
  readonly diagonal: Float64Array;
  readonly values: Float64Array;
}

export function edgeLengths(positions: Points, { edges }: Topology): Float64Array {
  return compute('edgeLengths', [asDoubles(positions), edges], Float64Array)[0];
}

/** Half the sum of the cotangents opposite each edge. */
export function cotangentWeights(positions: Points, topology: Topology): Float64Array {
  return compute('cotangentWeights', [edgeLengths(positions, topology), topology.cornerEdges], Float64Array)[0];
}

/** The positive semi-definite Laplacian of a graph with weighted edges. */
export function laplacianOf(
  graph: CsrGraph & { neighbourEdges: Uint32Array },
  edgeWeights: ArrayLike<number>,
): SparseMatrix {
  const { offsets, neighbours, neighbourEdges } = graph;
  const [diagonal, values] = compute(
    'assembleLaplacian',
    [offsets, neighbourEdges, asDoubles(edgeWeights)],
    Float64Array,
    Float64Array,
  );
  return { offsets, neighbours, diagonal, values };
}

export function cotangentLaplacian(positions: Points, topology: Topology): SparseMatrix {
  return laplacianOf(topology, cotangentWeights(positions, topology));
}

/** The matrix of some unknowns, in rising order, that have no neighbours but each other. */
export function subMatrix(matrix: SparseMatrix, chosen: Int32Array): SparseMatrix {
  const [offsets, neighbours, diagonal, values] = compute(
    'subMatrix',
    [matrix.offsets, matrix.neighbours, matrix.diagonal, matrix.values, chosen],
    Uint32Array,
    Uint32Array,
    Float64Array,
    Float64Array,
  );
  return { offsets, neighbours, diagonal, values };
}
