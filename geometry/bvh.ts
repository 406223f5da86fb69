import type { Points, Vec3 } from '../core/vector.ts';
import { Arena } from '../kernels/arena.ts';
import { BVH_HIT, BVH_NODE, BVH_STACK_DEPTH, BVH_TRIANGLE } from '../kernels/generated/layout.ts';
import type { Integers, KeptArray } from '../kernels/host.ts';
import { type Bounds, boundsOf, frameOf } from './bounds.ts';
import type { TriangleMesh } from './topology.ts';

/** A point on a mesh: `u` and `v` are the barycentric coordinates of its triangle's second and third corner. */
export interface SurfacePoint {
  readonly triangle: number;
  readonly u: number;
  readonly v: number;
}

/** The result of a BVH query. `distance` is in the units of the mesh. */
export interface Hit extends SurfacePoint {
  readonly distance: number;
  /** Whether a ray hit the front face. */
  readonly front: boolean;
}

/** Limits a query to a maximum distance, and excludes or selects one group of triangles. */
export interface Query {
  readonly far?: number;
  readonly skipGroup?: number;
  readonly onlyGroup?: number;
}

/** Also limits a ray to a minimum distance, and to front or back faces. */
export interface RayQuery extends Query {
  readonly near?: number;
  readonly facing?: 'front' | 'back';
  /** Ignore the triangles incident to this vertex, to avoid self-intersection. */
  readonly skipVertex?: number;
}

/** The limits of many queries. A list has an entry for each query; a group of -1 is none. */
export interface BatchQuery {
  readonly far?: number | ArrayLike<number>;
  readonly skipGroups?: Integers;
  readonly onlyGroups?: Integers;
}

/** The limits of many rays, as in `RayQuery`. */
export interface RayBatchQuery extends BatchQuery, Pick<RayQuery, 'near' | 'facing'> {
  readonly skipVertices?: Integers;
}

/** The queries of a batch that hit something, in their order, with the fields of a `Hit` for each. */
export interface Hits {
  readonly queries: Int32Array;
  readonly triangles: Int32Array;
  readonly distances: Float64Array;
  readonly us: Float32Array;
  readonly vs: Float32Array;
  readonly fronts: Uint8Array;
}

const NONE = Int32Array.of(-1);
const FACING = { front: 1, back: -1, both: 0 };
const limitsOf = ({ far = Infinity }: BatchQuery): ArrayLike<number> => (typeof far === 'number' ? [far] : far);

/**
 * The place of one of many hits.
 * @example const vertex = nearestCorner(triangles, placeOfHit(hits, 0));
 */
export function placeOfHit({ triangles, us, vs }: Hits, index: number): SurfacePoint {
  return { triangle: triangles[index], u: us[index], v: vs[index] };
}

/**
 * Barycentric interpolation of a vertex attribute with three components.
 * @example const normal = interpolateAt(normals, triangles, hit);
 */
export function interpolateAt(
  points: ArrayLike<number>,
  triangles: Uint32Array,
  { triangle, u, v }: SurfacePoint,
): Vec3 {
  const a = 3 * triangles[3 * triangle],
    b = 3 * triangles[3 * triangle + 1],
    c = 3 * triangles[3 * triangle + 2];
  const w = 1 - u - v;
  return [
    w * points[a] + u * points[b] + v * points[c],
    w * points[a + 1] + u * points[b + 1] + v * points[c + 1],
    w * points[a + 2] + u * points[b + 2] + v * points[c + 2],
  ];
}

/**
 * The vertex with the largest barycentric coordinate at a surface point.
 * @example const vertex = nearestCorner(triangles, hit);
 */
export function nearestCorner(triangles: Uint32Array, { triangle, u, v }: SurfacePoint): number {
  return triangles[3 * triangle + (1 - u - v >= Math.max(u, v) ? 0 : u >= v ? 1 : 2)];
}

/**
 * A bounding volume hierarchy for ray and closest-point queries. Queries can filter by group, such as the shell.
 * @example const hit = new Bvh(mesh).cast([0, 1, 5], [0, 0, -1]);
 */
export class Bvh {
  readonly triangles: Uint32Array;
  private readonly arena: Arena = new Arena();
  /** The kernels work in single precision, so they see the mesh in a unit cube round the origin. */
  private readonly bounds: Bounds;
  private readonly points: KeptArray<Float32Array>;
  private readonly leaves: KeptArray<Float32Array>;
  private readonly nodes: KeptArray<Float32Array>;
  private readonly lastHit: KeptArray<Float32Array>;
  private readonly nodeCount: number;

