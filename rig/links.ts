import { translationOf } from '../core/transform.ts';
import type { Vec3 } from '../core/vector.ts';
import type { Joint } from './character.ts';

/**
 * For each joint, the segment to it from its parent, in the bind pose. A root's has no length.
 * @example const segments = new SegmentSet(linksOf(character.joints));
 */
export function linksOf(joints: readonly Joint[]): { head: Vec3; tail: Vec3 }[] {
  const heads = joints.map(({ bind }) => translationOf(bind));
  return joints.map(({ parent }, joint) => ({ head: heads[parent] ?? heads[joint], tail: heads[joint] }));
}
