// Limbs are aimed along directions in the body's frame, so the bind pose and the bones' own axes do not matter.

import type { BodyFrame, Bone, Hand, Limb, Rig } from '../anatomy/rig.ts';
import { endOfLimb, hasEnd } from '../anatomy/rig.ts';
import { clamp, radians, toDegrees } from '../core/numbers.ts';
import {
  conjugate,
  multiplyRotations,
  NO_ROTATION,
  rotate,
  rotationAbout,
  rotationBetween,
  rotationBetweenFrames,
  twistOf,
} from '../core/transform.ts';
import {
  add,
  addScaled,
  cross,
  degreesBetween,
  direction,
  dot,
  normalize,
  parameterAlong,
  perpendicularTo,
  reject,
  scale,
  type Vec3,
} from '../core/vector.ts';
import type { SideAngles } from './angles.ts';
import { outwardOf } from './body-frame.ts';
import type { PoseBuilder } from './pose.ts';
import type { JointRanges } from './ranges.ts';

interface LimbAxes {
  readonly down: Vec3;
  readonly outward: Vec3;
  readonly upper: Vec3;
  readonly lower: Vec3;
  /** The sign of a twist about the limb that turns its front outward. */
  readonly outwardTwist: number;
}

function axesOf(rig: Rig, frame: BodyFrame, limb: Limb): LimbAxes {
  const { bones } = rig;
  const [down, outward] = [scale(frame.up, -1), outwardOf(frame, limb.side)];
  return {
    down,
    outward,
    outwardTwist: Math.sign(dot(cross(down, frame.forward), outward)),
    upper: direction(bones[limb.upper].head, bones[limb.lower].head),
    lower: direction(bones[limb.lower].head, endOfLimb(rig, limb)),
  };
}

function tilt(from: Vec3, toward: Vec3, degrees: number): Vec3 {
  return addScaled(scale(from, Math.cos(radians(degrees))), toward, Math.sin(radians(degrees)));
}

/** The direction in which an untwisted arm's forearm flexes: forward at 60° of abduction, parallel-transported from there. */
function elbowFold(frame: BodyFrame, { down, outward }: LimbAxes, arm: Vec3): Vec3 {
  return rotate(rotationBetween(tilt(down, outward, 60), arm), frame.forward);
}

/** Where a limb is clearly bent at rest, the bend says how it folds; a straight one folds as expected. */
function restFold({ upper, lower }: LimbAxes, expected: Vec3): Vec3 {
  const bend = reject(lower, upper);
  const trust = dot(normalize(bend), expected) > 0 ? clamp((degreesBetween(upper, lower) - 12) / 20, 0, 1) : 0;
  return perpendicularTo(upper, add(scale(normalize(bend), trust), scale(expected, 1 - trust)));
}

/** Distributes a twist at the root of a bone among its twist bones: none at the root, all of it at the far end. */
function spreadRootTwist(builder: PoseBuilder, main: number, end: number): void {
  const { bones } = builder.rig;
  const axis = direction(bones[main].head, bones[end].head);
  const degrees = twistOf(builder.turns[main], axis);
  const twists = bones.filter((bone) => bone.main === main && bone.index !== main);
  const last = bones[end].parent;
  if (last !== main) {
    builder.turns[main] = multiplyRotations(builder.turns[main], rotationAbout(axis, -degrees / 2));
    builder.turnAbout(last, axis, degrees / 2);
    return;
  }
  for (const { index, head, parent } of twists) {
    const along = clamp(parameterAlong(head, bones[main].head, bones[end].head), 0, 1);
    if (parent === main) builder.turnAbout(index, axis, (-degrees * (1 - along)) / 2);
  }
}

function twistForearm(builder: PoseBuilder, limb: Limb, axis: Vec3, degrees: number): void {
  const { bones } = builder.rig;
  const [elbow, wrist] = [bones[limb.lower].head, bones[limb.end].head];
  const twists = bones.filter((bone) => bone.main === limb.lower && bone.index !== limb.lower);
  // With no twist bone the forearm takes half, as animators do it.
  const fractions = new Map([
    [limb.lower, twists.length === 0 ? 0.5 : 0],
    [limb.end, 1],
  ]);
  for (const { index, head } of twists) fractions.set(index, clamp(parameterAlong(head, elbow, wrist), 0.25, 0.9));
  for (const [bone, fraction] of fractions) {
    const turn = rotationAbout(axis, degrees * (fraction - (fractions.get(bones[bone].parent) ?? 0)));
    builder.turns[bone] = multiplyRotations(builder.turns[bone], turn);
  }
}

function foldTo(builder: PoseBuilder, limb: Limb, { upper, lower }: LimbAxes, fold: Vec3, degrees: number): void {
  const hinge = cross(upper, fold);
  const atRest = toDegrees(Math.atan2(dot(lower, fold), dot(lower, upper)));
  builder.turnAbout(limb.lower, hinge, degrees - atRest);
}

