// Ray (Möller and Trumbore 1997) and nearest-point queries on a BVH. A query returns a triangle or -1, and leaves
// the rest of its result in `hit`.

import { Floats, Ints, Kept } from '../runtime/list';
import { BvhNode, BvhTriangle } from './bvh-build';

// A ray through an edge must not slip between the two triangles that share it.
const EDGE_OVERLAP: f32 = 1e-4;

/** A split halves the triangles or uses up one of the 30 bits of their codes, so no BVH is deeper than half of this. */
export const BVH_STACK_DEPTH = 128;

/** The result of the last query. `distance` is in unit-cube space. */
@unmanaged
export class BvhHit {
  distance!: f32;
  /** The barycentric coordinates of the second and third corner. */
  u!: f32;
  v!: f32;
  /** Positive where a ray met the front of the triangle. */
  determinant!: f32;
}

let points: Floats = changetype<Floats>(0);
let leaves: Floats = changetype<Floats>(0);
let nodes: Floats = changetype<Floats>(0);
let groups: Ints = changetype<Ints>(0);
/** For each waiting node its index, and for a nearest-point query the squared distance to its box. */
let stack: Ints = changetype<Ints>(0);
let hit: BvhHit = changetype<BvhHit>(0);

/**
 * Selects the BVH that the next queries run on, and where they write their `BvhHit`.
 * @example arena.kernels.useBvh(points, leaves, nodes, groups, stack, hit);
 */
export function useBvh(
  ownPoints: Kept<Floats>,
  ownLeaves: Kept<Floats>,
  ownNodes: Kept<Floats>,
  ownGroups: Kept<Ints>,
  ownStack: Kept<Ints>,
  ownHit: Kept<Floats>,
): void {
  points = ownPoints;
  leaves = ownLeaves;
  nodes = ownNodes;
  groups = ownGroups;
  stack = ownStack;
  hit = ownHit.record<BvhHit>(0);
}

/** The record to which queries write. */
export function lastHit(): BvhHit {
  return hit;
}

function dot(a: v128, b: v128): f32 {
  const product = f32x4.mul(a, b);
  return f32x4.extract_lane(product, 0) + f32x4.extract_lane(product, 1) + f32x4.extract_lane(product, 2);
}

function cross(a: v128, b: v128): v128 {
  const swizzled = f32x4.sub(
    f32x4.mul(a, v128.shuffle<f32>(b, b, 1, 2, 0, 3)),
    f32x4.mul(v128.shuffle<f32>(a, a, 1, 2, 0, 3), b),
  );
  return v128.shuffle<f32>(swizzled, swizzled, 1, 2, 0, 3);
}

/** A SIMD vector (x, y, z, 0). */
export function vector(x: f32, y: f32, z: f32): v128 {
  return f32x4.replace_lane(f32x4.replace_lane(f32x4.replace_lane(f32x4.splat(0), 0, x), 1, y), 2, z);
}

/** A node or triangle of `group` takes no part. Mixed nodes, of group -1, are always entered. */
function isFilteredOut(group: i32, skip: i32, only: i32): bool {
  return group >= 0 && (group == skip || (only >= 0 && group != only));
}

/** Keeps a component of a ray's direction off zero, so that its reciprocal is finite. */
export function nonZero(value: f32): f32 {
  return abs(value) < 1e-20 ? 1e-20 : value;
}

/** Ray-triangle test for leaf triangle `i`. A hit is written to `hit`. */
export function intersects(
  i: i32,
  origin: v128,
  direction: v128,
  near: f32,
  maxDistance: f32,
  facing: f32,
  skipVertex: i32,
): bool {
  const leaf = leaves.record<BvhTriangle>(i);
  if (leaf.a == skipVertex || leaf.b == skipVertex || leaf.c == skipVertex) return false;
  const corner = points.vector(leaf.a);
  const edge1 = f32x4.sub(points.vector(leaf.b), corner);
  const edge2 = f32x4.sub(points.vector(leaf.c), corner);
  const pvec = cross(direction, edge2);
  const determinant = dot(edge1, pvec);
  if (determinant == 0 || determinant * facing < 0) return false;
  const offset = f32x4.sub(origin, corner);
  const u = dot(offset, pvec) / determinant;
  if (u < -EDGE_OVERLAP || u > 1 + EDGE_OVERLAP) return false;
  const qvec = cross(offset, edge1);
  const v = dot(direction, qvec) / determinant;
  const distance = dot(edge2, qvec) / determinant;
  if (v < -EDGE_OVERLAP || u + v > 1 + EDGE_OVERLAP || distance < near || distance >= maxDistance) return false;
  keepHit(distance, u, v);
  hit.determinant = determinant;
  return true;
}

/**
 * The first triangle along a ray with a unit direction, or -1. `facing` is 1 for front faces only, -1 for back faces
 * only and 0 for both. `skip` and `only` are groups, or -1.
 * @example const triangle = arena.kernels.castRay(0, 0, 1, 0, 0, -1, 0, Infinity, 0, -1, -1, -1);
 */
