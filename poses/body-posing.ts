// From a pose's angles to the turn of each bone.

import type { Side } from '../anatomy/names.ts';
import { type Bone, boneNamed, type Creature, type Humanoid, type Rig } from '../anatomy/rig.ts';
import { clamp } from '../core/numbers.ts';
import { degreesOf } from '../core/transform.ts';
import { add, scale } from '../core/vector.ts';
import { lineage } from '../rig/character.ts';
import { defaultPoses, type PoseAngles, type SideAngles } from './angles.ts';
import { poseCreatureLimb, poseWing } from './appendage-posing.ts';
import { handednessOf } from './body-frame.ts';
import { poseBody, poseTails, poseTrunk, swingLooseBones } from './chain-posing.ts';
import { poseFace } from './face-posing.ts';
import { handOf, poseHand } from './hand-posing.ts';
import { movableJoints } from './joint-motions.ts';
import { poseArm, poseLeg } from './limb-posing.ts';
import { LEAST_TURN, PoseBuilder } from './pose.ts';
import { type JointRanges, type RigRanges, rangesOf } from './ranges.ts';
import { sweepJoints } from './sweeps.ts';
import { closeThumb } from './thumb-posing.ts';

const sideOf = (angles: PoseAngles, side: Side): SideAngles => ({ ...angles.both, ...angles[side] });

function poseHumanoid(builder: PoseBuilder, body: Humanoid, angles: PoseAngles, ranges: JointRanges): void {
  const { frame, arms, legs, spine, neck, head } = body;
  for (const arm of arms) {
    const hand = handOf(builder.rig, arm);
    poseArm(builder, frame, arm, hand, sideOf(angles, arm.side), ranges);
  }
  for (const leg of legs) poseLeg(builder, frame, leg, sideOf(angles, leg.side), ranges);
  if (angles.spine) poseTrunk(builder, frame, spine, angles.spine, ranges.spineTurn, ranges.spineBend);
  if (angles.neck && head !== undefined)
    poseTrunk(builder, frame, [...neck, head], angles.neck, ranges.neckTurn, ranges.neckBend);
}

function poseCreature(builder: PoseBuilder, creature: Creature, angles: PoseAngles, ranges: JointRanges): void {
  const { frame, parents } = builder.rig;
  const { root, spine, neck, head } = creature;
  for (const appendage of creature.appendages) {
    const { forelimb = {}, hindlimb = {}, wing = {} } = sideOf(angles, appendage.side);
    if (appendage.kind === 'wing' || appendage.kind === 'fin') poseWing(builder, appendage, wing, ranges);
    else poseCreatureLimb(builder, appendage, appendage.kind === 'hindleg' ? hindlimb : forelimb, ranges);
  }
  // Bones that run from the root toward the tail turn the other way, to continue the same curve.
  const towardHead = lineage(parents, head ?? root);
  for (const bone of angles.spine ? spine : []) {
    const part = (towardHead.includes(bone) ? 1 : -1) / spine.length;
    const [turn, bend, lean] = [angles.spine?.turn, angles.spine?.bend, angles.spine?.lean].map(
      (all = 0) => all * part,
    );
    poseTrunk(
      builder,
      frame,
      [bone],
      { turn, bend, lean },
      ranges.spineTurn / spine.length,
      ranges.spineBend / spine.length,
    );
  }
  if (angles.neck && head !== undefined && head !== root)
    poseTrunk(builder, frame, [...neck, head], angles.neck, ranges.neckTurn, ranges.neckBend);
  if (angles.body) poseBody(builder, creature, angles.body, ranges.bodyBend);
}

function poseHands(builder: PoseBuilder, angles: PoseAngles, ranges: JointRanges): void {
  for (const hand of builder.rig.hands) {
    const { thumb: style, ...fingers } = sideOf(angles, hand.side);
    const thumb = hand.digits.find(({ name }) => name === 'thumb');
    const isAimed = thumb && hand.digits.length > 1 && style === 'across' && builder.rig.measuresVersion >= 2;
    poseHand(builder, hand, isAimed ? fingers : sideOf(angles, hand.side), ranges);
    if (isAimed) closeThumb(builder, hand, thumb, ranges);
  }
}

function poseNamedBones(builder: PoseBuilder, turns: NonNullable<PoseAngles['bones']>): void {
  const { left, up, forward } = builder.rig.frame;
  const handedness = handednessOf(builder.rig.frame);
  for (const [name, { axis, degrees }] of Object.entries(turns)) {
    builder.turnAbout(
      boneNamed(builder.rig.bones, name),
      add(scale(left, axis[0]), add(scale(up, axis[1]), scale(forward, axis[2]))),
      degrees * handedness,
    );
  }
}

/**
 * The deforming bones that no anatomical pose of the rig's body plan turns against their parents.
 * @example unmovedBones(rig).map(({ name }) => name); // ['breast.L', 'breast.R', 'palm.01.L', ...]
 */
export function unmovedBones(rig: Rig): Bone[] {
  let still = movableJoints(rig).filter(({ deforms }) => deforms);
  for (const angles of defaultPoses(rig).filter(({ sweep }) => !sweep?.onlyUnmoved)) {
    if (still.length === 0) break;
    const { turns } = buildPose(rig, angles, rangesOf(rig));
    // The margin keeps a turn of exactly the threshold from being decided by rounding.
    still = still.filter(({ index }) => degreesOf(turns[index]) < LEAST_TURN + 0.01);
  }
  return still;
}

/**
 * Turns the bones of a rig as a pose asks, each within its range. Parts that the rig lacks are passed over.
 * @example buildPose(rig, { name: 'nod', neck: { bend: 20 } }, rangesOf(rig)).toPose('nod');
 */
export function buildPose(rig: Rig, angles: PoseAngles, ranges: RigRanges): PoseBuilder {
  const builder = new PoseBuilder(rig);
  for (const humanoid of rig.humanoids) poseHumanoid(builder, humanoid, angles, ranges);
  if (rig.creature) poseCreature(builder, rig.creature, angles, ranges);
  poseHands(builder, angles, ranges);
  for (const face of rig.faces) poseFace(builder, face, angles, ranges);
  if (angles.tail) poseTails(builder, angles.tail, ranges.tail);
  if (angles.swing) {
    const degrees = clamp(angles.swing, -ranges.swing, ranges.swing);
    swingLooseBones(builder, degrees);
    poseTails(builder, { turn: degrees }, ranges.tail);
  }
  const { sweep } = angles;
  if (sweep) sweepJoints(builder, sweep.onlyUnmoved ? unmovedBones(rig) : movableJoints(rig), sweep, ranges);
  poseNamedBones(builder, angles.bones ?? {});
  return builder;
}
