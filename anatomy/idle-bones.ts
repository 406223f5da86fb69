import { indicesWhere } from '../core/numbers.ts';
import type { Weights } from '../rig/weights.ts';
import type { Role } from './names.ts';
import { isDigit } from './names.ts';
import type { Bone, Rig } from './rig.ts';

/** The parts of a body that cannot be left without weight unnoticed. */
export const ESSENTIAL_ROLES: readonly Role[] = [
  'neck',
  'head',
  'upper-arm',
  'forearm',
  'hand',
  'thigh',
  'shin',
  'foot',
];

/**
 * The bones that hold no weight, carry none that does, and need none: unused hair, face and cloth bones, and the last bones
 * of fingers and tails. They must not claim the skin that they happen to lie near.
 * @example const names = findIdleBones(rig, weights).map((bone) => rig.bones[bone].name);
 */
export function findIdleBones(rig: Rig, { joints }: Weights): number[] {
  const { bones, order } = rig;
  const needed = new Uint8Array(bones.length);
  for (let i = 0; i < joints.length; i++) needed[joints[i]] = 1;
  if (!needed.includes(1)) return [];
  const isLink = ({ index, role, parent, next }: Bone): boolean => {
    const inBody =
      isDigit(role) ||
      role === 'tail' ||
      role === 'wing' ||
      (role === 'other' && rig.humanoids.length === 0 && bones[parent]?.next === index);
    return inBody && (bones[next]?.deforms || (isDigit(role) && bones[parent]?.role !== role));
  };
  for (const index of order.toReversed()) {
    const bone = bones[index];
    if (ESSENTIAL_ROLES.includes(bone.role) || isLink(bone)) needed[index] = 1;
    if (needed[index] && bone.parent >= 0) needed[bone.parent] = 1;
  }
  return indicesWhere(bones.length, (index) => bones[index].deforms && !needed[index] && bones[index].role !== 'twist');
}
