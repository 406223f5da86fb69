import { Bytes, Doubles, Floats, Indices, Ints, uninitialised, zeros } from '../runtime/list';
import { findRoot, labelSets, makeSets, unite } from './groups';
import { areaNormals, lengthAt, smoothNormals } from './normals';

/** A hole with no more edges than this is a missing face or two, not an opening. */
const PINHOLE_EDGES = 5;

/** Unit vertex normals, and the areas of the triangles, the vertices and the whole mesh. */
@unmanaged
export class AreaArrays {
  normals!: Floats;
  triangleAreas!: Doubles;
  areas!: Doubles;
  totalArea!: f64;
}

/**
 * Vertex normals, triangle areas, barycentric vertex areas and the total area, in square metres.
 * @example const { areas, totalArea } = kernels.measureAreas(positions, triangles);
 */
export function measureAreas(points: Doubles, triangles: Ints): AreaArrays {
  const faces = areaNormals(points, triangles);
  const faceAreas = uninitialised<f64>(triangles.length / 3);
  const areas = zeros<f64>(points.length / 3);
  let total = 0.0;
  for (let t = 0, end = faceAreas.length; t < end; t++) {
    faceAreas[t] = lengthAt(faces, 3 * t) / 2;
    total += faceAreas[t];
    for (let corner = 3 * t; corner < 3 * t + 3; corner++) areas[triangles[corner]] += faceAreas[t] / 3;
  }
  return { normals: smoothNormals(points, triangles, faces), triangleAreas: faceAreas, areas, totalArea: total };
}

/** The fraction of each shell's edges that are border edges, not counting pinholes. */
function opennessOf(shellOf: Ints, shellCount: i32, edges: Ints, edgeUses: Bytes): Doubles {
  const count = shellOf.length;
  const shellEdges = zeros<i32>(shellCount);
  const loops = makeSets(count);
  const borderEnds = zeros<i32>(count);
  for (let edge = 0, end = edgeUses.length; edge < end; edge++) {
    shellEdges[shellOf[edges[2 * edge]]] += 1;
    if (edgeUses[edge] != 1) continue;
    unite(loops, edges[2 * edge], edges[2 * edge + 1]);
    borderEnds[edges[2 * edge]] += 1;
    borderEnds[edges[2 * edge + 1]] += 1;
  }
  const loopVertices = zeros<i32>(count);
  const openness = zeros<f64>(shellCount);
  // The union-find root of a border loop is its lowest vertex, so it is visited last.
  for (let v = count - 1; v >= 0; v--) {
    if (!borderEnds[v]) continue;
    const root = findRoot(loops, v);
    loopVertices[root] += 1;
    if (root != v) {
      borderEnds[root] += borderEnds[v];
      continue;
    }
    const loopEdges = 0.5 * borderEnds[v];
    // Holes that touch at a vertex form one loop, which then has more edges than vertices.
    const holes = 1 + loopEdges - loopVertices[v];
    if (loopEdges / holes > PINHOLE_EDGES || loopEdges > 0.3 * shellEdges[shellOf[v]])
      openness[shellOf[v]] += loopEdges;
  }
  for (let shell = 0; shell < shellCount; shell++) openness[shell] /= max(1, shellEdges[shell]);
  return openness;
}

/** The shell of each vertex, and the properties of each shell. */
@unmanaged
export class ShellArrays {
  shellOf!: Indices;
  firstVertices!: Indices;
  vertexCounts!: Indices;
  areas!: Doubles;
  openness!: Doubles;
}

/**
 * The connected components (shells) of a mesh, each with its first vertex, vertex count, area and openness.
 * @example const { shellOf } = kernels.findShells(areas, topology.edges, topology.edgeUses);
 */
export function findShells(areas: Doubles, edges: Ints, edgeUses: Bytes): ShellArrays {
  const sets = makeSets(areas.length);
  for (let i = 0, end = edges.length; i < end; i += 2) unite(sets, edges[i], edges[i + 1]);
  const shellOf = uninitialised<i32>(areas.length);
  const firsts = labelSets(sets, shellOf);
  const sizes = zeros<i32>(firsts.length);
  const shellAreas = zeros<f64>(firsts.length);
  for (let v = areas.length - 1; v >= 0; v--) {
    shellAreas[shellOf[v]] += areas[v];
    sizes[shellOf[v]] += 1;
  }
  return {
    shellOf,
    firstVertices: firsts,
    vertexCounts: sizes,
    areas: shellAreas,
    openness: opennessOf(shellOf, firsts.length, edges, edgeUses),
  };
}

/**
 * The total area of each kind among some vertices. An isolated vertex adds an epsilon, so that its kind still counts.
 * @example const areaByKind = kernels.areaOfKinds(vertices, kinds, surface.areas, kindCount);
 */
export function areaOfKinds(vertices: Ints, kinds: Bytes, areas: Doubles, kindCount: i32): Doubles {
  const sums = zeros<f64>(kindCount);
  for (let i = 0, end = vertices.length; i < end; i++) sums[kinds[vertices[i]]] += areas[vertices[i]] + 1e-30;
  return sums;
}

/** The first triangle and the area of each run. */
@unmanaged
export class RunArrays {
  firstTriangles!: Ints;
  areas!: Doubles;
}

/**
 * Runs of triangles with one shell, mesh and material: the first triangle of each, and its area.
 * @example const runs = kernels.materialRuns(triangles, triangleAreas, triangleMaterials, shellOf, meshOf);
 */
export function materialRuns(triangles: Ints, areas: Doubles, materials: Ints, shellOf: Ints, meshOf: Ints): RunArrays {
  const firsts = uninitialised<i32>(areas.length);
  const sums = zeros<f64>(areas.length);
  let count = 0;
  for (let t = 0, end = areas.length; t < end; t++) {
    const v = triangles[3 * t];
    const before = triangles[3 * max(0, t - 1)];
    if (t == 0 || materials[t] != materials[t - 1] || shellOf[v] != shellOf[before] || meshOf[v] != meshOf[before])
      firsts[count++] = t;
    sums[count - 1] += areas[t];
  }
  return { firstTriangles: firsts.truncate(count), areas: sums.truncate(count) };
}

/**
 * Gives each edge a third of the area of its triangles.
 * @example const edgeAreas = kernels.shareAreasAmongEdges(triangleAreas, cornerEdges, edgeCount);
 */
export function shareAreasAmongEdges(triangleAreas: Doubles, cornerEdges: Ints, edgeCount: i32): Doubles {
  const areas = zeros<f64>(edgeCount);
  for (let t = 0; t < triangleAreas.length; t++) {
    const third = triangleAreas[t] / 3;
    for (let corner = 3 * t; corner < 3 * t + 3; corner++) areas[cornerEdges[corner]] += third;
  }
  return areas;
}
