// Whole sets of weights at once. Each kernel gives the offsets, joints and values of a `Weights`.
import { countingSort } from '../geometry/groups';
import { Doubles, Floats, Indices, Ints, Joints, uninitialised, zeros } from '../runtime/list';

/** Normalises a row into the output from `end` on, and returns the new end. */
function pushRow(rowJoints: Joints, row: Doubles, count: i32, joints: Joints, values: Floats, end: i32): i32 {
  let total = 0.0;
  for (let i = 0; i < count; i++) total += row[i];
  const factor = 1 / total;
  let at = end;
  for (let i = 0; i < count; i++) {
    joints[at] = rowJoints[i];
    values[at] = <f32>(row[i] * factor);
    if (values[at] > 0) at++;
  }
  return at;
}

/** The CSR arrays of a `Weights`. */
@unmanaged
export class WeightArrays {
  offsets!: Indices;
  joints!: Joints;
  values!: Floats;
}

function weightArrays(offsets: Ints, joints: Joints, values: Floats): WeightArrays {
  const count = offsets[offsets.length - 1];
  return { offsets, joints: joints.truncate(count), values: values.truncate(count) };
}

/**
 * Normalised weights from triplets without duplicates. Values under `fade` ramp down, to zero at half of it.
 * @example const weights = kernels.weightsOfTriplets(rows, columns, values, vertexCount, 0.05);
 */
export function weightsOfTriplets(
  vertices: Ints,
  columns: Ints,
  amounts: Doubles,
  vertexCount: i32,
  fade: f64,
): WeightArrays {
  const starts = zeros<i32>(vertexCount + 1);
  const entries = countingSort(vertices, starts);
  const offsets = zeros<i32>(vertexCount + 1);
  const joints = uninitialised<u16>(entries.length);
  const values = uninitialised<f32>(entries.length);
  const rowJoints = uninitialised<u16>(65536);
  const row = uninitialised<f64>(65536);
  for (let v = 0; v < vertexCount; v++) {
    let count = 0;
    for (let i = starts[v]; i < starts[v + 1]; i++) {
      rowJoints[count] = <u16>columns[entries[i]];
      row[count] = min(amounts[entries[i]], 2 * amounts[entries[i]] - fade);
      if (row[count] > 0) count++;
    }
    offsets[v + 1] = pushRow(rowJoints, row, count, joints, values, offsets[v]);
  }
  return weightArrays(offsets, joints, values);
}

/** Reads the entries above zero into a row, the strongest first and of equal ones the lower joint. Returns their count. */
function readSorted(joints: Joints, values: Floats, begin: i32, end: i32, rowJoints: Joints, row: Doubles): i32 {
  let count = 0;
  for (let i = begin; i < end; i++) {
    const value: f64 = values[i];
    if (!(value > 0)) continue;
    let at = count++;
    for (; at > 0 && (row[at - 1] < value || (row[at - 1] == value && rowJoints[at - 1] > joints[i])); at--) {
      rowJoints[at] = rowJoints[at - 1];
      row[at] = row[at - 1];
    }
    rowJoints[at] = joints[i];
    row[at] = value;
  }
  return count;
}

/**
 * `fitForFile` on every vertex of valid weights. With `steps` of 0 they are not quantised.
 * @example const eightBits = kernels.fitWeightsForFile(offsets, joints, values, 4, 255);
 */
export function fitWeightsForFile(
  starts: Ints,
  allJoints: Joints,
  allValues: Floats,
  limit: i32,
  steps: f64,
): WeightArrays {
  const offsets = zeros<i32>(starts.length);
  const joints = uninitialised<u16>(allJoints.length);
  const values = uninitialised<f32>(allJoints.length);
  const rowJoints = uninitialised<u16>(65536);
  const row = uninitialised<f64>(65536);
  const remainders = uninitialised<f64>(65536);
  for (let v = 0, end = starts.length - 1; v < end; v++) {
    const count = min(limit, readSorted(allJoints, allValues, starts[v], starts[v + 1], rowJoints, row));
    if (steps > 0 && count > 0) {
      let total = 0.0;
      for (let i = 0; i < count; i++) total += row[i];
      let left = steps;
      for (let i = 0; i < count; i++) {
        const exact = row[i] * (1 / total) * steps;
        row[i] = floor(exact);
        remainders[i] = exact - row[i];
        left -= row[i];
      }
      for (; left > 0; left--) {
        let largest = 0;
        for (let i = 1; i < count; i++) if (remainders[i] > remainders[largest]) largest = i;
        row[largest] += 1;
        remainders[largest] = -1;
      }
    }
    offsets[v + 1] = pushRow(rowJoints, row, count, joints, values, offsets[v]);
  }
  return weightArrays(offsets, joints, values);
}

