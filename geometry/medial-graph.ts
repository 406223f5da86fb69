// A solid as a graph of balls packed along its medial axis (compare Baran and Popović 2007).

import { distance, type Vec3 } from '../core/vector.ts';
import { gridSteps } from './grid-paths.ts';
import { distanceTransform, type Voxels } from './voxels.ts';

/** Off the medial axis the depth rises with slope 1. A voxel with no neighbour steeper than this is on it. */
const MEDIAL_SLOPE = 0.62;
/** Balls are at least this fraction of the larger one's radius apart, and this many cells. */
const SPACING = { radii: 0.55, cells: 2.5 };
/** The surface runs through the outermost solid voxels, this many cells short of the centre of an empty one. */
const SKIN = 0.6;

/** The way from a ball to one that touches it. Lengths are in the units of the mesh. */
export interface Link {
  readonly to: number;
  readonly length: number;
  /** The radius of the largest ball that passes from one to the other. */
  readonly waist: number;
}

/** A ball inscribed in a solid. */
export interface Ball {
  readonly centre: Vec3;
  readonly radius: number;
  /** The area of the surface that lies over it. */
  readonly area: number;
  readonly links: readonly Link[];
}

/** The medial balls of a solid, the largest first. All are linked, across gaps where the solid is in pieces. */
export interface MedialGraph {
  readonly balls: readonly Ball[];
  readonly cell: number;
  /** The distance from a point to the surface, or 0 outside the solid. */
  depthAt(point: Vec3): number;
}

type GrowingBall = Omit<Ball, 'area' | 'links'> & { area: number; links: Link[] };

/** The solid voxels, by a counting sort on their squared depths, which are whole numbers. */
function deepestFirst(depth: Float32Array): Uint32Array {
  let deepest = 0;
  for (let voxel = 0; voxel < depth.length; voxel++) if (depth[voxel] > deepest) deepest = depth[voxel];
  const last = Math.round(deepest * deepest);
  const starts = new Uint32Array(last + 1);
  for (let voxel = 0; voxel < depth.length; voxel++)
    if (depth[voxel] > 0) starts[last + 1 - Math.round(depth[voxel] * depth[voxel])]++;
  for (let key = 1; key <= last; key++) starts[key] += starts[key - 1];
  const order = new Uint32Array(starts[last]);
  for (let voxel = 0; voxel < depth.length; voxel++)
    if (depth[voxel] > 0) order[starts[last - Math.round(depth[voxel] * depth[voxel])]++] = voxel;
  return order;
}

/** Packs the balls, and gives each voxel to the one that it reaches by going straight in from the surface. */
function packBalls(voxels: Voxels, depth: Float32Array, order: Uint32Array): [GrowingBall[], Int32Array] {
  const neighbours = gridSteps(voxels.strides);
  const steps = Int32Array.from(neighbours, ([step]) => step);
  const inverseLengths = Float64Array.from(neighbours, ([, length]) => 1 / length);
  const owners = new Int32Array(depth.length).fill(-1);
  const balls: GrowingBall[] = [];
  // Each ball's centre and the inverse square of its spacing, packed for the search.
  const spheres: number[] = [];
  const { cell } = voxels;
  for (let at = 0; at < order.length; at++) {
    const voxel = order[at];
    let uphill = -1;
    let steepest = MEDIAL_SLOPE;
    for (let i = 0; i < steps.length; i++) {
      const slope = (depth[voxel + steps[i]] - depth[voxel]) * inverseLengths[i];
      if (slope <= steepest) continue;
      steepest = slope;
      uphill = voxel + steps[i];
    }
    let owner = uphill < 0 ? -1 : owners[uphill];
    if (owner < 0) {
      const centre = voxels.centreOf(voxel);
      const [x, y, z] = centre;
      let nearest = 1;
      for (let i = 0; i < spheres.length; i += 4) {
        const dx = spheres[i] - x;
        const dy = spheres[i + 1] - y;
        const dz = spheres[i + 2] - z;
        const apart = (dx * dx + dy * dy + dz * dz) * spheres[i + 3];
        if (apart >= nearest) continue;
        nearest = apart;
        owner = i >> 2;
      }
      if (owner < 0) {
        const radius = (depth[voxel] - SKIN) * cell;
        owner = balls.push({ centre, radius, area: 0, links: [] }) - 1;
        spheres.push(x, y, z, Math.max(SPACING.radii * radius, SPACING.cells * cell) ** -2);
      }
    }
    owners[voxel] = owner;
    if (depth[voxel] === 1) balls[owner].area += cell * cell;
  }
  return [balls, owners];
}

function link(balls: readonly GrowingBall[], a: number, b: number, waist: number): void {
  const length = distance(balls[a].centre, balls[b].centre);
  balls[a].links.push({ to: b, length, waist });
  balls[b].links.push({ to: a, length, waist });
}

/** Joins separate pieces across their narrowest gaps, by Prim's algorithm. */
function bridgeGaps(balls: readonly GrowingBall[], cell: number): void {
  const reached = new Set([0]);
  const nearest = balls.map(() => ({ gap: Infinity, from: 0 }));
  let waiting = [0];
  while (waiting.length > 0) {
    for (const ball of waiting)
      for (const { to } of balls[ball].links) if (!reached.has(to) && reached.add(to)) waiting.push(to);
    let next = -1;
    balls.forEach(({ centre, radius }, ball) => {
      if (reached.has(ball)) return;
      for (const from of waiting) {
        const gap = distance(centre, balls[from].centre) - radius - balls[from].radius;
        if (gap < nearest[ball].gap) nearest[ball] = { gap, from };
      }
      if (next < 0 || nearest[ball].gap < nearest[next].gap) next = ball;
    });
    waiting = next < 0 ? [] : [next];
    if (next >= 0 && reached.add(next)) link(balls, next, nearest[next].from, (1 - SKIN) * cell);
  }
}

/**
 * Packs balls along the medial axis of a solid, and links those whose parts of the solid touch.
 * @example const thickest = medialGraph(voxelise(mesh, 128)).balls[0];
 */
export function medialGraph(voxels: Voxels): MedialGraph {
  const { cell, strides } = voxels;
  const depth = distanceTransform(voxels);
  const order = deepestFirst(depth);
  const [balls, owners] = packBalls(voxels, depth, order);
  const steps = Int32Array.from(strides.flatMap((stride) => [stride, -stride]));
  const linked = new Set<number>();
  // The voxels come deepest first, so the first contact of two balls is their widest.
  for (let at = 0; at < order.length; at++) {
    const voxel = order[at];
    for (let i = 0; i < steps.length; i++) {
      const own = owners[voxel];
      const other = owners[voxel + steps[i]];
      if (other === own || depth[voxel + steps[i]] < depth[voxel]) continue;
      const key = Math.min(own, other) * balls.length + Math.max(own, other);
      if (!linked.has(key) && linked.add(key)) link(balls, own, other, (depth[voxel] - SKIN) * cell);
    }
  }
  bridgeGaps(balls, cell);
  const depthAt = (point: Vec3): number => Math.max(0, (depth[voxels.indexOf(...point)] ?? 0) - SKIN) * cell;
  return { balls, cell, depthAt };
}
