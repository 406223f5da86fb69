// Many queries on the BVH that is in use, in one call. Points and distances are in the units of the mesh, and `frame` is
// the centre and size that map them into the unit cube. A list of options has an entry for each query, or one for all.
import { Bytes, Doubles, Floats, Ints, uninitialised } from '../runtime/list';
import { castRay, lastHit, nearestPoint } from './bvh-query';
import { inFrame } from './points';

/** The arrays of `Hits`. */
@unmanaged
export class HitArrays {
  queries!: Ints;
  triangles!: Ints;
  distances!: Doubles;
  us!: Floats;
  vs!: Floats;
  fronts!: Bytes;
}

function roomForHits(count: i32): HitArrays {
  return {
    queries: uninitialised<i32>(count),
    triangles: uninitialised<i32>(count),
    distances: uninitialised<f64>(count),
    us: uninitialised<f32>(count),
    vs: uninitialised<f32>(count),
    fronts: uninitialised<u8>(count),
  };
}

function recordHit(hits: HitArrays, at: i32, query: i32, triangle: i32, size: f64): void {
  const hit = lastHit();
  hits.queries[at] = query;
  hits.triangles[at] = triangle;
  hits.distances[at] = <f64>hit.distance * size;
  hits.us[at] = hit.u;
  hits.vs[at] = hit.v;
  hits.fronts[at] = hit.determinant > 0 ? 1 : 0;
}

function firstHits(hits: HitArrays, count: i32): HitArrays {
  hits.queries.truncate(count);
  hits.triangles.truncate(count);
  hits.distances.truncate(count);
  hits.us.truncate(count);
  hits.vs.truncate(count);
  hits.fronts.truncate(count);
  return hits;
}

/**
 * `castRay` from each of the origins.
 * @example arena.kernels.castRays(origins, directions, frame, 0, [Infinity], 0, [-1], [-1], shells);
 */
export function castRays(
  origins: Doubles,
  directions: Doubles,
  frame: Doubles,
  near: f64,
  fars: Doubles,
  facing: f32,
  skipVertices: Ints,
  skips: Ints,
  onlys: Ints,
): HitArrays {
  const count = origins.length / 3;
  const hits = roomForHits(count);
  let found = 0;
  for (let i = 0; i < count; i++) {
    const triangle = castRay(
      inFrame(origins, i, 0, frame),
      inFrame(origins, i, 1, frame),
      inFrame(origins, i, 2, frame),
      <f32>directions[3 * i],
      <f32>directions[3 * i + 1],
      <f32>directions[3 * i + 2],
      <f32>(near / frame[3]),
      <f32>(fars.orLast(i) / frame[3]),
      facing,
      skipVertices.orLast(i),
      skips.orLast(i),
      onlys.orLast(i),
    );
    if (triangle >= 0) recordHit(hits, found++, i, triangle, frame[3]);
  }
  return firstHits(hits, found);
}

/**
 * `nearestPoint` for each of the points.
 * @example arena.kernels.nearestPoints(points, frame, [Infinity], [-1], shells);
 */
export function nearestPoints(points: Doubles, frame: Doubles, fars: Doubles, skips: Ints, onlys: Ints): HitArrays {
  const count = points.length / 3;
  const hits = roomForHits(count);
  let found = 0;
  for (let i = 0; i < count; i++) {
    const triangle = nearestPoint(
      inFrame(points, i, 0, frame),
      inFrame(points, i, 1, frame),
      inFrame(points, i, 2, frame),
      <f32>(fars.orLast(i) / frame[3]),
      skips.orLast(i),
      onlys.orLast(i),
    );
    if (triangle >= 0) recordHit(hits, found++, i, triangle, frame[3]);
  }
  return firstHits(hits, found);
}

/** The vertex with the largest barycentric coordinate at a point of a triangle. */
export function nearestCornerOf(triangles: Ints, triangle: i32, u: f64, v: f64): i32 {
  return triangles[3 * triangle + (1 - u - v >= max(u, v) ? 0 : u >= v ? 1 : 2)];
}
