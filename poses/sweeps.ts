// Poses that move many joints at once without knowing what they are.

import { FACE_ROLES } from '../anatomy/names.ts';
import type { JointSweep } from '../anatomy/plans/pose-angles.ts';
import type { Bone, Rig } from '../anatomy/rig.ts';
import { cross, direction, dot, scale, type Vec3 } from '../core/vector.ts';
import { chainLengths } from './chain-posing.ts';
import { bendDirections, freeRange } from './joint-motions.ts';
import type { PoseBuilder } from './pose.ts';
import { LEAST_TURN } from './pose.ts';
import type { RigRanges } from './ranges.ts';

/** The most that a chain curls in all, in degrees, so that it does not run into itself. */
const MOST_PER_CHAIN = 100;

/** How far a bone that no anatomical pose moves can be trusted to turn, in degrees. */
function modestRange({ role }: Bone): number {
  return [...FACE_ROLES, 'hips', 'palm', 'clavicle'].includes(role) ? LEAST_TURN + 1 : 2 * LEAST_TURN;
}

/** Only deforming bones count, because an export may add or drop the nodes above them. Version 1 counted all. */
function depthOf({ paths, bones, measuresVersion }: Rig, { index }: Bone): number {
  return paths[index].filter((above) => measuresVersion === 1 || bones[above].deforms).length;
}

function axisOfMotion(rig: Rig, bone: Bone, motion: JointSweep['motion']): Vec3 {
  const along = direction(bone.head, bone.tail, rig.frame.up);
  const mirror = bone.side === 'right' ? -1 : 1;
  if (motion === 'twist') return scale(along, mirror);
  const { toward } = bendDirections(rig, bone)[motion === 'bend' ? 0 : 1];
  return scale(cross(along, toward), Math.abs(dot(toward, rig.frame.left)) > 0.7 ? mirror : 1);
}

/**
 * Gives each of some joints one motion, within its range. The two sides move as mirror images.
 * @example sweepJoints(builder, movableJoints(rig), { motion: 'twist', sign: 1 }, ranges);
 */
export function sweepJoints(builder: PoseBuilder, joints: readonly Bone[], sweep: JointSweep, ranges: RigRanges): void {
  const { rig } = builder;
  const lengths = chainLengths(rig, joints);
  for (const bone of joints) {
    const motion = bone.role === 'twist' ? 'twist' : sweep.motion;
    const range = freeRange(rig, bone, ranges)[motion === 'twist' ? 'twist' : 'bend'];
    const inChain = sweep.alternate ? 0.5 * range : MOST_PER_CHAIN / (lengths.get(bone.index) as number);
    const degrees = Math.min(range, sweep.onlyUnmoved ? modestRange(bone) : inChain);
    const parity = sweep.alternate && depthOf(rig, bone) % 2 === 1 ? -1 : 1;
    builder.turnAbout(bone.index, axisOfMotion(rig, bone, motion), sweep.sign * parity * degrees);
  }
}
