// Kernels that make each vertex's weights a blend of other rows. The weights that they read must be valid.
import { nearestCornerOf } from '../geometry/bvh-batch';
import { WeightArrays } from '../rig/weights';
import { Bytes, Doubles, Floats, Ints, Joints, uninitialised, withCapacity, zeros } from '../runtime/list';

/** The row that is being blended, and the rows before it. */
@unmanaged
class Blend {
  rowJoints: Joints = uninitialised<u16>(65536);
  row: Doubles = uninitialised<f64>(65536);
  count: i32 = 0;
  offsets!: Ints;
  joints!: Joints;
  values!: Floats;
}

function startBlend(vertexCount: i32, room: i32): Blend {
  const blend = new Blend();
  blend.offsets = zeros<i32>(vertexCount + 1);
  blend.joints = uninitialised<u16>(room);
  blend.values = uninitialised<f32>(room);
  return blend;
}

function addRow(blend: Blend, offsets: Ints, joints: Joints, values: Floats, vertex: i32, factor: f64): void {
  const rowJoints = blend.rowJoints;
  const row = blend.row;
  for (let i = offsets[vertex], end = offsets[vertex + 1]; i < end; i++) {
    let slot = 0;
    while (slot < blend.count && rowJoints[slot] != joints[i]) slot++;
    if (slot == blend.count) {
      rowJoints[blend.count++] = joints[i];
      row[slot] = 0;
    }
    row[slot] += factor * values[i];
  }
}

/** Drops the influences that are under `least` or zero, and scales the rest to a sum of one. */
function normalise(blend: Blend, least: f64): void {
  let kept = 0;
  let total = 0.0;
  for (let i = 0; i < blend.count; i++) {
    const value = blend.row[i];
    if (!(value > 0) || value < least) continue;
    blend.rowJoints[kept] = blend.rowJoints[i];
    blend.row[kept++] = value;
    total += value;
  }
  blend.count = kept;
  for (let i = 0; i < kept; i++) blend.row[i] *= 1 / total;
}

function endRow(blend: Blend, vertex: i32): void {
  let end = blend.offsets[vertex];
  blend.joints = withCapacity(blend.joints, end, end + blend.count);
  blend.values = withCapacity(blend.values, end, end + blend.count);
  for (let i = 0; i < blend.count; i++) {
    blend.joints[end] = blend.rowJoints[i];
    blend.values[end] = <f32>blend.row[i];
    if (blend.values[end] > 0) end++;
  }
  blend.offsets[vertex + 1] = end;
  blend.count = 0;
}

function finishBlend(blend: Blend): WeightArrays {
  const count = blend.offsets[blend.offsets.length - 1];
  return { offsets: blend.offsets, joints: blend.joints.truncate(count), values: blend.values.truncate(count) };
}

/**
 * One Jacobi pass of Laplacian smoothing, in which each neighbour that has weights counts alike.
 * @example const smoother = kernels.smoothOnce(starts, neighbours, offsets, joints, values, moves, 0.5);
 */
export function smoothOnce(
  starts: Ints,
  neighbours: Ints,
  offsets: Ints,
  joints: Joints,
  values: Floats,
  moves: Bytes,
  factor: f64,
): WeightArrays {
  const blend = startBlend(moves.length, 2 * joints.length);
  for (let v = 0; v < moves.length; v++) {
    let weighted = 0;
    for (let i = starts[v]; moves[v] && i < starts[v + 1]; i++)
      if (offsets[neighbours[i]] < offsets[neighbours[i] + 1]) weighted++;
    if (weighted == 0 || factor < 1) addRow(blend, offsets, joints, values, v, weighted > 0 ? 1 - factor : 1);
    for (let i = starts[v]; weighted > 0 && i < starts[v + 1]; i++)
      addRow(blend, offsets, joints, values, neighbours[i], factor / weighted);
    if (moves[v]) normalise(blend, 1e-4);
    endRow(blend, v);
  }
  return finishBlend(blend);
}

function isWithinTwoRings(starts: Ints, neighbours: Ints, from: i32, to: i32): bool {
  for (let i = starts[from]; i < starts[from + 1]; i++) if (neighbours[i] == to) return true;
  for (let i = starts[from]; i < starts[from + 1]; i++)
    for (let k = starts[neighbours[i]]; k < starts[neighbours[i] + 1]; k++) if (neighbours[k] == to) return true;
  return false;
}

/**
 * Interpolates a coarse mesh's weights at the `Hits` of a dense mesh's vertices. A vertex whose hit is more than two rings
 * from its home takes the weights of that coarse vertex. A home of -1 is none.
 * @example kernels.carryWeights(triangles, starts, neighbours, offsets, joints, values, homes, queries, hitTriangles, us, vs);
 */
export function carryWeights(
  triangles: Ints,
  starts: Ints,
  neighbours: Ints,
  offsets: Ints,
  joints: Joints,
  values: Floats,
  homes: Ints,
  queries: Ints,
  hitTriangles: Ints,
  us: Floats,
  vs: Floats,
): WeightArrays {
  const blend = startBlend(homes.length, 4 * homes.length);
  for (let vertex = 0, hit = 0; vertex < homes.length; vertex++) {
    if (hit < queries.length && queries[hit] == vertex) {
      const triangle = hitTriangles[hit];
      const u: f64 = us[hit];
      const v: f64 = vs[hit++];
      const home = homes[vertex];
      const corner = nearestCornerOf(triangles, triangle, u, v);
      if (home >= 0 && home != corner && !isWithinTwoRings(starts, neighbours, home, corner))
        addRow(blend, offsets, joints, values, home, 1);
      else {
        addRow(blend, offsets, joints, values, triangles[3 * triangle], max(0, 1 - u - v));
        addRow(blend, offsets, joints, values, triangles[3 * triangle + 1], max(0, u));
        addRow(blend, offsets, joints, values, triangles[3 * triangle + 2], max(0, v));
        normalise(blend, 0);
      }
    }
    endRow(blend, vertex);
  }
  return finishBlend(blend);
}
