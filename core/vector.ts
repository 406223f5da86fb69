/** Small immutable vectors for skeleton maths. Loops over a whole mesh work on flat arrays instead. */
export type Vec3 = readonly [number, number, number];

/** Points packed as x, y, z. */
export type Points = Float32Array | Float64Array;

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

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const subtract = (a: Vec3, b: Vec3): Vec3 => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
export const addScaled = (a: Vec3, b: Vec3, by: number): Vec3 => [a[0] + b[0] * by, a[1] + b[1] * by, a[2] + b[2] * by];
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.sqrt(dot(a, a));
export const distance = (a: Vec3, b: Vec3): number => length(subtract(a, b));
export const lerp = (a: Vec3, b: Vec3, share: number): Vec3 => addScaled(a, subtract(b, a), share);
export const pointAt = (points: ArrayLike<number>, index: number): Vec3 => [
  points[3 * index],
  points[3 * index + 1],
  points[3 * index + 2],
];

export function cross(a: Vec3, b: Vec3): Vec3 {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function normalize(a: Vec3, fallback: Vec3 = ORIGIN): Vec3 {
  const size = length(a);
  return size > 1e-30 ? scale(a, 1 / size) : fallback;
}

export function direction(from: Vec3, to: Vec3, fallback: Vec3 = ORIGIN): Vec3 {
  return normalize(subtract(to, from), fallback);
}

/** The part of `a` that is square to the unit vector `axis`. */
export function reject(a: Vec3, axis: Vec3): Vec3 {
  return addScaled(a, axis, -dot(a, axis));
}

/** A unit vector square to `axis`: the first of `wishes` that is not nearly along it. */
export function perpendicularTo(axis: Vec3, ...wishes: Vec3[]): Vec3 {
  const options: Vec3[] = [...wishes, [0, 0, 1], [0, 1, 0], [1, 0, 0]];
  const parts = options.map((wish) => reject(normalize(wish), axis));
  return normalize(parts.find((part) => length(part) > 0.2) ?? parts[0]);
}

export function mean(points: readonly Vec3[]): Vec3 {
  return scale(points.reduce(add, ORIGIN), 1 / Math.max(1, points.length));
}

export function degreesBetween(a: Vec3, b: Vec3): number {
  return (Math.atan2(length(cross(a, b)), dot(a, b)) * 180) / Math.PI;
}

/** Where along the segment the point lies: 0 at `start`, 1 at `end`, and beyond either outside them. */
export function parameterAlong(point: Vec3, start: Vec3, end: Vec3): number {
  const span = subtract(end, start);
  return dot(subtract(point, start), span) / Math.max(dot(span, span), 1e-60);
}

export function nearestOnSegment(point: Vec3, start: Vec3, end: Vec3): Vec3 {
  return lerp(start, end, Math.min(1, Math.max(0, parameterAlong(point, start, end))));
}

export function distanceToSegment(point: Vec3, start: Vec3, end: Vec3): number {
  const sx = end[0] - start[0],
    sy = end[1] - start[1],
    sz = end[2] - start[2];
  const px = point[0] - start[0],
    py = point[1] - start[1],
    pz = point[2] - start[2];
  const share = Math.min(1, Math.max(0, (px * sx + py * sy + pz * sz) / (sx * sx + sy * sy + sz * sz || 1)));
  const dx = px - share * sx,
    dy = py - share * sy,
    dz = pz - share * sz;
  return Math.sqrt(dx * dx + dy * dy + dz * dz);
}

export function distanceBetween(points: Points, a: number, b: number): number {
  const x = points[3 * a] - points[3 * b];
  const y = points[3 * a + 1] - points[3 * b + 1];
  const z = points[3 * a + 2] - points[3 * b + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

/** The direction in which points spread most, square to the unit vector `axis`. */
export function principalAxis(points: readonly Vec3[], axis: Vec3): Vec3 {
  const [centre, first] = [mean(points), perpendicularTo(axis)];
  const second = cross(axis, first);
  const moment = (a: Vec3, b: Vec3): number =>
    points.reduce((total, point) => total + dot(subtract(point, centre), a) * dot(subtract(point, centre), b), 0);
  const angle = Math.atan2(2 * moment(first, second), moment(first, first) - moment(second, second)) / 2;
  return addScaled(scale(first, Math.cos(angle)), second, Math.sin(angle));
}
