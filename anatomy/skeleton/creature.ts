// Reads a body that is no humanoid: an axial chain from the head to the tail, with paired appendages on it.

import { maxBy, range, sum } from '../../core/numbers.ts';
import {
  cross,
  degreesBetween,
  distance,
  dot,
  length,
  mean,
  normalize,
  pointAt,
  reject,
  scale,
  subtract,
  type Vec3,
} from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import type { Role } from '../names.ts';
import type { Appendage, BodyFrame, Bone, Creature } from '../rig.ts';
import { type Branch, findBranches, toAppendages } from './appendages.ts';
import { type JointTree, subtree } from './joint-tree.ts';
import { namedLeft } from './symmetry.ts';

/** A body with no limbs needs this many joints in line to count as a serpent. */
const SERPENT_JOINTS = 5;

/** The joints from `from` to `to`, through their common ancestor. */
function pathBetween({ parents }: JointTree, from: number, to: number): number[] {
  const [up, down] = [lineage(parents, from), lineage(parents, to)];
  const apex = up.findIndex((joint) => down.includes(joint));
  return [...up.slice(0, apex + 1), ...down.slice(0, down.indexOf(up[apex])).reverse()];
}

const pathLength = ({ heads }: JointTree, path: readonly number[]): number =>
  sum(path.slice(1).map((joint, i) => distance(heads[joint], heads[path[i]])));

/** The two ends of the longest path among some joints: the tree's diameter. */
function farthestPair(tree: JointTree, joints: readonly number[]): [number, number] {
  const farthestFrom = (start: number): number =>
    maxBy(joints, (joint) => pathLength(tree, pathBetween(tree, start, joint))) as number;
  const first = farthestFrom(joints[0]);
  return [first, farthestFrom(first)];
}

/** How much more mesh there is at the positive end of an axis than at the other, from -1 to 1: a head outweighs a tail. */
function bulkAhead(points: ArrayLike<number>, axis: Vec3, up: Vec3): number {
  const cloud = range(points.length / 3).map((v) => pointAt(points, v));
  const along = cloud.map((point) => dot(point, axis));
  const [low, high] = [maxBy(along, (value) => -value) ?? 0, maxBy(along, (value) => value) ?? 0];
  const across = cross(up, axis);
  const [ahead, behind] = [high, low].map((end) => {
    const slab = cloud.filter((_, v) => Math.abs(along[v] - end) < 0.12 * (high - low));
    const centre = mean(slab);
    return sum(slab.map((point) => Math.abs(dot(subtract(point, centre), across))));
  });
  return (ahead - behind) / (ahead + behind || 1);
}

/** Which way along `axis` the creature faces, as 1 or -1: by names, then by its forelimbs, then by its bulk. */
function facingAlong(
  tree: JointTree,
  body: readonly number[],
  branches: readonly Branch[],
  axis: Vec3,
  up: Vec3,
  points: ArrayLike<number>,
): number {
  const { heads, hints } = tree;
  const ahead = (these: readonly number[], those: readonly number[]): number => {
    if (these.length === 0 || those.length === 0) return 0;
    const [a, b] = [these, those].map((joints) => mean(joints.map((joint) => heads[joint])));
    const gap = dot(subtract(a, b), axis);
    return Math.abs(gap) > 0.05 * tree.size ? Math.sign(gap) : 0;
  };
  const named = (role: Role): number[] => body.filter((joint) => hints[joint].role === role);
  const rootsOf = (...kinds: Branch['kind'][]): number[] =>
    branches.filter(({ kind }) => kinds.includes(kind)).map(({ chain }) => chain[0]);
  return (
    ahead(named('head'), body) ||
    ahead(body, named('tail')) ||
    Math.sign(dot(cross(namedLeft(tree), up), axis)) ||
    ahead(rootsOf('arm', 'wing'), rootsOf('leg')) ||
    // glTF characters face +Z, which decides where both ends are alike.
    Math.sign(bulkAhead(points, axis, up) + 0.2 * axis[2]) ||
    1
  );
}

