import { DisjointSets } from './disjoint-sets.ts';
import type { Points } from './vector.ts';

export interface TriangleMesh {
  readonly positions: Points;
  readonly triangles: Uint32Array;
}

/** The neighbours of vertex v are `neighbours[offsets[v]]` up to `offsets[v + 1]`. */
export interface Graph {
  readonly offsets: Uint32Array;
  readonly neighbours: Uint32Array;
}

export interface Topology extends Graph {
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

export function nextCorner(corner: number): number {
  return corner % 3 === 2 ? corner - 2 : corner + 1;
}

export function previousCorner(corner: number): number {
  return corner % 3 === 0 ? corner + 2 : corner - 1;
}

/** Turns counts, stored one place to the right, into offsets. */
function accumulate(counts: Uint32Array): Uint32Array {
  for (let i = 1; i < counts.length; i++) counts[i] += counts[i - 1];
  return counts;
}

/** Lists the items of each key, in their own order: those of key k are the neighbours of k. */
export function groupByKey(keys: ArrayLike<number>, keyCount: number): Graph {
  const offsets = new Uint32Array(keyCount + 1);
  for (let i = 0; i < keys.length; i++) offsets[keys[i] + 1]++;
  const cursor = accumulate(offsets).slice();
  const neighbours = new Uint32Array(keys.length);
  for (let i = 0; i < keys.length; i++) neighbours[cursor[keys[i]]++] = i;
  return { offsets, neighbours };
}

export function neighboursOf({ offsets, neighbours }: Graph, vertex: number): Uint32Array {
  return neighbours.subarray(offsets[vertex], offsets[vertex + 1]);
}

/** The graph of edges given as pairs of vertices, with the edge that each entry came from. */
function graphOfEdges(vertexCount: number, edges: Uint32Array): Graph & { neighbourEdges: Uint32Array } {
  const { offsets, neighbours: neighbourEdges } = groupByKey(edges, vertexCount);
  const neighbours = new Uint32Array(edges.length);
  for (let i = 0; i < edges.length; i++) {
    neighbours[i] = edges[neighbourEdges[i] ^ 1];
    neighbourEdges[i] >>>= 1;
  }
  return { offsets, neighbours, neighbourEdges };
}

export function buildTopology(vertexCount: number, triangles: Uint32Array): Topology {
  const lowEnds = new Uint32Array(triangles.length);
  const highEnds = new Uint32Array(triangles.length);
  for (let corner = 0; corner < triangles.length; corner++) {
    const from = triangles[corner];
    const to = triangles[nextCorner(corner)];
    lowEnds[corner] = Math.min(from, to);
    highEnds[corner] = Math.max(from, to);
  }
  const { neighbours: sortedCorners } = groupByKey(lowEnds, vertexCount);
  const ends = new Uint32Array(2 * triangles.length);
  const edgeCorners = new Int32Array(2 * triangles.length);
  const edgeUses = new Uint8Array(triangles.length);
  const cornerEdges = new Uint32Array(triangles.length);
  const lastEdgeTo = new Int32Array(vertexCount).fill(-1);
  let edgeCount = 0;
  for (let i = 0; i < sortedCorners.length; i++) {
    const corner = sortedCorners[i];
    let edge = lastEdgeTo[highEnds[corner]];
    if (edge < 0 || ends[2 * edge] !== lowEnds[corner]) {
      edge = edgeCount++;
      lastEdgeTo[highEnds[corner]] = edge;
      ends[2 * edge] = lowEnds[corner];
      ends[2 * edge + 1] = highEnds[corner];
      edgeCorners[2 * edge] = corner;
      edgeCorners[2 * edge + 1] = -1;
    } else if (edgeUses[edge] === 1) edgeCorners[2 * edge + 1] = corner;
    if (edgeUses[edge] < 255) edgeUses[edge]++;
    cornerEdges[corner] = edge;
  }
  const edges = ends.slice(0, 2 * edgeCount);
  return {
    ...graphOfEdges(vertexCount, edges),
    edgeCount,
    edges,
    cornerEdges,
    edgeCorners: edgeCorners.slice(0, 2 * edgeCount),
    edgeUses: edgeUses.slice(0, edgeCount),
  };
}

export function labelComponents(vertexCount: number, edges: Uint32Array): { labels: Uint32Array; count: number } {
  const sets = new DisjointSets(vertexCount);
  for (let i = 0; i < edges.length; i += 2) sets.join(edges[i], edges[i + 1]);
  return sets.label();
}

/** Splits some vertices into the patches that they form. */
export function patchesOf(graph: Graph, vertices: readonly number[]): number[][] {
  const waiting = new Set(vertices);
  const patches: number[][] = [];
  for (const seed of vertices) {
    if (!waiting.delete(seed)) continue;
    const patch = [seed];
    for (const vertex of patch)
      for (const next of neighboursOf(graph, vertex)) if (waiting.delete(next)) patch.push(next);
    patches.push(patch);
  }
  return patches;
}

/** The vertices with so many rings of neighbours round them. */
export function growRings(graph: Graph, vertices: Iterable<number>, rings: number): number[] {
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