export function castRay(
  x: f32,
  y: f32,
  z: f32,
  dx: f32,
  dy: f32,
  dz: f32,
  near: f32,
  far: f32,
  facing: f32,
  skipVertex: i32,
  skip: i32,
  only: i32,
): i32 {
  const origin = vector(x, y, z);
  const direction = vector(dx, dy, dz);
  const inverse = vector(1 / nonZero(dx), 1 / nonZero(dy), 1 / nonZero(dz));
  let maxDistance = far;
  let found = -1;
  let depth = 1;
  stack[0] = 0;
  while (depth > 0) {
    const index = stack[--depth];
    const node = nodes.record<BvhNode>(index);
    const a = f32x4.mul(f32x4.sub(node.low, origin), inverse);
    const b = f32x4.mul(f32x4.sub(node.high, origin), inverse);
    let enter = f32x4.replace_lane(f32x4.pmin(a, b), 3, near);
    let leave = f32x4.replace_lane(f32x4.pmax(a, b), 3, maxDistance);
    enter = f32x4.pmax(enter, v128.shuffle<f32>(enter, enter, 2, 3, 0, 1));
    leave = f32x4.pmin(leave, v128.shuffle<f32>(leave, leave, 2, 3, 0, 1));
    enter = f32x4.pmax(enter, v128.shuffle<f32>(enter, enter, 1, 0, 3, 2));
    if (v128.any_true(f32x4.gt(enter, leave)) || isFilteredOut(node.group, skip, only)) continue;
    const link = node.link;
    if (node.triangleCount == 0) {
      stack[depth++] = link;
      stack[depth++] = index + 1;
      continue;
    }
    for (let i = link, end = i + node.triangleCount; i < end; i++) {
      if ((skip & only) >= 0 && isFilteredOut(groups[leaves.record<BvhTriangle>(i).index], skip, only)) continue;
      if (!intersects(i, origin, direction, near, maxDistance, facing, skipVertex)) continue;
      maxDistance = hit.distance;
      found = leaves.record<BvhTriangle>(i).index;
    }
  }
  return found;
}

function keepHit(distance: f32, u: f32, v: f32): void {
  hit.distance = distance;
  hit.u = u;
  hit.v = v;
}

/** Infinity for a node that is filtered out. */
function boxDistanceSquared(index: i32, point: v128, skip: i32, only: i32): f32 {
  const node = nodes.record<BvhNode>(index);
  if (isFilteredOut(node.group, skip, only)) return Infinity;
  const gap = f32x4.sub(f32x4.pmin(f32x4.pmax(point, node.low), node.high), point);
  return dot(gap, gap);
}

function parameterAlong(offset: v128, edge: v128): f32 {
  return min<f32>(max<f32>(dot(offset, edge) / max<f32>(dot(edge, edge), 1e-30), 0), 1);
}

function tryPoint(offset: v128, first: v128, second: v128, u: f32, v: f32): bool {
  const gap = f32x4.sub(offset, f32x4.add(f32x4.mul(first, f32x4.splat(u)), f32x4.mul(second, f32x4.splat(v))));
  const squared = dot(gap, gap);
  if (squared >= hit.distance) return false;
  keepHit(squared, u, v);
  return true;
}

function tryTriangle(i: i32, point: v128): bool {
  const leaf = leaves.record<BvhTriangle>(i);
  const corner = points.vector(leaf.a);
  const first = f32x4.sub(points.vector(leaf.b), corner);
  const second = f32x4.sub(points.vector(leaf.c), corner);
  const offset = f32x4.sub(point, corner);
  const normal = cross(first, second);
  const area = dot(normal, normal);
  const u = dot(cross(offset, second), normal) / area;
  const v = dot(cross(first, offset), normal) / area;
  if (u >= 0 && v >= 0 && u + v <= 1) return tryPoint(offset, first, second, u, v);
  let nearer = false;
  if (!(v >= 0) && tryPoint(offset, first, second, parameterAlong(offset, first), 0)) nearer = true;
  if (!(u >= 0) && tryPoint(offset, first, second, 0, parameterAlong(offset, second))) nearer = true;
  if (u + v <= 1) return nearer;
  const t = parameterAlong(f32x4.sub(offset, first), f32x4.sub(second, first));
  return tryPoint(offset, first, second, 1 - t, t) || nearer;
}

/**
 * The closest triangle within `far`, or -1, in unit-cube space. `skip` and `only` are groups, or -1.
 * @example const triangle = arena.kernels.nearestPoint(0, 0, 0, Infinity, -1, -1);
 */
export function nearestPoint(x: f32, y: f32, z: f32, far: f32, skip: i32, only: i32): i32 {
  const point = vector(x, y, z);
  let found = -1;
  let depth = 0;
  let index = 0;
  let squared = inline.always(boxDistanceSquared(0, point, skip, only));
  hit.distance = far * far;
  while (true) {
    if (squared >= hit.distance) {
      if (depth == 0) break;
      depth -= 2;
      index = stack[depth];
      squared = reinterpret<f32>(stack[depth + 1]);
      continue;
    }
    const node = nodes.record<BvhNode>(index);
    const link = node.link;
    if (node.triangleCount == 0) {
      const left = inline.always(boxDistanceSquared(index + 1, point, skip, only));
      const right = inline.always(boxDistanceSquared(link, point, skip, only));
      const leftFirst = left <= right;
      const farther = select<f32>(right, left, leftFirst);
      stack[depth] = select<i32>(link, index + 1, leftFirst);
      stack[depth + 1] = reinterpret<i32>(farther);
      depth += select<i32>(0, 2, farther >= hit.distance);
      index = select<i32>(index + 1, link, leftFirst);
      squared = select<f32>(left, right, leftFirst);
      continue;
    }
    squared = Infinity;
    for (let i = link, end = i + node.triangleCount; i < end; i++) {
      if (!isFilteredOut(groups[leaves.record<BvhTriangle>(i).index], skip, only) && tryTriangle(i, point))
        found = leaves.record<BvhTriangle>(i).index;
    }
  }
  hit.distance = sqrt(hit.distance);
  return found;
}
