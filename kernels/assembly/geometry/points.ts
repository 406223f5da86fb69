import { Doubles, Floats, Indices, Ints, uninitialised } from '../runtime/list';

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

/**
 * Maps points into the unit cube, as four floats each, for the single-precision BVH. `frame` is the centre and the
 * size.
 * @example const points = kernels.toUnitCube(positions, frameOf(bounds));
 */
export function toUnitCube(points: Doubles, frame: Doubles): Floats {
  const count = points.length / 3;
  const quads = uninitialised<f32>(4 * count);
  for (let v = 0; v < count; v++) {
    for (let axis = 0; axis < 3; axis++) quads[4 * v + axis] = <f32>((points[3 * v + axis] - frame[axis]) / frame[3]);
    quads[4 * v + 3] = 0;
  }
  return quads;
}

/** The distance between two points of a packed array, by index. */
export function distanceBetween(points: Doubles, a: i32, b: i32): f64 {
  const x = points[3 * a] - points[3 * b];
  const y = points[3 * a + 1] - points[3 * b + 1];
  const z = points[3 * a + 2] - points[3 * b + 2];
  return sqrt(x * x + y * y + z * z);
}

function hashCell(x: i32, y: i32, z: i32, mask: i32): i32 {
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
