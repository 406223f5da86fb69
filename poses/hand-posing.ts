import type { Digit, Hand } from '../anatomy/rig.ts';
import { clamp } from '../core/numbers.ts';
import { rotationAbout, rotationBetween } from '../core/transform.ts';
import { add, addScaled, cross, direction, dot, normalize, perpendicularTo, scale, type Vec3 } from '../core/vector.ts';
import type { FingerAngles, SideAngles } from './angles.ts';
import type { PoseBuilder } from './pose.ts';
import type { JointRanges } from './ranges.ts';

/** The thumb's metacarpal as shares of along, thumbward and palm, and the bends of its two joints. */
const THUMB_POSES: Record<'opposed' | 'across', { aim: Vec3; bends: readonly number[] }> = {
  opposed: { aim: [0.6, 0.3, 0.74], bends: [20, 25] },
  across: { aim: [0.72, 0.28, 0.63], bends: [45, 55] },
};

function coursesOf({ rig }: PoseBuilder, digit: Digit): Vec3[] {
  return digit.bones.slice(0, 3).map((bone) => direction(rig.bones[bone].head, rig.bones[bone].tail));
}

export function signedDegrees(from: Vec3, to: Vec3, axis: Vec3): number {
  return (Math.atan2(dot(cross(from, to), axis), dot(from, to) - dot(from, axis) * dot(to, axis)) * 180) / Math.PI;
}

/** The axis that a finger curls about. */
function fingerHinge(hand: Hand, course: Vec3): Vec3 {
  return normalize(cross(perpendicularTo(hand.palm, course, hand.along), hand.palm));
}

export function poseFinger(
  builder: PoseBuilder,
  hand: Hand,
  digit: Digit,
  angles: readonly (number | undefined)[],
  ranges: JointRanges,
): void {
  const courses = coursesOf(builder, digit);
  const hinge = fingerHinge(hand, courses[0]);
  const limits = [ranges.knuckle, ranges.fingerMiddle, ranges.fingerEnd];
  courses.forEach((course, i) => {
    const angle = angles[i];
    if (angle === undefined) return;
    const atRest = signedDegrees(i === 0 ? hand.along : courses[i - 1], course, hinge);
    builder.turnAbout(digit.bones[i], hinge, clamp(angle, -30, limits[i]) - atRest);
  });
}

/** The axis that a thumb curls about: its pad faces between the palm and the fingers. */
export function thumbHinge(hand: Hand, course: Vec3): Vec3 {
  return normalize(
    cross(course, perpendicularTo(course, addScaled(scale(hand.palm, 0.35), hand.thumbward, -1), hand.along)),
  );
}

function poseThumb(
  builder: PoseBuilder,
  hand: Hand,
  digit: Digit,
  style: NonNullable<SideAngles['thumb']>,
  ranges: JointRanges,
): void {
  const courses = coursesOf(builder, digit);
  const hinge = thumbHinge(hand, courses[0]);
  const { aim, bends } = style === 'flat' ? { aim: undefined, bends: [0, 0] } : THUMB_POSES[style];
  if (aim) {
    const target = add(scale(hand.along, aim[0]), add(scale(hand.thumbward, aim[1]), scale(hand.palm, aim[2])));
    builder.turn(digit.bones[0], rotationBetween(courses[0], target));
  }
  const limits = [ranges.thumbKnuckle, ranges.thumbEnd];
  for (let i = 1; i < courses.length; i++) {
    builder.turn(
      digit.bones[i],
      rotationAbout(hinge, Math.min(bends[i - 1], limits[i - 1]) - signedDegrees(courses[i - 1], courses[i], hinge)),
    );
  }
}

export function poseHand(builder: PoseBuilder, hand: Hand, angles: SideAngles, ranges: JointRanges): void {
  for (const digit of hand.digits) {
    if (digit.name === 'thumb') {
      if (angles.thumb) poseThumb(builder, hand, digit, angles.thumb, ranges);
      continue;
    }
    const bends: FingerAngles | undefined = angles[digit.name] ?? angles.fingers;
    if (bends) poseFinger(builder, hand, digit, bends, ranges);
  }
}
