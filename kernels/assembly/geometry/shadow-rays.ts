// Whether anything blocks a ray, on a copy of the tree with four children to a node, which are tested at once.
// A wide node is seven quads: the low x, y and z of its children, their high ones, and their links. A link is the offset of
// a wide node, or the complement of a leaf's first item times eight plus its item count.
import { uncleared } from '../runtime/list';
import { float, int, quad, setFloat, setInt } from '../runtime/memory';
import { NODE_BYTES } from './bvh-build';
import { meetsItem, nonZero, vector } from './bvh-query';

const WIDE_BYTES: usize = 112;
const NOWHERE: f32 = 1e30;

let root: usize = 0;
let free: usize = 0;
let stack: usize = 0;

function setChild(nodes: usize, index: i32, wide: usize, lane: i32): void {
  const node = nodes + <usize>index * NODE_BYTES;
  for (let axis = 0; axis < 3; axis++) {
    setFloat(wide, 4 * axis + lane, float(node, axis));
    setFloat(wide, 12 + 4 * axis + lane, float(node, 4 + axis));
  }
  setInt(wide, 24 + lane, int(node, 9) > 0 ? ~(8 * int(node, 8) + int(node, 9)) : <i32>widen(nodes, index));
}

/** Lists what lies up to `levels` below a node, from `lane` on, and returns the next free lane. */
function gather(nodes: usize, index: i32, levels: i32, wide: usize, lane: i32): i32 {
  const node = nodes + <usize>index * NODE_BYTES;
  if (levels > 0 && int(node, 9) == 0)
    return gather(nodes, int(node, 8), levels - 1, wide, gather(nodes, index + 1, levels - 1, wide, lane));
  setChild(nodes, index, wide, lane);
  return lane + 1;
}

function widen(nodes: usize, index: i32): usize {
  const wide = free;
  free += WIDE_BYTES;
  for (let lane = gather(nodes, index, 2, wide, 0); lane < 4; lane++) {
    for (let row = 0; row < 6; row++) setFloat(wide, 4 * row + lane, NOWHERE);
    setInt(wide, 24 + lane, ~0);
  }
  return wide - root;
}

/** Makes the copy of the tree that is in use, which must not be empty. */
export function widenTree(nodes: usize, nodeCount: i32): void {
  stack = uncleared<i32>(1024).start;
  root = uncleared<u8>((nodeCount / 2 + 1) * <i32>WIDE_BYTES).start;
  free = root;
  widen(nodes, 0);
}

/** Whether a ray with a unit direction meets the front of a triangle that does not touch `skipVertex`. */
export function isBlocked(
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
  const perX = f32x4.splat(1 / nonZero(dx));
  const perY = f32x4.splat(1 / nonZero(dy));
  const perZ = f32x4.splat(1 / nonZero(dz));
  // The quads of the sides through which the ray enters.
  const sideX = nonZero(dx) < 0 ? 3 : 0;
  const sideY = nonZero(dy) < 0 ? 4 : 1;
  const sideZ = nonZero(dz) < 0 ? 5 : 2;
  const links = stack;
  setInt(links, 0, 0);
  for (let depth = 1; depth > 0; ) {
    const link = int(links, --depth);
    if (link < 0) {
      for (let i = 4 * (~link >> 3), end = i + 4 * (~link & 7); i < end; i += 4)
        if (meetsItem(i, origin, direction, near, far, 1, skipVertex)) return true;
      continue;
    }
    const wide = root + <usize>link;
    const enter = f32x4.pmax(
      f32x4.pmax(reachOf(wide, sideX, x, perX), reachOf(wide, sideY, y, perY)),
      f32x4.pmax(reachOf(wide, sideZ, z, perZ), f32x4.splat(near)),
    );
    const leave = f32x4.pmin(
      f32x4.pmin(reachOf(wide, 3 - sideX, x, perX), reachOf(wide, 5 - sideY, y, perY)),
      f32x4.pmin(reachOf(wide, 7 - sideZ, z, perZ), f32x4.splat(far)),
    );
    const met = i32x4.bitmask(f32x4.le(enter, leave));
    for (let lane = 0; lane < 4; lane++) {
      setInt(links, depth, int(wide, 24 + lane));
      depth += (met >> lane) & 1;
    }
  }
  return false;
}

function reachOf(wide: usize, side: i32, from: f32, per: v128): v128 {
  return f32x4.mul(f32x4.sub(quad(wide, side), f32x4.splat(from)), per);
}
