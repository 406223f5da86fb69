import type { Points, Vec3 } from '../core/vector.ts';
import { Arena } from '../kernels/arena.ts';
import { asDoubles, compute } from '../kernels/compute.ts';
import { type Bounds, boundsOf, frameOf } from './bounds.ts';
import type { TriangleMesh } from './topology.ts';

/** A place on a mesh: `u` and `v` are the shares of its triangle's second and third corner. */
export interface SurfacePoint {
  readonly triangle: number;
  readonly u: number;
  readonly v: number;
}

export interface Hit extends SurfacePoint {
  readonly distance: number;
  /** Whether a ray met the outside of the triangle. */
  readonly front: boolean;
}

export interface Query {
  readonly far?: number;
  readonly skipGroup?: number;
  readonly onlyGroup?: number;
}

export interface RayQuery extends Query {
  readonly near?: number;
  readonly facing?: 'front' | 'back';
  /** The triangles round this vertex are passed over. */
  readonly skipVertex?: number;
}

const NODE_BYTES = 48;
const STACK_BYTES = 1024;

export function interpolateAt(
  points: ArrayLike<number>,
  triangles: Uint32Array,
  { triangle, u, v }: SurfacePoint,
): Vec3 {
  const a = 3 * triangles[3 * triangle],
    b = 3 * triangles[3 * triangle + 1],
    c = 3 * triangles[3 * triangle + 2];
  const rest = 1 - u - v;
  return [
    rest * points[a] + u * points[b] + v * points[c],
    rest * points[a + 1] + u * points[b + 1] + v * points[c + 1],
    rest * points[a + 2] + u * points[b + 2] + v * points[c + 2],
  ];
}

export function nearestCorner(triangles: Uint32Array, { triangle, u, v }: SurfacePoint): number {
  return triangles[3 * triangle + (1 - u - v >= Math.max(u, v) ? 0 : u >= v ? 1 : 2)];
}

/** Ray and nearest-point queries on a mesh. Vertices may belong to groups, such as shells, which a query can choose. */
export class Bvh {
  readonly triangles: Uint32Array;
  private readonly arena: Arena = new Arena();
  private readonly bounds: Bounds;
  private readonly at: { points: number; items: number; nodes: number };
  private readonly nodeCount: number;
  private readonly answer: Float32Array;

  constructor({ positions, triangles }: TriangleMesh, groupOf?: ArrayLike<number>) {
    const { arena } = this;
    const count = triangles.length / 3;
    const groups = new Int32Array(count);
    if (groupOf) for (let t = 0; t < count; t++) groups[t] = groupOf[triangles[3 * t]];
    this.triangles = triangles;
    this.bounds = boundsOf(positions);
    const points = arena.reserve((16 * positions.length) / 3);
    const [items, nodes] = [arena.reserve(16 * count), arena.reserve(2 * NODE_BYTES * count)];
    const [corners, groupsAt] = [arena.put(triangles), arena.put(groups)];
    const [scratch, answer] = [arena.reserve(16 * count + 4100), arena.reserve(STACK_BYTES)];
    this.at = { points, items, nodes };
    this.storePoints(positions);
    this.nodeCount = arena.kernels.buildTree(points, corners, groupsAt, count, items, nodes, scratch);
    arena.kernels.fitBoxes(points, items, nodes, this.nodeCount);
    arena.kernels.useTree(points, items, nodes, groupsAt, answer);
    this.answer = arena.floats(answer, 4);
  }

  /** The kernels work in single precision, so they see the mesh in a unit cube round the origin. */
  private storePoints(positions: Points): void {
    const [points] = compute('toUnitCube', [asDoubles(positions), frameOf(this.bounds)], Float32Array);
    this.arena.floats(this.at.points, points.length).set(points);
  }

  /** Follows the same triangles into another pose. */
  refit(positions: Points): void {
    this.storePoints(positions);
    this.arena.kernels.fitBoxes(this.at.points, this.at.items, this.at.nodes, this.nodeCount);
  }

  private hit(triangle: number): Hit | undefined {
    if (triangle < 0) return undefined;
    const { answer } = this;
    return { triangle, distance: answer[0] * this.bounds.size, u: answer[1], v: answer[2], front: answer[3] > 0 };
  }

  /** The first triangle along a ray with a unit direction. */
  cast(from: Vec3, toward: Vec3, query: RayQuery = {}): Hit | undefined {
    if (this.nodeCount === 0) return undefined;
    const { centre, size } = this.bounds;
    const facing = query.facing === 'front' ? 1 : query.facing === 'back' ? -1 : 0;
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
        facing,
        query.skipVertex ?? -1,
        query.skipGroup ?? -1,
        query.onlyGroup ?? -1,
      ),
    );
  }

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
