// Ray (Möller and Trumbore 1997) and nearest-point queries on the tree. A query returns a triangle or -1, and leaves
// the distance, two barycentric coordinates and the side that a ray hit in `answer`.
import { float, int, quad, setFloat, setInt } from '../runtime/memory';
import { NODE_BYTES } from './bvh-build';

// A ray along an edge must not slip between the two triangles that share it.
const EDGE_OVERLAP: f32 = 1e-4;

let points: usize = 0;
let items: usize = 0;
let nodes: usize = 0;
let groups: usize = 0;
let answer: usize = 0;
let stack: usize = 0;

export function useTree(pointsAt: usize, itemsAt: usize, nodesAt: usize, groupsAt: usize, scratch: usize): void {
  points = pointsAt;
  items = itemsAt;
  nodes = nodesAt;
  groups = groupsAt;
  answer = scratch;
  stack = scratch + 16;
}

function dot(a: v128, b: v128): f32 {
  const product = f32x4.mul(a, b);
  return f32x4.extract_lane(product, 0) + f32x4.extract_lane(product, 1) + f32x4.extract_lane(product, 2);
}

function cross(a: v128, b: v128): v128 {
  const turned = f32x4.sub(
    f32x4.mul(a, v128.shuffle<f32>(b, b, 1, 2, 0, 3)),
    f32x4.mul(v128.shuffle<f32>(a, a, 1, 2, 0, 3), b),
  );
  return v128.shuffle<f32>(turned, turned, 1, 2, 0, 3);
}

export function vector(x: f32, y: f32, z: f32): v128 {
  return f32x4.replace_lane(f32x4.replace_lane(f32x4.replace_lane(f32x4.splat(0), 0, x), 1, y), 2, z);
}

/** A node or triangle of `group` takes no part. Mixed nodes, of group -1, are always entered. */
function passedOver(group: i32, skip: i32, only: i32): bool {
  return group >= 0 && (group == skip || (only >= 0 && group != only));
}

export function nonZero(value: f32): f32 {
  return abs(value) < 1e-20 ? 1e-20 : value;
}

/** Whether a ray meets the item whose corners start at `i`. If so, the answer says where. */
export function meetsItem(
  i: i32,
  origin: v128,
  direction: v128,
  near: f32,
  reach: f32,
  facing: f32,
  skipVertex: i32,
): bool {
  if (int(items, i) == skipVertex || int(items, i + 1) == skipVertex || int(items, i + 2) == skipVertex) return false;
  const corner = quad(points, int(items, i));
  const first = f32x4.sub(quad(points, int(items, i + 1)), corner);
  const second = f32x4.sub(quad(points, int(items, i + 2)), corner);
  const across = cross(direction, second);
  const determinant = dot(first, across);
  if (determinant == 0 || determinant * facing < 0) return false;
  const offset = f32x4.sub(origin, corner);
  const u = dot(offset, across) / determinant;
  if (u < -EDGE_OVERLAP || u > 1 + EDGE_OVERLAP) return false;
  const lever = cross(offset, first);
  const v = dot(direction, lever) / determinant;
  const distance = dot(second, lever) / determinant;
  if (v < -EDGE_OVERLAP || u + v > 1 + EDGE_OVERLAP || distance < near || distance >= reach) return false;
  keepAnswer(distance, u, v);
  setFloat(answer, 3, determinant);
  return true;
}

