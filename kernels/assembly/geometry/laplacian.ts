// Cotangent weights from mollified edge lengths: Sharp and Crane 2020, "A Laplacian for Nonmanifold Triangle Meshes".

import { Doubles, Indices, Ints, uninitialised, zeros } from '../runtime/list';
import { distanceBetween } from './points';

/**
 * Every triangle inequality gets this margin, as a fraction of the mean edge length, so that slivers have finite
 * weights.
 */
const MOLLIFY_MARGIN = 1e-4;

/**
 * The length of each edge, given as a pair of vertices.
 * @example const lengths = kernels.edgeLengths(positions, topology.edges);
 */
export function edgeLengths(points: Doubles, edges: Ints): Doubles {
  const lengths = uninitialised<f64>(edges.length / 2);
  for (let edge = 0, end = lengths.length; edge < end; edge++)
    lengths[edge] = distanceBetween(points, edges[2 * edge], edges[2 * edge + 1]);
  return lengths;
}

/** Half the sum of the cotangents opposite each edge, from edge lengths alone. */
function cotangentWeights(lengths: Doubles, cornerEdges: Ints): Doubles {
  const edgeCount = lengths.length;
  let total = 0.0;
  for (let edge = 0; edge < edgeCount; edge++) total += lengths[edge];
  const margin = total > 0 ? (MOLLIFY_MARGIN * total) / edgeCount : 1;
  let padding = 0.0;
  for (let i = 0, end = cornerEdges.length; i < end; i += 3) {
    const a = lengths[cornerEdges[i]];
    const b = lengths[cornerEdges[i + 1]];
    const c = lengths[cornerEdges[i + 2]];
    padding = max(padding, margin - (a + b + c - 2 * max(a, max(b, c))));
  }
  const weights = zeros<f64>(edgeCount);
  for (let i = 0, end = cornerEdges.length; i < end; i += 3) {
    const a = lengths[cornerEdges[i]] + padding;
    const b = lengths[cornerEdges[i + 1]] + padding;
    const c = lengths[cornerEdges[i + 2]] + padding;
    const eightAreas = 2 * sqrt((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c));
    weights[cornerEdges[i]] += (b * b + c * c - a * a) / eightAreas;
    weights[cornerEdges[i + 1]] += (a * a + c * c - b * b) / eightAreas;
    weights[cornerEdges[i + 2]] += (a * a + b * b - c * c) / eightAreas;
  }
  return weights;
}

/** The values of a `SparseMatrix`, without its pattern. */
@unmanaged
export class MatrixValues {
  diagonal!: Doubles;
  values!: Doubles;
}

/**
 * The diagonal and the CSR off-diagonal values of the cotangent Laplacian, with each edge's weight held to [low, high].
 * @example kernels.cotangentLaplacian(positions, edges, cornerEdges, offsets, neighbourEdges, 0.01, 20);
 */
export function cotangentLaplacian(
  points: Doubles,
  edges: Ints,
  cornerEdges: Ints,
  offsets: Ints,
  neighbourEdges: Ints,
  low: f64,
  high: f64,
): MatrixValues {
  const edgeWeights = cotangentWeights(edgeLengths(points, edges), cornerEdges);
  const diagonal = zeros<f64>(offsets.length - 1);
  const values = uninitialised<f64>(neighbourEdges.length);
  for (let v = 0, end = diagonal.length; v < end; v++) {
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      values[i] = -min(high, max(low, edgeWeights[neighbourEdges[i]]));
      diagonal[v] -= values[i];
    }
  }
  return { diagonal, values };
}

/**
 * Adds a penalty term to the diagonal. A tiny regularisation keeps the matrix definite where a connected component has
 * no penalty; its solution is then zero.
 * @example const diagonal = kernels.addToDiagonal(laplacian.diagonal, penalty);
 */
export function addToDiagonal(diagonal: Doubles, penalty: Doubles): Doubles {
  for (let v = 0, end = diagonal.length; v < end; v++) {
    const value = diagonal[v] * (1 + 1e-11) + penalty[v];
    diagonal[v] = abs(value) > 0 ? value : 1;
  }
  return diagonal;
}

/** The arrays of a `SparseMatrix`. */
@unmanaged
export class MatrixArrays {
  offsets!: Indices;
  neighbours!: Indices;
  diagonal!: Doubles;
  values!: Doubles;
}

/**
 * The principal submatrix of some unknowns. They must be in ascending order.
 * @example const part = kernels.subMatrix(offsets, neighbours, diagonal, values, chosen);
 */
export function subMatrix(
  offsets: Ints,
  neighbours: Ints,
  diagonal: Doubles,
  values: Doubles,
  chosen: Ints,
): MatrixArrays {
  const localOf = uninitialised<i32>(diagonal.length);
  for (let unknown = 0; unknown < diagonal.length; unknown++) localOf[unknown] = -1;
  for (let local = 0; local < chosen.length; local++) localOf[chosen[local]] = local;
  const starts = zeros<i32>(chosen.length + 1);
  // `chosen` is ascending, so the arrays can be compacted in place.
  for (let local = 0, end = 0; local < chosen.length; local++) {
    for (let i = offsets[chosen[local]]; i < offsets[chosen[local] + 1]; i++) {
      if (localOf[neighbours[i]] < 0) continue;
      neighbours[end] = localOf[neighbours[i]];
      values[end++] = values[i];
    }
    diagonal[local] = diagonal[chosen[local]];
    starts[local + 1] = end;
  }
  return {
    offsets: starts,
    neighbours: neighbours.truncate(starts[chosen.length]),
    diagonal: diagonal.truncate(chosen.length),
    values: values.truncate(starts[chosen.length]),
  };
}
