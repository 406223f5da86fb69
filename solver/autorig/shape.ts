// What every body plan is fitted to: the solid of a mesh, with its curve skeleton.

import type { BodyFrame } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import { type Matrix, transformPoint } from '../../core/transform.ts';
import { addScaled, cross, direction, dot, perpendicularTo, scale, type Vec3 } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { type BallTree, growTree, pruneTree, type SkeletonBranch } from '../../geometry/curve-skeleton.ts';
import { type Ball, type MedialGraph, medialGraph } from '../../geometry/medial-graph.ts';
import type { TriangleMesh } from '../../geometry/topology.ts';
import { fillHidden, type Voxels, voxelise } from '../../geometry/voxels.ts';
import { bodyToWorld, flipped } from './body.ts';

/** The grid has about this many voxels, and at most this many along a side. */
const GRID = { voxels: 700_000, side: 256 };
/** A branch stands out of the rest by at least this fraction of the body's size. */
const LEAST_BRANCH = 0.03;
/** A branch that may be a leg stands out by at least this fraction. */
const LONG_BRANCH = 0.1;
const MOST_BRANCHES = 48;

/** A solid with its curve skeleton, in world space. */
export interface Shape extends MedialGraph {
  /** The paths from its root. */
  readonly tree: BallTree;
  /** The ball at the end of each branch, the bulkiest branch first. */
  readonly tips: readonly number[];
  /** For each ball, the area of the surface over it and over all beyond it. */
  readonly areasBeyond: Float64Array;
  /** For each ball, whether it lies in a sheet and not in a tube. */
  readonly inSheet: readonly boolean[];
  readonly size: number;
  /** The branches that are left when the short ones are pruned. Only animal plans need them, so they are found on first use. */
  longBranches(): readonly SkeletonBranch[];
}

/** A sheet goes on to the side of a path, and is no thicker there. A trunk beside a fused arm is thicker. */
function liesInSheet({ balls, depthAt, cell }: MedialGraph, { parents }: BallTree, ball: number): boolean {
  const { centre, radius } = balls[ball];
  const before = balls[parents[parents[ball]]];
  if (!before) return false;
  const along = direction(before.centre, centre);
  const first = perpendicularTo(along);
  const second = cross(along, first);
  return range(16).some((ray) => {
    const across = addScaled(scale(first, Math.cos((ray * Math.PI) / 8)), second, Math.sin((ray * Math.PI) / 8));
    return [1.5, 3, 4.5].every((radii) => {
      const depth = depthAt(addScaled(centre, across, radii * (radius + cell / 2)));
      return depth > 0 && depth < 1.3 * radius + cell / 2;
    });
  });
}

/**
 * The solid of a mesh with its hidden gaps filled, on a grid of about `count` voxels.
 * @example const { cell } = solidOf(body);
 */
export function solidOf(mesh: TriangleMesh, count: number = GRID.voxels): Voxels {
  const { low, high, size } = boundsOf(mesh.positions);
  const cell = Math.cbrt(((high[0] - low[0]) * (high[1] - low[1]) * (high[2] - low[2])) / count);
  return fillHidden(voxelise(mesh, Math.min(GRID.side, Math.round(size / cell))));
}

/**
 * Voxelises a mesh and finds its curve skeleton.
 * @example const { tips } = shapeOf(body);
 */
export function shapeOf(mesh: TriangleMesh, solid: Voxels = solidOf(mesh)): Shape {
  return withSkeleton(medialGraph(solid), boundsOf(mesh.positions).size, 0);
}

/**
 * A solid with the curve skeleton that grows from one ball, through those that are open.
 * @example const upperBody = withSkeleton(shape, shape.size, chest, (ball) => !legs.has(ball));
 */
export function withSkeleton(
  graph: MedialGraph,
  size: number,
  root: number,
  isOpen?: (ball: number) => boolean,
): Shape {
  const tree = growTree(graph.balls, new Map([[root, 0]]), isOpen);
  const areasBeyond = Float64Array.from(graph.balls, ({ area }) => area);
  for (const ball of tree.order.slice(1).reverse()) areasBeyond[tree.parents[ball]] += areasBeyond[ball];
  const inSheet = graph.balls.map((_, ball) => liesInSheet(graph, tree, ball));
  const branches = pruneTree(graph.balls, tree, [root], LEAST_BRANCH * size, MOST_BRANCHES);
  const tips = branches.map(({ path }) => path[path.length - 1]);
  let long: SkeletonBranch[] | undefined;
  const longBranches = (): SkeletonBranch[] => {
    long ??= pruneTree(graph.balls, tree, [root], LONG_BRANCH * size);
    return long;
  };
  return { ...graph, tree, tips, longBranches, areasBeyond, inSheet, size };
}

/**
 * A shape in the body space of one frame: X to the left, Y up and Z forward.
 * @example const lowest = new ShapeView(shape, frame).floor;
 */
export class ShapeView {
  /** The height of the lowest point. */
  readonly floor: number;
  /** Its width, height and depth. */
  readonly extent: Vec3;
  readonly balls: readonly Ball[];
  readonly toWorld: Matrix;

  constructor(
    readonly shape: Shape,
    readonly frame: BodyFrame,
  ) {
    this.toWorld = bodyToWorld(frame);
    const { left, up, forward, centre: origin } = frame;
    const [x, y, z] = [left, up, forward].map((axis) => dot(origin, axis));
    this.balls = shape.balls.map(({ centre, radius, area, links }) => ({
      centre: [dot(centre, left) - x, dot(centre, up) - y, dot(centre, forward) - z],
      radius,
      area,
      links,
    }));
    const [low, high] = [
      [Infinity, Infinity, Infinity],
      [-Infinity, -Infinity, -Infinity],
    ];
    for (const { centre, radius } of this.balls)
      for (let axis = 0; axis < 3; axis++) {
        low[axis] = Math.min(low[axis], centre[axis] - radius);
        high[axis] = Math.max(high[axis], centre[axis] + radius);
      }
    this.floor = low[1];
    this.extent = [high[0] - low[0], high[1] - low[1], high[2] - low[2]];
  }

  /** The distance from a point to the surface, or 0 outside. */
  depthAt(point: Vec3): number {
    return this.shape.depthAt(transformPoint(this.toWorld, point));
  }

  /** How far the solid extends from a point along a unit direction, up to `limit`. */
  reach(point: Vec3, toward: Vec3, limit: number = Infinity): number {
    const step = this.shape.cell / 2;
    let far = 0;
    for (let depth = this.depthAt(point); depth > 0 && far < limit; ) {
      far += Math.max(step, depth - 2 * step);
      depth = this.depthAt(addScaled(point, toward, far));
    }
    // The outermost voxels stand half a cell out of the surface.
    return Math.min(limit, Math.max(0, far - step));
  }

  /** Whether the solid is about as deep at the mirror image of each point. */
  mirrors(points: readonly Vec3[]): boolean {
    return points.every((point) => this.depthAt(flipped(point)) >= 0.7 * this.depthAt(point) - this.shape.cell / 4);
  }

  /** The middle and the length of the chord through a point. */
  chord(point: Vec3, along: Vec3): { middle: Vec3; length: number } {
    const [ahead, behind] = [this.reach(point, along), this.reach(point, [-along[0], -along[1], -along[2]])];
    return { middle: addScaled(point, along, (ahead - behind) / 2), length: ahead + behind };
  }
}