/**
 * `Influences.limitSmoothly` and `normalize` on every vertex of valid weights.
 * @example const limited = kernels.limitWeights(offsets, joints, values, 4);
 */
export function limitWeights(starts: Ints, allJoints: Joints, allValues: Floats, limit: i32): WeightArrays {
  const offsets = zeros<i32>(starts.length);
  const joints = uninitialised<u16>(allJoints.length);
  const values = uninitialised<f32>(allJoints.length);
  const rowJoints = uninitialised<u16>(65536);
  const row = uninitialised<f64>(65536);
  for (let v = 0, end = starts.length - 1; v < end; v++) {
    let count = readSorted(allJoints, allValues, starts[v], starts[v + 1], rowJoints, row);
    if (count > limit) {
      const cut = min(row[limit], row[0] / 2);
      for (count = 0; count < limit && row[count] > cut; count++) row[count] = min(row[count], 2 * (row[count] - cut));
    }
    offsets[v + 1] = pushRow(rowJoints, row, count, joints, values, offsets[v]);
  }
  return weightArrays(offsets, joints, values);
}

/**
 * The weights of the chosen vertices, bit for bit; none for a vertex of -1.
 * @example const firstTwo = kernels.pickWeights(offsets, joints, values, [0, 1]);
 */
export function pickWeights(starts: Ints, allJoints: Joints, allValues: Floats, chosen: Ints): WeightArrays {
  const count = chosen.length;
  const offsets = zeros<i32>(count + 1);
  for (let v = 0; v < count; v++)
    offsets[v + 1] = offsets[v] + (chosen[v] < 0 ? 0 : starts[chosen[v] + 1] - starts[chosen[v]]);
  const joints = uninitialised<u16>(offsets[count]);
  const values = uninitialised<f32>(offsets[count]);
  for (let v = 0; v < count; v++) {
    if (chosen[v] < 0) continue;
    for (let i = offsets[v], from = starts[chosen[v]]; i < offsets[v + 1]; i++, from++) {
      joints[i] = allJoints[from];
      values[i] = allValues[from];
    }
  }
  return weightArrays(offsets, joints, values);
}

/**
 * The first vertex without weights, or -1.
 * @example kernels.findUnweightedVertex([0, 2, 2]); // 1
 */
export function findUnweightedVertex(offsets: Ints): i32 {
  let v = 0;
  while (v + 1 < offsets.length && offsets[v] != offsets[v + 1]) v++;
  return v + 1 < offsets.length ? v : -1;
}

/**
 * The triangles whose corners all have weights.
 * @example const weighted = kernels.weightedTriangles(triangles, weights.offsets);
 */
export function weightedTriangles(triangles: Ints, offsets: Ints): Indices {
  let count = 0;
  for (let i = 0, end = triangles.length; i < end; i += 3) {
    let weighted = true;
    for (let corner = 0; corner < 3; corner++) {
      const v = triangles[i + corner];
      triangles[count + corner] = v;
      if (offsets[v] == offsets[v + 1]) weighted = false;
    }
    if (weighted) count += 3;
  }
  return triangles.truncate(count);
}

/**
 * The distinct joints of a list, in rising order.
 * @example const used = kernels.distinctJoints(weights.joints);
 */
export function distinctJoints(joints: Joints): Ints {
  let highest = 0;
  for (let i = 0; i < joints.length; i++) highest = max(highest, <i32>joints[i]);
  const used = zeros<i32>(highest + 1);
  for (let i = 0; i < joints.length; i++) used[joints[i]] = 1;
  let count = 0;
  for (let joint = 0; joint <= highest; joint++) if (used[joint]) used[count++] = joint;
  return used.truncate(count);
}
