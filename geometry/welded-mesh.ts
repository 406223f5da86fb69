import { kernels } from '../kernels/arena.ts';
import type { Integers } from '../kernels/host.ts';
import { Bvh } from './bvh.ts';
import { cotangentLaplacian, type SparseMatrix } from './laplacian.ts';
import { buildTopology, type Topology, type TriangleMesh } from './topology.ts';

/** A connected component of a mesh. Its area is in square metres. */
export interface Shell {
  readonly area: number;
  /** The fraction of its edges that are border edges, not counting those of tiny holes. */
  readonly openness: number;
  readonly vertexCount: number;
  readonly firstVertex: number;
}

/** The plain data of a mesh class, without its lazy members: what survives a message between threads. */
export type MeshData<Class extends WeldedMesh> = Omit<Class, 'bvh' | 'edgeAreas' | 'clampedLaplacian'>;

/**
 * A welded, outward-facing triangle mesh with its adjacency, normals, areas and shells. Lengths are in metres.
 * @example const hit = new WeldedMesh(describeMesh(positions, triangles)).bvh.nearest([0, 1, 0]);
 */
export class WeldedMesh implements TriangleMesh {
  declare readonly positions: Float64Array;
  declare readonly triangles: Uint32Array;
  declare readonly vertexCount: number;
  declare readonly topology: Topology;
  declare readonly normals: Float32Array;
  declare readonly triangleAreas: Float64Array;
  /** The barycentric area of each vertex: a third of the triangles round it. */
  declare readonly areas: Float64Array;
  declare readonly totalArea: number;
  /** The connected component of each vertex. */
  declare readonly shellOf: Uint32Array;
  declare readonly shells: readonly Shell[];
  #bvh: Bvh | undefined;
  #edgeAreas: Float64Array | undefined;
  #clampedLaplacian: SparseMatrix | undefined;

  constructor(data: MeshData<WeldedMesh>) {
    Object.assign(this, data);
  }

  /** The BVH of the mesh at rest, with its shells as groups. */
  get bvh(): Bvh {
    this.#bvh ??= new Bvh(this, this.shellOf);
    return this.#bvh;
  }

  /** For each edge, a third of the area of its triangles. */
  get edgeAreas(): Float64Array {
    this.#edgeAreas ??= kernels.shareAreasAmongEdges(
      this.triangleAreas,
      this.topology.cornerEdges,
      this.topology.edgeCount,
    );
    return this.#edgeAreas;
  }

  /** The cotangent Laplacian with positive weights only, so that it obeys the maximum principle. */
  get clampedLaplacian(): SparseMatrix {
    this.#clampedLaplacian ??= cotangentLaplacian(this.positions, this.topology, [0.01, 20]);
    return this.#clampedLaplacian;
  }
}

/**
 * Orients a mesh outward, and finds its adjacency, normals, areas and shells.
 * @example const data = describeMesh(positions, triangles);
 */
export function describeMesh(positions: Float64Array, anyWinding: Uint32Array): MeshData<WeldedMesh> {
  const topology = buildTopology(positions.length / 3, anyWinding);
  const { cornerEdges, edgeCorners, edgeUses } = topology;
  const oriented = kernels.orientOutward(positions, anyWinding, cornerEdges, edgeCorners, edgeUses);
  return oriented.length > 0
    ? describeOriented(positions, oriented)
    : describeOriented(positions, anyWinding, topology);
}

/**
 * `describeMesh` for triangles that it has oriented. A worker is sent only those and the positions, a quarter of the data.
 * @example const copy = new WeldedMesh(describeOriented(mesh.positions, mesh.triangles));
 */
export function describeOriented(
  positions: Float64Array,
  triangles: Uint32Array,
  topology: Topology = buildTopology(positions.length / 3, triangles),
): MeshData<WeldedMesh> {
  const vertexCount = positions.length / 3;
  const { normals, triangleAreas, areas, totalArea } = kernels.measureAreas(positions, triangles);
  const {
    shellOf,
    firstVertices,
    vertexCounts,
    areas: shellAreas,
    openness,
  } = kernels.findShells(areas, topology.edges, topology.edgeUses);
  const shells = Array.from(firstVertices, (firstVertex, shell) => ({
    area: shellAreas[shell],
    openness: openness[shell],
    vertexCount: vertexCounts[shell],
    firstVertex,
  }));
  return { positions, triangles, vertexCount, topology, normals, triangleAreas, areas, totalArea, shellOf, shells };
}

/**
 * The triangles that pass a test. Vertices keep their indices.
 * @example selectTriangles(triangles, (t) => triangleAreas[t] > 0);
 */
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

/**
 * Gathers packed points by index.
 * @example selectPoints([0, 0, 0, 1, 2, 3], [1]); // [1, 2, 3]
 */
export function selectPoints(positions: ArrayLike<number>, vertices: Integers): Float64Array {
  // The kernel copies in all positions, which is not worth it for a few.
  if (vertices.length < positions.length / 100) {
    const chosen = new Float64Array(3 * vertices.length);
    for (let i = 0; i < chosen.length; i++) chosen[i] = positions[3 * vertices[Math.floor(i / 3)] + (i % 3)];
    return chosen;
  }
  return kernels.selectPoints(positions, vertices);
}

/**
 * The submesh that some vertices induce, numbered in the order given. A list of all vertices returns the mesh itself.
 * @example const hand = subMesh(surface, handVertices);
 */
export function subMesh(surface: WeldedMesh, vertices: Integers): WeldedMesh {
  if (vertices.length === surface.vertexCount) return surface;
  const triangles = kernels.trianglesAmong(surface.triangles, vertices, surface.vertexCount);
  return buildWeldedMesh(selectPoints(surface.positions, vertices), triangles);
}

/**
 * A `WeldedMesh` from vertices that are welded already, and triangles of any winding.
 * @example const mesh = buildWeldedMesh(positions, triangles);
 */
export function buildWeldedMesh(positions: Float64Array, anyWinding: Uint32Array): WeldedMesh {
  return new WeldedMesh(describeMesh(positions, anyWinding));
}
