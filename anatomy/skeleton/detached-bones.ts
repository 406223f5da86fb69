// Bones that the file links to no part of the body, or only to a control. Clips move them with the body, so poses must too.

import { indicesWhere, maxBy } from '../../core/numbers.ts';
import { degreesBetween, distance, length, lerp, subtract, type Vec3 } from '../../core/vector.ts';
import { type Joint, lineage } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import type { Humanoid } from '../rig.ts';
import { attach } from './attach.ts';
import { isOutside, nearestShell } from './inside.ts';
import { type JointTree, longestChain, relink, subtree } from './joint-tree.ts';

/** A foot has at most this many joints, and a body at least that many. */
const JOINT_COUNTS = { foot: 4, body: 10 };
/** Joints this near, as a fraction of the character's size, lie on each other. */
const SAME_PLACE = 0.005;

/** The joints of each tree of the skeleton, root first, below any joints that are named as roots. */
function treesOf(tree: JointTree): number[][] {
  const { hints, helper, parents } = tree;
  const isRoot = (joint: number): boolean => hints[joint].role === 'root';
  return indicesWhere(
    parents.length,
    (joint) => !helper[joint] && !isRoot(joint) && (parents[joint] < 0 || isRoot(parents[joint])),
  ).map((root) => subtree(tree, root));
}

const runsUnderSkin = (surface: Surface, from: Vec3, to: Vec3): boolean =>
  [0.25, 0.5, 0.75].every((t) => !isOutside(surface, lerp(from, to, t)));

/**
 * Hangs each foot that the file parents to an IK control from the leg that ends above it, and returns those feet.
 * @example if (attachDetachedFeet(tree, joints, surface).length > 0) humanoids = findHumanoids(tree, points);
 */
export function attachDetachedFeet(tree: JointTree, joints: readonly Joint[], surface: Surface): number[] {
  const { heads, helper, parents } = tree;
  const trees = treesOf(tree);
  const body = maxBy(trees, (members) => members.length) ?? [];
  if (body.length < JOINT_COUNTS.body) return [];
  const leaves = new Set(body.filter((joint) => tree.children[joint].length === 0));
  const continues = (leaf: number, foot: number): boolean => {
    const [before, gap] = [subtract(heads[leaf], heads[parents[leaf]]), subtract(heads[foot], heads[leaf])];
    if (degreesBetween(gap, [0, -1, 0]) >= 45 || degreesBetween(before, gap) >= 100) return false;
    // The missing bone is of a likely length, or else the leg's skin goes on round it.
    return length(gap) < 2.5 * length(before) || runsUnderSkin(surface, heads[leaf], heads[foot]);
  };
  const feet: number[] = [];
  for (const [foot] of trees.filter((members) => members.length <= JOINT_COUNTS.foot)) {
    const leg = maxBy(
      [...leaves].filter((leaf) => continues(leaf, foot)),
      (leaf) => -distance(heads[leaf], heads[foot]),
    );
    if (leg === undefined || !attach(parents, foot, leg)) continue;
    // The control may hold skin of the foot, so it goes along.
    const control = joints[foot].parent;
    if (helper[control] && distance(heads[control], heads[foot]) < distance(heads[leg], heads[foot]))
      attach(parents, control, foot);
    leaves.delete(leg);
    feet.push(foot);
  }
  relink(tree);
  return feet;
}

/**
 * Hangs each further tree from the nearest joint of the largest, where it adjoins that, and returns whether it hung any.
 * @example if (joinTrees(tree, surface)) humanoids = findHumanoids(tree, points);
 */
export function joinTrees(tree: JointTree, surface: Surface): boolean {
  const { heads, parents, size } = tree;
  const trees = treesOf(tree);
  const body = maxBy(trees, (members) => members.length) ?? [];
  if (body.length <= JOINT_COUNTS.foot) return false;
  const nearest = (joint: number): number => maxBy(body, (other) => -distance(heads[other], heads[joint])) as number;
  // A tree that ends on a joint of the body is a copy of it, or a chain of controls.
  const isOwn = (root: number): boolean => {
    const last = longestChain(tree, root).at(-1) as number;
    return distance(heads[last], heads[nearest(last)]) > SAME_PLACE * size;
  };
  const isApart = (root: number): boolean => lineage(parents, root).at(-1) !== lineage(parents, body[0]).at(-1);
  // The segments of a doll have skin between them, so a gap that is short beside the tree will do as well.
  const adjoins = (root: number): boolean =>
    distance(heads[root], heads[nearest(root)]) < 0.25 * tree.reach[root] ||
    runsUnderSkin(surface, heads[root], heads[nearest(root)]);
  const joined = trees.filter(
    ([root]) => isApart(root) && isOwn(root) && adjoins(root) && attach(parents, root, nearest(root)),
  );
  relink(tree);
  return joined.length > 0;
}

/**
 * Hangs each free IK target from the joint that it lies on. Clips keep the two together, so poses must, as a target may hold skin.
 * @example attachTargets(tree); // tree.parents[ikFoot] === foot
 */
export function attachTargets({ heads, hints, helper, parents, size }: JointTree): void {
  const isInBody = (joint: number): boolean => joint >= 0 && !helper[joint] && hints[joint].role !== 'root';
  const body = indicesWhere(heads.length, (joint) => isInBody(joint) && isInBody(parents[joint]));
  for (const target of indicesWhere(heads.length, (joint) => helper[joint] && !isInBody(parents[joint]))) {
    const joint = body.find((other) => distance(heads[other], heads[target]) < SAME_PLACE * size);
    attach(parents, target, joint);
  }
}

/**
 * The single bones that nothing of the body carries, and that are controls under any name: IK poles in the air, and handles
 * in or beside a humanoid's own skin.
 * @example findLoneControls(tree, (joint) => tree.parents[joint] < 0, isTip, humanoids, surface); // [kneeTarget]
 */
export function findLoneControls(
  tree: JointTree,
  isFree: (joint: number) => boolean,
  isTip: readonly boolean[],
  humanoids: readonly Humanoid[],
  surface: Surface,
): number[] {
  const { heads, children, certain, helper, size } = tree;
  if (!children.some((below, joint) => below.length > 1 && !helper[joint])) return [];
  const lone = indicesWhere(
    heads.length,
    (joint) => !helper[joint] && !certain[joint] && isFree(joint) && children[joint].every((child) => isTip[child]),
  );
  const body =
    lone.length > 0
      ? humanoids.flatMap(({ hips, spine }) => [hips, ...spine].flatMap((root) => subtree(tree, root)))
      : [];
  const shells = new Set([...new Set(body)].map((joint) => nearestShell(surface, heads[joint])));
  const isInAir = (point: Vec3): boolean =>
    (surface.bvh.nearest(point)?.distance ?? 0) > 0.1 * size && isOutside(surface, point);
  return lone.filter((joint) => isInAir(heads[joint]) || shells.has(nearestShell(surface, heads[joint])));
}
