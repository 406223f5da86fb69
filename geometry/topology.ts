import type { Points } from '../core/vector.ts';
import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';

export interface TriangleMesh {
  readonly positions: Points;
  readonly triangles: Uint32Array;
}

/** The neighbours of vertex v are `neighbours[offsets[v]]` up to `offsets[v + 1]`. */
export interface CsrGraph {
  readonly offsets: Uint32Array;
  readonly neighbours: Uint32Array;
}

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

export function previousCorner(corner: number): number {
  return corner % 3 === 0 ? corner + 2 : corner - 1;
}

/** Lists the items of each key, in their own order: those of key k are the neighbours of k. */
export function groupByKey(keys: Integers, keyCount: number): CsrGraph {
  return kernels.groupByKey(keys, keyCount);
}

export function neighboursOf({ offsets, neighbours }: CsrGraph, vertex: number): Uint32Array {
  return neighbours.subarray(offsets[vertex], offsets[vertex + 1]);
}

export function buildTopology(vertexCount: number, triangles: Uint32Array): Topology {
  const arrays = kernels.buildTopology(vertexCount, triangles);
  return { ...arrays, edgeCount: arrays.edgeUses.length };
}

/** `values[index]` for each of the indices. */
export function pickIndices(values: Integers, indices: Integers): Uint32Array {
  return kernels.pickIndices(values, indices);
}

/** The indices whose key is chosen, looking at every `stride`th only. */
export function indicesOfKeys(keys: Integers, chosen: ArrayLike<number | boolean>, stride: number = 1): Uint32Array {
  return kernels.indicesOfKeys(keys, Array.from(chosen, Number), stride);
}

/** Splits some vertices into the patches that they form. */
export function connectedComponents(graph: CsrGraph, vertices: readonly number[]): number[][] {
  const waiting = new Set(vertices);
  const patches: number[][] = [];
  for (const seed of vertices) {
    if (!waiting.delete(seed)) continue;
    const surface = [seed];
    for (const vertex of surface)
      for (const next of neighboursOf(graph, vertex)) if (waiting.delete(next)) surface.push(next);
    patches.push(surface);
  }
  return patches;
}

/** The vertices with so many rings of neighbours round them. */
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
