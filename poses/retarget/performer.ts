// The skeleton that lends its clips: how it stands, where its floor is, and what its neutral pose is.

import { Analysis } from '../../anatomy/analysis.ts';
import { type Humanoid, hasEnd, type Rig } from '../../anatomy/rig.ts';
import { maxBy, range, sum } from '../../core/numbers.ts';
import {
  decompose,
  IDENTITY,
  type Matrix,
  multiply,
  type Rotation,
  transformDirection,
  transformPoint,
} from '../../core/transform.ts';
import {
  addScaled,
  cross,
  degreesBetween,
  distance,
  dot,
  mean,
  normalize,
  ORIGIN,
  scale,
  subtract,
  type Vec3,
  XYZ,
} from '../../core/vector.ts';
import type { Character } from '../../rig/character.ts';
import { handednessOf } from '../body-frame.ts';
import { matricesAt, sampleTimes } from '../clips.ts';
import { sharesBodyPlan } from './bone-map.ts';
import { neutralTurns, type PosedRest, type Stance, toeOf } from './neutral-pose.ts';
import { legLengthOf, legsOf, Soles } from './soles.ts';

/** A source of clips, ready to be copied from. */
export interface Performer {
  readonly character: Character;
  readonly rig: Rig;
  /** The directions of the world that its clips play in. */
  readonly stance: Stance;
  /** For each bone, the rotation from its bind pose to the neutral pose. */
  readonly turns: readonly Rotation[];
  /** Where its root motion counts from. */
  readonly origin: Vec3;
  /** Absent for a body without legs. `floor` is a height in metres. */
  readonly ground: { readonly soles: Soles; readonly floor: number } | undefined;
}

/** Frames of up to this many clips are looked at to find the floor. */
const SURVEYED_CLIPS = 8;

/**
 * The bone whose motion is the body's: the hips, an animal's root, or else the first bone that deforms.
 * @example rig.bones[bodyRootOf(rig)].role; // 'hips'
 */
export function bodyRootOf({ humanoids, creature, order, bones }: Rig): number {
  return creature?.root ?? humanoids[0]?.hips ?? (order.find((bone) => bones[bone].deforms) as number);
}

/**
 * The point that root motion is measured at, in a pose or at rest: between the hip joints, or else at the body's root.
 * @example const height = anchorOf(rig, pose.matrices)[1];
 */
export function anchorOf(rig: Rig, matrices?: readonly Matrix[]): Vec3 {
  const hips = legsOf(rig).map(([hip]) => hip);
  const bones = hips.length > 0 ? hips : [bodyRootOf(rig)];
  return mean(bones.map((bone) => transformPoint(matrices?.[bone] ?? IDENTITY, rig.bones[bone].head)));
}

/** A modelled rest pose is symmetric, with its limbs nearly straight. A frame of a motion is hardly ever both. */
function isMidMotion({ bones, frame, size }: Rig, { arms, legs }: Humanoid): boolean {
  const mirrored = (point: Vec3): Vec3 =>
    addScaled(point, frame.left, -2 * dot(subtract(point, frame.centre), frame.left));
  return [arms, legs].some((limbs) => {
    const [[a, b, c], other] = limbs.map(({ upper, lower, end }) =>
      [upper, lower, end].map((bone) => bones[bone].head),
    );
    return (
      (hasEnd(limbs[0]) && degreesBetween(subtract(b, a), subtract(c, b)) > 55) ||
      [a, b, c].some((point, i) => other && distance(mirrored(point), other[i]) > 0.02 * size)
    );
  });
}

/** The world's axes that are nearest to how the body stands as its clips begin. Up is Y, unless it clearly is not. */
function stanceInClips(rig: Rig, starts: readonly (readonly Matrix[])[]): Stance {
  const { frame } = rig;
  const inClips = (axis: Vec3): Vec3 =>
    mean(starts.map((matrices) => normalize(transformDirection(matrices[bodyRootOf(rig)], axis))));
  const [rising, facing] = [inClips(frame.up), inClips(frame.forward)];
  // A body that lies along Z in all its clips is taken for upright only where it does so at rest too.
  const up = frame.up[2] > 0.7 && rising[2] > rising[1] ? XYZ[2] : XYZ[1];
  const level = XYZ.filter((axis) => axis !== up).flatMap((axis) => [axis, scale(axis, -1)]);
  const forward = maxBy(level, (axis) => dot(axis, facing) + 0.3 * axis[2]) as Vec3;

  return { up, forward, left: scale(cross(up, forward), handednessOf(frame)) };
}

