import { wordsOf } from './names.ts';
import type { Bone } from './rig.ts';

const CLOTH_WORDS = /\b(skirt|dress|coat|cape|cloak|cloth|scarf|ribbon)\b/;

/**
 * Whether a bone is for hair or, by its name, for cloth.
 * @example const swings = rig.bones.filter((bone) => looseKindOf(bone) !== undefined);
 */
export function looseKindOf({ role, name }: Bone): 'hair' | 'cloth' | undefined {
  if (role === 'hair') return 'hair';
  return role === 'other' && CLOTH_WORDS.test(wordsOf(name).join(' ')) ? 'cloth' : undefined;
}