  constructor({ positions, triangles }: TriangleMesh, groupOf?: Integers) {
    const { arena } = this;
    const count = triangles.length / 3;
    this.triangles = triangles;
    this.bounds = boundsOf(positions);
    this.points = arena.zeros(Float32Array, (4 * positions.length) / 3);
    arena.kernels.toUnitCube(positions, frameOf(this.bounds), this.points);
    this.leaves = arena.zeros(Float32Array, BVH_TRIANGLE.stride * count);
    this.nodes = arena.zeros(Float32Array, 2 * BVH_NODE.stride * count);
    this.lastHit = arena.zeros(Float32Array, BVH_HIT.stride);
    const [stack, groups] = [arena.zeros(Int32Array, BVH_STACK_DEPTH), arena.zeros(Int32Array, count)];
    if (groupOf) arena.kernels.groupTriangles(triangles, groupOf, groups);
    this.nodeCount = arena.kernels.buildBvh(this.points, triangles, groups, this.leaves, this.nodes);
    arena.kernels.refitBvh(this.points, this.leaves, this.nodes, this.nodeCount);
    arena.kernels.useBvh(this.points, this.leaves, this.nodes, groups, stack, this.lastHit);
  }

  /** Refits the boxes to new positions of the same vertices, without rebuilding the tree. */
  refit(positions: Points): void {
    this.arena.kernels.toUnitCube(positions, frameOf(this.bounds), this.points);
    this.arena.kernels.refitBvh(this.points, this.leaves, this.nodes, this.nodeCount);
  }

  private hit(triangle: number): Hit | undefined {
    if (triangle < 0) return undefined;
    const hit = this.lastHit.view;
    return {
      triangle,
      distance: hit[BVH_HIT.distance] * this.bounds.size,
      u: hit[BVH_HIT.u],
      v: hit[BVH_HIT.v],
      front: hit[BVH_HIT.determinant] > 0,
    };
  }

  /** The first triangle along a ray with a unit direction. */
  cast(from: Vec3, toward: Vec3, query: RayQuery = {}): Hit | undefined {
    if (this.nodeCount === 0) return undefined;
    const { centre, size } = this.bounds;
    return this.hit(
      this.arena.kernels.castRay(
        (from[0] - centre[0]) / size,
        (from[1] - centre[1]) / size,
        (from[2] - centre[2]) / size,
        toward[0],
        toward[1],
        toward[2],
        (query.near ?? 0) / size,
        (query.far ?? Infinity) / size,
        FACING[query.facing ?? 'both'],
        query.skipVertex ?? -1,
        query.skipGroup ?? -1,
        query.onlyGroup ?? -1,
      ),
    );
  }

  /** `cast` for packed origins and directions, in one call. */
  castAll(origins: ArrayLike<number>, directions: ArrayLike<number>, query: RayBatchQuery = {}): Hits {
    return this.arena.kernels.castRays(
      this.nodeCount === 0 ? [] : origins,
      directions,
      frameOf(this.bounds),
      query.near ?? 0,
      limitsOf(query),
      FACING[query.facing ?? 'both'],
      query.skipVertices ?? NONE,
      query.skipGroups ?? NONE,
      query.onlyGroups ?? NONE,
    );
  }

  /** `nearest` for packed points, in one call. */
  nearestToAll(points: ArrayLike<number>, query: BatchQuery = {}): Hits {
    return this.arena.kernels.nearestPoints(
      this.nodeCount === 0 ? [] : points,
      frameOf(this.bounds),
      limitsOf(query),
      query.skipGroups ?? NONE,
      query.onlyGroups ?? NONE,
    );
  }

  /** The closest point on the mesh, if there is one within the limits of the query. */
  nearest(point: Vec3, query: Query = {}): Hit | undefined {
    if (this.nodeCount === 0) return undefined;
    const { centre, size } = this.bounds;
    return this.hit(
      this.arena.kernels.nearestPoint(
        (point[0] - centre[0]) / size,
        (point[1] - centre[1]) / size,
        (point[2] - centre[2]) / size,
        (query.far ?? Infinity) / size,
        query.skipGroup ?? -1,
        query.onlyGroup ?? -1,
      ),
    );
  }
}
