// Point-to-bone queries. A `frame` is the centre and size that map a BVH's or a segment set's points into the unit
// cube.
import { BvhNode, BvhTriangle, buildBvh, refitBvh } from '../geometry/bvh-build';
import { BVH_STACK_DEPTH, BvhHit, useBvh } from '../geometry/bvh-query';
import { countingSort } from '../geometry/groups';
import { inFrame, toUnitCube } from '../geometry/points';
import { listSegments, measureSegments, SegmentPack } from '../geometry/segments';
import { isOccluded, widenBvh } from '../geometry/shadow-rays';
import {
  Bytes,
  Doubles,
  Floats,
  Indices,
  Ints,
  Shorts,
  uninitialised,
  uninitialisedRecords,
  withCapacity,
  zeros,
} from '../runtime/list';

/** A vertex on a closed surface: bones behind its normal are preferred. */
export const SOLID_VERTEX = 0;
/** A vertex on a two-sided sheet: bones on either side count alike. */
export const SHEET_VERTEX = 1;
/** A vertex for which no bone counts as visible. */
export const BLIND_VERTEX = 2;
/** The most equidistant visible bones that are recorded for a vertex. */
export const MAX_TIES = 3;
/** Bones whose distances agree to this relative tolerance are equally near. */
const TIE_TOLERANCE = 1e-4;

/** Builds and selects a BVH that lasts for this call, and returns the record to which queries write their hits. */
export function buildTemporaryBvh(points: Doubles, triangles: Ints, frame: Doubles, forOcclusion: bool): BvhHit {
  const count = triangles.length / 3;
  const unit = uninitialised<f32>(4 * (points.length / 3));
  toUnitCube(points, frame, unit);
  const groups = zeros<i32>(count);
  const leaves = uninitialisedRecords<BvhTriangle>(count);
  const nodes = uninitialisedRecords<BvhNode>(2 * count);
  const nodeCount = buildBvh(unit, triangles, groups, leaves, nodes);
  refitBvh(unit, leaves, nodes, nodeCount);
  const hit = uninitialisedRecords<BvhHit>(1);
  useBvh(unit, leaves, nodes, groups, uninitialised<i32>(BVH_STACK_DEPTH), hit);
  if (forOcclusion) widenBvh(nodes, nodeCount);
  return hit.record<BvhHit>(0);
}

/** Whether the ray from a vertex to the closest point of a segment hits a front face. */
function isHidden(
  points: Doubles,
  v: i32,
  ends: Doubles,
  segment: i32,
  frame: Doubles,
  near: f64,
  toBone: Doubles,
): bool {
  let along = 0.0;
  let squared = 0.0;
  for (let axis = 0; axis < 3; axis++) {
    toBone[axis] = ends[6 * segment + 3 + axis] - ends[6 * segment + axis];
    along += (points[3 * v + axis] - ends[6 * segment + axis]) * toBone[axis];
    squared += toBone[axis] * toBone[axis];
  }
  const t = min(1, max(0, along / max(squared, 1e-60)));
  for (let axis = 0; axis < 3; axis++)
    toBone[axis] = ends[6 * segment + axis] + toBone[axis] * t - points[3 * v + axis];
  const far = sqrt(toBone[0] * toBone[0] + toBone[1] * toBone[1] + toBone[2] * toBone[2]);
  const unit = 1 / far;
  return (
    far > near &&
    isOccluded(
      inFrame(points, v, 0, frame),
      inFrame(points, v, 1, frame),
      inFrame(points, v, 2, frame),
      <f32>(toBone[0] * unit),
      <f32>(toBone[1] * unit),
      <f32>(toBone[2] * unit),
      <f32>(near / frame[3]),
      <f32>(far / frame[3]),
      v,
    )
  );
}

/** For each vertex, MAX_TIES visible nearest segments padded with -1, and the distance to the nearest. */
@unmanaged
export class VisibilityArrays {
  seen!: Shorts;
  distances!: Floats;
}

/**
 * The nearest visible bones of the vertices from `from` up to `to`. Rays ignore hits within `near` metres.
 * @example kernels.lookForBones(points, triangles, frame, normals, kinds, ends, packs, packFrame, near, 0, count);
 */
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
): VisibilityArrays {
  const hasOccluders = triangles.length > 0;
  if (hasOccluders) buildTemporaryBvh(points, triangles, frame, true);
  const packCount = packs.recordCount<SegmentPack>();
  const measured = uninitialised<f32>(4 * packCount);
  const nearest = uninitialised<i32>(4 * packCount);
  const toBone = uninitialised<f64>(3);
  const seen = uninitialised<i16>(MAX_TIES * (to - from)).fill(-1);
  const distances = uninitialised<f32>(to - from);
  for (let v = from; v < to; v++) {
    const least =
      packFrame[3] *
      measureSegments(
        packs,
        inFrame(points, v, 0, packFrame),
        inFrame(points, v, 1, packFrame),
        inFrame(points, v, 2, packFrame),
        normals[3 * v],
        normals[3 * v + 1],
        normals[3 * v + 2],
        kinds[v] != SOLID_VERTEX,
        measured,
      );
    distances[v - from] = <f32>least;
    if (kinds[v] == BLIND_VERTEX) continue;
    const ties = listSegments(measured, <f32>((least * (1 + TIE_TOLERANCE)) / packFrame[3]), nearest);
    for (let i = 0, count = 0; i < ties && count < MAX_TIES; i++) {
      if (!hasOccluders || !isHidden(points, v, ends, nearest[i], frame, near, toBone))
        seen[MAX_TIES * (v - from) + count++] = <i16>nearest[i];
    }
  }
  return { seen, distances };
}

/** Distances in metres, in CSR form with a row for each leaf bone. */
@unmanaged
export class ReachArrays {
  offsets!: Indices;
  reaches!: Doubles;
}

/**
 * Samples how far the mesh extends beyond each leaf bone. `ends` has six numbers for each: its head and unit direction.
 * A point counts if it lies in a cone about that direction, and `claims` lists the leaf for the point's nearest segment
 * (four entries for each segment, padded with -1). Returns the distances along the direction.
 * @example const { offsets, reaches } = kernels.measureAhead(points, packs, frame, claims, ends, size);
 */
export function measureAhead(
  points: Doubles,
  packs: Floats,
  frame: Doubles,
  claims: Ints,
  ends: Doubles,
  size: f64,
): ReachArrays {
  const packCount = packs.recordCount<SegmentPack>();
  const measured = uninitialised<f32>(4 * packCount);
  const nearest = uninitialised<i32>(4 * packCount);
  let owners = uninitialised<i32>(0);
  let reaches = uninitialised<f64>(0);
  let count = 0;
  for (let v = 0, end = points.length / 3; v < end; v++) {
    const least =
      frame[3] *
      measureSegments(
        packs,
        inFrame(points, v, 0, frame),
        inFrame(points, v, 1, frame),
        inFrame(points, v, 2, frame),
        0,
        0,
        0,
        false,
        measured,
      );
    const ties = listSegments(measured, <f32>((least * (1 + TIE_TOLERANCE)) / frame[3]), nearest);
    owners = withCapacity(owners, count, count + 4 * ties);
    reaches = withCapacity(reaches, count, count + 4 * ties);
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
  const order = countingSort(owners.truncate(count), offsets);
  const sorted = uninitialised<f64>(count);
  for (let i = 0; i < count; i++) sorted[i] = reaches[order[i]];
  return { offsets, reaches: sorted };
}