/** Raises and twists the upper arm, with the clavicle's part in that. */
function aimArm(
  builder: PoseBuilder,
  frame: BodyFrame,
  limb: Limb,
  angles: NonNullable<SideAngles['arm']>,
  ranges: JointRanges,
): void {
  const axes = axesOf(builder.rig, frame, limb);
  const { down, outward, upper, outwardTwist } = axes;
  const fold = restFold(axes, elbowFold(frame, axes, upper));
  const { toward = 0, twist = 0 } = angles;
  const raise = Math.min(angles.raise, toward < -45 ? ranges.shoulderBack : ranges.shoulder);
  const target = tilt(down, tilt(outward, frame.forward, toward), raise);
  // Scapulohumeral rhythm: the clavicle elevates once the arm is above 60°.
  const lift = (degrees: number): number => (ranges.clavicle * Math.max(0, degrees - 60)) / 120;
  const reach = (arm: Vec3): number =>
    0.5 * ranges.clavicle * dot(arm, frame.forward) * (1 - 0.5 * Math.max(0, dot(arm, outward)));
  const shrug = rotationAbout(cross(outward, frame.up), lift(raise) - lift(degreesBetween(down, upper)));
  const girdle =
    limb.girdle === undefined
      ? NO_ROTATION
      : multiplyRotations(rotationAbout(cross(outward, frame.forward), reach(target) - reach(upper)), shrug);
  const targetFold = rotate(rotationAbout(target, twist * outwardTwist), elbowFold(frame, axes, target));
  if (limb.girdle !== undefined) builder.turn(limb.girdle, girdle);
  builder.turn(
    limb.upper,
    multiplyRotations(conjugate(girdle), rotationBetweenFrames(upper, fold, target, targetFold)),
  );
  spreadRootTwist(builder, limb.upper, limb.lower);
}

/**
 * Poses an arm from its clavicle to its wrist, in degrees from anatomical neutral, and spreads twist over its twist
 * bones.
 * @example poseArm(builder, frame, arm, hand, { arm: { raise: 90 }, elbow: 45 }, DEFAULT_RANGES);
 */
export function poseArm(
  builder: PoseBuilder,
  frame: BodyFrame,
  limb: Limb,
  hand: Hand | undefined,
  angles: SideAngles,
  ranges: JointRanges,
): void {
  const axes = axesOf(builder.rig, frame, limb);
  const { outward, upper, lower, outwardTwist } = axes;
  const fold = restFold(axes, elbowFold(frame, axes, upper));
  if (angles.arm) aimArm(builder, frame, limb, angles.arm, ranges);
  if (angles.shrug && limb.girdle !== undefined) {
    const elevation = rotationAbout(cross(outward, frame.up), clamp(angles.shrug, -ranges.clavicle, ranges.clavicle));
    const girdle = builder.turns[limb.girdle];
    builder.turn(limb.upper, multiplyRotations(conjugate(girdle), conjugate(elevation), girdle));
    builder.turn(limb.girdle, elevation);
  }
  if (angles.elbow !== undefined) foldTo(builder, limb, axes, fold, Math.min(angles.elbow, ranges.elbow));
  if (!hasEnd(limb)) return;
  if (angles.wrist !== undefined) {
    const palm = hand?.palm ?? scale(normalize(cross(lower, fold)), -outwardTwist);
    builder.turnAbout(limb.end, cross(lower, palm), clamp(angles.wrist, -ranges.wristExtend, ranges.wristFlex));
  }
  if (angles.forearmTwist)
    twistForearm(
      builder,
      limb,
      lower,
      outwardTwist * clamp(angles.forearmTwist, -ranges.forearmTwist, ranges.forearmTwist),
    );
}

/**
 * The bones that bend at the ball of a foot: its children that lie ahead of the ankle, which a heel bone does not.
 * @example toesOf(rig, frame, leg).map(({ name }) => name); // ['toe.L']
 */
export function toesOf({ bones }: Rig, frame: BodyFrame, { end }: Limb): Bone[] {
  return bones.filter(
    ({ parent, deforms, head }) =>
      parent === end && deforms && dot(direction(bones[end].head, head), frame.forward) > 0,
  );
}

/**
 * Poses a leg from its hip to its toes, in degrees from anatomical neutral.
 * @example poseLeg(builder, frame, leg, { leg: { forward: 60 }, knee: 25 }, DEFAULT_RANGES);
 */
export function poseLeg(
  builder: PoseBuilder,
  frame: BodyFrame,
  limb: Limb,
  angles: SideAngles,
  ranges: JointRanges,
): void {
  const axes = axesOf(builder.rig, frame, limb);
  const { down, outward, upper } = axes;
  const back = scale(frame.forward, -1);
  const fold = restFold(axes, rotate(rotationBetween(down, upper), back));
  if (angles.leg) {
    const forward = clamp(angles.leg.forward ?? 0, -ranges.hipBack, ranges.hipForward);
    const target = tilt(
      tilt(down, frame.forward, forward),
      outward,
      clamp(angles.leg.out ?? 0, -ranges.hipOut, ranges.hipOut),
    );
    const twist = rotationAbout(target, (angles.leg.twist ?? 0) * axes.outwardTwist);
    builder.turn(limb.upper, rotationBetweenFrames(upper, fold, target, rotate(twist, tilt(back, down, forward))));
    spreadRootTwist(builder, limb.upper, limb.lower);
  }
  if (angles.knee !== undefined) foldTo(builder, limb, axes, fold, Math.min(angles.knee, ranges.knee));
  if (!hasEnd(limb)) return;
  if (angles.ankle) builder.turnAbout(limb.end, cross(fold, upper), clamp(angles.ankle, -ranges.ankle, ranges.ankle));
  if (!angles.toes) return;
  for (const { index } of toesOf(builder.rig, frame, limb))
    builder.turnAbout(index, cross(frame.forward, frame.up), clamp(angles.toes, -ranges.toes, ranges.toes));
}
