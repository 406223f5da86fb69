// The local axes that each convention gives its bones. Clips store local rotations, so they play by name only on these.

import { fromAxes, type Matrix, type Rotation, rotate, rotationBetweenFrames } from '../../core/transform.ts';
import { cross, direction, ORIGIN, perpendicularTo, reject, scale, type Vec3 } from '../../core/vector.ts';
import { flipped } from './body.ts';
import type { NameStyle, Part } from './naming.ts';
import { BACK, type BoneSketch, DOWN, FORWARD, LEFT, UP } from './sketch.ts';

type Group = 'root' | 'trunk' | 'arm' | 'hand' | 'leg' | 'foot' | 'toe';

/** In a T-pose, on the left: the direction of a bone, and that in which its tail moves when it bends. */
const T_POSE: Record<Group, readonly [along: Vec3, bends: Vec3]> = {
  root: [UP, FORWARD],
  trunk: [UP, FORWARD],
  arm: [LEFT, FORWARD],
  hand: [LEFT, DOWN],
  leg: [DOWN, BACK],
  foot: [FORWARD, DOWN],
  toe: [FORWARD, DOWN],
};

/** In a T-pose, on the left: Mixamo's Y and Z. The right side mirrors both. */
const MIXAMO: Record<Group, readonly [y: Vec3, z: Vec3]> = {
  root: [UP, FORWARD],
  trunk: [UP, FORWARD],
  arm: [LEFT, DOWN],
  hand: [LEFT, DOWN],
  leg: [DOWN, FORWARD],
  foot: [FORWARD, UP],
  toe: [FORWARD, UP],
};

/** In a T-pose, on the left: Unreal's X and Y. The right side mirrors and negates both. */
const UNREAL: Record<Group, readonly [x: Vec3, y: Vec3]> = {
  root: [LEFT, BACK],
  trunk: [UP, BACK],
  arm: [LEFT, BACK],
  hand: [LEFT, DOWN],
  leg: [UP, BACK],
  foot: [UP, BACK],
  toe: [FORWARD, UP],
};

function groupOf(part: Part): Group {
  if (part === 'root' || part === 'foot' || part === 'toe') return part;
  if (/^(pelvis|spine|neck|head)/.test(part)) return 'trunk';
  if (/^(clavicle|upperArm|forearm)/.test(part)) return 'arm';
  return /^(thigh|shin)/.test(part) ? 'leg' : 'hand';
}

const onSideOf = ({ side }: BoneSketch, vector: Vec3): Vec3 => (side === 'right' ? flipped(vector) : vector);

/**
 * The rotation that takes a humanoid's bone from a T-pose to where it is.
 * @example const toTPose = conjugate(turnFromTPose(forearm));
 */
export function turnFromTPose(bone: BoneSketch): Rotation {
  const [along, bends] = T_POSE[groupOf(bone.part)].map((vector) => onSideOf(bone, vector));
  const own = direction(bone.head, bone.tail, along);
  return rotationBetweenFrames(along, bends, own, perpendicularTo(own, bone.bends));
}

/**
 * A frame with Y along the bone, which bends about X, as Blender has it.
 * @example const bind = frameAlong(tailBone);
 */
export function frameAlong({ head, tail, bends }: Pick<BoneSketch, 'head' | 'tail' | 'bends'>): Matrix {
  const along = direction(head, tail, UP);
  const toward = perpendicularTo(along, bends);
  return fromAxes(cross(along, toward), along, toward, head);
}

/**
 * The bind matrix of a humanoid's bone in body space, with the axes of a convention.
 * @example const bind = boneFrame('unreal', bones[0], bones);
 */
export function boneFrame(style: NameStyle, bone: BoneSketch, bones: readonly BoneSketch[]): Matrix {
  if (style === 'rigify') return frameAlong(bone);
  const group = groupOf(bone.part);
  // Unreal's foot is level with its sole, whatever the slope from the ankle to the ball.
  const isLevel = style === 'unreal' && group === 'foot';
  const sole = reject(direction(bone.head, bone.tail), bone.bends);
  // A thumb bends across the palm, but has the roll of its hand.
  const hand = bones.find(({ part, side }) => part === 'hand' && side === bone.side && bone.part.startsWith('thumb'));
  const turn = turnFromTPose(
    isLevel ? { ...bone, head: ORIGIN, tail: sole } : { ...bone, bends: (hand ?? bone).bends },
  );
  const turned = (vector: Vec3): Vec3 => rotate(turn, onSideOf(bone, vector));
  if (style === 'mixamo') {
    const [y, z] = MIXAMO[group].map(turned);
    return fromAxes(cross(y, z), y, z, bone.head);
  }
  const [x, y] = UNREAL[group].map((axis) => scale(turned(axis), bone.side === 'right' ? -1 : 1));
  return fromAxes(x, y, cross(x, y), bone.head);
}
