import type { Points } from '../core/vector.ts';
import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';

/** An indexed mesh: three coordinates for each vertex, and three vertex indices for each triangle. */
export interface TriangleMesh {
  readonly positions: Points;
  readonly triangles: Uint32Array;
}

/**
 * Adjacency in compressed sparse row form: the neighbours of v are the entries from `offsets[v]` up to `offsets[v +
 * 1]`.
 */
export interface CsrGraph {
  readonly offsets: Uint32Array;
  readonly neighbours: Uint32Array;
}

/** The vertex adjacency and edges of a mesh, which need not be manifold. A corner is an index into `triangles`. */
export interface Topology extends CsrGraph {
  readonly edgeCount: number;
  /** Two vertices an edge, the lower first. */
  readonly edges: Uint32Array;
  /** The edge that leads to each entry of `neighbours`. */
  readonly neighbourEdges: Uint32Array;
  /** The edge from each corner of a triangle to the next. */
  readonly cornerEdges: Uint32Array;
  /** The corners at which an edge starts in its first two triangles; the second is -1 on a border. */
  readonly edgeCorners: Int32Array;
  /** How many triangles share an edge, up to 255. */
  readonly edgeUses: Uint8Array;
}

/**
 * The corner before this one in its triangle, which is opposite the edge that starts here.
 * @example previousCorner(3); // 5
 */
export function previousCorner(corner: number): number {
  return corner % 3 === 0 ? corner + 2 : corner - 1;
}

/**
 * Groups indices by key with a stable counting sort. Row k of the result lists the indices whose key is k.
 * @example const verticesByShell = groupByKey(surface.shellOf, surface.shells.length);
 */
export function groupByKey(keys: Integers, keyCount: number): CsrGraph {
  return kernels.groupByKey(keys, keyCount);
}

/**
 * Lists of indices in CSR form.
 * @example const { offsets, neighbours } = packLists([[1], [0, 2]]);
 */
export function packLists(lists: readonly (readonly number[])[]): CsrGraph {
  const offsets = new Uint32Array(lists.length + 1);
  lists.forEach((list, row) => {
    offsets[row + 1] = offsets[row] + list.length;
  });
  return { offsets, neighbours: Uint32Array.from(lists.flat()) };
}

/**
 * One row of a CSR graph, as a view: on a mesh, the one-ring of a vertex.
 * @example const valence = neighboursOf(topology, vertex).length;
 */
export function neighboursOf({ offsets, neighbours }: CsrGraph, vertex: number): Uint32Array {
  return neighbours.subarray(offsets[vertex], offsets[vertex + 1]);
}

/**
 * Whether some neighbour of a vertex passes a test. It makes no view, so it suits a loop over all vertices.
 * @example const onRim = hasNeighbour(topology, vertex, (next) => !inside[next]);
 */
export function hasNeighbour(
  { offsets, neighbours }: CsrGraph,
  vertex: number,
  test: (next: number) => unknown,
): boolean {
  for (let i = offsets[vertex]; i < offsets[vertex + 1]; i++) if (test(neighbours[i])) return true;
  return false;
}

/**
 * Finds the edges and the vertex adjacency of a triangle list.
 * @example buildTopology(3, Uint32Array.of(0, 1, 2)).edgeCount; // 3
 */
export function buildTopology(vertexCount: number, triangles: Uint32Array): Topology {
  // A spread would give each topology a hidden class of its own, and undo the optimised code of all that reads one.
  const arrays = kernels.buildTopology(vertexCount, triangles);
  return Object.assign(arrays, { edgeCount: arrays.edgeUses.length });
}

/**
 * Gathers `values[index]` for each of the indices.
 * @example pickIndices([7, 8, 9], [2, 0]); // [9, 7]
 */
export function pickIndices(values: Integers, indices: Integers): Uint32Array {
  return kernels.pickIndices(values, indices);
}

/**
 * The indices i for which `chosen[keys[i]]` is set, testing every `stride`th only.
 * @example indicesOfKeys([0, 1, 1], [false, true]); // [1, 2]
 */
export function indicesOfKeys(keys: Integers, chosen: ArrayLike<number | boolean>, stride: number = 1): Uint32Array {
  return kernels.indicesOfKeys(keys, Array.from(chosen, Number), stride);
}

/**
 * The connected components of the subgraph that some vertices induce.
 * @example const islands = connectedComponents(topology, weightedVertices);
 */
export function connectedComponents({ offsets, neighbours }: CsrGraph, vertices: Integers): number[][] {
  const unvisited = new Uint8Array(vertices.length > 0 ? offsets.length : 0);
  for (let i = 0; i < vertices.length; i++) unvisited[vertices[i]] = 1;
  const components: number[][] = [];
  for (let seed = 0; seed < vertices.length; seed++) {
    if (!unvisited[vertices[seed]]) continue;
    const component = [vertices[seed]];
    unvisited[vertices[seed]] = 0;
    for (let at = 0; at < component.length; at++)
      for (let i = offsets[component[at]]; i < offsets[component[at] + 1]; i++) {
        if (unvisited[neighbours[i]]) component.push(neighbours[i]);
        unvisited[neighbours[i]] = 0;
      }
    components.push(component);
  }
  return components;
}

/**
 * Dilates a set of vertices by a number of rings.
 * @example const twoRing = growRings(topology, [vertex], 2);
 */
export function growRings(graph: CsrGraph, vertices: Iterable<number>, rings: number): number[] {
  const reached = new Set(vertices);
  let front = [...reached];
  for (let ring = 0; ring < rings; ring++) {
    const grown: number[] = [];
    for (const vertex of front) {
      for (const next of neighboursOf(graph, vertex)) {
        if (reached.has(next)) continue;
        reached.add(next);
        grown.push(next);
      }
    }
    front = grown;
  }
  return [...reached];
}
