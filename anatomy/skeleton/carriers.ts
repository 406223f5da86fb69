// The joints above the body that only carry it about, and hold no skin.

import { indicesWhere } from '../../core/numbers.ts';
import { distance, lerp, type Vec3 } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import type { Humanoid } from '../rig.ts';
import { isOutside } from './inside.ts';
import { type JointTree, subtree } from './joint-tree.ts';

/**
 * Whether a joint is named as a root and has one child, which tells a carrier before the bones' ends are known.
 * @example isNamedCarrier(tree, 0); // true for a "root" above the hips
 */
export function isNamedCarrier({ hints, children }: JointTree, joint: number): boolean {
  return hints[joint].role === 'root' && children[joint].length === 1;
}

/** A root that only carries the rig runs outside the body, from the ground or wherever the file's origin is. */
function onlyCarries(tree: JointTree, joint: number, tail: Vec3, surface: Surface): boolean {
  const { heads, children } = tree;
  if (children[joint].length === 0) return false;
  if (isNamedCarrier(tree, joint)) return true;
  if (children[joint].length === 1 && distance(heads[joint], heads[children[joint][0]]) < 1e-4 * tree.size) return true;
  if (tree.hints[joint].role !== 'root' && subtree(tree, joint).length < 8) return false;
  return [0.1, 0.3].every((t) => isOutside(surface, lerp(heads[joint], tail, t)));
}

/**
 * The joints that get the role `root`. `anatomical` tells those that have a place in a body, and so are never one.
 * @example findCarriers(tree, tails, humanoids, (joint) => roles[joint] !== undefined, surface).has(0);
 */
export function findCarriers(
  tree: JointTree,
  tails: readonly Vec3[],
  humanoids: readonly Humanoid[],
  anatomical: (joint: number) => boolean,
  surface: Surface,
): Set<number> {
  const carriers = new Set(
    humanoids
      .flatMap(({ hips }) => lineage(tree.parents, hips).slice(1))
      .filter((joint) => {
        const hips = humanoids.find((body) => lineage(tree.parents, body.hips).includes(joint))?.hips as number;
        const isPelvis =
          tree.hints[joint].role === 'hips' && distance(tree.heads[joint], tree.heads[hips]) < 0.15 * tree.size;
        return !isPelvis;
      }),
  );
  const waiting = indicesWhere(tree.parents.length, (joint) => tree.parents[joint] < 0 && !tree.helper[joint]);
  for (const joint of waiting) {
    if (!carriers.has(joint) && (anatomical(joint) || !onlyCarries(tree, joint, tails[joint], surface))) continue;
    carriers.add(joint);
    waiting.push(...tree.children[joint].filter((child) => carriers.has(child) || tree.children[joint].length === 1));
  }
  return carriers;
}