/** `facing` is 1 for front faces only, -1 for back faces only and 0 for both. The direction has length one. */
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
  let reach = far;
  let found = -1;
  let depth = 1;
  setInt(stack, 0, 0);
  while (depth > 0) {
    const index = int(stack, --depth);
    const node = nodes + <usize>index * NODE_BYTES;
    const a = f32x4.mul(f32x4.sub(quad(node, 0), origin), inverse);
    const b = f32x4.mul(f32x4.sub(quad(node, 1), origin), inverse);
    let enter = f32x4.replace_lane(f32x4.pmin(a, b), 3, near);
    let leave = f32x4.replace_lane(f32x4.pmax(a, b), 3, reach);
    enter = f32x4.pmax(enter, v128.shuffle<f32>(enter, enter, 2, 3, 0, 1));
    leave = f32x4.pmin(leave, v128.shuffle<f32>(leave, leave, 2, 3, 0, 1));
    enter = f32x4.pmax(enter, v128.shuffle<f32>(enter, enter, 1, 0, 3, 2));
    if (v128.any_true(f32x4.gt(enter, leave)) || passedOver(int(node, 10), skip, only)) continue;
    const link = int(node, 8);
    if (int(node, 9) == 0) {
      setInt(stack, depth++, link);
      setInt(stack, depth++, index + 1);
      continue;
    }
    for (let i = 4 * link, end = i + 4 * int(node, 9); i < end; i += 4) {
      if ((skip & only) >= 0 && passedOver(int(groups, int(items, i + 3)), skip, only)) continue;
      if (!meetsItem(i, origin, direction, near, reach, facing, skipVertex)) continue;
      reach = float(answer, 0);
      found = int(items, i + 3);
    }
  }
  return found;
}

function keepAnswer(distance: f32, u: f32, v: f32): void {
  setFloat(answer, 0, distance);
  setFloat(answer, 1, u);
  setFloat(answer, 2, v);
}

function boxDistanceSquared(index: i32, point: v128): f32 {
  const node = nodes + <usize>index * NODE_BYTES;
  const gap = f32x4.sub(f32x4.pmin(f32x4.pmax(point, quad(node, 0)), quad(node, 1)), point);
  return dot(gap, gap);
}

function parameterAlong(offset: v128, edge: v128): f32 {
  return min<f32>(max<f32>(dot(offset, edge) / max<f32>(dot(edge, edge), 1e-30), 0), 1);
}

function tryPlace(offset: v128, first: v128, second: v128, u: f32, v: f32): bool {
  const gap = f32x4.sub(offset, f32x4.add(f32x4.mul(first, f32x4.splat(u)), f32x4.mul(second, f32x4.splat(v))));
  const squared = dot(gap, gap);
  if (squared >= float(answer, 0)) return false;
  keepAnswer(squared, u, v);
  return true;
}

function tryTriangle(item: i32, point: v128): bool {
  const corner = quad(points, int(items, item));
  const first = f32x4.sub(quad(points, int(items, item + 1)), corner);
  const second = f32x4.sub(quad(points, int(items, item + 2)), corner);
  const offset = f32x4.sub(point, corner);
  const normal = cross(first, second);
  const area = dot(normal, normal);
  const u = dot(cross(offset, second), normal) / area;
  const v = dot(cross(first, offset), normal) / area;
  if (u >= 0 && v >= 0 && u + v <= 1) return tryPlace(offset, first, second, u, v);
  let nearer = false;
  if (!(v >= 0) && tryPlace(offset, first, second, parameterAlong(offset, first), 0)) nearer = true;
  if (!(u >= 0) && tryPlace(offset, first, second, 0, parameterAlong(offset, second))) nearer = true;
  if (u + v <= 1) return nearer;
  const share = parameterAlong(f32x4.sub(offset, first), f32x4.sub(second, first));
  return tryPlace(offset, first, second, 1 - share, share) || nearer;
}

export function nearestPoint(x: f32, y: f32, z: f32, far: f32, skip: i32, only: i32): i32 {
  const point = vector(x, y, z);
  let found = -1;
  let depth = 1;
  setInt(stack, 0, 0);
  setFloat(answer, 0, far * far);
  while (depth > 0) {
    const index = int(stack, --depth);
    const node = nodes + <usize>index * NODE_BYTES;
    if (passedOver(int(node, 10), skip, only) || boxDistanceSquared(index, point) >= float(answer, 0)) continue;
    const link = int(node, 8);
    if (int(node, 9) == 0) {
      const leftFirst = boxDistanceSquared(index + 1, point) <= boxDistanceSquared(link, point);
      setInt(stack, depth++, leftFirst ? link : index + 1);
      setInt(stack, depth++, leftFirst ? index + 1 : link);
      continue;
    }
    for (let i = 4 * link, end = i + 4 * int(node, 9); i < end; i += 4) {
      if (!passedOver(int(groups, int(items, i + 3)), skip, only) && tryTriangle(i, point)) found = int(items, i + 3);
    }
  }
  setFloat(answer, 0, sqrt(float(answer, 0)));
  return found;
}
