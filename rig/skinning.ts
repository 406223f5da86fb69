import type { Matrix } from '../core/transform.ts';
import { conjugate, decompose, multiply, multiplyRotations, rotationMatrix, translation } from '../core/transform.ts';
import { ORIGIN, type Points, scale, type Vec3 } from '../core/vector.ts';
import { Arena, kernels } from '../kernels/arena.ts';
import type { KeptArray } from '../kernels/host.ts';
import type { Skinning } from './character.ts';
import type { Weights } from './weights.ts';

/** What an engine needs to draw one pose. */
export interface SkinPose {
  /** The skinning matrix of each joint, from the bind pose to this pose. Joints that move as one share an array. */
  readonly matrices: readonly Matrix[];
  /** The weights of morph targets, by the node of their mesh. */
  readonly morphWeights?: ReadonlyMap<number, readonly number[]>;
}

/**
 * Linear blend or dual-quaternion skinning of one mesh, for many poses. An unweighted vertex stays at rest, so it shows
 * as a tear.
 * @example const posed = new Skinner(positions, weights, joints.length).pose(matrices);
 */
export class Skinner {
  /** The vertices at rest, in the single precision in which they are posed. */
  readonly rest: Float32Array;
  private readonly arena: Arena = new Arena();
  private readonly kept: Record<'rest' | 'values' | 'matrices' | 'posed', KeptArray<Float32Array>> & {
    offsets: KeptArray<Int32Array>;
    joints: KeptArray<Uint16Array>;
  };

  /** Output is relative to `origin`. Choose one near the character, to keep single precision accurate far from zero. */
  constructor(
    positions: Points,
    private readonly weights: Weights,
    jointCount: number,
    private readonly origin: Vec3 = ORIGIN,
  ) {
    const { arena } = this;
    this.rest = new Float32Array(kernels.relativeTo(positions, origin));
    this.kept = {
      rest: arena.keep(Float32Array, this.rest, 1),
      offsets: arena.keep(Int32Array, weights.offsets),
      joints: arena.keep(Uint16Array, weights.joints),
      values: arena.keep(Float32Array, weights.values),
      matrices: arena.zeros(Float32Array, 16 * jointCount),
      posed: arena.zeros(Float32Array, positions.length + 1),
    };
  }

  /**
   * `matrices` take each joint from the bind pose to the pose, and `morph` offsets the vertices first. The result is
   * overwritten by the next call.
   */
  pose(matrices: readonly Matrix[], skinning: Skinning = 'linear', morph?: Points): Float32Array {
    const { arena, kept, rest, origin } = this;
    const [toWorld, fromWorld] = [translation(origin), translation(scale(origin, -1))];
    // A joint that a pose does not bend shares the matrix of its parent, which mostly comes just before it.
    const local = [...matrices];
    for (let joint = 0; origin !== ORIGIN && joint < local.length; joint++)
      local[joint] =
        joint > 0 && matrices[joint] === matrices[joint - 1]
          ? local[joint - 1]
          : multiply(fromWorld, matrices[joint], toWorld);
    const start = kept.rest.view.subarray(0, rest.length);
    const posed = kept.posed.view.subarray(0, rest.length);
    if (morph) for (let i = 0; i < rest.length; i++) start[i] += morph[i];
    if (skinning === 'linear') {
      kept.matrices.view.set(packMatrices(local));
      arena.kernels.skinLinear(kept.rest, kept.offsets, kept.joints, kept.values, kept.matrices, kept.posed);
    } else skinDualQuaternion(start, this.weights, local, posed);
    if (morph) start.set(rest);
    return posed;
  }
}

/**
 * Skins points in one pose. Cheaper than a `Skinner` where the weights change between calls.
 * @example const posed = skinOnce(rest, weights, pose.matrices, 'linear');
 */
export function skinOnce(
  rest: Float32Array,
  weights: Weights,
  matrices: readonly Matrix[],
  skinning: Skinning,
): Float32Array {
  if (skinning === 'linear') {
    const packed = new Float32Array(packMatrices(matrices));
    return kernels.skinPoints(rest, weights.offsets, weights.joints, weights.values, packed);
  }
  const posed = new Float32Array(rest.length);
  skinDualQuaternion(rest, weights, matrices, posed);
  return posed;
}

/** Dual-quaternion skinning (Kavan et al. 2008). Scale is blended linearly first, as they propose. */
function skinDualQuaternion(
  rest: Float32Array,
  { offsets, joints, values }: Weights,
  matrices: readonly Matrix[],
  posed: Float32Array,
): void {
  const duals = new Float64Array(8 * matrices.length);
  const scales = matrices.map((matrix, joint) => {
    const { rotation, translation: shift } = decompose(matrix);
    duals.set([...rotation, ...multiplyRotations([shift[0] / 2, shift[1] / 2, shift[2] / 2, 0], rotation)], 8 * joint);
    return multiply(rotationMatrix(conjugate(rotation)), matrix);
  });
  const blend = new Float64Array(8);
  for (let v = 0; v < rest.length / 3; v++) {
    let dominant = offsets[v];
    for (let i = dominant; i < offsets[v + 1]; i++) if (values[i] > values[dominant]) dominant = i;
    let [x, y, z, total] = [0, 0, 0, 0];
    blend.fill(0);
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      const [own, first, m] = [8 * joints[i], 8 * joints[dominant], scales[joints[i]]];
      let alignment = 0;
      for (let k = 0; k < 4; k++) alignment += duals[own + k] * duals[first + k];
      for (let k = 0; k < 8; k++) blend[k] += duals[own + k] * (alignment < 0 ? -values[i] : values[i]);
      x += values[i] * (m[0] * rest[3 * v] + m[4] * rest[3 * v + 1] + m[8] * rest[3 * v + 2]);
      y += values[i] * (m[1] * rest[3 * v] + m[5] * rest[3 * v + 1] + m[9] * rest[3 * v + 2]);
      z += values[i] * (m[2] * rest[3 * v] + m[6] * rest[3 * v + 1] + m[10] * rest[3 * v + 2]);
      total += values[i];
    }
    if (total === 0) {
      posed.set(rest.subarray(3 * v, 3 * v + 3), 3 * v);
      continue;
    }
    x /= total;
    y /= total;
    z /= total;
    const qx = blend[0],
      qy = blend[1],
      qz = blend[2],
      qw = blend[3];
    const twice = 2 / (qx * qx + qy * qy + qz * qz + qw * qw);
    const ax = qy * z - qz * y + qw * x + blend[4],
      ay = qz * x - qx * z + qw * y + blend[5],
      az = qx * y - qy * x + qw * z + blend[6];
    posed[3 * v] = x + twice * (qy * az - qz * ay + qw * blend[4] - blend[7] * qx);
    posed[3 * v + 1] = y + twice * (qz * ax - qx * az + qw * blend[5] - blend[7] * qy);
    posed[3 * v + 2] = z + twice * (qx * ay - qy * ax + qw * blend[6] - blend[7] * qz);
  }
}

/**
 * The matrices of a pose in one array, 16 numbers each.
 * @example const packed = packMatrices(pose.matrices);
 */
export function packMatrices(matrices: readonly Matrix[]): Float64Array {
  const packed = new Float64Array(16 * matrices.length);
  for (let joint = 0; joint < matrices.length; joint++) packed.set(matrices[joint], 16 * joint);
  return packed;
}
