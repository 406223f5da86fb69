// Points against bones. A `frame` is the centre and size that brings a tree's or a segment set's points into a unit cube.

import { buildTree, fitBoxes, NODE_BYTES } from '../geometry/bvh-build';
import { useTree } from '../geometry/bvh-query';
import { sortByKey } from '../geometry/groups';
import { unitPoints } from '../geometry/points';
import { listSegments, measureSegments } from '../geometry/segments';
import { isBlocked, widenTree } from '../geometry/shadow-rays';
import { Bytes, Doubles, Floats, give, Ints, uncleared, withRoom, zeros } from '../runtime/list';

const SOLID = 0;
const BLIND = 2;
export const MAX_TIES = 3;
/** Bones whose distances agree to this share are equally near. */
const TIE = 1e-4;

export function inFrame(points: Doubles, vertex: i32, axis: i32, frame: Doubles): f32 {
  return <f32>((points[3 * vertex + axis] - frame[axis]) / frame[3]);
}

/** Makes the tree that the next queries use, and returns where they leave their answers. */
export function buildBvh(points: Doubles, triangles: Ints, frame: Doubles, forShadows: bool): Floats {
  const count = triangles.length / 3;
  const quads = unitPoints(points, frame).start;
  const groups = zeros<i32>(count).start;
  const items = uncleared<i32>(4 * count).start;
  const nodes = uncleared<u8>(2 * <i32>NODE_BYTES * count).start;
  const nodeCount = buildTree(quads, triangles.start, groups, count, items, nodes, zeros<u8>(16 * count + 4100).start);
  fitBoxes(quads, items, nodes, nodeCount);
  const answer = uncleared<f32>(256);
  useTree(quads, items, nodes, groups, answer.start);
  if (forShadows) widenTree(nodes, nodeCount);
  return answer;
}

/** Whether the way from a vertex to a segment enters a surface from outside. */
function isHidden(points: Doubles, v: i32, ends: Doubles, segment: i32, frame: Doubles, near: f64, way: Doubles): bool {
  let along = 0.0;
  let squared = 0.0;
  for (let axis = 0; axis < 3; axis++) {
    way[axis] = ends[6 * segment + 3 + axis] - ends[6 * segment + axis];
    along += (points[3 * v + axis] - ends[6 * segment + axis]) * way[axis];
    squared += way[axis] * way[axis];
  }
  const share = min(1, max(0, along / max(squared, 1e-60)));
  for (let axis = 0; axis < 3; axis++) way[axis] = ends[6 * segment + axis] + way[axis] * share - points[3 * v + axis];
  const far = sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
  const unit = 1 / far;
  return (
    far > near &&
    isBlocked(
      inFrame(points, v, 0, frame),
      inFrame(points, v, 1, frame),
      inFrame(points, v, 2, frame),
      <f32>(way[0] * unit),
      <f32>(way[1] * unit),
      <f32>(way[2] * unit),
      <f32>(near / frame[3]),
      <f32>(far / frame[3]),
      v,
    )
  );
}

/** The arrays of a `Visibility`, for the vertices from `from` up to `to`. */
export function lookForBones(
  points: Doubles,
  triangles: Ints,
  frame: Doubles,
  normals: Floats,
  kinds: Bytes,
  ends: Doubles,
  packs: Floats,
  packFrame: Doubles,
  near: f64,
  from: i32,
  to: i32,
): void {
  const hasWalls = triangles.length > 0;
  if (hasWalls) buildBvh(points, triangles, frame, true);
  const packCount = packs.length / 28;
  const measured = uncleared<f32>(4 * packCount).start;
  const nearest = uncleared<i32>(4 * packCount);
  const way = uncleared<f64>(3);
  const seen = uncleared<i16>(MAX_TIES * (to - from)).fill(-1);
  const distances = uncleared<f32>(to - from);
  for (let v = from; v < to; v++) {
    const least =
      packFrame[3] *
      measureSegments(
        packs.start,
        packCount,
        inFrame(points, v, 0, packFrame),
        inFrame(points, v, 1, packFrame),
        inFrame(points, v, 2, packFrame),
        normals[3 * v],
        normals[3 * v + 1],
        normals[3 * v + 2],
        kinds[v] != SOLID,
        measured,
      );
    distances[v - from] = <f32>least;
    if (kinds[v] == BLIND) continue;
    const ties = listSegments(measured, packCount, <f32>((least * (1 + TIE)) / packFrame[3]), nearest.start);
    for (let i = 0, count = 0; i < ties && count < MAX_TIES; i++) {
      if (!hasWalls || !isHidden(points, v, ends, nearest[i], frame, near, way))
        seen[MAX_TIES * (v - from) + count++] = <i16>nearest[i];
    }
  }
  give(seen);
  give(distances);
}

/**
 * For each open end (a head and a course, six numbers), how far ahead lie the points within its cone whose nearest
 * segment it claims. `claims` has four ends or -1 for each segment. Gives the offsets of each end, and the distances.
 */
export function measureAhead(
  points: Doubles,
  packs: Floats,
  frame: Doubles,
  claims: Ints,
  ends: Doubles,
  size: f64,
): void {
  const packCount = packs.length / 28;
  const measured = uncleared<f32>(4 * packCount).start;
  const nearest = uncleared<i32>(4 * packCount);
  let owners = uncleared<i32>(0);
  let reaches = uncleared<f64>(0);
  let count = 0;
  for (let v = 0, end = points.length / 3; v < end; v++) {
    const least =
      frame[3] *
      measureSegments(
        packs.start,
        packCount,
        inFrame(points, v, 0, frame),
        inFrame(points, v, 1, frame),
        inFrame(points, v, 2, frame),
        0,
        0,
        0,
        false,
        measured,
      );
    const ties = listSegments(measured, packCount, <f32>((least * (1 + TIE)) / frame[3]), nearest.start);
    owners = withRoom(owners, count, count + 4 * ties);
    reaches = withRoom(reaches, count, count + 4 * ties);
    for (let i = 0; i < 4 * ties; i++) {
      const owner = claims[4 * nearest[i >> 2] + (i & 3)];
      if (owner < 0) continue;
      let ahead = 0.0;
      let squared = 0.0;
      for (let axis = 0; axis < 3; axis++) {
        const offset = points[3 * v + axis] - ends[6 * owner + axis];
        ahead += offset * ends[6 * owner + 3 + axis];
        squared += offset * offset;
      }
      if (!(ahead > 0 && ahead < size && sqrt(max(0, squared - ahead * ahead)) < 0.6 * ahead + 0.01 * size)) continue;
      owners[count] = owner;
      reaches[count++] = ahead;
    }
  }
  const offsets = zeros<i32>(ends.length / 6 + 1);
  const order = sortByKey(owners.cut(count), offsets);
  const sorted = uncleared<f64>(count);
  for (let i = 0; i < count; i++) sorted[i] = reaches[order[i]];
  give(offsets);
  give(sorted);
}
