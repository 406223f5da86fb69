import { Doubles, Floats, Indices, Ints, Kept, uninitialised } from '../runtime/list';

/**
 * The bounding box: the lowest x, y and z, then the highest.
 * @example kernels.findBox([1, 0, 0, 0, 2, 0]); // [0, 0, 0, 1, 2, 0]
 */
export function findBox(points: Doubles): Doubles {
  const box = uninitialised<f64>(6);
  for (let axis = 0; axis < 3; axis++) {
    let low: f64 = Infinity;
    let high: f64 = -Infinity;
    for (let i = axis, end = points.length; i < end; i += 3) {
      const value = points[i];
      if (value < low) low = value;
      if (value > high) high = value;
    }
    box[axis] = low;
    box[3 + axis] = high;
  }
  return box;
}

/**
 * The index of the first value that is not within [low, high], or -1.
 * @example kernels.findOutside([0, NaN, 5], 0, 1); // 1
 */
export function findOutside(values: Doubles, low: f64, high: f64): i32 {
  for (let i = 0, end = values.length; i < end; i++) if (!(values[i] >= low && values[i] <= high)) return i;
  return -1;
}

/**
 * Gathers packed points by index.
 * @example kernels.selectPoints([0, 0, 0, 1, 2, 3], [1]); // [1, 2, 3]
 */
export function selectPoints(points: Doubles, chosen: Ints): Doubles {
  const selected = uninitialised<f64>(3 * chosen.length);
  for (let i = 0, end = chosen.length; i < end; i++) {
    for (let axis = 0; axis < 3; axis++) selected[3 * i + axis] = points[3 * chosen[i] + axis];
  }
  return selected;
}

/** One coordinate of a point, mapped into the unit cube. `frame` is the centre and the size. */
export function inFrame(points: Doubles, vertex: i32, axis: i32, frame: Doubles): f32 {
  return <f32>((points[3 * vertex + axis] - frame[axis]) / frame[3]);
}

/**
 * Maps points into the unit cube, as four floats each, for the single-precision BVH.
 * @example arena.kernels.toUnitCube(positions, frameOf(bounds), quads);
 */
export function toUnitCube(points: Doubles, frame: Doubles, quads: Kept<Floats>): void {
  const centre = frame.vector(0);
  const size = f64x2.splat(frame[3]);
  for (let v = 0, count = points.length / 3; v < count; v++) {
    const flat = f64x2.div(f64x2.sub(v128.load(points.span(3 * v, 2)), centre), size);
    quads.setVector(v, f32x4.replace_lane(f32x4.demote_f64x2_zero(flat), 2, inFrame(points, v, 2, frame)));
  }
}

/**
 * Mirrors points in the plane through `centre` that has a unit `normal`.
 * @example const images = kernels.reflectPoints(positions, [0, 0, 0], [1, 0, 0]);
 */
export function reflectPoints(points: Doubles, centre: Doubles, normal: Doubles): Doubles {
  for (let v = 0, count = points.length / 3; v < count; v++) {
    const by = -2 * heightOver(points, v, centre, normal);
    for (let axis = 0; axis < 3; axis++) points[3 * v + axis] += normal[axis] * by;
  }
  return points;
}

/** How far a point of a packed array lies from an origin, along a direction. */
export function heightOver(points: Doubles, v: i32, origin: Doubles, toward: Doubles): f64 {
  return (
    (points[3 * v] - origin[0]) * toward[0] +
    (points[3 * v + 1] - origin[1]) * toward[1] +
    (points[3 * v + 2] - origin[2]) * toward[2]
  );
}

/** The squared distance from a point of one packed array to a point of another. */
export function squaredDistance(points: Doubles, v: i32, others: Doubles, other: i32): f64 {
  const x = points[3 * v] - others[3 * other];
  const y = points[3 * v + 1] - others[3 * other + 1];
  const z = points[3 * v + 2] - others[3 * other + 2];
  return x * x + y * y + z * z;
}

