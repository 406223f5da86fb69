// Bends that are spread over a chain: a spine, a neck, a tail, a serpent's body, and strands of hair or cloth.

import { wordsOf } from '../anatomy/names.ts';
import type { BodyAngles } from '../anatomy/plans/pose-angles.ts';
import type { BodyFrame, Bone, Creature, Rig } from '../anatomy/rig.ts';
import { clamp } from '../core/numbers.ts';
import {
  cross,
  direction,
  dot,
  nearestOnSegment,
  normalize,
  perpendicularTo,
  scale,
  subtract,
  type Vec3,
} from '../core/vector.ts';
import { lineage } from '../rig/character.ts';
import type { TrunkAngles } from './angles.ts';
import { handednessOf } from './body-frame.ts';
import type { PoseBuilder } from './pose.ts';

/** The most that one joint of a creature's trunk, a tail or a strand takes of a bend, in degrees. */
const MOST_PER_JOINT = 25;

const perJoint = (degrees: number, count: number): number => clamp(degrees / count, -MOST_PER_JOINT, MOST_PER_JOINT);

/**
 * Turns, bends and leans a spine or a neck, each joint alike. The ranges are degrees over the whole chain.
 * @example poseTrunk(builder, frame, spine, { turn: 45 }, ranges.spineTurn, ranges.spineBend);
 */
export function poseTrunk(
  builder: PoseBuilder,
  frame: BodyFrame,
  bones: readonly number[],
  angles: TrunkAngles,
  turnRange: number,
  bendRange: number,
): void {
  const { left, up, forward } = frame;
  const each = (degrees: number | undefined, range: number): number =>
    clamp(degrees ?? 0, -range, range) / bones.length;
  for (const bone of bones) {
    builder.turnAbout(bone, cross(forward, left), each(angles.turn, turnRange));
    builder.turnAbout(bone, cross(up, forward), each(angles.bend, bendRange));
    builder.turnAbout(bone, cross(up, left), each(angles.lean, bendRange));
  }
}

/** Curves one bone of a chain to the left and downward. `heading` is 1 if the chain runs toward the head, else -1. */
function curve(builder: PoseBuilder, bone: number, heading: number, turn: number, bend: number): void {
  const { left, up, forward } = builder.rig.frame;
  const { head, tail } = builder.rig.bones[bone];
  const along = direction(head, tail, scale(forward, heading));
  const handedness = handednessOf(builder.rig.frame);
  // Where a body is bound in a curve, its left turns with it.
  const lateral = Math.abs(dot(along, left)) < 0.3 ? left : scale(normalize(cross(up, along)), heading * handedness);
  builder.turnAbout(bone, cross(along, lateral), turn);
  builder.turnAbout(bone, lateral, bend * heading * handedness);
}

/**
 * For each of some bones, how many of them are in the longest chain that passes through it.
 * @example chainLengths(rig, tailBones(rig)).get(firstTailBone); // 4
 */
export function chainLengths({ order, parents }: Rig, members: readonly Bone[]): Map<number, number> {
  const isMember = new Set(members.map(({ index }) => index));
  const inOrder = order.filter((bone) => isMember.has(bone));
  const lengths = new Map<number, number>();
  for (const bone of inOrder) lengths.set(bone, (lengths.get(parents[bone]) ?? 0) + 1);
  for (const bone of inOrder.reverse()) {
    const above = lengths.get(parents[bone]);
    if (above) lengths.set(parents[bone], Math.max(above, lengths.get(bone) as number));
  }
  return lengths;
}

/**
 * The deforming bones of a rig's tails.
 * @example tailBones(rig).length > 0;
 */
export function tailBones({ bones }: Rig): Bone[] {
  return bones.filter(({ role, deforms, parent }) => role === 'tail' && deforms && parent >= 0);
}

/**
 * Curves every tail, by degrees over its length and at most `range`.
 * @example poseTails(builder, { turn: 60 }, ranges.tail);
 */
export function poseTails(builder: PoseBuilder, { turn = 0, bend = 0 }: TrunkAngles, range: number): void {
  for (const [bone, count] of chainLengths(builder.rig, tailBones(builder.rig))) {
    const [sideways, down] = [turn, bend].map((degrees) => perJoint(clamp(degrees, -range, range), count));
    curve(builder, bone, -1, sideways, down);
  }
}

/**
 * Curves a creature from its neck to the tip of its tail, by degrees over that length and at most `range`.
 * @example poseBody(builder, creature, { wave: 70 }, ranges.bodyBend);
 */
export function poseBody(builder: PoseBuilder, creature: Creature, angles: BodyAngles, range: number): void {
  const { parents } = builder.rig;
  const chain = [...[...creature.tail].reverse(), ...creature.spine, ...creature.neck];
  const towardHead = lineage(parents, creature.head ?? creature.root);
  const [turn, bend, wave] = [angles.turn, angles.bend, angles.wave].map((degrees = 0) =>
    clamp(degrees, -range, range),
  );
  chain.forEach((bone, i) => {
    // Half a period of a sine sums to 1/π of its amplitude times the number of joints in the whole period.
    const ripple = -Math.PI * wave * Math.sin((2 * Math.PI * (i + 0.5)) / chain.length);
    const [sideways, down] = [turn + ripple, bend].map((degrees) => perJoint(degrees, chain.length));
    curve(builder, bone, towardHead.includes(bone) ? 1 : -1, sideways, down);
  });
}

const LOOSE_WORDS = /\b(skirt|dress|cape|cloak|cloth|coat|scarf|ribbon|sleeve|ear|antenna)\b/;

/**
 * The bones that hang loose: hair, chains with no role in the body, and single bones that are named as cloth or ears.
 * @example looseBones(rig).map(({ name }) => name); // ['hair.01', 'hair.02', 'cape']
 */
export function looseBones(rig: Rig): Bone[] {
  const { bones } = rig;
  const isOnBody = ({ index }: Bone): boolean =>
    lineage(rig.parents, index).some((above) => bones[above].deforms && !['hair', 'other'].includes(bones[above].role));
  const spare = bones.filter((bone) => bone.deforms && ['hair', 'other'].includes(bone.role) && isOnBody(bone));
  const lengths = chainLengths(rig, spare);
  return spare.filter(
    ({ index, role, name }) =>
      role === 'hair' || (lengths.get(index) as number) > 1 || LOOSE_WORDS.test(wordsOf(name).join(' ')),
  );
}

/**
 * Swings each loose chain away from the bone that it hangs on, so that it does not enter the body. `degrees` are over its length.
 * @example swingLooseBones(builder, 30);
 */
export function swingLooseBones(builder: PoseBuilder, degrees: number): void {
  const { bones, parents, frame } = builder.rig;
  const lengths = chainLengths(builder.rig, looseBones(builder.rig));
  for (const [index, count] of lengths) {
    const { head, tail } = bones[index];
    const anchor = bones[lineage(parents, index).find((above) => !lengths.has(above)) as number];
    const along = direction(head, tail, frame.up);
    const away = subtract(tail, nearestOnSegment(tail, anchor.head, anchor.tail));
    const toward: Vec3 = perpendicularTo(along, away, scale(frame.forward, -1), frame.up);
    builder.turnAbout(index, cross(along, toward), perJoint(degrees, Math.max(2, count)));
  }
}
