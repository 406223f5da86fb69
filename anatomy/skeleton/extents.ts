// Where each bone ends: at the child that continues it, or, for a leaf, where the mesh does.

import { indicesWhere, maxBy, range } from '../../core/numbers.ts';
import { axisOf } from '../../core/transform.ts';
import {
  addScaled,
  degreesBetween,
  direction,
  distance,
  dot,
  length,
  mean,
  normalize,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { type Joint, lineage } from '../../rig/character.ts';
import { type Humanoid, hasEnd, type Limb } from '../rig.ts';
import { type JointTree, longestChain, subtree } from './joint-tree.ts';
import { measureOpenEnds, opensHead, type Skin } from './open-ends.ts';

/**
 * For each joint: where its bone ends in metres, the child that continues it or -1, and whether it is only an end
 * marker.
 */
export interface Extents {
  readonly tails: Vec3[];
  readonly next: number[];
  readonly isTip: boolean[];
}

/** The local axis that most bones run along, if the rig keeps to one. */
function commonAxis(tree: JointTree, joints: readonly Joint[], ignored: ReadonlySet<number>): number | undefined {
  const links = indicesWhere(
    joints.length,
    (joint) =>
      !tree.helper[joint] && !ignored.has(joint) && tree.children[joint].length === 1 && tree.parents[joint] >= 0,
  );
  const runsAlong = (joint: number, axis: number): boolean =>
    Math.abs(
      dot(
        direction(tree.heads[joint], tree.heads[tree.children[joint][0]]),
        normalize(axisOf(joints[joint].bind, axis)),
      ),
    ) > 0.98;
  const turned = joints.some(
    (joint, index) => !ignored.has(index) && degreesBetween(axisOf(joint.bind, 1), axisOf(joints[0].bind, 1)) > 5,
  );
  return turned
    ? [0, 1, 2].find((axis) => links.filter((joint) => runsAlong(joint, axis)).length > 0.7 * links.length)
    : undefined;
}

/** The direction of each bone before its end is known: along the rig's common axis, else on from its parent. */
function findDirections(tree: JointTree, joints: readonly Joint[], axis: number | undefined): Vec3[] {
  const { heads, parents, children } = tree;
  return heads.map((head, joint) => {
    const line = lineage(parents, joint);
    const before = line.find((above) => distance(heads[above], head) > 1e-4 * tree.size);
    const onward = before === undefined ? ([0, 1, 0] as const) : direction(heads[before], head);
    if (axis === undefined) return onward;
    const own = (member: number): Vec3 => normalize(axisOf(joints[member].bind, axis));
    const alignment = (member: number): number =>
      children[member].length === 1 ? dot(own(member), direction(heads[member], heads[children[member][0]])) : 0;
    const aligned = line.find((member) => Math.abs(alignment(member)) > 0.98);
    return scale(own(joint), aligned !== undefined && alignment(aligned) < 0 ? -1 : 1);
  });
}

function continuingChild(tree: JointTree, joint: number, along: Vec3, twins: readonly number[]): number {
  const { heads, hints } = tree;
  // An IK handle may hang from a toe and lie back on the ankle.
  const taken = [joint, ...(tree.measuresVersion >= 2 ? lineage(tree.parents, joint).slice(1, 2) : [])];
  const apart = tree.children[joint].filter(
    (child) =>
      taken.every((other) => distance(heads[child], heads[other]) > 1e-4 * tree.size) && !opensHead(tree, child),
  );
  if (apart.length === 1 && tree.children[joint].length === 1) return apart[0];
  const fitting = apart.filter(
    (child) =>
      (twins[child] === child) === (twins[joint] === joint) && (hints[child].role !== 'twist' || tree.reach[child] > 0),
  );
  const alignment = (child: number): number => dot(direction(heads[joint], heads[child]), along);
  const child = maxBy(
    fitting,
    (candidate) =>
      (alignment(candidate) > 0.995 ? 2 : 0) + alignment(candidate) + tree.reach[candidate] / (tree.reach[joint] || 1),
  );
  return child !== undefined && (alignment(child) > 0.5 || tree.parents[joint] < 0) ? child : -1;
}

function followAnatomy(tree: JointTree, humanoid: Humanoid, next: number[], directions: Vec3[]): void {
  const link = (from: number, to: number): void => {
    const line = lineage(tree.parents, to);
    for (let i = line.indexOf(from); i > 0; i--)
      if (distance(tree.heads[line[i]], tree.heads[line[i - 1]]) > 1e-4 * tree.size) next[line[i]] = line[i - 1];
  };
  const { head, frame } = humanoid;
  link(humanoid.hips, head ?? humanoid.spine.at(-1) ?? humanoid.hips);
  for (const limb of [...humanoid.arms, ...humanoid.legs]) link(limb.girdle ?? limb.upper, limb.end);
  for (const { end, lower } of humanoid.legs.filter(hasEnd)) {
    const last = longestChain(tree, end).at(-1) as number;
    const pointsAhead = dot(directions[last], frame.forward) > 0.5;
    if (!pointsAhead)
      directions[last] =
        last === end
          ? normalize(addScaled(frame.forward, direction(tree.heads[lower], tree.heads[end]), 0.4))
          : frame.forward;
  }
  if (head === undefined) return;
  const isStrand = (joint: number): boolean =>
    tree.hints[joint].role === 'hair' || (tree.hints[joint].role === undefined && tree.reach[joint] > 0);
  const onHead = tree.children[head].filter((child) => tree.measuresVersion < 2 || !isStrand(child));
  const crown = onHead.length === 1 && tree.reach[onHead[0]] === 0 ? onHead[0] : -1;
  next[head] = crown >= 0 && dot(direction(tree.heads[head], tree.heads[crown]), frame.up) > 0.7 ? crown : -1;
  if (dot(directions[head], frame.forward) < 0.7 && dot(directions[head], frame.up) < 0.7) directions[head] = frame.up;
}

/** The mean of the farthest joints on a hand. Those beside the wrist carry a prop or a thumb, unless there are no others. */
function middleOfKnuckles({ heads, children, measuresVersion }: JointTree, { lower, end }: Limb): Vec3 {
  const offsets = children[end].map((child) => subtract(heads[child], heads[end]));
  const ahead = offsets.filter(
    (offset) => length(offset) > 0 && degreesBetween(offset, subtract(heads[end], heads[lower])) < 50,
  );
  const knuckles = measuresVersion >= 2 && ahead.length > 0 ? ahead : offsets;
  const farthest = Math.max(...knuckles.map(length));
  return mean(
    children[end]
      .filter((_, i) => knuckles.includes(offsets[i]) && length(offsets[i]) > 0.75 * farthest)
      .map((child) => heads[child]),
  );
}

/**
 * Finds the end of every bone. `props` has those that are known already.
 * @example findExtents(tree, joints, humanoids, twins, props, { surface, points }).tails[head];
 */
export function findExtents(
  tree: JointTree,
  joints: readonly Joint[],
  humanoids: readonly Humanoid[],
  twins: readonly number[],
  props: ReadonlyMap<number, Vec3>,
  skin: Skin,
): Extents {
  const { heads, children } = tree;
  // The body is measured without the hair and face bones, which may outnumber it and hang beside any part of it.
  const onHeads = new Set(
    humanoids.flatMap(({ head }) =>
      head === undefined || tree.measuresVersion < 2 ? [] : subtree(tree, head).slice(1),
    ),
  );
  const axis = commonAxis(tree, joints, onHeads);
  const directions = findDirections(tree, joints, axis);
  const next = range(heads.length).map((joint) => continuingChild(tree, joint, directions[joint], twins));
  for (const humanoid of humanoids) followAnatomy(tree, humanoid, next, directions);
  const tails = heads.map((head, joint) => (next[joint] < 0 ? head : heads[next[joint]]));
  for (const arm of humanoids.flatMap(({ arms }) => arms).filter(hasEnd))
    if (children[arm.end].length >= 2) [next[arm.end], tails[arm.end]] = [-1, middleOfKnuckles(tree, arm)];
  // A pelvis that starts where the spine does runs down to the hip joints.
  for (const { hips, legs } of tree.measuresVersion >= 2 ? humanoids : []) {
    const crotch = mean(legs.map(({ upper }) => heads[upper]));
    if (next[hips] < 0 && distance(crotch, heads[hips]) > 0.01 * tree.size) tails[hips] = crotch;
  }
  for (const [joint, tail] of props) tails[joint] = tail;
  const isTip = measureOpenEnds(
    tree,
    joints,
    { humanoids, twins, onHeads, next, tails, directions },
    skin,
    axis === undefined,
  );
  return { tails, next, isTip };
}
