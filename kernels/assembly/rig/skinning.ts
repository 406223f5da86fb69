import { Doubles, Floats, Ints, Joints, Kept, uninitialised, zeros } from '../runtime/list';

/**
 * Linear blend skinning. A matrix is four columns of four floats. `rest` and `posed` are packed in threes, with one
 * spare float at the end for the vector loads and stores. A vertex with no influence stays where it is.
 * @example arena.kernels.skinLinear(rest, offsets, joints, values, matrices, posed);
 */
export function skinLinear(
  rest: Floats,
  offsets: Ints,
  joints: Joints,
  values: Floats,
  matrices: Floats,
  posed: Kept<Floats>,
): void {
  let entry = 0;
  for (let vertex = 0, count = offsets.length - 1; vertex < count; vertex++) {
    const end = offsets[vertex + 1];
    const point = rest.span(3 * vertex, 4);
    const x = v128.load32_splat(point);
    const y = v128.load32_splat(point, 4);
    const z = v128.load32_splat(point, 8);
    let sum = entry == end ? v128.load(point) : f32x4.splat(0);
    for (; entry < end; entry++) {
      const matrix = matrices.span(16 * <i32>joints[entry], 16);
      const flat = f32x4.add(f32x4.mul(v128.load(matrix), x), f32x4.mul(v128.load(matrix, 16), y));
      const moved = f32x4.add(flat, f32x4.add(f32x4.mul(v128.load(matrix, 32), z), v128.load(matrix, 48)));
      sum = f32x4.add(sum, f32x4.mul(moved, f32x4.splat(values[entry])));
    }
    v128.store(posed.span(3 * vertex, 4), sum);
  }
}

/**
 * `skinLinear` for one pose, on points that need no padding.
 * @example const posed = kernels.skinPoints(rest, offsets, joints, values, matrices);
 */
export function skinPoints(rest: Floats, offsets: Ints, joints: Joints, values: Floats, matrices: Floats): Floats {
  const padded = zeros<f32>(rest.length + 1);
  const posed = uninitialised<f32>(rest.length + 1);
  padded.copyFrom(0, rest, 0, rest.length);
  skinLinear(padded, offsets, joints, values, matrices, posed);
  return posed.truncate(rest.length);
}

/**
 * For each pair of joints, the mean over some poses of 3 − tr(RⱼᵀRₖ), which grows with their relative rotation. The poses
 * come one after the other, with a quaternion for each joint.
 * @example const apart = kernels.meanSeparations(rotations, jointCount);
 */
export function meanSeparations(q: Doubles, count: i32): Floats {
  const apart = zeros<f32>(count * count);
  const poseCount = q.length / (4 * count);
  for (let first = 0; first < q.length; first += 4 * count) {
    for (let j = 0; j < count; j++) {
      for (let k = 0; k < j; k++) {
        let cosine = 0.0;
        for (let i = first; i < first + 4; i++) cosine += q[i + 4 * j] * q[i + 4 * k];
        apart[j * count + k] = <f32>((4 * (1 - cosine * cosine)) / poseCount + apart[j * count + k]);
        apart[k * count + j] = apart[j * count + k];
      }
    }
  }
  return apart;
}
