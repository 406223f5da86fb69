import type { Rig } from '../anatomy/rig.ts';
import { indicesWhere } from '../core/numbers.ts';
import type { Matrix, Rotation } from '../core/transform.ts';
import {
  decompose,
  degreesOf,
  IDENTITY,
  invert,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  rotationAbout,
  rotationAround,
  slerp,
} from '../core/transform.ts';
import type { Vec3 } from '../core/vector.ts';
import { runConstraints } from '../rig/constraints.ts';
import type { SkinPose } from '../rig/skinning.ts';

/** A bone counts as moved once it turns this many degrees against its parent. */
export const LEAST_TURN = 5;

/** A named pose: for each bone, the matrix from its bind pose to its posed place, in world space and metres. */
export interface Pose extends SkinPose {
  readonly name: string;
  /** The joints that it works hardest, the hardest first. */
  readonly stressed: readonly number[];
}

/**
 * A pose in the making: each bone's rotation about its own head, in bind-pose world space.
 * @example
 * const builder = new PoseBuilder(rig);
 * builder.turnAbout(forearm, [0, 1, 0], 90);
 * const pose = builder.toPose('bent');
 */
export class PoseBuilder {
  readonly turns: Rotation[];
  /** The bones that turn about another point than their head. */
  readonly #pivots = new Map<number, Vec3>();

  constructor(readonly rig: Rig) {
    this.turns = rig.bones.map(() => NO_ROTATION);
  }

  /** Adds a turn after those that the bone has. */
  turn(bone: number, rotation: Rotation): void {
    this.turns[bone] = multiplyRotations(rotation, this.turns[bone]);
  }

  turnAbout(bone: number, axis: Vec3, degrees: number): void {
    if (degrees !== 0) this.turn(bone, rotationAbout(axis, degrees));
  }

  /** Adds a turn, and makes the bone turn about `pivot`, in metres, as an eyelid does about the eyeball. */
  turnAround(bone: number, rotation: Rotation, pivot: Vec3): void {
    this.turn(bone, rotation);
    this.#pivots.set(bone, pivot);
  }

  /** The pose, or one that is only a fraction of the way there from rest. */
  toPose(name: string, fraction: number = 1): Pose {
    const { bones } = this.rig;
    const matrices: Matrix[] = [];
    for (const index of this.rig.order) {
      const { parent, head } = bones[index];
      const above = parent < 0 ? IDENTITY : matrices[parent];
      const turn = fraction === 1 ? this.turns[index] : slerp(NO_ROTATION, this.turns[index], fraction);
      matrices[index] =
        turn === NO_ROTATION || degreesOf(turn) < 1e-4
          ? above
          : multiply(above, rotationAround(turn, this.#pivots.get(index) ?? head));
    }
    return {
      name,
      matrices: runConstraints(this.rig.constraints, matrices),
      stressed: mostTurned(this.turns.map((turn) => (turn === NO_ROTATION ? 0 : degreesOf(turn)))),
    };
  }
}

/**
 * The bones that turn by about `LEAST_TURN` or more, the largest turn first. Rounding keeps twins in index order at any
 * scale.
 * @example mostTurned([0, 30, 90]); // [2, 1]
 */
export function mostTurned(degrees: readonly number[]): number[] {
  const rounded = degrees.map((angle) => Math.round(angle + 0.25));
  return indicesWhere(rounded.length, (bone) => rounded[bone] >= LEAST_TURN).sort((a, b) => rounded[b] - rounded[a]);
}

/**
 * The angle between the rotations of two skinning matrices, in degrees.
 * @example const bend = degreesApart(matrices[upperArm], matrices[forearm]);
 */
export function degreesApart(a: Matrix, b: Matrix): number {
  return degreesOf(decompose(multiply(invert(a), b)).rotation);
}
