import { indicesWhere, maxBy } from '../../core/numbers.ts';
import { degreesBetween, distance, length, lerp, subtract } from '../../core/vector.ts';
import { type Joint, lineage } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import { isOutside } from './inside.ts';
import { type JointTree, relink, subtree } from './joint-tree.ts';

/** A foot has at most this many joints, and a body at least that many. */
const JOINT_COUNTS = { foot: 4, body: 10 };

/**
 * Hangs each foot that the file parents to an IK control from the leg that ends above it, and returns those feet.
 * @example if (attachDetachedFeet(tree, joints, surface).length > 0) humanoids = findHumanoids(tree, points);
 */
export function attachDetachedFeet(tree: JointTree, joints: readonly Joint[], surface: Surface): number[] {
  const { heads, hints, helper, parents } = tree;
  const isRoot = (joint: number): boolean => hints[joint].role === 'root';
  const trees = indicesWhere(
    heads.length,
    (joint) => !helper[joint] && !isRoot(joint) && (parents[joint] < 0 || isRoot(parents[joint])),
  ).map((root) => subtree(tree, root));
  const body = maxBy(trees, (members) => members.length) ?? [];
  if (body.length < JOINT_COUNTS.body) return [];
  const leaves = new Set(body.filter((joint) => tree.children[joint].length === 0));
  const continues = (leaf: number, foot: number): boolean => {
    const [before, gap] = [subtract(heads[leaf], heads[parents[leaf]]), subtract(heads[foot], heads[leaf])];
    if (degreesBetween(gap, [0, -1, 0]) >= 45 || degreesBetween(before, gap) >= 100) return false;
    // The missing bone is of a likely length, or else the leg's skin goes on round it.
    return (
      length(gap) < 2.5 * length(before) ||
      [0.25, 0.5, 0.75].every((t) => !isOutside(surface, lerp(heads[leaf], heads[foot], t)))
    );
  };
  const feet: number[] = [];
  for (const [foot] of trees.filter((members) => members.length <= JOINT_COUNTS.foot)) {
    const leg = maxBy(
      [...leaves].filter((leaf) => continues(leaf, foot)),
      (leaf) => -distance(heads[leaf], heads[foot]),
    );
    if (leg === undefined) continue;
    parents[foot] = leg;
    // The control may hold skin of the foot, so it goes along.
    const control = joints[foot].parent;
    if (helper[control] && distance(heads[control], heads[foot]) < distance(heads[leg], heads[foot]))
      parents[control] = foot;
    leaves.delete(leg);
    feet.push(foot);
  }
  relink(tree);
  return feet;
}

/**
 * Hangs each free IK target from the joint that it lies on. Clips keep the two together, so poses must, as a target may hold skin.
 * @example attachTargets(tree); // tree.parents[ikFoot] === foot
 */
export function attachTargets({ heads, hints, helper, parents, size }: JointTree): void {
  const isInBody = (joint: number): boolean => joint >= 0 && !helper[joint] && hints[joint].role !== 'root';
  const body = indicesWhere(heads.length, (joint) => isInBody(joint) && isInBody(parents[joint]));
  for (const target of indicesWhere(heads.length, (joint) => helper[joint] && !isInBody(parents[joint]))) {
    const joint = body.find((other) => distance(heads[other], heads[target]) < 0.005 * size);
    if (joint !== undefined && !lineage(parents, joint).includes(target)) parents[target] = joint;
  }
}

/**
 * Whether a joint is a lone bone in the air, far from any skin, as an IK pole is under any name.
 * @example isPole(tree, kneeTarget, isTip, surface); // true
 */
export function isPole(tree: JointTree, joint: number, isTip: readonly boolean[], surface: Surface): boolean {
  const { heads, parents, children, certain } = tree;
  const isLone = parents[joint] < 0 && !certain[joint] && children[joint].every((child) => isTip[child]);
  if (!isLone || !children.some((below, other) => below.length > 1 && !tree.helper[other])) return false;
  return (surface.bvh.nearest(heads[joint])?.distance ?? 0) > 0.1 * tree.size && isOutside(surface, heads[joint]);
}