/** The named head; else the first fork beyond the shoulders, where ears and a jaw leave; else the last bone. */
function findHead(tree: JointTree, bones: readonly Bone[], beyond: readonly number[]): number | undefined {
  const solid = beyond.filter((joint) => bones[joint].role !== 'tip');
  return (
    solid.find((joint) => tree.hints[joint].role === 'head') ??
    solid.slice(-3).find((joint) => tree.children[joint].length > 1) ??
    solid.at(-1)
  );
}

/** Cuts the axial path, which runs from the tail's tip to the nose, into tail, spine, neck and head. */
function divideAxis(
  tree: JointTree,
  bones: readonly Bone[],
  path: readonly number[],
  appendages: readonly Appendage[],
): Omit<Creature, 'appendages'> {
  const { heads, hints, parents } = tree;
  const apex = path.findIndex((joint) => !path.includes(parents[joint]));
  const limbRoots = appendages.filter(({ kind }) => kind !== 'fin').map(({ girdle, joints }) => girdle[0] ?? joints[0]);
  // A limb belongs where it is parented, and also where it is: some rigs hang all four legs from one bone.
  const stations = limbRoots.flatMap((root) => [
    path.indexOf(lineage(parents, root).find((above) => path.includes(above)) ?? path[apex]),
    maxBy(path.keys(), (i) => -distance(heads[path[i]], heads[root])) as number,
  ]);
  const firstNamed = (...roles: Role[]): number | undefined =>
    [...path.keys()].find((i) => roles.includes(hints[path[i]].role as Role));
  const shoulders = Math.min(Math.max(apex, ...stations), path.length - 2);
  const byShape = limbRoots.length > 0 ? shoulders + 1 : path.length - 3;
  const neckStart = Math.min(firstNamed('neck') ?? byShape, firstNamed('head') ?? Infinity);
  const head = findHead(tree, bones, path.slice(Math.max(0, neckStart)));
  const headAt = head === undefined ? path.length : path.indexOf(head);
  const spineEnd = limbRoots.length > 0 || firstNamed('neck') !== undefined ? neckStart : headAt;
  const namedTail = path.findLastIndex((joint) => hints[joint].role === 'tail');
  const rump = limbRoots.length > 0 ? Math.min(apex, ...stations) : Math.floor(path.length / 3);
  const tailEnd = Math.min(namedTail >= 0 ? namedTail + 1 : rump, spineEnd);
  const part = (from: number, to: number): number[] =>
    path.slice(from, to).filter((joint) => joint !== path[apex] && bones[joint].role !== 'tip');
  return {
    root: path[apex],
    tail: part(0, tailEnd).reverse(),
    spine: part(tailEnd, spineEnd),
    neck: part(spineEnd, headAt),
    head,
  };
}

function isSerpentine(tree: JointTree, body: readonly number[], path: readonly number[], up: Vec3): boolean {
  const { heads, parents, reach } = tree;
  const span = subtract(heads[path[0]], heads[path[path.length - 1]]);
  const sideBranches = body.filter((joint) => !path.includes(joint) && path.includes(parents[joint]));
  const longest = Math.max(
    0,
    ...sideBranches.map((joint) => reach[joint] + distance(heads[joint], heads[parents[joint]])),
  );
  return (
    path.length >= SERPENT_JOINTS &&
    longest < 0.45 * pathLength(tree, path) &&
    length(reject(span, up)) > Math.abs(dot(span, up))
  );
}

