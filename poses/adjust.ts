// Posing by hand: turns on top of a pose, two-bone reaching, and the result as angles that can be stored.

import type { Limb, Rig } from '../anatomy/rig.ts';
import { endOfLimb } from '../anatomy/rig.ts';
import { clamp, toDegrees } from '../core/numbers.ts';
import type { Matrix, Rotation } from '../core/transform.ts';
import {
  conjugate,
  decompose,
  degreesOf,
  IDENTITY,
  invert,
  multiply,
  multiplyRotations,
  NO_ROTATION,
  rotate,
  rotationAbout,
  rotationAround,
  rotationBetween,
  slerp,
  transformDirection,
  transformPoint,
} from '../core/transform.ts';
import {
  addScaled,
  cross,
  degreesBetween,
  distance,
  dot,
  length,
  normalize,
  scale,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import { runConstraints } from '../rig/constraints.ts';
import type { PoseAngles } from './angles.ts';
import { handednessOf } from './body-frame.ts';
import type { Pose } from './pose.ts';

/** Turns by bone, each about the bone's head in the directions of the bind pose. */
export type Turns = Readonly<Record<number, Rotation>>;

function ownMotion({ bones }: Rig, { matrices }: Pose, bone: number): Matrix {
  const { parent } = bones[bone];
  return parent < 0
    ? matrices[bone]
    : matrices[parent] === matrices[bone]
      ? IDENTITY
      : multiply(invert(matrices[parent]), matrices[bone]);
}

/**
 * A pose with more turns. With a `fraction` below one, it is first taken only that far from rest.
 * @example adjustPose(rig, squat, { [head]: rotationAbout([0, 1, 0], 30) }, 0.5);
 */
export function adjustPose(rig: Rig, base: Pose, turns: Turns, fraction: number = 1): Pose {
  const matrices: Matrix[] = [];
  for (const index of rig.order) {
    const { parent, head } = rig.bones[index];
    const whole = ownMotion(rig, base, index);
    const own =
      fraction === 1 || whole === IDENTITY
        ? whole
        : rotationAround(slerp(NO_ROTATION, decompose(whole).rotation, fraction), head);
    const steps = [
      parent < 0 ? IDENTITY : matrices[parent],
      own,
      turns[index] ? rotationAround(turns[index], head) : IDENTITY,
    ];
    const moving = steps.filter((step) => step !== IDENTITY);
    matrices[index] = moving.length > 0 ? multiply(...moving) : IDENTITY;
  }
  return { ...base, matrices: runConstraints(rig.constraints, matrices) };
}

/**
 * Adds a world-space rotation of one bone to `turns`. `pose` must include those turns already.
 * @example turnInWorld(pose, turns, forearm, rotationAbout(camera.back, 10));
 */
export function turnInWorld(pose: Pose, turns: Turns, bone: number, rotation: Rotation): Turns {
  const carried = decompose(pose.matrices[bone]).rotation;
  return { ...turns, [bone]: multiplyRotations(turns[bone] ?? NO_ROTATION, conjugate(carried), rotation, carried) };
}

/**
 * Gives the twins of some bones the mirror image of their turns.
 * @example mirrorTurns(rig, turns, [leftForearm]);
 */
export function mirrorTurns({ bones, frame }: Rig, turns: Turns, changed: readonly number[]): Turns {
  const mirrored = { ...turns };
  for (const bone of changed.filter((index) => bones[index].twin !== index)) {
    const [x, y, z, w] = turns[bone] ?? NO_ROTATION;
    mirrored[bones[bone].twin] = [...addScaled([-x, -y, -z], frame.left, 2 * dot([x, y, z], frame.left)), w];
  }
  return mirrored;
}

/** A limb that is straighter than this does not show which way it bends. */
const STRAIGHT_DEGREES = 20;

/**
 * Two-bone IK: the turns that bring a wrist or an ankle to a point in metres, or as near as the limb reaches.
 * @example reachFor(rig, pose, {}, rig.humanoids[0].arms[0], [0.3, 1.5, 0.4]);
 */
export function reachFor(rig: Rig, pose: Pose, turns: Turns, limb: Limb, target: Vec3): Turns {
  const { upper, lower, end } = limb;
  const [root, middle] = [upper, lower].map((bone) => transformPoint(pose.matrices[bone], rig.bones[bone].head));
  const tip = transformPoint(pose.matrices[end], endOfLimb(rig, limb));
  const [first, second] = [subtract(middle, root), subtract(tip, middle)];
  const isLeg = rig.humanoids.some(({ legs }) => legs.some((leg) => leg.upper === upper));
  const bendsToward = scale(rig.frame.forward, isLeg ? -1 : 1);
  const natural = transformDirection(
    pose.matrices[upper],
    cross(subtract(endOfLimb(rig, limb), rig.bones[upper].head), bendsToward),
  );
  const [a, b] = [length(first), length(second)];
  const wanted = toDegrees(Math.acos(clamp((distance(root, target) ** 2 - a * a - b * b) / (2 * a * b), -0.97, 1)));
  const hinge = normalize(
    degreesBetween(first, second) < STRAIGHT_DEGREES
      ? addScaled(natural, first, -dot(natural, first) / (a * a))
      : cross(first, second),
  );
  const bend = rotationBetween(second, rotate(rotationAbout(hinge, wanted), first));
  const swing = rotationBetween(addScaled(first, rotate(bend, second), 1), subtract(target, root));
  return turnInWorld(pose, turnInWorld(pose, turns, lower, bend), upper, swing);
}

/**
 * A pose as a pose file holds it, in degrees. Only rotations are kept, not translations or scales.
 * @example anglesOfPose(rig, pose, 'wave').bones;
 */
export function anglesOfPose(rig: Rig, pose: Pose, name: string): PoseAngles {
  const { left, up, forward } = rig.frame;
  const handedness = handednessOf(rig.frame);
  const turned = rig.bones.flatMap((bone) => {
    const turn = decompose(ownMotion(rig, pose, bone.index)).rotation;
    const axis = normalize(scale([turn[0], turn[1], turn[2]], turn[3] < 0 ? -handedness : handedness));
    const [x, y, z] = [left, up, forward].map((toward) => Number(dot(axis, toward).toFixed(4)) + 0);
    const degrees = Number(degreesOf(turn).toFixed(2));
    return degrees < 0.05 ? [] : [[bone.name, { axis: [x, y, z], degrees }]];
  });
  return { name, bones: Object.fromEntries(turned) };
}