/** The distance from a point to a segment. `ends` has the start and the end of each segment in turn. */
export function distanceToSegment(points: Doubles, v: i32, ends: Doubles, segment: i32): f64 {
  const at = 6 * segment;
  const sx = ends[at + 3] - ends[at];
  const sy = ends[at + 4] - ends[at + 1];
  const sz = ends[at + 5] - ends[at + 2];
  const px = points[3 * v] - ends[at];
  const py = points[3 * v + 1] - ends[at + 1];
  const pz = points[3 * v + 2] - ends[at + 2];
  const squared = sx * sx + sy * sy + sz * sz;
  const along = (px * sx + py * sy + pz * sz) / (squared > 0 ? squared : 1);
  const t = min(1, max(0, along));
  const dx = px - t * sx;
  const dy = py - t * sy;
  const dz = pz - t * sz;
  return sqrt(dx * dx + dy * dy + dz * dz);
}

/** The distance between two points of a packed array, by index. */
export function distanceBetween(points: Doubles, a: i32, b: i32): f64 {
  return sqrt(squaredDistance(points, a, points, b));
}

export function hashCell(x: i32, y: i32, z: i32, mask: i32): i32 {
  return ((x * 73856093) ^ (y * 19349663) ^ (z * 83492791)) & mask;
}

/**
 * For each point, the first point that lies within `tolerance` of it on every axis: itself, if none comes earlier.
 * @example const firstOf = kernels.findCoincident(positions, 1e-5);
 */
export function findCoincident(points: Doubles, tolerance: f64): Indices {
  const count = points.length / 3;
  const low = findBox(points);
  // A spatial hash. Cells are much wider than the tolerance, so most points search only one. The offset of 1.37 keeps
  // round coordinates off the cell boundaries.
  const perCell = 1 / (32 * tolerance);
  const slack = tolerance * perCell;
  const mask = (1 << (32 - clz(2 * count + 1))) - 1;
  const heads = uninitialised<i32>(mask + 1).fill(-1);
  const links = uninitialised<i32>(count);
  const first = uninitialised<i32>(count);
  for (let i = 0; i < count; i++) {
    const px = points[3 * i];
    const py = points[3 * i + 1];
    const pz = points[3 * i + 2];
    const x = (px - low[0]) * perCell + 1.37;
    const y = (py - low[1]) * perCell + 1.37;
    const z = (pz - low[2]) * perCell + 1.37;
    let match = i;
    // Cell numbers are 64 bits wide, as a stray piece can lie any number of cells away.
    for (let cx = <i64>(x - slack), lastX = min(cx + 1, <i64>(x + slack)); cx <= lastX && cx >= 0; cx++) {
      for (let cy = <i64>(y - slack), lastY = min(cy + 1, <i64>(y + slack)); cy <= lastY && cy >= 0; cy++) {
        for (let cz = <i64>(z - slack), lastZ = min(cz + 1, <i64>(z + slack)); cz <= lastZ && cz >= 0; cz++) {
          for (let other = heads[hashCell(<i32>cx, <i32>cy, <i32>cz, mask)]; other >= 0; other = links[other]) {
            if (other > match || abs(points[3 * other] - px) > tolerance) continue;
            if (abs(points[3 * other + 1] - py) <= tolerance && abs(points[3 * other + 2] - pz) <= tolerance)
              match = other;
          }
        }
      }
    }
    first[i] = match;
    if (match != i) continue;
    const slot = hashCell(<i32>(<i64>x), <i32>(<i64>y), <i32>(<i64>z), mask);
    links[i] = heads[slot];
    heads[slot] = i;
  }
  return first;
}

/**
 * Points as seen from an origin.
 * @example const centred = kernels.relativeTo(positions, bounds.centre);
 */
export function relativeTo(points: Doubles, origin: Doubles): Doubles {
  for (let i = 0, end = points.length; i < end; i += 3)
    for (let axis = 0; axis < 3; axis++) points[i + axis] -= origin[axis];
  return points;
}
