// Directions that posing takes from a body's frame.

import type { Side } from '../anatomy/names.ts';
import type { BodyFrame } from '../anatomy/rig.ts';
import { cross, dot, scale, type Vec3 } from '../core/vector.ts';

/**
 * 1 for a right-handed frame, and -1 for that of a mirrored character.
 * @example builder.turnAbout(bone, axis, degrees * handednessOf(rig.frame));
 */
export function handednessOf({ left, up, forward }: BodyFrame): number {
  return Math.sign(dot(cross(left, up), forward));
}

/**
 * The direction from the middle of a body toward one of its sides.
 * @example const outward = outwardOf(rig.frame, arm.side);
 */
export function outwardOf({ left }: Pick<BodyFrame, 'left'>, side: Side): Vec3 {
  return scale(left, side === 'left' ? 1 : -1);
}
