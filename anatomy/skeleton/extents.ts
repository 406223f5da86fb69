// Where each bone ends: at the child that continues it, or, for a leaf, where the mesh does.

import { indicesWhere, maxBy, quantile, range } from '../../core/numbers.ts';
import { axisOf, transformPoint } from '../../core/transform.ts';
import {
  add,
  addScaled,
  degreesBetween,
  direction,
  distance,
  dot,
  length,
  mean,
  normalize,
  ORIGIN,
  pointAt,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { frameOf } from '../../geometry/bounds.ts';
import { packSegments, SegmentSet } from '../../geometry/segment-set.ts';
import { kernels } from '../../kernels/arena.ts';
import { type Joint, lineage } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import { type Humanoid, hasEnd, type Limb } from '../rig.ts';
import { isNamedCarrier } from './carriers.ts';
import { type JointTree, longestChain, subtree } from './joint-tree.ts';
import { isLeafBone } from './leaf-bones.ts';

/**
 * For each joint: where its bone ends in metres, the child that continues it or -1, and whether it is only an end
 * marker.
 */
export interface Extents {
  readonly tails: Vec3[];
  readonly next: number[];
  readonly isTip: boolean[];
}

/** A leaf only marks a tip when the mesh goes on for less than this fraction of the bone before it. */
const TIP_REACH = { named: 0.6, unnamed: 0.25 };
/** No head is shorter than this fraction of its character. */
const SHORT_HEAD = 0.05;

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
  const apart = tree.children[joint].filter((child) =>
    taken.every((other) => distance(heads[child], heads[other]) > 1e-4 * tree.size),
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

/** Turns the last bone of each chain to the centroid of the skin beyond it: a paw or a snout leaves its chain at an angle. */
function aimAtSkin(
  tree: JointTree,
  tails: readonly Vec3[],
  next: readonly number[],
  directions: Vec3[],
  points: ArrayLike<number>,
): void {
  const { heads, parents, children, hints } = tree;
  const body = indicesWhere(heads.length, (joint) => !tree.helper[joint] && !isNamedCarrier(tree, joint));
  const segments = new SegmentSet(body.map((joint) => ({ head: heads[joint], tail: tails[joint] })));
  const isLast = (joint: number): boolean =>
    children[joint].length === 0 && next[parents[joint]] === joint && !hints[joint].marksEnd;
  const offsets = heads.map(() => ORIGIN);
  for (let v = 0; v < points.length / 3; v++) {
    const point = pointAt(points, v);
    // Beyond the end of a chain, its last joint is as near as the bone before it.
    for (const joint of segments.within(1.0001 * segments.measure(point)).map((i) => body[i]))
      if (isLast(joint)) offsets[joint] = add(offsets[joint], subtract(point, heads[joint]));
  }
  for (const joint of body.filter(isLast)) directions[joint] = normalize(offsets[joint], directions[joint]);
}

/** How far the mesh goes beyond each open end, counting the points that no closed bone is nearer to. */
function measureReach(
  tree: JointTree,
  tails: readonly Vec3[],
  open: readonly number[],
  directions: readonly Vec3[],
  points: ArrayLike<number>,
  ignored: ReadonlySet<number>,
): number[] {
  const { heads, parents } = tree;
  // A root that only carries the rig runs from the ground past the belly, and would take skin from the bones there.
  const isCarrier = (joint: number): boolean =>
    tree.measuresVersion >= 2 && isNamedCarrier(tree, joint) && !open.includes(joint);
  const body = indicesWhere(heads.length, (joint) => !tree.helper[joint] && !ignored.has(joint) && !isCarrier(joint));
  const { packs, bounds } = packSegments(body.map((joint) => ({ head: heads[joint], tail: tails[joint] })));
  const isOpen = new Set(open);
  // A head is wrapped in its face bones, so an open bone also counts what is nearest to the bones that it carries.
  const claims = body.flatMap((joint) => {
    const line = lineage(parents, joint);
    return [0, 1, 2, 3].map((step) => (isOpen.has(line[step]) ? line[step] : -1));
  });
  const ends = heads.flatMap((head, joint) => [...head, ...directions[joint]]);
  const { offsets, reaches } = kernels.measureAhead(points, packs, frameOf(bounds), claims, ends, tree.size);
  return heads.map((_, joint) => quantile(reaches.subarray(offsets[joint], offsets[joint + 1]), 0.98));
}

/**
 * Finds the end of every bone. `points` is a sample of the mesh as x, y, z in metres.
 * @example findExtents(tree, joints, humanoids, twins, points, surface).tails[head];
 */
export function findExtents(
  tree: JointTree,
  joints: readonly Joint[],
  humanoids: readonly Humanoid[],
  twins: readonly number[],
  points: ArrayLike<number>,
  surface: Surface,
): Extents {
  const { heads, parents, children, hints } = tree;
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
  const open = indicesWhere(heads.length, (joint) => !tree.helper[joint] && tails[joint] === heads[joint]);
  if (axis === undefined && humanoids.length === 0 && tree.measuresVersion >= 2)
    aimAtSkin(tree, tails, next, directions, points);
  const ofBody = measureReach(tree, tails, open, directions, points, onHeads);
  const ofAll = onHeads.size > 0 ? measureReach(tree, tails, open, directions, points, new Set()) : ofBody;
  const reach = heads.map((_, joint) => (onHeads.has(joint) ? ofAll : ofBody)[joint]);
  // A head that starts between the shoulders has its skin nearer to them than to its joint, and still goes on to the crown.
  for (const { head } of tree.measuresVersion >= 2 ? humanoids : [])
    if (head !== undefined && reach[head] < SHORT_HEAD * tree.size)
      reach[head] = Math.max(reach[head], surface.bvh.cast(heads[head], directions[head])?.distance ?? 0);
  const essential = new Set(
    humanoids.flatMap((body) => [body.head, ...[...body.arms, ...body.legs].map((limb) => limb.end)]),
  );
  const isTip = heads.map(() => false);
  for (const joint of open) {
    const parent = parents[joint];
    const before = parent < 0 ? 0 : distance(heads[parent], heads[joint]);
    const mayBeTip =
      children[joint].length === 0 &&
      !essential.has(joint) &&
      !tree.certain[joint] &&
      (next[parent] === joint || hints[joint].marksEnd);
    const isAdded = tree.measuresVersion >= 2 && isLeafBone(joints, joint);
    isTip[joint] =
      mayBeTip && (isAdded || reach[joint] < before * TIP_REACH[hints[joint].marksEnd ? 'named' : 'unnamed']);
    tails[joint] = addScaled(heads[joint], directions[joint], Math.max(reach[joint], 0.002 * tree.size));
  }
  // Where the file has tails, an open end and a bone of the face end as the artist drew them, and need no marker.
  for (const joint of new Set([...open, ...onHeads])) {
    const { bind, length } = joints[joint];
    if (length === undefined) continue;
    tails[joint] = transformPoint(bind, [0, length, 0]);
    isTip[joint] &&= hints[joint].marksEnd;
  }
  // So does a bone whose leaf bone was set aside.
  for (const [leaf, { parent }] of tree.measuresVersion >= 2 ? joints.entries() : [])
    if (tree.helper[leaf] && isLeafBone(joints, leaf) && open.includes(parent) && !isTip[parent])
      tails[parent] = heads[leaf];
  // Twins end alike, so that a symmetric character gets symmetric weights.
  for (const joint of open)
    if (isTip[joint] !== isTip[twins[joint]]) isTip[joint] = isTip[twins[joint]] = hints[joint].marksEnd;
  return { tails, next, isTip };
}
