// The topographic prominence of each bone's weight field.
import { Heap, popHeap, pushHeap } from '../geometry/heap';
import { distanceToSegment, heightOver, squaredDistance } from '../geometry/points';
import { Bytes, Doubles, Floats, Ints, uninitialised, zeros } from '../runtime/list';
import {
  areas,
  boneEnds,
  depth,
  entryJoints,
  entryStart,
  entryValues,
  judged,
  mainOf,
  neighbours,
  offsets,
  owner,
  positions,
  shellOf,
} from './rest-mesh';

// Flags for where a bone is at home on the skin of another.
/** Anywhere. */
export const HOME_ANYWHERE = 1;
/** Where it is hardly farther than the skin's own bone. */
export const HOME_NEARBY = 2;
/** With `HOME_NEARBY`: up to twice as much farther. */
export const HOME_LOOSELY = 4;
/** With `HOME_NEARBY`: but not well across the middle of the body. */
export const HOME_ON_ITS_SIDE = 8;
/** On a large shell only at its joint, whatever the other flags say. */
export const HOME_AT_JOINT = 16;

/** For each raised vertex, its height and whether the bone has a home on its shell; in CSR form, with a row for each bone. */
@unmanaged
export class RaisedArrays {
  offsets!: Ints;
  vertices!: Ints;
  heights!: Doubles;
  onHomeShell!: Bytes;
}

/** The judged entries by limb bone. */
@unmanaged
class Holdings {
  starts!: Ints;
  vertices!: Ints;
  values!: Floats;
}

function findHoldings(): Holdings {
  const starts = zeros<i32>(mainOf.length + 1);
  for (let v = 0; v < areas.length; v++)
    for (let i = entryStart[v]; judged[v] && i < entryStart[v + 1]; i++) starts[mainOf[entryJoints[i]]] += 1;
  for (let bone = 1; bone < starts.length; bone++) starts[bone] += starts[bone - 1];
  const vertices = uninitialised<i32>(starts[mainOf.length]);
  const values = uninitialised<f32>(vertices.length);
  for (let v = areas.length - 1; v >= 0; v--) {
    for (let i = entryStart[v + 1] - 1; judged[v] && i >= entryStart[v]; i--) {
      const bone = mainOf[entryJoints[i]];
      starts[bone] -= 1;
      vertices[starts[bone]] = v;
      values[starts[bone]] = entryValues[i];
    }
  }
  return { starts, vertices, values };
}

/** Raises `pass` to the highest level at which each vertex can be reached from those that have one. */
function flood(vertices: Ints, begin: i32, end: i32, weight: Floats, pass: Floats, queue: Heap): void {
  for (let at = begin; at < end; at++) {
    const v = vertices[at];
    if (pass[v] == 0) continue;
    let i = offsets[v];
    while (i < offsets[v + 1] && pass[neighbours[i]] >= weight[neighbours[i]]) i++;
    if (i < offsets[v + 1]) pushHeap(queue, v, -pass[v]);
  }
  while (queue.size > 0) {
    const from = popHeap(queue);
    for (let i = offsets[from]; i < offsets[from + 1]; i++) {
      const to = neighbours[i];
      const level = min(pass[from], weight[to]);
      if (level <= pass[to]) continue;
      pass[to] = level;
      pushHeap(queue, to, -level);
    }
  }
}

/**
 * The vertices where a limb bone's weight stands more than `least` above the highest pass that leads to its home. `homes`
 * has a row of flags for each bone in `holders`, with an entry for each bone. `sides` is 1 for a holder on the right and
 * -1 for one on the left, and `jointReach` is what counts as at its joint.
 * @example restMesh.kernels.findRaised(holders, homes, sides, jointReach, isLargeShell, centre, left, size, 0.12);
 */
export function findRaised(
  holders: Ints,
  homes: Bytes,
  sides: Doubles,
  jointReach: Doubles,
  isLarge: Bytes,
  centre: Doubles,
  left: Doubles,
  size: f64,
  least: f64,
): RaisedArrays {
  const boneCount = mainOf.length;
  const holdings = findHoldings();
  const held = holdings.vertices;
  const weight = zeros<f32>(areas.length);
  const pass = zeros<f32>(areas.length);
  const lastHomeOf = uninitialised<i32>(isLarge.length).fill(-1);
  const parts = uninitialised<i32>(boneCount);
  const queue = new Heap();
  const rows = zeros<i32>(holders.length + 1);
  const vertices = uninitialised<i32>(held.length);
  const heights = uninitialised<f64>(held.length);
  const onHomeShell = uninitialised<u8>(held.length);
  let count = 0;
  for (let row = 0; row < holders.length; row++) {
    const bone = holders[row];
    const begin = holdings.starts[bone];
    const end = holdings.starts[bone + 1];
    let partCount = 0;
    for (let part = 0; part < boneCount; part++) if (mainOf[part] == bone) parts[partCount++] = part;
    for (let at = begin; at < end; at++) weight[held[at]] += holdings.values[at];
    for (let at = begin; at < end; at++) {
      const v = held[at];
      const flags = homes[row * boneCount + owner[v]];
      if (flags & HOME_AT_JOINT && isLarge[shellOf[v]]) {
        if (!(sqrt(squaredDistance(positions, v, boneEnds, 2 * bone)) < jointReach[row])) continue;
      } else if (!(flags & HOME_ANYWHERE)) {
        if (!(flags & HOME_NEARBY)) continue;
        if (flags & HOME_ON_ITS_SIDE && heightOver(positions, v, centre, left) * sides[row] > 0.02 * size) continue;
        let nearest: f64 = Infinity;
        for (let i = 0; i < partCount; i++) nearest = min(nearest, distanceToSegment(positions, v, boneEnds, parts[i]));
        if (!(nearest - depth[v] < (flags & HOME_LOOSELY ? 0.6 : 0.3) * depth[v] + 0.01 * size)) continue;
      }
      pass[v] = weight[v];
      lastHomeOf[shellOf[v]] = bone;
    }
    flood(held, begin, end, weight, pass, queue);
    for (let at = begin; at < end; at++) {
      const v = held[at];
      const height = <f64>weight[v] - pass[v];
      weight[v] = 0;
      pass[v] = 0;
      if (!(height > least)) continue;
      vertices[count] = v;
      heights[count] = height;
      onHomeShell[count++] = lastHomeOf[shellOf[v]] == bone ? 1 : 0;
    }
    rows[row + 1] = count;
  }
  return {
    offsets: rows,
    vertices: vertices.truncate(count),
    heights: heights.truncate(count),
    onHomeShell: onHomeShell.truncate(count),
  };
}
