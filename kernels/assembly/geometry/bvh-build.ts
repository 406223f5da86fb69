// A bounding-volume tree over triangles sorted by Morton code (Lauterbach et al. 2009).
// A node is 48 bytes: low corner, high corner, then first item or right child, item count, and its one group or -1.
// An item is 16 bytes: three corners and the triangle's number. A point is four floats.
import { int, quad, setInt } from '../runtime/memory';

const LEAF_SIZE = 4;
export const NODE_BYTES: usize = 48;

let nodeCount: i32 = 0;

function spreadBits(value: i32): i32 {
  let bits = min(max(value, 0), 1023);
  bits = (bits | (bits << 16)) & 0x030000ff;
  bits = (bits | (bits << 8)) & 0x0300f00f;
  bits = (bits | (bits << 4)) & 0x030c30c3;
  return (bits | (bits << 2)) & 0x09249249;
}

/** One stable pass over (code, triangle) pairs by ten bits of the code. */
function sortPass(from: usize, to: usize, count: i32, shift: i32, buckets: usize): void {
  memory.fill(buckets, 0, 4100);
  for (let i = 0; i < count; i++) {
    const next = ((int(from, 2 * i) >> shift) & 1023) + 1;
    setInt(buckets, next, int(buckets, next) + 1);
  }
  for (let b = 1; b < 1024; b++) setInt(buckets, b, int(buckets, b) + int(buckets, b - 1));
  for (let i = 0; i < count; i++) {
    const bucket = (int(from, 2 * i) >> shift) & 1023;
    const place = int(buckets, bucket);
    setInt(buckets, bucket, place + 1);
    store<i64>(to + ((<usize>place) << 3), load<i64>(from + ((<usize>i) << 3)));
  }
}

function splitNode(nodes: usize, pairs: usize, groups: usize, begin: i32, end: i32): i32 {
  const node = nodes + <usize>nodeCount * NODE_BYTES;
  nodeCount++;
  let group = int(groups, int(pairs, 2 * begin + 1));
  if (end - begin <= LEAF_SIZE) {
    for (let i = begin + 1; i < end; i++) if (int(groups, int(pairs, 2 * i + 1)) != group) group = -1;
    setInt(node, 8, begin);
    setInt(node, 9, end - begin);
  } else {
    const difference = int(pairs, 2 * begin) ^ int(pairs, 2 * end - 2);
    let middle = (begin + end) >> 1;
    if (difference != 0) {
      const bit = 1 << (31 - clz(difference));
      let low = begin;
      middle = end - 1;
      while (low + 1 < middle) {
        const probe = (low + middle) >> 1;
        if (int(pairs, 2 * probe) & bit) middle = probe;
        else low = probe;
      }
    }
    group = splitNode(nodes, pairs, groups, begin, middle);
    setInt(node, 8, nodeCount);
    setInt(node, 9, 0);
    if (splitNode(nodes, pairs, groups, middle, end) != group) group = -1;
  }
  setInt(node, 10, group);
  return group;
}

/** Points lie in the cube from -0.5 to 0.5. `scratch` holds 16 bytes a triangle and 4100 more. Returns the node count. */
export function buildTree(
  points: usize,
  triangles: usize,
  groups: usize,
  count: i32,
  items: usize,
  nodes: usize,
  scratch: usize,
): i32 {
  const sorted = scratch + ((<usize>count) << 3);
  const buckets = scratch + ((<usize>count) << 4);
  for (let t = 0; t < count; t++) {
    const pair = f32x4.add(quad(points, int(triangles, 3 * t)), quad(points, int(triangles, 3 * t + 1)));
    const sum = f32x4.add(pair, quad(points, int(triangles, 3 * t + 2)));
    const cell = i32x4.trunc_sat_f32x4_s(f32x4.add(f32x4.mul(sum, f32x4.splat(341)), f32x4.splat(512)));
    const x = spreadBits(i32x4.extract_lane(cell, 0));
    const y = spreadBits(i32x4.extract_lane(cell, 1));
    setInt(scratch, 2 * t, (y << 2) | (x << 1) | spreadBits(i32x4.extract_lane(cell, 2)));
    setInt(scratch, 2 * t + 1, t);
  }
  sortPass(scratch, sorted, count, 0, buckets);
  sortPass(sorted, scratch, count, 10, buckets);
  sortPass(scratch, sorted, count, 20, buckets);
  for (let i = 0; i < count; i++) {
    const t = int(sorted, 2 * i + 1);
    for (let corner = 0; corner < 3; corner++) setInt(items, 4 * i + corner, int(triangles, 3 * t + corner));
    setInt(items, 4 * i + 3, t);
  }
  nodeCount = 0;
  if (count > 0) splitNode(nodes, sorted, groups, 0, count);
  return nodeCount;
}

export function fitBoxes(points: usize, items: usize, nodes: usize, count: i32): void {
  const margin = f32x4.splat(1e-6);
  for (let index = count - 1; index >= 0; index--) {
    const node = nodes + <usize>index * NODE_BYTES;
    const link = int(node, 8);
    if (int(node, 9) == 0) {
      const right = nodes + <usize>link * NODE_BYTES;
      v128.store(node, f32x4.pmin(quad(node, 3), quad(right, 0)));
      v128.store(node, f32x4.pmax(quad(node, 4), quad(right, 1)), 16);
      continue;
    }
    let low = f32x4.splat(Infinity);
    let high = f32x4.splat(-Infinity);
    for (let i = link, end = link + int(node, 9); i < end; i++) {
      for (let corner = 0; corner < 3; corner++) {
        const point = quad(points, int(items, 4 * i + corner));
        low = f32x4.pmin(low, point);
        high = f32x4.pmax(high, point);
      }
    }
    v128.store(node, f32x4.sub(low, margin));
    v128.store(node, f32x4.add(high, margin), 16);
  }
}
