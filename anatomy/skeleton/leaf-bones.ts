// Blender's FBX exporter adds a joint at the tail of every last bone. The artist never saw it, so it is no part of the body.

import type { Joint } from '../../rig/character.ts';
import type { Humanoid } from '../rig.ts';

/**
 * Whether a joint is such a leaf bone, which has its parent's name and `_end`.
 * @example isLeafBone(joints, headEnd); // true
 */
export function isLeafBone(joints: readonly Joint[], joint: number): boolean {
  const { name, parent } = joints[joint];
  return parent >= 0 && name === `${joints[parent].name}_end`;
}

/**
 * Whether a leaf bone was taken for a head, a hand or a foot.
 * @example endsInLeafBone(joints, humanoids[0]);
 */
export function endsInLeafBone(joints: readonly Joint[], { head, arms, legs }: Humanoid): boolean {
  return [head, ...[...arms, ...legs].map(({ end }) => end)].some(
    (joint) => joint !== undefined && isLeafBone(joints, joint),
  );
}
