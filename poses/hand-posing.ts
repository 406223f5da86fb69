import { clamp } from '../geometry/numbers.ts';
import { add, addScaled, cross, direction, dot, normalize, scale, squareTo, type Vec3 } from '../geometry/vector.ts';
import type { Digit, Hand } from '../rig/rig.ts';
import { rotationAbout, rotationBetween } from '../rig/transform.ts';
import type { FingerAngles, SideAngles } from './angles.ts';
import type { Posture } from './pose.ts';
import type { JointRanges } from './ranges.ts';

/** The thumb's metacarpal as shares of along, thumbward and palm, and the bends of its two joints. */
const THUMB_POSES: Record<'opposed' | 'across', { aim: Vec3; bends: readonly number[] }> = {
  opposed: { aim: [0.6, 0.3, 0.74], bends: [20, 25] },
  across: { aim: [0.72, 0.28, 0.63], bends: [45, 55] },
};

function coursesOf({ rig }: Posture, digit: Digit): Vec3[] {
  return digit.bones.slice(0, 3).map((bone) => direction(rig.bones[bone].head, rig.bones[bone].tail));
}

function signedDegrees(from: Vec3, to: Vec3, axis: Vec3): number {
  return (Math.atan2(dot(cross(from, to), axis), dot(from, to) - dot(from, axis) * dot(to, axis)) * 180) / Math.PI;
}

/** The axis that a finger curls about. */
function fingerHinge(hand: Hand, course: Vec3): Vec3 {
  return normalize(cross(squareTo(hand.palm, course, hand.along), hand.palm));
}

export function poseFinger(
  posture: Posture,
  hand: Hand,
  digit: Digit,
  angles: readonly (number | undefined)[],
  ranges: JointRanges,
): void {
  const courses = coursesOf(posture, digit);
  const hinge = fingerHinge(hand, courses[0]);
  const limits = [ranges.knuckle, ranges.fingerMiddle, ranges.fingerEnd];
  courses.forEach((course, i) => {
    const angle = angles[i];
    if (angle === undefined) return;
    const atRest = signedDegrees(i === 0 ? hand.along : courses[i - 1], course, hinge);
    posture.turnAbout(digit.bones[i], hinge, clamp(angle, -30, limits[i]) - atRest);
  });
}

/** The axis that a thumb curls about: its pad faces between the palm and the fingers. */
export function thumbHinge(hand: Hand, course: Vec3): Vec3 {
  return normalize(cross(course, squareTo(course, addScaled(scale(hand.palm, 0.35), hand.thumbward, -1), hand.along)));
}

function poseThumb(
  posture: Posture,
  hand: Hand,
  digit: Digit,
  style: NonNullable<SideAngles['thumb']>,
  ranges: JointRanges,
): void {
  const courses = coursesOf(posture, digit);
  const hinge = thumbHinge(hand, courses[0]);
  const { aim, bends } = style === 'flat' ? { aim: undefined, bends: [0, 0] } : THUMB_POSES[style];
  if (aim) {
    const target = add(scale(hand.along, aim[0]), add(scale(hand.thumbward, aim[1]), scale(hand.palm, aim[2])));
    posture.turn(digit.bones[0], rotationBetween(courses[0], target));
  }
  const limits = [ranges.thumbKnuckle, ranges.thumbEnd];
  for (let i = 1; i < courses.length; i++) {
    posture.turn(
      digit.bones[i],
      rotationAbout(hinge, Math.min(bends[i - 1], limits[i - 1]) - signedDegrees(courses[i - 1], courses[i], hinge)),
    );
  }
}

export function poseHand(posture: Posture, hand: Hand, angles: SideAngles, ranges: JointRanges): void {
  for (const digit of hand.digits) {
    if (digit.name === 'thumb') {
      if (angles.thumb) poseThumb(posture, hand, digit, angles.thumb, ranges);
      continue;
    }
    const bends: FingerAngles | undefined = angles[digit.name] ?? angles.fingers;
    if (bends) poseFinger(posture, hand, digit, bends, ranges);
  }
}
