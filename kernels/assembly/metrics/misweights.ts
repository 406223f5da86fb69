// Spikes in the weights, and how far misplaced weight and collapse move the skin in a pose.
import { labelPairs } from '../geometry/groups';
import { Doubles, Floats, Ints, Joints, uninitialised, zeros } from '../runtime/list';
import {
  areas,
  boneEnds,
  entryJoints,
  entryStart,
  entryValues,
  judged,
  mainOf,
  neighbours,
  offsets,
  owner,
  positions,
} from './rest-mesh';

/** The fields of a `Spike`, for each. */
@unmanaged
export class SpikeArrays {
  vertices!: Ints;
  bones!: Ints;
  heights!: Doubles;
}

function weightOf(v: i32, joint: u16): f64 {
  for (let i = entryStart[v], end = entryStart[v + 1]; i < end; i++) if (entryJoints[i] == joint) return entryValues[i];
  return 0;
}

/**
 * The highest spike of each judged vertex that has one above `least`.
 * @example const { vertices, heights } = restMesh.kernels.findSpikes(0.1);
 */
export function findSpikes(least: f64): SpikeArrays {
  const vertices = uninitialised<i32>(areas.length);
  const bones = uninitialised<i32>(areas.length);
  const heights = uninitialised<f64>(areas.length);
  let count = 0;
  for (let v = 0; v < areas.length; v++) {
    if (!judged[v] || offsets[v + 1] - offsets[v] < 4) continue;
    let height = least;
    for (let entry = entryStart[v]; entry < entryStart[v + 1]; entry++) {
      // A bone's weight has to peak somewhere on its own skin.
      if (mainOf[entryJoints[entry]] == mainOf[owner[v]]) continue;
      const value: f64 = entryValues[entry];
      // Above all neighbours but one, as two noisy vertices often lie side by side.
      let highest = 0.0;
      let next = 0.0;
      for (let i = offsets[v]; i < offsets[v + 1] && value - next > height; i++) {
        const other = weightOf(neighbours[i], entryJoints[entry]);
        next = max(next, min(highest, other));
        highest = max(highest, other);
      }
      if (!(value - next > height)) continue;
      height = value - next;
      bones[count] = entryJoints[entry];
    }
    if (height == least) continue;
    vertices[count] = v;
    heights[count++] = height;
  }
  return { vertices: vertices.truncate(count), bones: bones.truncate(count), heights: heights.truncate(count) };
}

/** The largest displacement of each vertex, and the sum of area × displacement². */
@unmanaged
export class Displacements {
  total!: f64;
  field!: Floats;
}

/**
 * How far misweights move their vertices, over `size`. A matrix is 16 numbers.
 * @example const { field } = restMesh.kernels.tallyMisweights(vertices, weights, holders, owners, matrices, 1.8, true);
 */
export function tallyMisweights(
  vertices: Ints,
  weights: Doubles,
  holders: Ints,
  owners: Ints,
  matrices: Doubles,
  size: f64,
  returnsField: bool,
): Displacements {
  const field = zeros<f32>(areas.length);
  const gap = uninitialised<f64>(16);
  let total = 0.0;
  let differs = false;
  for (let i = 0; i < vertices.length; i++) {
    if (i == 0 || holders[i] != holders[i - 1] || owners[i] != owners[i - 1]) {
      let any = f64x2.splat(0);
      for (let k = 0; k < 8; k++) {
        gap.setVector(k, f64x2.sub(matrices.vector(8 * holders[i] + k), matrices.vector(8 * owners[i] + k)));
        any = v128.or(any, gap.vector(k));
      }
      differs = v128.any_true(any);
    }
    if (!differs) continue;
    const v = vertices[i];
    let squared = 0.0;
    for (let row = 0; row < 3; row++) {
      const way =
        gap[12 + row] +
        gap[row] * positions[3 * v] +
        gap[4 + row] * positions[3 * v + 1] +
        gap[8 + row] * positions[3 * v + 2];
      squared += way * way;
    }
    const before: f64 = field[v];
    const now = (weights[i] * sqrt(squared)) / size;
    if (now <= before) continue;
    total += areas[v] * (now * now - before * before);
    field[v] = <f32>now;
  }
  return { total, field: returnsField ? field : field.truncate(0) };
}

/** The arrays of `Slices`. */
@unmanaged
export class SliceArrays {
  sliceOf!: Ints;
  firstVertices!: Ints;
  areas!: Doubles;
}

/**
 * Groups the judged vertices by their joint, and by their distance along its axis, rounded.
 * @example const { sliceOf } = restMesh.kernels.findSlices(jointOf, axes);
 */
export function findSlices(jointOf: Joints, axes: Doubles): SliceArrays {
  const vertices = uninitialised<i32>(areas.length);
  const joints = uninitialised<i32>(areas.length);
  const steps = uninitialised<i32>(areas.length);
  let count = 0;
  for (let v = 0; v < areas.length; v++) {
    if (!judged[v]) continue;
    const joint = <i32>jointOf[v];
    let along = 0.0;
    for (let axis = 0; axis < 3; axis++)
      along += (positions[3 * v + axis] - boneEnds[6 * joint + axis]) * axes[3 * joint + axis];
    vertices[count] = v;
    joints[count] = joint;
    steps[count++] = <i32>Math.round(along);
  }
  const labels = uninitialised<i32>(count);
  const firstVertices = labelPairs(joints.truncate(count), steps, labels);
  for (let slice = 0; slice < firstVertices.length; slice++) firstVertices[slice] = vertices[firstVertices[slice]];
  const sliceOf = uninitialised<i32>(areas.length).fill(-1);
  const sums = zeros<f64>(firstVertices.length);
  for (let i = 0; i < count; i++) {
    sliceOf[vertices[i]] = labels[i];
    sums[labels[i]] += areas[vertices[i]];
  }
  return { sliceOf, firstVertices, areas: sums };
}

/** By slice, the sum of area × the fraction of the radius that is lost, and the vertex that collapses most. */
@unmanaged
export class PinchArrays {
  lost!: Doubles;
  worst!: Ints;
}

/**
 * Sums the radius that a field of collapse takes from each slice. `worst` starts with a vertex of each.
 * @example const { lost } = restMesh.kernels.tallyPinch(collapse, sliceOf, firstVertices);
 */
export function tallyPinch(collapse: Floats, sliceOf: Ints, worst: Ints): PinchArrays {
  const lost = zeros<f64>(worst.length);
  for (let v = 0; v < collapse.length; v++) {
    if (!(collapse[v] > 0)) continue;
    const slice = sliceOf[v];
    lost[slice] += areas[v] * (1 - (collapse[v] < 1 ? sqrt(1 - <f64>collapse[v]) : 0));
    if (collapse[v] > collapse[worst[slice]]) worst[slice] = v;
  }
  return { lost, worst };
}
