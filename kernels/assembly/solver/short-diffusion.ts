// One implicit step of diffusion over a short time, by conjugate gradients. Such a system is well conditioned and each
// joint's weight stays near where it was, so this takes a fraction of the time of a factorisation. Four joints are solved at
// once, one in each SIMD lane.
import { countingSort } from '../geometry/groups';
import { distanceBetween } from '../geometry/points';
import { TripletArrays } from '../geometry/solve';
import { Doubles, Floats, Ints, Joints, uninitialised, withCapacity, zeros } from '../runtime/list';

/** It has converged when a Jacobi step would change no weight by more than this. */
const TOLERANCE: f32 = 1e-4;
const MAX_ITERATIONS = 300;
/** Rows are padded to a multiple of this. Nearly all then have one length, and the branch that ends a row is predicted. */
const ROW_BLOCK = 8;

let starts: Ints = changetype<Ints>(0);
let neighbours: Ints = changetype<Ints>(0);
/** The vertices that are solved for. The fields are zero at all others. */
let region: Ints = changetype<Ints>(0);
let regionSize: i32 = 0;

/** The system of the region, by place in `region`. The place after its last stands for all vertices outside it. */
let rowEnds: Ints = changetype<Ints>(0);
let places: Ints = changetype<Ints>(0);
let conductances: Floats = changetype<Floats>(0);
let penalties: Floats = changetype<Floats>(0);
let inverseDiagonal: Floats = changetype<Floats>(0);

/** Copies the region's rows of the matrix, so that the iterations read them in order. `placeOf` is -1 outside it. */
function gatherSystem(laplacian: Doubles, penalty: Doubles, placeOf: Ints): void {
  for (let place = 0, end = 0; place < regionSize; place++) {
    const v = region[place];
    let diagonal = penalty[v];
    for (let i = starts[v]; i < starts[v + 1]; i++, end++) {
      places[end] = placeOf[neighbours[i]] < 0 ? regionSize : placeOf[neighbours[i]];
      conductances[end] = <f32>-laplacian[i];
      diagonal -= laplacian[i];
    }
    for (; end % ROW_BLOCK != 0; end++) {
      places[end] = place;
      conductances[end] = 0;
    }
    rowEnds[place + 1] = end;
    penalties[place] = <f32>penalty[v];
    inverseDiagonal[place] = <f32>(1 / diagonal);
  }
}

/** `sum` plus the flow along one entry of a row, from differences, so that single precision is enough. */
function addFlow(sum: v128, own: v128, field: Floats, to: Ints, by: Floats, entry: i32): v128 {
  return f32x4.add(sum, f32x4.mul(v128.load32_splat(by.span(entry, 1)), f32x4.sub(own, field.vector(to[entry]))));
}

/** Writes the Laplacian of a field. */
function applyLaplacian(field: Floats, result: Floats): void {
  const to = places;
  const by = conductances;
  for (let place = 0, i = 0, count = regionSize, ends = rowEnds; place < count; place++) {
    const own = field.vector(place);
    let sum = f32x4.splat(0);
    for (const end = ends[place + 1]; i < end; i += 4) {
      sum = inline.always(addFlow(sum, own, field, to, by, i));
      sum = inline.always(addFlow(sum, own, field, to, by, i + 1));
      sum = inline.always(addFlow(sum, own, field, to, by, i + 2));
      sum = inline.always(addFlow(sum, own, field, to, by, i + 3));
    }
    result.setVector(place, sum);
  }
}

/** a / b, or zero in a lane that has nothing left to solve. */
function ratioOf(a: v128, b: v128): v128 {
  return v128.and(f32x4.div(a, b), f32x4.gt(b, f32x4.splat(1e-24)));
}

/** Diffuses `field` in place, and returns whether that converged. The other arrays are scratch. */
function solveRegion(field: Floats, direction: Floats, residual: Floats, product: Floats): bool {
  const count = regionSize;
  const penalty = penalties;
  const inverse = inverseDiagonal;
  field.setVector(count, f32x4.splat(0));
  direction.setVector(count, f32x4.splat(0));
  applyLaplacian(field, residual);
  let energy = f32x4.splat(0);
  for (let i = 0; i < count; i++) {
    const left = f32x4.neg(residual.vector(i));
    residual.setVector(i, left);
    direction.setVector(i, f32x4.mul(left, f32x4.splat(inverse[i])));
    energy = f32x4.add(energy, f32x4.mul(left, direction.vector(i)));
  }
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    applyLaplacian(direction, product);
    let curvature = f32x4.splat(0);
    for (let i = 0; i < count; i++) {
      const applied = f32x4.add(product.vector(i), f32x4.mul(f32x4.splat(penalty[i]), direction.vector(i)));
      product.setVector(i, applied);
      curvature = f32x4.add(curvature, f32x4.mul(applied, direction.vector(i)));
    }
    const step = ratioOf(energy, curvature);
    let remaining = f32x4.splat(0);
    let largest = remaining;
    for (let i = 0; i < count; i++) {
      const left = f32x4.sub(residual.vector(i), f32x4.mul(step, product.vector(i)));
      const scaled = f32x4.mul(left, f32x4.splat(inverse[i]));
      residual.setVector(i, left);
      product.setVector(i, scaled);
      remaining = f32x4.add(remaining, f32x4.mul(left, scaled));
      largest = f32x4.pmax(largest, f32x4.abs(scaled));
    }
    const kept = ratioOf(remaining, energy);
    energy = remaining;
    for (let i = 0; i < count; i++) {
      field.setVector(i, f32x4.add(field.vector(i), f32x4.mul(step, direction.vector(i))));
      direction.setVector(i, f32x4.add(product.vector(i), f32x4.mul(kept, direction.vector(i))));
    }
    if (i32x4.all_true(f32x4.lt(largest, f32x4.splat(TOLERANCE)))) return true;
  }
  return false;
}

