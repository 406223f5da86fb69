// Poses that several body plans have.

import type { PoseAngles } from './pose-angles.ts';

/** For any head with face bones. */
export const FACE_POSES: readonly PoseAngles[] = [
  { name: 'jaw-open', jaw: 18 },
  { name: 'eyes-look', eyes: { turn: 25, bend: -10 } },
  { name: 'blink', eyelids: 32 },
];

/** For hair, cloth, ears and tails. */
export const SWING: PoseAngles = { name: 'swing', swing: 30 };

/** For a neck and a tail on a level trunk. */
export const NECK_AND_TAIL_POSES: readonly PoseAngles[] = [
  { name: 'head-down', neck: { bend: 50 } },
  { name: 'look-up', neck: { bend: -35 } },
  { name: 'head-turn', neck: { turn: 55 } },
  { name: 'tail-swing', tail: { turn: 60 } },
  { name: 'tail-up', tail: { bend: -45 } },
];

/** For any creature with wings. */
export const WING_POSES: readonly PoseAngles[] = [
  { name: 'wings-up', both: { wing: { raise: 55 } } },
  { name: 'wings-down', both: { wing: { raise: -45, forward: 15 } } },
  { name: 'wings-folded', both: { wing: { fold: 55 } } },
];

/** For two legs under a trunk that is not upright. */
export const TWO_LEGGED_POSES: readonly PoseAngles[] = [
  { name: 'stride', left: { hindlimb: { forward: 40, fold: 25 } }, right: { hindlimb: { forward: -30 } } },
  { name: 'crouch', both: { hindlimb: { forward: 30, out: 10, fold: 50 } } },
  { name: 'spine-bend', spine: { bend: 20 } },
  { name: 'side-bend', spine: { turn: 25 } },
];

/** The last poses of every plan, so that no deforming bone goes untried. */
export const UNMOVED_BONE_POSES: readonly PoseAngles[] = [
  { name: 'other-bones', sweep: { motion: 'bend', sign: 1, alternate: true, onlyUnmoved: true } },
  { name: 'other-bones-across', sweep: { motion: 'sway', sign: -1, alternate: true, onlyUnmoved: true } },
];
