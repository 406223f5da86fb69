import { maxBy, range } from '../../core/numbers.ts';
import type { Vec3 } from '../../core/vector.ts';
import {
  add,
  addScaled,
  distance,
  dot,
  length,
  lerp,
  mean,
  normalize,
  ORIGIN,
  scale,
  subtract,
} from '../../core/vector.ts';
import { type JointTree, longestChain, subtree } from './joint-tree.ts';

/** A plane by its unit normal and a point on it, in metres. */
export interface Plane {
  readonly normal: Vec3;
  readonly centre: Vec3;
}

/**
 * The mirror image of a point.
 * @example reflect([1, 2, 3], { normal: [1, 0, 0], centre: [0, 0, 0] }); // [-1, 2, 3]
 */
export function reflect(point: Vec3, { normal, centre }: Plane): Vec3 {
  return addScaled(point, normal, -2 * dot(subtract(point, centre), normal));
}

/**
 * Sibling branches that are built alike, as the two arms are in any pose. The longest come first.
 * @example const [[thigh, otherThigh]] = findBranchPairs(tree);
 */
export function findBranchPairs(tree: JointTree): [number, number][] {
  const { heads, reach, parents } = tree;
  const roots = range(parents.length).filter((joint) => parents[joint] < 0 && !tree.helper[joint]);
  const pairs: [number, number][] = [];
  for (const siblings of [roots, ...tree.children]) {
    const branches = siblings.filter((joint) => reach[joint] > 0.02 * tree.size).slice(0, 64);
    const chains = new Map(branches.map((joint) => [joint, longestChain(tree, joint)]));
    for (const a of branches) {
      for (const b of branches) {
        if (a >= b || Math.abs(reach[a] - reach[b]) > 0.4 * reach[a]) continue;
        const [first, second] = [chains.get(a), chains.get(b)] as number[][];
        const stem = parents[a] < 0 ? 0 : distance(heads[a], heads[parents[a]]) - distance(heads[b], heads[parents[a]]);
        // Only the first bones are compared, because one hand may hold a prop.
        const step = (chain: number[], i: number): number =>
          i + 1 < chain.length ? distance(heads[chain[i]], heads[chain[i + 1]]) : 0;
        const compared = range(
          tree.measuresVersion < 2 ? 3 : Math.min(3, Math.max(2, Math.min(first.length, second.length) - 1)),
        );
        const alike = [stem, ...compared.map((i) => step(first, i) - step(second, i))].every(
          (gap) => Math.abs(gap) < 0.05 * reach[a],
        );
        if (alike && distance(heads[first[1]], heads[second[1]]) > 0.05 * reach[a]) pairs.push([a, b]);
      }
    }
  }
  // A spine may be built like a leg, but the other leg is more so.
  const mismatch = ([a, b]: readonly number[]): number => Math.abs(reach[a] - reach[b]) / reach[a];
  const least = heads.map(() => Infinity);
  for (const pair of pairs) for (const joint of pair) least[joint] = Math.min(least[joint], mismatch(pair));
  return pairs
    .filter((pair) => tree.measuresVersion < 2 || pair.every((joint) => mismatch(pair) < least[joint] + 0.02))
    .sort(([a], [b]) => reach[b] - reach[a]);
}

function mirrorScore(tree: JointTree, joints: readonly number[], plane: Plane): number {
  const near = 0.02 * tree.size;
  return joints.filter((joint) => {
    const image = reflect(tree.heads[joint], plane);
    return joints.some((other) => distance(tree.heads[other], image) < near);
  }).length;
}

/**
 * The plane across which most joints have a mirror image, or nothing if no branches pair up. Its sign means nothing.
 * @example findPlane(tree)?.normal; // [1, 0, 0] or [-1, 0, 0]
 */
export function findPlane(tree: JointTree): Plane | undefined {
  const joints = range(tree.heads.length)
    .filter((joint) => !tree.helper[joint])
    .slice(0, 400);
  const planes = findBranchPairs(tree)
    .slice(0, 8)
    .map(([a, b]): Plane => {
      const [first, second] = [a, b].map((root) =>
        mean(
          longestChain(tree, root)
            .slice(0, 2)
            .map((joint) => tree.heads[joint]),
        ),
      );
      return { normal: normalize(subtract(first, second)), centre: lerp(first, second, 0.5) };
    });
  const plane = maxBy(planes, (candidate) => mirrorScore(tree, joints, candidate));
  return plane && mirrorScore(tree, joints, plane) > 0.4 * joints.length ? plane : undefined;
}

/**
 * The vector from the bones named right to those named left, in metres. Zero where either side has none.
 * @example normalize(namedLeft(tree), [1, 0, 0]);
 */
export function namedLeft(tree: JointTree, joints: readonly number[] = range(tree.heads.length)): Vec3 {
  const [left, right] = (['left', 'right'] as const).map((side) =>
    joints.filter((joint) => !tree.helper[joint] && tree.hints[joint].side === side),
  );
  if (left.length === 0 || right.length === 0) return ORIGIN;
  return add(mean(left.map((joint) => tree.heads[joint])), scale(mean(right.map((joint) => tree.heads[joint])), -1));
}

/**
 * Each joint's mirror image: by name where one matches, else by place among the children of its parent's image.
 * @example findTwins(tree, findPlane(tree))[leftHand]; // rightHand
 */
export function findTwins(tree: JointTree, plane: Plane | undefined): number[] {
  const { heads, hints, parents } = tree;
  const twins = range(heads.length);
  const body = twins.filter((joint) => !tree.helper[joint]);
  const named = new Map(body.map((joint) => [`${hints[joint].side} ${hints[joint].stem}`, joint]));
  for (const joint of body) {
    const other = named.get(`right ${hints[joint].stem}`);
    if (hints[joint].side === 'left' && other !== undefined && twins[other] === other)
      [twins[joint], twins[other]] = [other, joint];
  }
  if (!plane) return twins;
  const roots = body.filter((joint) => parents[joint] < 0);
  const places = heads.map((head, joint) => mean([head, ...tree.children[joint].map((child) => heads[child])]));
  const place = (joint: number): Vec3 => places[joint];
  for (const joint of roots.flatMap((root) => subtree(tree, root))) {
    if (twins[joint] !== joint) continue;
    const image = reflect(place(joint), plane);
    const pool = parents[joint] < 0 ? roots : tree.children[twins[parents[joint]]];
    const other = maxBy(
      pool.filter((member) => twins[member] === member),
      (member) => -distance(place(member), image),
    );
    if (other === undefined || other === joint) continue;
    const inPairedLimb = parents[joint] >= 0 && twins[parents[joint]] !== parents[joint];
    const allowed = inPairedLimb ? Infinity : 0.4 * length(subtract(image, place(joint)));
    if (distance(place(other), image) < allowed) [twins[joint], twins[other]] = [other, joint];
  }
  for (const [joint, driver] of tree.drivers.entries()) {
    const other = driver
      ? tree.drivers.findIndex((each) => each?.how === driver.how && each.source === twins[driver.source])
      : -1;
    if (other > joint && twins[other] === other && tree.drivers[other]?.source !== driver?.source)
      [twins[joint], twins[other]] = [other, joint];
  }
  return twins;
}
