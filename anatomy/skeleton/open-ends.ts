// A bone that no child continues ends where the mesh does, or only marks the end of the bone before it.

import { indicesWhere, quantile } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import { add, addScaled, distance, normalize, ORIGIN, pointAt, subtract, type Vec3 } from '../../core/vector.ts';
import { frameOf, reachOfBounds } from '../../geometry/bounds.ts';
import { packSegments, SegmentSet } from '../../geometry/segment-set.ts';
import { kernels } from '../../kernels/arena.ts';
import { type Joint, lineage } from '../../rig/character.ts';
import type { Surface } from '../../rig/surface.ts';
import type { Humanoid } from '../rig.ts';
import { isNamedCarrier } from './carriers.ts';
import { depthAlong } from './inside.ts';
import type { JointTree } from './joint-tree.ts';
import { isLeafBone } from './leaf-bones.ts';

/** A character's surface, and a sample of it as x, y, z in metres. */
export interface Skin {
  readonly surface: Surface;
  readonly points: ArrayLike<number>;
}

/** The bones as the skeleton alone gives them. An open bone has its head for a tail. */
interface Links {
  readonly humanoids: readonly Humanoid[];
  readonly twins: readonly number[];
  /** The hair and face bones. */
  readonly onHeads: ReadonlySet<number>;
  readonly next: number[];
  readonly tails: Vec3[];
  readonly directions: Vec3[];
}

/** A leaf only marks a tip when the mesh goes on for less than this fraction of the bone before it. */
const TIP_REACH = { named: 0.6, unnamed: 0.25 };
/** A socket's joint is within this fraction of its own length from its parent's. */
const SOCKET_OFFSET = 0.1;

/**
 * Whether a joint is a jaw on a head, which runs beside that head and does not continue it.
 * @example tree.children[head].some((child) => opensHead(tree, child));
 */
