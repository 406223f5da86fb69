import { DIGITS, type Side } from '../anatomy/names.ts';
import { type BodyFrame, boneNamed, type Rig } from '../anatomy/rig.ts';
import { clamp } from '../core/numbers.ts';
import { add, cross, dot, scale } from '../core/vector.ts';
import type { PoseAngles, SideAngles, TrunkAngles } from './angles.ts';
import { poseHand } from './hand-posing.ts';
import { poseArm, poseLeg } from './limb-posing.ts';
import { PoseBuilder } from './pose.ts';
import type { JointRanges } from './ranges.ts';

const BODY_KEYS: readonly (keyof SideAngles)[] = ['arm', 'elbow', 'forearmTwist', 'wrist', 'leg', 'knee', 'ankle'];

function poseTrunk(
  builder: PoseBuilder,
  frame: BodyFrame,
  bones: readonly number[],
  angles: TrunkAngles,
  turnRange: number,
  bendRange: number,
): void {
  const { left, up, forward } = frame;
  const share = (degrees: number | undefined, range: number): number =>
    clamp(degrees ?? 0, -range, range) / bones.length;
  for (const bone of bones) {
    builder.turnAbout(bone, cross(forward, left), share(angles.turn, turnRange));
    builder.turnAbout(bone, cross(up, forward), share(angles.bend, bendRange));
    builder.turnAbout(bone, cross(up, left), share(angles.lean, bendRange));
  }
}

/** Why a rig cannot take a pose, or nothing if it can. */
export function obstacleTo(rig: Rig, angles: PoseAngles): string | undefined {
  const sides = { ...angles.both, ...angles.left, ...angles.right };
  const movesBody = angles.spine || angles.neck || BODY_KEYS.some((key) => key in sides);
  if (movesBody && rig.humanoids.length === 0) return 'the rig is no humanoid';
  if (movesBody) {
    const onlyMoves = (part: 'spine' | 'neck'): boolean =>
      Object.keys(angles).every((key) => key === 'name' || key === part);
    if (onlyMoves('spine') && rig.humanoids.every(({ spine }) => spine.length === 0))
      return 'the rig has no spine bone';
    return onlyMoves('neck') && rig.humanoids.every(({ head }) => head === undefined)
      ? 'the rig has no head bone'
      : undefined;
  }
  if (Object.keys(sides).length === 0) return undefined;
  if (rig.hands.length === 0) return 'the rig has no fingers';
  const digits = rig.hands.flatMap((hand) => hand.digits.map((digit) => digit.name));
  const missing = DIGITS.find((name) => name !== 'thumb' && name in sides && !digits.includes(name));
  return missing && `the rig has no ${missing} finger`;
}

export function buildPose(rig: Rig, angles: PoseAngles, ranges: JointRanges): PoseBuilder {
  const builder = new PoseBuilder(rig);
  const of = (side: Side): SideAngles => ({ ...angles.both, ...angles[side] });
  for (const { frame, arms, legs, spine, neck, head } of rig.humanoids) {
    for (const arm of arms)
      poseArm(
        builder,
        frame,
        arm,
        rig.hands.find((hand) => hand.wrist === arm.end),
        of(arm.side),
        ranges,
      );
    for (const leg of legs) poseLeg(builder, frame, leg, of(leg.side), ranges);
    if (angles.spine) poseTrunk(builder, frame, spine, angles.spine, ranges.spineTurn, ranges.spineBend);
    if (angles.neck && head !== undefined)
      poseTrunk(builder, frame, [...neck, head], angles.neck, ranges.neckTurn, ranges.neckBend);
  }
  for (const hand of rig.hands) poseHand(builder, hand, of(hand.side), ranges);
  const { left, up, forward } = rig.frame;
  const handedness = Math.sign(dot(cross(left, up), forward));
  for (const [name, { axis, degrees }] of Object.entries(angles.bones ?? {})) {
    builder.turnAbout(
      boneNamed(rig.bones, name),
      add(scale(left, axis[0]), add(scale(up, axis[1]), scale(forward, axis[2]))),
      degrees * handedness,
    );
  }
  return builder;
}