/** Adds a vertex to the region, with no weight. */
function addToRegion(v: i32, distance: f32, placeOf: Ints, distances: Floats, field: Floats): void {
  placeOf[v] = regionSize;
  distances[regionSize] = distance;
  field.setVector(regionSize, f32x4.splat(0));
  region[regionSize++] = v;
}

/** Adds to the region what lies within about `reach` of it, breadth first. */
function growRegion(points: Doubles, reach: f64, placeOf: Ints, distances: Floats, field: Floats): void {
  for (let place = 0; place < regionSize; place++) {
    const from = region[place];
    for (let i = starts[from]; distances[place] < reach && i < starts[from + 1]; i++) {
      const to = neighbours[i];
      if (placeOf[to] < 0)
        addToRegion(to, distances[place] + <f32>distanceBetween(points, from, to), placeOf, distances, field);
    }
  }
}

/**
 * Solves (L + diag(penalty)) x = penalty × weights for each joint, within `reach` of where it has weight, and returns the
 * entries above `floor`; nothing if it does not converge. L is a Laplacian, given by its off-diagonal values.
 * @example kernels.diffuseBriefly(positions, starts, neighbours, laplacian, penalty, offsets, joints, values, 0.02, 1e-3);
 */
export function diffuseBriefly(
  points: Doubles,
  rowStart: Ints,
  columns: Ints,
  laplacian: Doubles,
  penalty: Doubles,
  offsets: Ints,
  joints: Joints,
  values: Floats,
  reach: f64,
  floor: f64,
): TripletArrays | null {
  const count = penalty.length;
  starts = rowStart;
  neighbours = columns;
  region = uninitialised<i32>(count);
  rowEnds = zeros<i32>(count + 1);
  places = uninitialised<i32>(laplacian.length + ROW_BLOCK * count);
  conductances = uninitialised<f32>(places.length);
  penalties = uninitialised<f32>(count);
  inverseDiagonal = uninitialised<f32>(count);
  const vertexOf = uninitialised<i32>(joints.length);
  const groupOf = uninitialised<i32>(joints.length);
  let groupCount = 0;
  for (let v = 0; v < count; v++) {
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      vertexOf[i] = v;
      groupOf[i] = joints[i] >> 2;
      groupCount = max(groupCount, groupOf[i] + 1);
    }
  }
  const groupStart = zeros<i32>(groupCount + 1);
  const entries = countingSort(groupOf, groupStart);
  const field = uninitialised<f32>(4 * (count + 1));
  const direction = uninitialised<f32>(4 * (count + 1));
  const residual = uninitialised<f32>(4 * count);
  const product = uninitialised<f32>(4 * count);
  const distances = uninitialised<f32>(count);
  const placeOf = uninitialised<i32>(count).fill(-1);
  let foundRows = uninitialised<i32>(2 * joints.length);
  let foundColumns = uninitialised<i32>(2 * joints.length);
  let found = uninitialised<f64>(2 * joints.length);
  let total = 0;
  for (let group = 0; group < groupCount; group++) {
    regionSize = 0;
    for (let at = groupStart[group]; at < groupStart[group + 1]; at++) {
      const v = vertexOf[entries[at]];
      if (placeOf[v] < 0) addToRegion(v, 0, placeOf, distances, field);
      field[4 * placeOf[v] + (joints[entries[at]] & 3)] += values[entries[at]];
    }
    growRegion(points, reach, placeOf, distances, field);
    gatherSystem(laplacian, penalty, placeOf);
    if (!solveRegion(field, direction, residual, product)) return null;
    for (let i = 0; i < regionSize; i++) {
      const v = region[i];
      foundRows = withCapacity(foundRows, total, total + 4);
      foundColumns = withCapacity(foundColumns, total, total + 4);
      found = withCapacity(found, total, total + 4);
      for (let lane = 0; lane < 4; lane++) {
        if (!(field[4 * i + lane] > floor)) continue;
        foundRows[total] = v;
        foundColumns[total] = 4 * group + lane;
        found[total++] = field[4 * i + lane];
      }
      placeOf[v] = -1;
    }
  }
  return { rows: foundRows.truncate(total), columns: foundColumns.truncate(total), values: found.truncate(total) };
}
