// Any-hit ray queries on a BVH4: a copy of the BVH with four children to a node, whose boxes are tested at once.

import { Floats, Ints, uninitialised, uninitialisedRecords } from '../runtime/list';
import { BvhNode } from './bvh-build';
import { BVH_STACK_DEPTH, intersects, nonZero, vector } from './bvh-query';

/** Each lane is a child. A link is the index of a wide node, or for a leaf ~(8 × first triangle + triangle count). */
@unmanaged
class WideNode {
  lowX!: v128;
  lowY!: v128;
  lowZ!: v128;
  highX!: v128;
  highY!: v128;
  highZ!: v128;
  links!: v128;
}

const NOWHERE: f32 = 1e30;

let wideNodes: Floats = changetype<Floats>(0);
let wideCount: i32 = 0;
let stack: Ints = changetype<Ints>(0);

function setLane<T>(wide: WideNode, field: usize, lane: i32, value: T): void {
  store<T>(changetype<usize>(wide) + field + ((<usize>lane) << 2), value);
}

function setChild(wide: WideNode, lane: i32, low: v128, high: v128, link: i32): void {
  setLane<f32>(wide, offsetof<WideNode>('lowX'), lane, f32x4.extract_lane(low, 0));
  setLane<f32>(wide, offsetof<WideNode>('lowY'), lane, f32x4.extract_lane(low, 1));
  setLane<f32>(wide, offsetof<WideNode>('lowZ'), lane, f32x4.extract_lane(low, 2));
  setLane<f32>(wide, offsetof<WideNode>('highX'), lane, f32x4.extract_lane(high, 0));
  setLane<f32>(wide, offsetof<WideNode>('highY'), lane, f32x4.extract_lane(high, 1));
  setLane<f32>(wide, offsetof<WideNode>('highZ'), lane, f32x4.extract_lane(high, 2));
  setLane<i32>(wide, offsetof<WideNode>('links'), lane, link);
}

/** Lists what lies up to `levels` below a node, from `lane` on, and returns the next free lane. */
function gather(nodes: Floats, index: i32, levels: i32, wide: WideNode, lane: i32): i32 {
  const node = nodes.record<BvhNode>(index);
  if (levels > 0 && node.triangleCount == 0)
    return gather(nodes, node.link, levels - 1, wide, gather(nodes, index + 1, levels - 1, wide, lane));
  setChild(
    wide,
    lane,
    node.low,
    node.high,
    node.triangleCount > 0 ? ~(8 * node.link + node.triangleCount) : widen(nodes, index),
  );
  return lane + 1;
}

function widen(nodes: Floats, index: i32): i32 {
  const own = wideCount++;
  const wide = wideNodes.record<WideNode>(own);
  const nowhere = f32x4.splat(NOWHERE);
  for (let lane = gather(nodes, index, 2, wide, 0); lane < 4; lane++) setChild(wide, lane, nowhere, nowhere, ~0);
  return own;
}

/** Makes the BVH4 of the BVH that is in use, which must not be empty. */
export function widenBvh(nodes: Floats, nodeCount: i32): void {
  stack = uninitialised<i32>(4 * BVH_STACK_DEPTH);
  wideNodes = uninitialisedRecords<WideNode>(nodeCount / 2 + 1);
  wideCount = 0;
  widen(nodes, 0);
}

/** The ray's parameter where it crosses one face of each of the four boxes. */
function slab(wide: WideNode, face: usize, from: f32, inverse: v128): v128 {
  return f32x4.mul(f32x4.sub(v128.load(changetype<usize>(wide) + face), f32x4.splat(from)), inverse);
}

/** Whether a ray with a unit direction meets the front of a triangle that does not touch `skipVertex`. */
export function isOccluded(
  x: f32,
  y: f32,
  z: f32,
  dx: f32,
  dy: f32,
  dz: f32,
  near: f32,
  far: f32,
  skipVertex: i32,
): bool {
  const origin = vector(x, y, z);
  const direction = vector(dx, dy, dz);
  const inverseX = f32x4.splat(1 / nonZero(dx));
  const enterX = nonZero(dx) < 0 ? offsetof<WideNode>('highX') : offsetof<WideNode>('lowX');
  const leaveX = nonZero(dx) < 0 ? offsetof<WideNode>('lowX') : offsetof<WideNode>('highX');
  const inverseY = f32x4.splat(1 / nonZero(dy));
  const enterY = nonZero(dy) < 0 ? offsetof<WideNode>('highY') : offsetof<WideNode>('lowY');
  const leaveY = nonZero(dy) < 0 ? offsetof<WideNode>('lowY') : offsetof<WideNode>('highY');
  const inverseZ = f32x4.splat(1 / nonZero(dz));
  const enterZ = nonZero(dz) < 0 ? offsetof<WideNode>('highZ') : offsetof<WideNode>('lowZ');
  const leaveZ = nonZero(dz) < 0 ? offsetof<WideNode>('lowZ') : offsetof<WideNode>('highZ');
  const links = stack;
  links[0] = 0;
  for (let depth = 1; depth > 0; ) {
    const link = links[--depth];
    if (link < 0) {
      for (let i = ~link >> 3, end = i + (~link & 7); i < end; i++)
        if (intersects(i, origin, direction, near, far, 1, skipVertex)) return true;
      continue;
    }
    const wide = wideNodes.record<WideNode>(link);
    const enter = f32x4.pmax(
      f32x4.pmax(slab(wide, enterX, x, inverseX), slab(wide, enterY, y, inverseY)),
      f32x4.pmax(slab(wide, enterZ, z, inverseZ), f32x4.splat(near)),
    );
    const leave = f32x4.pmin(
      f32x4.pmin(slab(wide, leaveX, x, inverseX), slab(wide, leaveY, y, inverseY)),
      f32x4.pmin(slab(wide, leaveZ, z, inverseZ), f32x4.splat(far)),
    );
    const hitMask = i32x4.bitmask(f32x4.le(enter, leave));
    for (let lane = 0; lane < 4; lane++) {
      links[depth] = load<i32>(changetype<usize>(wide) + ((<usize>lane) << 2), offsetof<WideNode>('links'));
      depth += (hitMask >> lane) & 1;
    }
  }
  return false;
}
