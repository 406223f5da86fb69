import { areaNormals, triangleAreas, vertexNormals } from './normals.ts';
import { findFlipped } from './orient.ts';
import { buildTopology, labelComponents, type Topology, type TriangleMesh } from './topology.ts';

/** A connected piece of a mesh. */
export interface Shell {
  readonly area: number;
  /** The share of its edges that lie on a border, not counting pinholes. */
  readonly openness: number;
  readonly vertexCount: number;
  readonly firstVertex: number;
}

/** A welded triangle mesh that faces outward, with what every solver and measure needs to know of it. */
export interface Patch extends TriangleMesh {
  readonly positions: Float64Array;
  readonly vertexCount: number;
  readonly topology: Topology;
  readonly normals: Float32Array;
  readonly triangleAreas: Float64Array;
  /** A third of the triangles round each vertex. */
  readonly areas: Float64Array;
  readonly totalArea: number;
  readonly shellOf: Uint32Array;
  readonly shells: readonly Shell[];
}

/** A hole with no more edges than this is a missing face or two, not an opening. */
const PINHOLE_EDGES = 5;

function turnOver(triangles: Uint32Array, flipped: Uint8Array): Uint32Array {
  const turned = triangles.slice();
  for (let t = 0; t < flipped.length; t++) {
    if (!flipped[t]) continue;
    turned[3 * t + 1] = triangles[3 * t + 2];
    turned[3 * t + 2] = triangles[3 * t + 1];
  }
  return turned;
}

function describeShells(shellOf: Uint32Array, count: number, areas: Float64Array, topology: Topology): Shell[] {
  const shellAreas = new Float64Array(count);
  const [vertices, firsts, edges, borders] = [0, 1, 2, 3].map(() => new Uint32Array(count));
  for (let v = shellOf.length - 1; v >= 0; v--) {
    shellAreas[shellOf[v]] += areas[v];
    vertices[shellOf[v]]++;
    firsts[shellOf[v]] = v;
  }
  for (let edge = 0; edge < topology.edgeCount; edge++) {
    const shell = shellOf[topology.edges[2 * edge]];
    edges[shell]++;
  }
  const borderEnds = topology.edgeUses.includes(1)
    ? topology.edges.filter((_, end) => topology.edgeUses[end >> 1] === 1)
    : new Uint32Array(0);
  const { labels: rimOf } = labelComponents(borderEnds.length > 0 ? shellOf.length : 0, borderEnds);
  const rims = new Map<number, { shell: number; edges: number; vertices: Set<number> }>();
  for (const vertex of borderEnds) {
    const rim = rims.get(rimOf[vertex]) ?? { shell: shellOf[vertex], edges: 0, vertices: new Set() };
    rim.edges += 0.5;
    rim.vertices.add(vertex);
    rims.set(rimOf[vertex], rim);
  }
  for (const rim of rims.values()) {
    // Holes that touch at their corners share one rim, which then has more edges than vertices.
    const holes = 1 + rim.edges - rim.vertices.size;
    if (rim.edges / holes > PINHOLE_EDGES || rim.edges > 0.3 * edges[rim.shell]) borders[rim.shell] += rim.edges;
  }
  return Array.from(shellAreas, (area, shell) => ({
    area,
    openness: borders[shell] / (edges[shell] || 1),
    vertexCount: vertices[shell],
    firstVertex: firsts[shell],
  }));
}

export function buildPatch(positions: Float64Array, anyWinding: Uint32Array): Patch {
  const vertexCount = positions.length / 3;
  let topology = buildTopology(vertexCount, anyWinding);
  const flipped = findFlipped({ positions, triangles: anyWinding }, topology);
  const triangles = flipped.includes(1) ? turnOver(anyWinding, flipped) : anyWinding;
  if (triangles !== anyWinding) topology = buildTopology(vertexCount, triangles);
  const faces = areaNormals({ positions, triangles });
  const faceAreas = triangleAreas(faces);
  const areas = new Float64Array(vertexCount);
  let totalArea = 0;
  for (let t = 0; t < faceAreas.length; t++) {
    totalArea += faceAreas[t];
    for (let corner = 3 * t; corner < 3 * t + 3; corner++) areas[triangles[corner]] += faceAreas[t] / 3;
  }
  const { labels: shellOf, count } = labelComponents(vertexCount, topology.edges);
  return {
    positions,
    triangles,
    vertexCount,
    topology,
    normals: vertexNormals({ positions, triangles }, faces),
    triangleAreas: faceAreas,
    areas,
    totalArea,
    shellOf,
    shells: describeShells(shellOf, count, areas, topology),
  };
}

export function selectTriangles(triangles: Uint32Array, keep: (triangle: number) => unknown): Uint32Array {
  const kept = new Uint32Array(triangles.length);
  let end = 0;
  for (let i = 0; i < triangles.length; i += 3) {
    if (!keep(i / 3)) continue;
    kept[end++] = triangles[i];
    kept[end++] = triangles[i + 1];
    kept[end++] = triangles[i + 2];
  }
  return kept.subarray(0, end);
}

export function selectPoints(positions: ArrayLike<number>, vertices: ArrayLike<number>): Float64Array {
  const chosen = new Float64Array(3 * vertices.length);
  for (let i = 0; i < vertices.length; i++) {
    for (let axis = 0; axis < 3; axis++) chosen[3 * i + axis] = positions[3 * vertices[i] + axis];
  }
  return chosen;
}

/** Some vertices of a patch, with the triangles among them, as a patch of their own, in the order given. */
export function subPatch(patch: Patch, vertices: readonly number[]): Patch {
  if (vertices.length === patch.vertexCount) return patch;
  const localOf = new Int32Array(patch.vertexCount).fill(-1);
  vertices.forEach((vertex, local) => {
    localOf[vertex] = local;
  });
  const { triangles } = patch;
  const kept = selectTriangles(
    triangles,
    (t) => localOf[triangles[3 * t]] >= 0 && localOf[triangles[3 * t + 1]] >= 0 && localOf[triangles[3 * t + 2]] >= 0,
  );
  return buildPatch(
    selectPoints(patch.positions, vertices),
    kept.map((vertex) => localOf[vertex]),
  );
}
