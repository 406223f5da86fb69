import { Bytes, Indices, Ints, uninitialised, zeros } from '../runtime/list';
import { CsrArrays, countingSort } from './groups';

/** The next corner of the same triangle. */
export function nextCorner(corner: i32): i32 {
  return <u32>corner % 3 == 2 ? corner - 2 : corner + 1;
}

/** The previous corner of the same triangle. */
export function previousCorner(corner: i32): i32 {
  return <u32>corner % 3 == 0 ? corner + 2 : corner - 1;
}

/** The arrays of a `Topology`. */
@unmanaged
export class TopologyArrays {
  offsets!: Indices;
  neighbours!: Indices;
  neighbourEdges!: Indices;
  edges!: Indices;
  cornerEdges!: Indices;
  edgeCorners!: Ints;
  edgeUses!: Bytes;
}

/**
 * The edges and the CSR vertex adjacency of a triangle list.
 * @example kernels.buildTopology(3, [0, 1, 2]).edgeUses; // [1, 1, 1]
 */
export function buildTopology(vertexCount: i32, triangles: Ints): TopologyArrays {
  const cornerCount = triangles.length;
  const lowEnds = uninitialised<i32>(cornerCount);
  for (let corner = 0; corner < cornerCount; corner++)
    lowEnds[corner] = min(triangles[corner], triangles[nextCorner(corner)]);
  const sortedCorners = countingSort(lowEnds, zeros<i32>(vertexCount + 1));
  const edges = uninitialised<i32>(2 * cornerCount);
  const edgeCorners = uninitialised<i32>(2 * cornerCount);
  const edgeUses = zeros<u8>(cornerCount);
  const cornerEdges = uninitialised<i32>(cornerCount);
  const lastEdgeTo = uninitialised<i32>(vertexCount).fill(-1);
  let edgeCount = 0;
  for (let i = 0; i < cornerCount; i++) {
    const corner = sortedCorners[i];
    const high = max(triangles[corner], triangles[nextCorner(corner)]);
    let edge = lastEdgeTo[high];
    if (edge < 0 || edges[2 * edge] != lowEnds[corner]) {
      edge = edgeCount++;
      lastEdgeTo[high] = edge;
      edges[2 * edge] = lowEnds[corner];
      edges[2 * edge + 1] = high;
      edgeCorners[2 * edge] = corner;
      edgeCorners[2 * edge + 1] = -1;
    } else if (edgeUses[edge] == 1) edgeCorners[2 * edge + 1] = corner;
    if (edgeUses[edge] < 255) edgeUses[edge] += 1;
    cornerEdges[corner] = edge;
  }
  const offsets = zeros<i32>(vertexCount + 1);
  const neighbourEdges = countingSort(edges.truncate(2 * edgeCount), offsets);
  const neighbours = uninitialised<i32>(2 * edgeCount);
  for (let i = 0; i < 2 * edgeCount; i++) {
    neighbours[i] = edges[neighbourEdges[i] ^ 1];
    neighbourEdges[i] >>>= 1;
  }
  return {
    offsets,
    neighbours,
    neighbourEdges,
    edges,
    cornerEdges,
    edgeCorners: edgeCorners.truncate(2 * edgeCount),
    edgeUses: edgeUses.truncate(edgeCount),
  };
}

/**
 * The triangles whose corners are all in `vertices`, as indices into that list.
 * @example kernels.trianglesAmong([0, 1, 2, 1, 3, 2], [1, 2, 3], 4); // [0, 2, 1]
 */
export function trianglesAmong(triangles: Ints, vertices: Ints, vertexCount: i32): Indices {
  const localOf = uninitialised<i32>(vertexCount).fill(-1);
  for (let local = 0, end = vertices.length; local < end; local++) localOf[vertices[local]] = local;
  const kept = uninitialised<i32>(triangles.length);
  let count = 0;
  for (let i = 0, end = triangles.length; i < end; i += 3) {
    for (let corner = 0; corner < 3; corner++) kept[count + corner] = localOf[triangles[i + corner]];
    if ((kept[count] | kept[count + 1] | kept[count + 2]) >= 0) count += 3;
  }
  return kept.truncate(count);
}

/**
 * Adds a constant to each index.
 * @example kernels.shiftIndices([0, 1], 10); // [10, 11]
 */
export function shiftIndices(indices: Ints, by: i32): Indices {
  for (let i = 0, end = indices.length; i < end; i++) indices[i] += by;
  return indices;
}

/**
 * Gathers `values[index]` for each of the indices.
 * @example kernels.pickIndices([7, 8, 9], [2, 0]); // [9, 7]
 */
export function pickIndices(values: Ints, indices: Ints): Indices {
  for (let i = 0, end = indices.length; i < end; i++) indices[i] = values[indices[i]];
  return indices;
}

/**
 * The indices i for which `chosen[keys[i]]` is set, testing every `stride`th only.
 * @example kernels.indicesOfKeys([0, 1, 1], [0, 1], 1); // [1, 2]
 */
export function indicesOfKeys(keys: Ints, chosen: Ints, stride: i32): Indices {
  const found = uninitialised<i32>(keys.length);
  let count = 0;
  for (let i = 0, end = keys.length; i < end; i += stride) if (chosen[keys[i]]) found[count++] = i;
  return found.truncate(count);
}

/**
 * For each of some vertices, the triangles on either side of each of its edges.
 * @example const fans = kernels.trianglesRound(offsets, neighbourEdges, edgeCorners, probes);
 */
export function trianglesRound(starts: Ints, neighbourEdges: Ints, edgeCorners: Ints, vertices: Ints): CsrArrays {
  const offsets = zeros<i32>(vertices.length + 1);
  const triangles = uninitialised<i32>(2 * neighbourEdges.length);
  let end = 0;
  for (let i = 0; i < vertices.length; i++) {
    for (let side = 2 * starts[vertices[i]]; side < 2 * starts[vertices[i] + 1]; side++) {
      const corner = edgeCorners[2 * neighbourEdges[side >> 1] + (side & 1)];
      if (corner >= 0) triangles[end++] = corner / 3;
    }
    offsets[i + 1] = end;
  }
  return { offsets, neighbours: triangles.truncate(end) };
}
