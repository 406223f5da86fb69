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
 * The positive semi-definite cotangent Laplacian (stiffness matrix), with no mass term. `limits` clamps each edge's weight.
 * @example const laplacian = cotangentLaplacian(surface.positions, surface.topology);
 */
export function cotangentLaplacian(
  positions: Points,
  { edges, cornerEdges, offsets, neighbours, neighbourEdges }: Topology,
  limits: readonly [low: number, high: number] = [-Infinity, Infinity],
): SparseMatrix {
  const { diagonal, values } = kernels.cotangentLaplacian(
    positions,
    edges,
    cornerEdges,
    offsets,
    neighbourEdges,
    ...limits,
  );
  return { offsets, neighbours, diagonal, values };
}

/**
 * The principal submatrix of some unknowns. They must be in ascending order. In a solve, the others are then held at zero.
 * @example const ofShell = subMatrix(laplacian, Int32Array.from(shellVertices));
 */
export function subMatrix(matrix: SparseMatrix, chosen: Int32Array): SparseMatrix {
  return kernels.subMatrix(matrix.offsets, matrix.neighbours, matrix.diagonal, matrix.values, chosen);
}
