import { remembered } from '../core/remembered.ts';
import { asDoubles, asInts, compute } from '../kernels/compute.ts';
import { buildTopology, type Topology, type TriangleMesh } from './topology.ts';

/** A connected piece of a mesh. */
export interface Shell {
  readonly area: number;
  /** The share of its edges that lie on a border, not counting pinholes. */
  readonly openness: number;
  readonly vertexCount: number;
  readonly firstVertex: number;
}

/** A welded triangle mesh that faces outward, with what every solver and measure needs to know of it. */
export interface WeldedMesh extends TriangleMesh {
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

export function buildWeldedMesh(positions: Float64Array, anyWinding: Uint32Array): WeldedMesh {
  const vertexCount = positions.length / 3;
  const given = buildTopology(vertexCount, anyWinding);
  const [turned] = compute(
    'turnOutward',
    [positions, anyWinding, given.cornerEdges, given.edgeCorners, given.edgeUses],
    Uint32Array,
  );
  const [triangles, topology] = turned.length > 0 ? [turned, buildTopology(vertexCount, turned)] : [anyWinding, given];
  const [normals, triangleAreas, areas, [totalArea]] = compute(
    'measureAreas',
    [positions, triangles],
    Float32Array,
    Float64Array,
    Float64Array,
    Float64Array,
  );
  const [shellOf, firsts, sizes, shellAreas, openness] = compute(
    'findShells',
    [areas, topology.edges, topology.edgeUses],
    Uint32Array,
    Uint32Array,
    Uint32Array,
    Float64Array,
    Float64Array,
  );
  const shells = Array.from(firsts, (firstVertex, shell) => ({
    area: shellAreas[shell],
    openness: openness[shell],
    vertexCount: sizes[shell],
    firstVertex,
  }));
  return { positions, triangles, vertexCount, topology, normals, triangleAreas, areas, totalArea, shellOf, shells };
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
  // A few points are not worth copying all of them for.
  if (vertices.length < positions.length / 100) {
    const chosen = new Float64Array(3 * vertices.length);
    for (let i = 0; i < chosen.length; i++) chosen[i] = positions[3 * vertices[Math.floor(i / 3)] + (i % 3)];
    return chosen;
  }
  return compute('selectPoints', [asDoubles(positions), asInts(vertices)], Float64Array)[0];
}

/** Some vertices of a patch, with the triangles among them, as a patch of their own, in the order given. */
export function subMesh(patch: WeldedMesh, vertices: ArrayLike<number>): WeldedMesh {
  if (vertices.length === patch.vertexCount) return patch;
  const [triangles] = compute('trianglesAmong', [patch.triangles, asInts(vertices), patch.vertexCount], Uint32Array);
  return buildWeldedMesh(selectPoints(patch.positions, vertices), triangles);
}

/** A third of the triangles on each edge. */
export const edgeAreasOf: (patch: WeldedMesh) => Float64Array = remembered(
  ({ topology, triangleAreas }: WeldedMesh) => {
    const areas = new Float64Array(topology.edgeCount);
    for (let corner = 0; corner < topology.cornerEdges.length; corner++)
      areas[topology.cornerEdges[corner]] += triangleAreas[(corner / 3) | 0] / 3;
    return areas;
  },
);