/** A foot is flat where its ankle is lowest, of the frames in which the shin stands over it. */
function plantedFeet(rig: Rig, frames: readonly (readonly Matrix[])[], up: Vec3): PosedRest['planted'] {
  const planted = new Map<number, Rotation>();
  for (const leg of rig.humanoids[0].legs.filter(hasEnd)) {
    const place = (matrices: readonly Matrix[], bone: number): Vec3 =>
      transformPoint(matrices[bone], rig.bones[bone].head);
    const upright = frames.filter(
      (matrices) => degreesBetween(subtract(place(matrices, leg.lower), place(matrices, leg.end)), up) < 40,
    );
    const lowest = maxBy(upright, (matrices) => -dot(place(matrices, leg.end), up));
    for (const bone of [leg.end, toeOf(rig, leg)])
      if (lowest && bone !== undefined) planted.set(bone, decompose(lowest[bone]).rotation);
  }
  return planted;
}

/** Feet that trail or dangle can make a body read back to front, but its knees still bend forward. */
function kneesBendForward({ bones, frame, humanoids, size }: Rig): boolean {
  const knees = humanoids[0]?.legs.filter(hasEnd) ?? [];
  const ahead = knees.map(({ upper, lower, end }) =>
    dot(subtract(bones[lower].head, mean([bones[upper].head, bones[end].head])), frame.forward),
  );
  return sum(ahead) > -0.04 * size;
}

/** A skeleton with no skin may stand in a frame that hides what it is, such as sitting. Other frames are then tried. */
function readSkeleton(character: Character, target: Rig): Analysis {
  const analysis = new Analysis(character);
  const isClear = ({ rig }: Analysis): boolean => sharesBodyPlan(rig, target) && kneesBendForward(rig);
  if (character.meshes.length > 0 || !sharesBodyPlan(target, target) || isClear(analysis)) return analysis;
  const [clip] = character.clips;
  for (const time of sampleTimes(clip)) {
    const matrices = matricesAt(character, clip, time);
    const joints = character.joints.map((joint, i) => ({ ...joint, bind: multiply(matrices[i], joint.bind) }));
    const other = new Analysis({ ...character, joints });
    if (isClear(other)) return other;
  }
  return analysis;
}

/**
 * Reads the source of some clips, which is to lend them to `target`.
 * @example const performer = readPerformer(mocap, heroRig);
 */
export function readPerformer(source: Character, target: Rig): Performer {
  const analysis = readSkeleton(source, target);
  const { character, rig } = analysis;
  const clips = character.clips.slice(0, SURVEYED_CLIPS);
  const hasBindPose = character.meshes.some(({ weights }) => weights);
  const posed =
    !hasBindPose && rig.humanoids.length > 0 && (character !== source || isMidMotion(rig, rig.humanoids[0]));
  const inClips = stanceInClips(
    rig,
    clips.map((clip) => matricesAt(character, clip, 0)),
  );
  const standsInPlace = !posed && (dot(inClips.up, rig.frame.up) > 0.7 || !sharesBodyPlan(rig, target));
  const stance = standsInPlace ? rig.frame : inClips;
  const frames = hasBindPose
    ? []
    : clips.flatMap((clip) => range(64).map((step) => matricesAt(character, clip, (clip.duration * step) / 63)));
  const binds = character.joints.map(({ bind }) => bind);
  const turns = neutralTurns(rig, stance, posed ? { binds, planted: plantedFeet(rig, frames, stance.up) } : undefined);
  const common = { character, rig, stance, turns, origin: standsInPlace ? anchorOf(rig) : ORIGIN };
  if (legsOf(rig).length === 0) return { ...common, ground: undefined };
  const soles = new Soles(analysis, turns, stance.up);
  const atRest = soles.lowest(binds.map(() => IDENTITY));
  // Motion capture often has its hips at the origin at rest, and its floor there in motion.
  const restsOnFloor = hasBindPose || (standsInPlace && Math.abs(atRest) < 0.25 * legLengthOf(rig));
  const floor = restsOnFloor ? atRest : Math.min(...frames.map((matrices) => soles.lowest(matrices)));
  return { ...common, ground: { soles, floor } };
}
