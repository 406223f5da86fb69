/** Small immutable vectors for skeleton maths. Loops over a whole mesh work on flat arrays instead. */
export type Vec3 = readonly [number, number, number];

/** Points packed as x, y, z. */
export type Points = Float32Array | Float64Array;

/** The zero vector. */
export const ORIGIN: Vec3 = [0, 0, 0];
/** The six directions along the axes, the likeliest to be up first. */
export const AXES: readonly Vec3[] = [
  [0, 1, 0],
  [0, 0, 1],
  [0, 0, -1],
  [0, -1, 0],
  [1, 0, 0],
  [-1, 0, 0],
];
/** The unit vectors along X, Y and Z. */
export const XYZ: readonly Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

/**
 * a + b.
 * @example add([1, 0, 0], [0, 2, 0]); // [1, 2, 0]
 */
export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
/**
 * a − b.
 * @example const span = subtract(bone.tail, bone.head);
 */
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
/**
 * A vector times a scalar.
 * @example scale([1, 2, 3], 2); // [2, 4, 6]
 */
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
/**
 * a + b × by.
 * @example const point = addScaled(origin, rayDirection, hit.distance);
 */
export const addScaled = (a: Vec3, b: Vec3, by: number): Vec3 => [a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by];
/**
 * The dot product.
 * @example dot([1, 2, 3], [0, 1, 0]); // 2
 */
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/**
 * The Euclidean norm.
 * @example length([3, 4, 0]); // 5
 */
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
/**
 * The Euclidean distance.
 * @example distance(bone.head, bone.tail);
 */
export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));
/**
 * Linear interpolation, from `a` at t = 0 to `b` at t = 1. It is not clamped.
 * @example const middle = lerp(bone.head, bone.tail, 0.5);
 */
export const lerp = (a: Vec3, b: Vec3, t: number): Vec3 => addScaled(a, subtract(b, a), t);
/**
 * One point of a packed array.
 * @example pointAt([0, 0, 0, 1, 2, 3], 1); // [1, 2, 3]
 */
export const pointAt = (points: ArrayLike<number>, index: number): Vec3 => [
  points[3 * index],
  points[3 * index + 1],
  points[3 * index + 2],
];

/**
 * The cross product.
 * @example cross([1, 0, 0], [0, 1, 0]); // [0, 0, 1]
 */
export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

/**
 * The unit vector along `a`, or `fallback` if `a` has no length.
 * @example normalize([0, 2, 0]); // [0, 1, 0]
 */
export function normalize(a: Vec3, fallback: Vec3 = ORIGIN): Vec3 {
  const size = length(a);
  return size > 1e-30 ? scale(a, 1 / size) : fallback;
}

/**
 * The unit vector from one point to another, or `fallback` if they coincide.
 * @example direction(bone.head, bone.tail);
 */
export function direction(from: Vec3, to: Vec3, fallback: Vec3 = ORIGIN): Vec3 {
  return normalize(subtract(to, from), fallback);
}

/**
 * The component of `a` perpendicular to the unit vector `axis`.
 * @example reject([1, 2, 0], [0, 1, 0]); // [1, 0, 0]
 */
export function reject(a: Vec3, axis: Vec3): Vec3 {
  return addScaled(a, axis, -dot(a, axis));
}

/**
 * A unit vector perpendicular to the unit vector `axis`, from the first hint that is not nearly parallel to it.
 * @example perpendicularTo([0, 1, 0], [1, 1, 0]); // about [1, 0, 0]
 */
export function perpendicularTo(axis: Vec3, ...hints: Vec3[]): Vec3 {
  const options: Vec3[] = [...hints, [0, 0, 1], [0, 1, 0], [1, 0, 0]];
  const parts = options.map((hint) => reject(normalize(hint), axis));
  return normalize(parts.find((part) => length(part) > 0.2) ?? parts[0]);
}

/**
 * The centroid; the origin for no points.
 * @example const centre = mean([a, b, c]);
 */
export function mean(points: readonly Vec3[]): Vec3 {
  return scale(points.reduce(add, ORIGIN), 1 / Math.max(1, points.length));
}

/**
 * The angle between two vectors, from 0 to 180 degrees.
 * @example degreesBetween([1, 0, 0], [0, 1, 0]); // 90
 */
export function degreesBetween(a: Vec3, b: Vec3): number {
  return (Math.atan2(length(cross(a, b)), dot(a, b)) * 180) / Math.PI;
}

/**
 * The parameter of a point's projection onto a line: 0 at `start`, 1 at `end`, not clamped.
 * @example parameterAlong([1, 5, 0], ORIGIN, [2, 0, 0]); // 0.5
 */
export function parameterAlong(point: Vec3, start: Vec3, end: Vec3): number {
  const sx = end[0] - start[0],
    sy = end[1] - start[1],
    sz = end[2] - start[2];
  const along = (point[0] - start[0]) * sx + (point[1] - start[1]) * sy + (point[2] - start[2]) * sz;
  return along / Math.max(sx * sx + sy * sy + sz * sz, 1e-60);
}

/**
 * The closest point on a segment.
 * @example nearestOnSegment([3, 1, 0], ORIGIN, [2, 0, 0]); // [2, 0, 0]
 */
export function nearestOnSegment(point: Vec3, start: Vec3, end: Vec3): Vec3 {
  return lerp(start, end, Math.min(1, Math.max(0, parameterAlong(point, start, end))));
}

/**
 * The distance to the closest point on a segment.
 * @example distanceToSegment(point, bone.head, bone.tail);
 */
export function distanceToSegment(point: Vec3, start: Vec3, end: Vec3): number {
  const sx = end[0] - start[0],
    sy = end[1] - start[1],
    sz = end[2] - start[2];
  const px = point[0] - start[0],
    py = point[1] - start[1],
    pz = point[2] - start[2];
  const t = Math.min(1, Math.max(0, (px * sx + py * sy + pz * sz) / (sx * sx + sy * sy + sz * sz || 1)));
  const dx = px - t * sx,
    dy = py - t * sy,
    dz = pz - t * sz;
  return Math.sqrt(dx * dx + dy * dy + dz * dz);
}

/**
 * The distance between two points of a packed array, by index.
 * @example distanceBetween(positions, edges[0], edges[1]);
 */
export function distanceBetween(points: Points, a: number, b: number): number {
  const x = points[3 * a] - points[3 * b];
  const y = points[3 * a + 1] - points[3 * b + 1];
  const z = points[3 * a + 2] - points[3 * b + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

/**
 * The unit direction of greatest variance (PCA) in the plane perpendicular to the unit vector `axis`.
 * @example const widest = principalAxis(points, [0, 1, 0]);
 */
export function principalAxis(points: readonly Vec3[], axis: Vec3): Vec3 {
  const [centre, first] = [mean(points), perpendicularTo(axis)];
  const second = cross(axis, first);
  const moment = (a: Vec3, b: Vec3): number =>
    points.reduce((total, point) => total + dot(subtract(point, centre), a) * dot(subtract(point, centre), b), 0);
  const angle = Math.atan2(2 * moment(first, second), moment(first, first) - moment(second, second)) / 2;
  return addScaled(scale(first, Math.cos(angle)), second, Math.sin(angle));
}
