// The measures between surfaces of the mesh that `useDeformedMesh` chose: slip, and the rays that look for crossings.
import { Bytes, Doubles, Ints, uninitialised } from '../runtime/list';
import { addToTally, bodies, newTally, posed, TalliedField, triangles, vertexAt } from './deformation';

/** Whether a vertex and a triangle move as one rigid body. */
function holdsTogether(vertex: i32, first: i32): bool {
  const body = bodies[vertex];
  return (
    body >= 0 &&
    body == bodies[triangles[first]] &&
    body == bodies[triangles[first + 1]] &&
    body == bodies[triangles[first + 2]]
  );
}

/** One coordinate of the way to a vertex from the point of a triangle that has the barycentric coordinates u and v. */
function offsetAlong(axis: i32, vertex: i32, first: i32, u: f64, v: f64): f64 {
  const onTriangle =
    (1 - u - v) * posed(triangles[first], axis) +
    u * posed(triangles[first + 1], axis) +
    v * posed(triangles[first + 2], axis);
  return posed(vertex, axis) - onTriangle;
}

/**
 * Tallies area × slip² of contacts, where slip is the growth of the gap over `size`. A contact has its vertex and triangle
 * in `pairs`, and its u, v and gap at rest in `places`.
 * @example const { sums } = arena.kernels.tallySlip(pairs, places, areas, 1.8);
 */
export function tallySlip(pairs: Ints, places: Doubles, areas: Doubles, size: f64): TalliedField {
  const tally = newTally(0, 0);
  for (let i = 0, end = pairs.length >> 1; i < end; i++) {
    const vertex = pairs[2 * i];
    const first = 3 * pairs[2 * i + 1];
    if (holdsTogether(vertex, first)) continue;
    const x = inline.always(offsetAlong(0, vertex, first, places[3 * i], places[3 * i + 1]));
    const y = inline.always(offsetAlong(1, vertex, first, places[3 * i], places[3 * i + 1]));
    const z = inline.always(offsetAlong(2, vertex, first, places[3 * i], places[3 * i + 1]));
    const slip = max(0, sqrt(x * x + y * y + z * z) - places[3 * i + 2]) / size;
    inline.always(addToTally(tally, vertex, areas[vertex] * slip * slip, slip));
  }
  return tally;
}

/** One coordinate of a triangle's normal in the pose, which is twice as long as its area. */
function normalAlong(axis: i32, first: i32): f64 {
  const a = triangles[first];
  const b = triangles[first + 1];
  const c = triangles[first + 2];
  const p = axis == 2 ? 0 : axis + 1;
  const q = axis == 0 ? 2 : axis - 1;
  return (
    (posed(b, p) - posed(a, p)) * (posed(c, q) - posed(a, q)) -
    (posed(b, q) - posed(a, q)) * (posed(c, p) - posed(a, p))
  );
}

/** Rays from vertices in the pose. For each there is the index of its contact or its vertex, and a unit direction. */
@unmanaged
export class RayArrays {
  indices!: Ints;
  origins!: Doubles;
  directions!: Doubles;
  /** For a contact, how far its vertex stands above the plane of its triangle. */
  heights!: Doubles;
}

function roomForRays(count: i32): RayArrays {
  return {
    indices: uninitialised<i32>(count),
    origins: uninitialised<f64>(3 * count),
    directions: uninitialised<f64>(3 * count),
    heights: uninitialised<f64>(count),
  };
}

function setRay(rays: RayArrays, at: i32, index: i32, vertex: i32, x: f64, y: f64, z: f64): void {
  const size = sqrt(x * x + y * y + z * z);
  const inverse = size > 1e-30 ? 1 / size : 0;
  rays.indices[at] = index;
  for (let axis = 0; axis < 3; axis++) rays.origins[3 * at + axis] = posed(vertex, axis);
  rays.directions[3 * at] = x * inverse;
  rays.directions[3 * at + 1] = y * inverse;
  rays.directions[3 * at + 2] = z * inverse;
}

function firstRays(rays: RayArrays, count: i32, heightCount: i32): RayArrays {
  rays.indices.truncate(count);
  rays.origins.truncate(3 * count);
  rays.directions.truncate(3 * count);
  rays.heights.truncate(heightCount);
  return rays;
}

/**
 * The contacts, packed as for `tallySlip`, whose vertex stands at least `height` above the plane of its triangle. Their rays
 * run along the triangle's normal.
 * @example const { indices, heights } = arena.kernels.findRisen(pairs, places, 0.001);
 */
export function findRisen(pairs: Ints, places: Doubles, height: f64): RayArrays {
  const rays = roomForRays(pairs.length >> 1);
  let found = 0;
  for (let i = 0; i < rays.indices.length; i++) {
    const vertex = pairs[2 * i];
    const first = 3 * pairs[2 * i + 1];
    if (holdsTogether(vertex, first)) continue;
    const x = inline.always(normalAlong(0, first));
    const y = inline.always(normalAlong(1, first));
    const z = inline.always(normalAlong(2, first));
    const u = places[3 * i];
    const v = places[3 * i + 1];
    const rise =
      x * inline.always(offsetAlong(0, vertex, first, u, v)) +
      y * inline.always(offsetAlong(1, vertex, first, u, v)) +
      z * inline.always(offsetAlong(2, vertex, first, u, v));
    const size = sqrt(x * x + y * y + z * z);
    if (!(size > 0 && rise >= height * size)) continue;
    setRay(rays, found, i, vertex, x, y, z);
    rays.heights[found] = 0;
    for (let axis = 0; axis < 3; axis++)
      rays.heights[found] += offsetAlong(axis, vertex, first, u, v) * rays.directions[3 * found + axis];
    found++;
  }
  return firstRays(rays, found, found);
}

/**
 * Rays along the area-weighted normals of the probes that lie round the `worked` joints. The CSR has the triangles round
 * each probe.
 * @example const { origins, directions } = arena.kernels.aimProbes(probes, fanStart, fans, worked);
 */
export function aimProbes(probes: Ints, fanStart: Ints, fans: Ints, worked: Bytes): RayArrays {
  const rays = roomForRays(probes.length);
  let found = 0;
  for (let probe = 0; probe < probes.length; probe++) {
    if (!worked[vertexAt(probes[probe]).joint]) continue;
    let x = 0.0;
    let y = 0.0;
    let z = 0.0;
    for (let i = fanStart[probe]; i < fanStart[probe + 1]; i++) {
      x += inline.always(normalAlong(0, 3 * fans[i]));
      y += inline.always(normalAlong(1, 3 * fans[i]));
      z += inline.always(normalAlong(2, 3 * fans[i]));
    }
    setRay(rays, found++, probes[probe], probes[probe], x, y, z);
  }
  return firstRays(rays, found, 0);
}
