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

let starts: Ints = changetype<Ints>(0);
let neighbours: Ints = changetype<Ints>(0);
let conductances: Floats = changetype<Floats>(0);
let penalties: Floats = changetype<Floats>(0);
let inverseDiagonal: Floats = changetype<Floats>(0);
/** The vertices that are solved for. The fields are zero at all others. */
let region: Ints = changetype<Ints>(0);
let regionSize: i32 = 0;

/** The Laplacian of a field at a vertex, from differences, so that single precision is enough. */
function laplacianAt(field: Floats, v: i32): v128 {
  const own = field.vector(v);
  let sum = f32x4.splat(0);
  for (let i = starts[v], end = starts[v + 1], next = neighbours, by = conductances; i < end; i++)
    sum = f32x4.add(sum, f32x4.mul(v128.load32_splat(by.span(i, 1)), f32x4.sub(own, field.vector(next[i]))));
  return sum;
}

/** a / b, or zero in a lane that has nothing left to solve. */
function ratioOf(a: v128, b: v128): v128 {
  return v128.and(f32x4.div(a, b), f32x4.gt(b, f32x4.splat(1e-24)));
}

/** Diffuses `field` in place, and returns whether that converged. `direction` is zero outside the region. */
function solveRegion(field: Floats, direction: Floats, residual: Floats, product: Floats): bool {
  const vertices = region;
  let energy = f32x4.splat(0);
  for (let i = 0; i < regionSize; i++) {
    const v = vertices[i];
    const left = f32x4.neg(inline.always(laplacianAt(field, v)));
    residual.setVector(i, left);
    direction.setVector(v, f32x4.mul(left, f32x4.splat(inverseDiagonal[v])));
    energy = f32x4.add(energy, f32x4.mul(left, direction.vector(v)));
  }
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    let curvature = f32x4.splat(0);
    for (let i = 0; i < regionSize; i++) {
      const v = vertices[i];
      const applied = f32x4.add(
        inline.always(laplacianAt(direction, v)),
        f32x4.mul(f32x4.splat(penalties[v]), direction.vector(v)),
      );
      product.setVector(i, applied);
      curvature = f32x4.add(curvature, f32x4.mul(applied, direction.vector(v)));
    }
    const step = ratioOf(energy, curvature);
    let remaining = f32x4.splat(0);
    let largest = remaining;
    for (let i = 0; i < regionSize; i++) {
      const left = f32x4.sub(residual.vector(i), f32x4.mul(step, product.vector(i)));
      const scaled = f32x4.mul(left, f32x4.splat(inverseDiagonal[vertices[i]]));
      residual.setVector(i, left);
      product.setVector(i, scaled);
      remaining = f32x4.add(remaining, f32x4.mul(left, scaled));
      largest = f32x4.pmax(largest, f32x4.abs(scaled));
    }
    const kept = ratioOf(remaining, energy);
    energy = remaining;
    for (let i = 0; i < regionSize; i++) {
      const v = vertices[i];
      field.setVector(v, f32x4.add(field.vector(v), f32x4.mul(step, direction.vector(v))));
      direction.setVector(v, f32x4.add(product.vector(i), f32x4.mul(kept, direction.vector(v))));
    }
    if (i32x4.all_true(f32x4.lt(largest, f32x4.splat(TOLERANCE)))) return true;
  }
  return false;
}

/** Adds to the region what lies within about `reach` of it, breadth first. `distances` is negative outside it. */
function growRegion(points: Doubles, distances: Floats, reach: f64): void {
  for (let at = 0; at < regionSize; at++) {
    const from = region[at];
    for (let i = starts[from]; distances[from] < reach && i < starts[from + 1]; i++) {
      const to = neighbours[i];
      if (distances[to] >= 0) continue;
      distances[to] = distances[from] + <f32>distanceBetween(points, from, to);
      region[regionSize++] = to;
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
  conductances = uninitialised<f32>(laplacian.length);
  penalties = uninitialised<f32>(count);
  inverseDiagonal = uninitialised<f32>(count);
  region = uninitialised<i32>(count);
  const vertexOf = uninitialised<i32>(joints.length);
  const groupOf = uninitialised<i32>(joints.length);
  let groupCount = 0;
  for (let v = 0; v < count; v++) {
    let diagonal = penalty[v];
    for (let i = starts[v]; i < starts[v + 1]; i++) {
      conductances[i] = <f32>-laplacian[i];
      diagonal -= laplacian[i];
    }
    penalties[v] = <f32>penalty[v];
    inverseDiagonal[v] = <f32>(1 / diagonal);
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      vertexOf[i] = v;
      groupOf[i] = joints[i] >> 2;
      groupCount = max(groupCount, groupOf[i] + 1);
    }
  }
  const groupStart = zeros<i32>(groupCount + 1);
  const entries = countingSort(groupOf, groupStart);
  const field = zeros<f32>(4 * count);
  const direction = zeros<f32>(4 * count);
  const residual = uninitialised<f32>(4 * count);
  const product = uninitialised<f32>(4 * count);
  const distances = uninitialised<f32>(count).fill(-1);
  let foundRows = uninitialised<i32>(2 * joints.length);
  let foundColumns = uninitialised<i32>(2 * joints.length);
  let found = uninitialised<f64>(2 * joints.length);
  let total = 0;
  for (let group = 0; group < groupCount; group++) {
    regionSize = 0;
    for (let at = groupStart[group]; at < groupStart[group + 1]; at++) {
      const v = vertexOf[entries[at]];
      field[4 * v + (joints[entries[at]] & 3)] += values[entries[at]];
      if (distances[v] < 0) region[regionSize++] = v;
      distances[v] = 0;
    }
    growRegion(points, distances, reach);
    if (!solveRegion(field, direction, residual, product)) return null;
    for (let i = 0; i < regionSize; i++) {
      const v = region[i];
      foundRows = withCapacity(foundRows, total, total + 4);
      foundColumns = withCapacity(foundColumns, total, total + 4);
      found = withCapacity(found, total, total + 4);
      for (let lane = 0; lane < 4; lane++) {
        if (!(field[4 * v + lane] > floor)) continue;
        foundRows[total] = v;
        foundColumns[total] = 4 * group + lane;
        found[total++] = field[4 * v + lane];
      }
      field.setVector(v, f32x4.splat(0));
      direction.setVector(v, f32x4.splat(0));
      distances[v] = -1;
    }
  }
  return { rows: foundRows.truncate(total), columns: foundColumns.truncate(total), values: found.truncate(total) };
}
