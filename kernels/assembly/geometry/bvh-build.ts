// A linear BVH: triangles sorted by Morton code, and split at its highest differing bit (Lauterbach et al. 2009).
// A point is four floats, of which the last is unused.
import { Floats, Ints, Kept, uninitialised } from '../runtime/list';

const LEAF_SIZE = 4;
const RADIX_BUCKETS = 1024;

/** Nodes are stored depth first, so an inner node's left child follows it. */
@unmanaged
export class BvhNode {
  low!: v128;
  high!: v128;
  /** A leaf's first triangle, or an inner node's right child. */
  link!: i32;
  /** Zero for an inner node. */
  triangleCount!: i32;
  /** The group of all triangles below it, or -1 where they differ. */
  group!: i32;
  padding!: i32;
}

/** A triangle's vertices, and its index in the mesh. */
@unmanaged
export class BvhTriangle {
  a!: i32;
  b!: i32;
  c!: i32;
  index!: i32;
}

let nodeCount: i32 = 0;

function spreadBits(value: i32): i32 {
  let bits = min(max(value, 0), 1023);
  bits = (bits | (bits << 16)) & 0x030000ff;
  bits = (bits | (bits << 8)) & 0x0300f00f;
  bits = (bits | (bits << 4)) & 0x030c30c3;
  return (bits | (bits << 2)) & 0x09249249;
}

/** One stable pass over (code, triangle) pairs by ten bits of the code. */
function radixPass(from: Ints, to: Ints, count: i32, shift: i32, buckets: Ints): void {
  buckets.fill(0);
  for (let i = 0; i < count; i++) {
    const next = ((from[2 * i] >> shift) & 1023) + 1;
    buckets[next] = buckets[next] + 1;
  }
  for (let b = 1; b < RADIX_BUCKETS; b++) buckets[b] = buckets[b] + buckets[b - 1];
  for (let i = 0; i < count; i++) {
    const bucket = (from[2 * i] >> shift) & 1023;
    const slot = buckets[bucket];
    buckets[bucket] = slot + 1;
    store<i64>(to.span(2 * slot, 2), load<i64>(from.span(2 * i, 2)));
  }
}

function splitNode(nodes: Floats, pairs: Ints, groups: Ints, begin: i32, end: i32): i32 {
  const node = nodes.record<BvhNode>(nodeCount);
  nodeCount++;
  let group = groups[pairs[2 * begin + 1]];
  if (end - begin <= LEAF_SIZE) {
    for (let i = begin + 1; i < end; i++) if (groups[pairs[2 * i + 1]] != group) group = -1;
    node.link = begin;
    node.triangleCount = end - begin;
  } else {
    const difference = pairs[2 * begin] ^ pairs[2 * end - 2];
    let middle = (begin + end) >> 1;
    if (difference != 0) {
      const bit = 1 << (31 - clz(difference));
      let low = begin;
      middle = end - 1;
      while (low + 1 < middle) {
        const probe = (low + middle) >> 1;
        if (pairs[2 * probe] & bit) middle = probe;
        else low = probe;
      }
    }
    group = splitNode(nodes, pairs, groups, begin, middle);
    node.link = nodeCount;
    node.triangleCount = 0;
    if (splitNode(nodes, pairs, groups, middle, end) != group) group = -1;
  }
  node.group = group;
  return group;
}

/**
 * Gives each triangle the group of its first vertex.
 * @example arena.kernels.groupTriangles(triangles, shellOf, groups);
 */
export function groupTriangles(triangles: Ints, groupOf: Ints, groups: Kept<Ints>): void {
  for (let t = 0; t < groups.length; t++) groups[t] = groupOf[triangles[3 * t]];
}

/**
 * Builds the tree, without its boxes, and returns the node count. Points lie in the cube from -0.5 to 0.5, and `nodes`
 * has room for two for each triangle.
 * @example const nodeCount = arena.kernels.buildBvh(points, triangles, groups, leaves, nodes);
 */
export function buildBvh(
  points: Floats,
  triangles: Ints,
  groups: Ints,
  leaves: Kept<Floats>,
  nodes: Kept<Floats>,
): i32 {
  const count = triangles.length / 3;
  const scratch = uninitialised<i32>(2 * count);
  const sorted = uninitialised<i32>(2 * count);
  const buckets = uninitialised<i32>(RADIX_BUCKETS + 1);
  for (let t = 0; t < count; t++) {
    const pair = f32x4.add(points.vector(triangles[3 * t]), points.vector(triangles[3 * t + 1]));
    const sum = f32x4.add(pair, points.vector(triangles[3 * t + 2]));
    const cell = i32x4.trunc_sat_f32x4_s(f32x4.add(f32x4.mul(sum, f32x4.splat(341)), f32x4.splat(512)));
    const x = spreadBits(i32x4.extract_lane(cell, 0));
    const y = spreadBits(i32x4.extract_lane(cell, 1));
    scratch[2 * t] = (y << 2) | (x << 1) | spreadBits(i32x4.extract_lane(cell, 2));
    scratch[2 * t + 1] = t;
  }
  radixPass(scratch, sorted, count, 0, buckets);
  radixPass(sorted, scratch, count, 10, buckets);
  radixPass(scratch, sorted, count, 20, buckets);
  for (let i = 0; i < count; i++) {
    const t = sorted[2 * i + 1];
    const leaf = leaves.record<BvhTriangle>(i);
    leaf.a = triangles[3 * t];
    leaf.b = triangles[3 * t + 1];
    leaf.c = triangles[3 * t + 2];
    leaf.index = t;
  }
  nodeCount = 0;
  if (count > 0) splitNode(nodes, sorted, groups, 0, count);
  return nodeCount;
}

/**
 * Fits the boxes of the first `count` nodes to the points, bottom up.
 * @example arena.kernels.refitBvh(points, leaves, nodes, nodeCount);
 */
export function refitBvh(points: Floats, leaves: Floats, nodes: Kept<Floats>, count: i32): void {
  const margin = f32x4.splat(1e-6);
  for (let index = count - 1; index >= 0; index--) {
    const node = nodes.record<BvhNode>(index);
    if (node.triangleCount == 0) {
      const left = nodes.record<BvhNode>(index + 1);
      const right = nodes.record<BvhNode>(node.link);
      node.low = f32x4.pmin(left.low, right.low);
      node.high = f32x4.pmax(left.high, right.high);
      continue;
    }
    let low = f32x4.splat(Infinity);
    let high = f32x4.splat(-Infinity);
    for (let i = node.link, end = i + node.triangleCount; i < end; i++) {
      const leaf = leaves.record<BvhTriangle>(i);
      const a = points.vector(leaf.a);
      const b = points.vector(leaf.b);
      const c = points.vector(leaf.c);
      low = f32x4.pmin(f32x4.pmin(f32x4.pmin(low, a), b), c);
      high = f32x4.pmax(f32x4.pmax(f32x4.pmax(high, a), b), c);
    }
    node.low = f32x4.sub(low, margin);
    node.high = f32x4.add(high, margin);
  }
}
