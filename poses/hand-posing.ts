import type { Digit, Hand, Limb, Rig } from '../anatomy/rig.ts';
import { clamp, toDegrees } from '../core/numbers.ts';
import { rotationAbout, rotationBetween } from '../core/transform.ts';
import { add, addScaled, cross, direction, dot, normalize, perpendicularTo, scale, type Vec3 } from '../core/vector.ts';
import type { FingerAngles, SideAngles } from './angles.ts';
import type { PoseBuilder } from './pose.ts';
import type { JointRanges } from './ranges.ts';

/** How far a finger joint bends backward, in degrees. */
const MOST_EXTENSION = 30;

/** The thumb's metacarpal direction in the hand's frame (along, thumbward, palm), and its two joints' flexion in degrees. */
const THUMB_POSES: Record<'opposed' | 'across', { aim: Vec3; bends: readonly number[] }> = {
  opposed: { aim: [0.6, 0.3, 0.74], bends: [20, 25] },
  across: { aim: [0.72, 0.28, 0.63], bends: [45, 55] },
};

/**
 * The hand at the end of a limb, if it has fingers.
 * @example const digits = handOf(rig, arm)?.digits ?? [];
 */
export function handOf({ hands }: Rig, { end }: Limb): Hand | undefined {
  return hands.find(({ wrist }) => wrist === end);
}

function directionsOf({ rig }: PoseBuilder, digit: Digit): Vec3[] {
  return digit.bones.slice(0, 3).map((bone) => direction(rig.bones[bone].head, rig.bones[bone].tail));
}

/**
 * The angle from one unit vector to another as seen along a unit axis, from -180 to 180 degrees.
 * @example signedDegrees([1, 0, 0], [0, 1, 0], [0, 0, 1]); // 90
 */
export function signedDegrees(from: Vec3, to: Vec3, axis: Vec3): number {
  return toDegrees(Math.atan2(dot(cross(from, to), axis), dot(from, to) - dot(from, axis) * dot(to, axis)));
}

/** The axis that a finger curls about. */
function fingerHinge(hand: Hand, along: Vec3): Vec3 {
  return normalize(cross(perpendicularTo(hand.palm, along, hand.along), hand.palm));
}

/**
 * Flexes a finger's joints to degrees from straight. A joint with no angle stays as it is bound.
 * @example poseFinger(builder, hand, index, [85, 95, 65], DEFAULT_RANGES);
 */
export function poseFinger(
  builder: PoseBuilder,
  hand: Hand,
  digit: Digit,
  angles: readonly (number | undefined)[],
  ranges: JointRanges,
): void {
  const directions = directionsOf(builder, digit);
  const hinge = fingerHinge(hand, directions[0]);
  const limits = [ranges.knuckle, ranges.fingerMiddle, ranges.fingerEnd];
  directions.forEach((along, i) => {
    const angle = angles[i];
    if (angle === undefined) return;
    const atRest = signedDegrees(i === 0 ? hand.along : directions[i - 1], along, hinge);
    builder.turnAbout(digit.bones[i], hinge, clamp(angle, -MOST_EXTENSION, limits[i]) - atRest);
  });
}

/**
 * The flexion axis of a thumb bone with this unit direction. The pad faces between the palm and the fingers.
 * @example builder.turnAbout(bone.index, thumbHinge(hand, direction(bone.head, bone.tail)), 30);
 */
export function thumbHinge(hand: Hand, along: Vec3): Vec3 {
  return normalize(
    cross(along, perpendicularTo(along, addScaled(scale(hand.palm, 0.35), hand.thumbward, -1), hand.along)),
  );
}

function poseThumb(
  builder: PoseBuilder,
  hand: Hand,
  digit: Digit,
  style: NonNullable<SideAngles['thumb']>,
  ranges: JointRanges,
): void {
  const directions = directionsOf(builder, digit);
  const hinge = thumbHinge(hand, directions[0]);
  const { aim, bends } = style === 'flat' ? { aim: undefined, bends: [0, 0] } : THUMB_POSES[style];
  if (aim) {
    const target = add(scale(hand.along, aim[0]), add(scale(hand.thumbward, aim[1]), scale(hand.palm, aim[2])));
    builder.turn(digit.bones[0], rotationBetween(directions[0], target));
  }
  const limits = [ranges.thumbKnuckle, ranges.thumbEnd];
  for (let i = 1; i < directions.length; i++) {
    builder.turn(
      digit.bones[i],
      rotationAbout(
        hinge,
        Math.min(bends[i - 1], limits[i - 1]) - signedDegrees(directions[i - 1], directions[i], hinge),
      ),
    );
  }
}

/**
 * Poses the fingers, and the thumb by fixed angles. The check's fist aims its thumb with `closeThumb` instead.
 * @example poseHand(builder, hand, { fingers: [45, 55, 30], thumb: 'opposed' }, DEFAULT_RANGES);
 */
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