export function opensHead({ hints, parents, measuresVersion }: JointTree, joint: number): boolean {
  return measuresVersion >= 2 && hints[joint].role === 'jaw' && hints[parents[joint]]?.role !== 'jaw';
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
    next[joint] < 0 &&
    !hints[joint].marksEnd &&
    ([joint, ...children[joint]].some((each) => opensHead(tree, each)) ||
      (children[joint].length === 0 && next[parents[joint]] === joint));
  const offsets = heads.map(() => ORIGIN);
  for (let v = 0; v < points.length / 3; v++) {
    const point = pointAt(points, v);
    // Beyond the end of a chain, its last joint is as near as the bone before it.
    const nearest = segments.within(1.0001 * segments.measure(point)).map((i) => body[i]);
    for (const joint of nearest.flatMap((each) => (opensHead(tree, each) ? [each, parents[each]] : [each])))
      if (joint >= 0 && isLast(joint)) offsets[joint] = add(offsets[joint], subtract(point, heads[joint]));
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

function reachesOf(
  tree: JointTree,
  { tails, directions, onHeads, twins }: Links,
  open: readonly number[],
  { points }: Skin,
): number[] {
  const ofBody = measureReach(tree, tails, open, directions, points, onHeads);
  const ofAll = onHeads.size > 0 ? measureReach(tree, tails, open, directions, points, new Set()) : ofBody;
  const reaches = tree.heads.map((_, joint) => (onHeads.has(joint) ? ofAll : ofBody)[joint]);
  // A bone that reaches twice as far as its twin has measured what it holds.
  return reaches.map((own, joint) => {
    const other = reaches[twins[joint]];
    return tree.measuresVersion >= 2 && other > 0.01 * tree.size && own > 2 * other ? other : own;
  });
}

/**
 * Writes the tails of the open bones into `links.tails`, and returns which joints are end markers. With `isUnaligned`, the
 * joints' axes say nothing of where their bones point.
 * @example const isTip = measureOpenEnds(tree, joints, links, skin, false);
 */
export function measureOpenEnds(
  tree: JointTree,
  joints: readonly Joint[],
  links: Links,
  skin: Skin,
  isUnaligned: boolean,
): boolean[] {
  const { heads, parents, children, hints, size } = tree;
  const { humanoids, twins, onHeads, next, tails, directions } = links;
  const isCurrent = tree.measuresVersion >= 2;
  const open = indicesWhere(heads.length, (joint) => !tree.helper[joint] && tails[joint] === heads[joint]);
  if (isUnaligned && humanoids.length === 0 && isCurrent) aimAtSkin(tree, tails, next, directions, skin.points);
  const reaches = reachesOf(tree, links, open, skin);
  const skulls = humanoids.map(({ head }) => head);
  const essential = new Set([
    ...skulls,
    ...humanoids.flatMap(({ arms, legs }) => [...arms, ...legs].map(({ end }) => end)),
  ]);
  // The skin round a bone that lies deep may all be nearer to other bones, as a head's is to high shoulders.
  const reachWithin = (joint: number, before: number | undefined): number => {
    // The ray needs a BVH, which a quick bind does not otherwise build, so the bounds rule out most heads first.
    const mayBeDeep =
      skulls.includes(joint) &&
      reaches[joint] < TIP_REACH.unnamed * reachOfBounds(skin.surface.bounds, heads[joint], directions[joint]);
    const length = before ?? (mayBeDeep ? depthAlong(skin.surface, heads[joint], directions[joint]) : 0);
    const least = TIP_REACH.unnamed * length;
    const isDeep = (): boolean =>
      depthAlong(skin.surface, heads[joint], directions[joint]) >= length &&
      !skin.surface.bvh.nearest(heads[joint], { far: least });
    return reaches[joint] < least && (before === undefined || isDeep()) ? length : reaches[joint];
  };
  const isTip = heads.map(() => false);
  for (const joint of open) {
    const [parent, { marksEnd, role }] = [parents[joint], hints[joint]];
    const before = parent < 0 ? 0 : distance(heads[parent], heads[joint]);
    const isLeaf = children[joint].length === 0 && !essential.has(joint) && !tree.certain[joint];
    const mayBeTip = isLeaf && (next[parent] === joint || marksEnd);
    const reach = isCurrent && !marksEnd ? reachWithin(joint, mayBeTip ? before : undefined) : reaches[joint];
    tails[joint] = addScaled(heads[joint], directions[joint], Math.max(reach, 0.002 * size));
    isTip[joint] =
      mayBeTip &&
      (reach < before * TIP_REACH[marksEnd ? 'named' : 'unnamed'] || (isCurrent && isLeafBone(joints, joint)));
    // A socket starts where a head, a hand or a foot does, and would take its skin.
    if (
      isCurrent &&
      isLeaf &&
      [undefined, hints[parent]?.role].includes(role) &&
      essential.has(parent) &&
      before < SOCKET_OFFSET * reach
    ) {
      isTip[joint] = true;
      if (next[parent] === joint) [next[parent], tails[parent]] = [-1, tails[joint]];
    }
  }
  // Where the file has tails, an open end and a bone of the face end as the artist drew them, and need no marker.
  for (const joint of new Set([...open, ...onHeads])) {
    const { bind, length } = joints[joint];
    if (length === undefined) continue;
    tails[joint] = transformPoint(bind, [0, length, 0]);
    isTip[joint] &&= hints[joint].marksEnd;
  }
  // So does a bone whose leaf bone was set aside.
  for (const [leaf, { parent }] of isCurrent ? joints.entries() : [])
    if (tree.helper[leaf] && isLeafBone(joints, leaf) && open.includes(parent) && !isTip[parent])
      tails[parent] = heads[leaf];
  // Twins end alike, so that a symmetric character gets symmetric weights.
  for (const joint of open)
    if (isTip[joint] !== isTip[twins[joint]]) isTip[joint] = isTip[twins[joint]] = hints[joint].marksEnd;
  return isTip;
}
