// Each joint alone, at the ends of its range.

import { FACE_ROLES, type Role } from '../anatomy/names.ts';
import { type Bone, boneNamed, carriedBy, deformingParent, type Rig } from '../anatomy/rig.ts';
import { cross, direction, dot, perpendicularTo, scale, type Vec3 } from '../core/vector.ts';
import type { SideAngles } from './angles.ts';
import { handOf, poseFinger, thumbHinge } from './hand-posing.ts';
import { poseArm, poseLeg } from './limb-posing.ts';
import type { PoseBuilder } from './pose.ts';
import { DEFAULT_RANGES, type JointRanges, type RangeOptions } from './ranges.ts';

/** One joint's motion to one end of its range. */
export interface Motion {
  readonly name: string;
  readonly apply: (builder: PoseBuilder) => void;
}

const limbMotions = (ranges: JointRanges): Partial<Record<Role, Record<string, SideAngles>>> => ({
  'upper-arm': {
    up: { arm: { raise: ranges.shoulder } },
    down: { arm: { raise: 10 } },
    forward: { arm: { raise: 90, toward: 90 } },
    back: { arm: { raise: ranges.shoulderBack, toward: -70 } },
  },
  forearm: {
    bend: { elbow: ranges.elbow },
    'twist-out': { forearmTwist: ranges.forearmTwist },
    'twist-in': { forearmTwist: -ranges.forearmTwist },
  },
  hand: { bend: { wrist: ranges.wristFlex }, extend: { wrist: -ranges.wristExtend } },
  thigh: {
    forward: { leg: { forward: ranges.hipForward } },
    back: { leg: { forward: -ranges.hipBack } },
    out: { leg: { out: ranges.hipOut } },
  },
  shin: { bend: { knee: ranges.knee } },
  foot: { up: { ankle: ranges.ankle }, down: { ankle: -ranges.ankle } },
});

function anatomicalMotions(rig: Rig, bone: Bone, ranges: JointRanges): Motion[] | undefined {
  for (const { frame, arms, legs } of rig.humanoids) {
    const limb = [...arms, ...legs].find(({ upper, lower, end }) => [upper, lower, end].includes(bone.index));
    if (!limb) continue;
    const hand = handOf(rig, limb);
    return Object.entries(limbMotions(ranges)[bone.role] ?? {}).map(([name, angles]) => ({
      name,
      apply: (builder: PoseBuilder): void =>
        arms.includes(limb)
          ? poseArm(builder, frame, limb, hand, angles, ranges)
          : poseLeg(builder, frame, limb, angles, ranges),
    }));
  }
  for (const hand of rig.hands) {
    const digit = hand.digits.find(({ bones }) => bones.includes(bone.index));
    if (!digit) continue;
    const place = digit.bones.indexOf(bone.index);
    const apply = (builder: PoseBuilder): void => {
      if (digit.name !== 'thumb')
        poseFinger(
          builder,
          hand,
          digit,
          [0, 1, 2].map((i) => (i === place ? 180 : undefined)),
          ranges,
        );
      else
        builder.turnAbout(
          bone.index,
          thumbHinge(hand, direction(bone.head, bone.tail)),
          [ranges.otherBend, ranges.thumbKnuckle, ranges.thumbEnd][place],
        );
    };
    return place < 3 ? [{ name: 'bend', apply }] : [];
  }
  return undefined;
}

/**
 * How far a bone with no hinge of its own bends and twists, in degrees.
 * @example freeRange(rig, tailBone, {}); // { bend: 40, twist: 25 }
 */
export function freeRange(rig: Rig, bone: Bone, options: RangeOptions): { bend: number; twist: number } {
  const ranges = { ...DEFAULT_RANGES, ...options };
  const body = rig.humanoids.find(({ spine, neck, head }) => [...spine, ...neck, head].includes(bone.index));
  let [bend, twist] = [ranges.otherBend, ranges.otherTwist];
  if (body?.spine.includes(bone.index))
    [bend, twist] = [ranges.spineBend, ranges.spineTurn].map((degrees) => degrees / Math.min(2, body.spine.length));
  else if (body)
    [bend, twist] = [ranges.neckBend, ranges.neckTurn].map((degrees) => degrees / Math.min(2, body.neck.length + 1));
  else if (bone.role === 'clavicle') [bend, twist] = [ranges.clavicle * 0.7, 0];
  else if (bone.role === 'palm' || bone.role === 'hips' || FACE_ROLES.includes(bone.role)) [bend, twist] = [10, 0];
  else if (bone.role === 'twist') bend = 0;
  return { bend, twist, ...(Object.hasOwn(options.bones ?? {}, bone.name) ? options.bones?.[bone.name] : {}) };
}

/**
 * The two body directions that a bone can bend toward, by name: those that it does not point along.
 * @example bendDirections(rig, neck).map(({ names }) => names); // [['forward', 'back'], ['left', 'right']]
 */
export function bendDirections({ frame }: Rig, bone: Bone): { names: readonly [string, string]; toward: Vec3 }[] {
  const along = direction(bone.head, bone.tail, frame.up);
  const axes = [
    { names: ['forward', 'back'] as const, toward: frame.forward },
    { names: ['up', 'down'] as const, toward: frame.up },
    { names: ['left', 'right'] as const, toward: frame.left },
  ];
  const alignments = axes.map(({ toward }) => Math.round(100 * Math.abs(dot(toward, along))));
  return axes
    .filter((_, i) => i !== alignments.indexOf(Math.max(...alignments)))
    .map((axis) => ({ ...axis, toward: perpendicularTo(along, axis.toward) }));
}

function freeMotions(rig: Rig, bone: Bone, options: RangeOptions): Motion[] {
  const { bend, twist } = freeRange(rig, bone, options);
  const along = direction(bone.head, bone.tail, rig.frame.up);
  const turn = (name: string, axis: Vec3, degrees: number): Motion[] =>
    degrees === 0
      ? []
      : [{ name, apply: (builder: PoseBuilder): void => builder.turnAbout(bone.index, axis, degrees) }];
  const bends = bendDirections(rig, bone).flatMap(({ names, toward }) =>
    names.flatMap((name, i) => turn(name, cross(along, scale(toward, i === 0 ? 1 : -1)), bend)),
  );
  return [...bends, ...turn('twist', along, twist)];
}

/**
 * The joints at which skin can bend: those that carry a deforming bone and hang from another.
 * @example movableJoints(rig).map(({ name }) => `joint:${name}`);
 */
export function movableJoints(rig: Rig): Bone[] {
  return rig.bones.filter(
    (bone) =>
      deformingParent(rig, bone.index) >= 0 &&
      (bone.deforms ||
        (bone.role !== 'helper' && carriedBy(rig, bone.index).some((carried, i) => carried && rig.bones[i].deforms))),
  );
}

/**
 * The motions of a joint: anatomical ones for a humanoid's limb or a finger, else four bends and a twist.
 * @example motionsOf(rig, shin, {}).map(({ name }) => name); // ['bend']
 */
export function motionsOf(rig: Rig, bone: Bone, options: RangeOptions): Motion[] {
  const overridden = Object.keys(options.bones ?? {})
    .map((name) => boneNamed(rig.bones, name))
    .includes(bone.index);
  return (
    (overridden ? undefined : anatomicalMotions(rig, bone, { ...DEFAULT_RANGES, ...options })) ??
    freeMotions(rig, bone, options)
  );
}
