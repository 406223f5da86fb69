// A creature's legs, arms, wings and fins. Species differ too much for one neutral pose, so angles count from the bind pose.

import type { CreatureLimbAngles, WingAngles } from '../anatomy/plans/pose-angles.ts';
import type { Appendage } from '../anatomy/rig.ts';
import { clamp, maxBy } from '../core/numbers.ts';
import { cross, degreesBetween, direction, distance, dot, normalize, scale, type Vec3 } from '../core/vector.ts';
import { outwardOf } from './body-frame.ts';
import type { PoseBuilder } from './pose.ts';
import type { JointRanges } from './ranges.ts';

/** A joint that is bent by more degrees than this at rest shows which way it folds. */
const CLEAR_BEND = 25;

/**
 * Swings and folds a leg or an arm, in degrees. A hind leg folds as a Z, knee forward and hock back; a forelimb the other way.
 * @example poseCreatureLimb(builder, hindleg, { forward: 45, fold: 65 }, ranges);
 */
export function poseCreatureLimb(
  builder: PoseBuilder,
  { kind, side, joints }: Appendage,
  { forward = 0, out = 0, fold = 0 }: CreatureLimbAngles,
  ranges: JointRanges,
): void {
  const { bones, frame } = builder.rig;
  const points = [...joints.map((joint) => bones[joint].head), bones[joints[joints.length - 1]].tail];
  const segment = (i: number): Vec3 => direction(points[i], points[i + 1]);
  const swingAxis = normalize(
    cross(direction(points[0], points[Math.min(3, joints.length)]), frame.forward),
    cross(frame.forward, frame.up),
  );
  const outward = outwardOf(frame, side);
  builder.turnAbout(joints[0], swingAxis, clamp(forward, -ranges.hipBack, ranges.hipForward));
  builder.turnAbout(joints[0], cross(outward, frame.up), clamp(out, -ranges.hipOut, ranges.hipOut));
  if (joints.length < 2 || fold === 0) return;

  const flex = (i: number, hinge: Vec3, degrees: number): void => {
    const atRest =
      degreesBetween(segment(i - 1), segment(i)) * Math.sign(dot(cross(segment(i - 1), segment(i)), hinge));
    const range = kind === 'hindleg' ? ranges.knee : ranges.elbow;
    builder.turnAbout(joints[i], hinge, Math.min(degrees, Math.max(0, range - atRest)));
  };
  const hinge =
    degreesBetween(segment(0), segment(1)) > CLEAR_BEND
      ? normalize(cross(segment(0), segment(1)))
      : scale(swingAxis, kind === 'hindleg' ? -1 : 1);
  // Where a rig leaves out the knee, the hock folds the foot forward, and the leg swings back to keep it under the body.
  if (kind === 'hindleg' && dot(hinge, swingAxis) > 0) builder.turnAbout(joints[0], swingAxis, -0.9 * fold);
  flex(1, hinge, fold);
  if (joints.length > 2) flex(2, scale(hinge, -1), (kind === 'arm' ? 0.4 : 0.8) * fold);
  // The toes curl as the foot leaves the ground.
  if (kind !== 'arm')
    for (const toe of joints.slice(3)) builder.turnAbout(toe, swingAxis, (-0.4 * fold) / (joints.length - 3));
}

/**
 * Raises, sweeps and folds a wing or a fin, in degrees. The shoulder takes most of a flap, and the joints beyond it the rest.
 * @example poseWing(builder, wing, { raise: 55 }, ranges);
 */
export function poseWing(
  builder: PoseBuilder,
  { side, joints }: Appendage,
  angles: WingAngles,
  ranges: JointRanges,
): void {
  const { bones, frame } = builder.rig;
  const [raise, forward, fold] = [angles.raise, angles.forward, angles.fold].map((degrees = 0) =>
    clamp(degrees, -ranges.wing, ranges.wing),
  );
  const [shoulder, ...outer] = joints;
  const [root, tip] = [bones[shoulder].head, bones[joints[joints.length - 1]].tail];
  const span = direction(root, tip);
  const flapAxis = cross(outwardOf(frame, side), frame.up);
  const sweepAxis = normalize(cross(span, frame.forward), frame.up);
  // A wing that is bound swept back has that much less left to fold.
  const closing = fold * (1 - Math.max(0, -dot(span, frame.forward)) ** 2);
  builder.turnAbout(shoulder, sweepAxis, forward - 0.7 * closing);
  builder.turnAbout(shoulder, flapAxis, outer.length > 0 ? 0.65 * raise : raise);
  for (const joint of outer) builder.turnAbout(joint, flapAxis, (0.35 * raise) / outer.length);

  const jointAt = (fraction: number, among: number[]): number | undefined =>
    maxBy(among, (joint) => -Math.abs(distance(root, bones[joint].head) - fraction * distance(root, tip)));
  const elbow = jointAt(0.2, outer.slice(0, -1));
  const wrist = jointAt(0.45, elbow === undefined ? outer : outer.slice(outer.indexOf(elbow) + 1));
  if (elbow !== undefined) builder.turnAbout(elbow, sweepAxis, 0.6 * closing);
  if (wrist !== undefined) builder.turnAbout(wrist, sweepAxis, -closing);
}
