import { lineage } from '../../rig/character.ts';

/**
 * Gives a joint another parent, unless that would close a cycle, and returns whether it did.
 * @example attach(tree.parents, thigh, hips); relink(tree);
 */
export function attach(parents: number[], joint: number, parent: number | undefined): boolean {
  if (parent === undefined || lineage(parents, parent).includes(joint)) return false;
  parents[joint] = parent;
  return true;
}