/** In mid-stride the legs of a pair are no mirror images, and skew the frame. The line from the hips to the shoulders does not. */
function alongTrunk({ heads }: JointTree, appendages: readonly Appendage[], frame: BodyFrame): BodyFrame {
  const [hips, shoulders] = (['hindleg', 'foreleg'] as const).map((wanted) =>
    appendages.filter(({ kind }) => kind === wanted).map(({ joints }) => heads[joints[0]]),
  );
  if (hips.length !== 2 || shoulders.length !== 2) return frame;
  const up: Vec3 = degreesBetween(frame.up, [0, 1, 0]) < 20 ? [0, 1, 0] : frame.up;
  const forward = normalize(reject(subtract(mean(shoulders), mean(hips)), up), frame.forward);
  const left = scale(cross(up, forward), Math.sign(dot(frame.left, cross(frame.up, frame.forward))));
  return degreesBetween(left, frame.left) < 1 ? frame : { up, forward, left, centre: mean([...hips, ...shoulders]) };
}

/**
 * The creature that the largest tree of a skeleton makes, and the way that it faces. It is taken to stand on level ground,
 * along `level.up`. `bones` are the bones as read with no body plan, and `points` a sample of the mesh as x, y, z in metres.
 * @example findCreature(tree, bones, level, points)?.creature.tail;
 */
export function findCreature(
  tree: JointTree,
  bones: readonly Bone[],
  level: BodyFrame,
  points: ArrayLike<number>,
): { creature: Creature; frame: BodyFrame } | undefined {
  const { heads, hints } = tree;
  const { up } = level;
  const trees = bones
    .filter(({ parent, role }) => parent < 0 && role !== 'helper')
    .map(({ index }) => subtree(tree, index));
  const body = (maxBy(trees, (members) => members.length) ?? []).filter((joint) => bones[joint].role !== 'root');
  const central = body.filter(
    (joint) =>
      hints[joint].role !== 'hair' && lineage(tree.parents, joint).every((above) => bones[above].twin === above),
  );
  if (central.length < 2) return undefined;
  const cloud = points.length > 0 ? range(points.length / 3).map((v) => pointAt(points, v)) : body.map((i) => heads[i]);
  const ground = dot(maxBy(cloud, (point) => -dot(point, up)) as Vec3, up);
  const branches = findBranches(tree, bones, body, level, ground);
  const hasLimbs = branches.some(({ kind }) => kind !== 'fin');

  const ends = hasLimbs ? undefined : farthestPair(tree, central);
  const axis =
    ends && branches.length === 0
      ? normalize(reject(subtract(heads[ends[0]], heads[ends[1]]), up), level.forward)
      : level.forward;
  const forward = scale(axis, facingAlong(tree, body, branches, axis, up, points));
  const isMirrored = dot(namedLeft(tree), cross(up, forward)) < 0;
  const frame = { up, forward, left: scale(cross(up, forward), isMirrored ? -1 : 1), centre: level.centre };

  const ahead = (joint: number): number => dot(heads[joint], forward);
  const height = (joint: number): number => dot(heads[joint], up);
  const below = (role: Role): number[] | undefined => {
    const members = central.filter((joint) => lineage(tree.parents, joint).some((above) => hints[above].role === role));
    return members.length > 0 ? members : undefined;
  };
  const [rear, front] = ends?.sort((a, b) => ahead(a) - ahead(b)) ?? [
    maxBy(below('tail') ?? central, (joint) => -ahead(joint) - 0.3 * height(joint)) as number,
    maxBy(below('head') ?? central, (joint) => ahead(joint) + 0.7 * height(joint)) as number,
  ];
  const head = below('head');
  const path = pathBetween(tree, rear, !head || head.includes(front) ? front : head[head.length - 1]);
  if (path.length < 2 || (!hasLimbs && !isSerpentine(tree, body, path, up))) return undefined;

  const legs = branches.filter(({ kind }) => kind === 'leg');
  const hindmost = maxBy(legs, ({ chain }) => -ahead(chain[chain.length - 1]));
  const appendages = branches.flatMap((branch) => {
    const kind = branch.kind !== 'leg' ? branch.kind : branch === hindmost ? 'hindleg' : 'foreleg';
    return toAppendages(tree, bones, frame, branch, kind);
  });
  return {
    creature: { ...divideAxis(tree, bones, path, appendages), appendages },
    frame: alongTrunk(tree, appendages, frame),
  };
}
