// The paired chains that leave a creature's trunk: which are legs, arms, wings or fins, and where their main joints are.

import { maxBy, sum } from '../../core/numbers.ts';
import { distance, dot, subtract, type Vec3 } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import type { Role, Side } from '../names.ts';
import type { Appendage, BodyFrame, Bone } from '../rig.ts';
import { type JointTree, longestChain, subtree } from './joint-tree.ts';
import { withoutTwists } from './limbs.ts';

/** A branch of the trunk that has a mirror image. */
export interface Branch {
  /** From its root to the bone that reaches farthest. */
  readonly chain: readonly number[];
  /** The sum of its bones' lengths, in metres. */
  readonly length: number;
  readonly kind: 'leg' | 'arm' | 'wing' | 'fin';
}

/** A leg ends within this fraction of its own height from the ground. */
const GROUND_CLEARANCE = 0.25;
/** A bone that starts nearer to the midline than this fraction of where it ends is a shoulder or hip bone. */
const GIRDLE_OFFSET = 0.65;

function chainFrom(tree: JointTree, bones: readonly Bone[], root: number): number[] {
  const members = subtree(tree, root).filter((joint) => joint === root || bones[joint].role !== 'tip');
  const farthest = maxBy(members, (joint) => distance(bones[joint].tail, bones[root].head)) as number;
  // A foot that points forward ends nearer to the hip than its ankle is, and still belongs to the leg.
  const isFoot = (joint: number): boolean => members.includes(joint) && tree.hints[joint].role !== 'wing';
  const last = longestChain(tree, farthest, isFoot).at(-1) as number;
  const line = lineage(tree.parents, last);
  return line.slice(0, line.indexOf(root) + 1).reverse();
}

/**
 * One branch of each pair of limbs. `ground` is the height of the lowest point of the mesh along `frame.up`, in metres.
 * @example findBranches(tree, bones, body, frame, 0).filter(({ kind }) => kind === 'leg').length; // 2 for a dog
 */
export function findBranches(
  tree: JointTree,
  bones: readonly Bone[],
  body: readonly number[],
  frame: BodyFrame,
  ground: number,
): Branch[] {
  const { heads, hints, parents } = tree;
  // Ears may hang beside the head, from the last bone of the neck. So may clavicles, but from its lower end.
  const isOnHead = (joint: number): boolean =>
    lineage(parents, joint).some((above) => hints[above].role === 'head') ||
    tree.children[parents[joint]].some(
      (head) =>
        hints[head].role === 'head' &&
        hints[parents[joint]].role === 'neck' &&
        distance(heads[joint], heads[head]) < distance(heads[joint], heads[parents[joint]]),
    );
  const height = (point: Vec3): number => dot(point, frame.up) - ground;
  const chains = body
    .filter((joint) => bones[joint].twin > joint && bones[parents[joint]]?.twin === parents[joint])
    .filter((joint) => !isOnHead(joint))
    .map((root) => chainFrom(tree, bones, root));
  const lengthOf = (chain: number[]): number => sum(chain.map((i) => distance(bones[i].head, bones[i].tail)));
  const named = (chain: number[], ...roles: Role[]): boolean =>
    chain.some((joint) => roles.includes(hints[joint].role as Role));
  const tipOf = (chain: number[]): Vec3 => bones[chain[chain.length - 1]].tail;
  const topOf = (chain: number[]): number => Math.max(...chain.map((joint) => height(bones[joint].head)));
  const unnamed = chains.filter((chain) => !named(chain, 'wing', 'fin', 'hair', 'tail'));

  const stands = (chain: number[]): boolean => height(tipOf(chain)) < GROUND_CLEARANCE * topOf(chain);
  // In mid-stride only one leg of a pair is on the ground.
  let legs = unnamed.filter((chain) => stands(chain) || stands(chain.map((joint) => bones[joint].twin)));
  // Two legs stand under the body. A single pair that spreads farther than it drops is a pair of fins or wings.
  const spreads = (chain: number[]): boolean =>
    Math.abs(dot(subtract(tipOf(chain), bones[chain[0]].head), frame.left)) > topOf(chain) - height(tipOf(chain));
  if (legs.length === 1 && (spreads(legs[0]) || legs[0].length < 2)) legs = [];
  if (legs.length === 0) legs = unnamed.filter((chain) => named(chain, 'thigh', 'shin', 'foot'));

  const legLength = Math.max(0, ...legs.map(lengthOf));
  const kindOf = (chain: number[]): Branch['kind'] | undefined => {
    if (legs.includes(chain)) return 'leg';
    if (named(chain, 'wing')) return 'wing';
    if (named(chain, 'fin')) return 'fin';
    if (!unnamed.includes(chain)) return undefined;
    if (legs.length === 0) return 'fin';
    if (chain.length < 2) return undefined;
    // Only an upright body, whose shoulders are over its hips, has arms that are longer than its legs.
    const trunk = subtract(bones[chain[0]].head, bones[legs[0][0]].head);
    const isUpright = dot(trunk, frame.up) > Math.abs(dot(trunk, frame.forward));
    if (lengthOf(chain) > (isUpright ? 2 : 1.1) * legLength && !named(chain, 'hand')) return 'wing';
    return legs.length === 1 && (chain.length > 2 || named(chain, 'upper-arm', 'forearm', 'hand')) ? 'arm' : undefined;
  };
  return chains.flatMap((chain) => {
    const kind = kindOf(chain);
    return kind ? [{ chain, length: lengthOf(chain), kind }] : [];
  });
}

/** How many bones at the start of a chain belong to the shoulder or pelvic girdle. */
function girdleLength(tree: JointTree, bones: readonly Bone[], frame: BodyFrame, branch: Branch): number {
  const { chain, kind } = branch;
  const offset = (point: Vec3): number => Math.abs(dot(subtract(point, frame.centre), frame.left));
  const isFlat = kind === 'wing' || kind === 'fin';
  const isGirdle = (joint: number): boolean => {
    const { role } = tree.hints[joint];
    const { head, tail } = bones[joint];
    const startsOnMidline = offset(head) < 0.15 * offset(tail);
    if ((role === 'thigh' || role === 'upper-arm') && !startsOnMidline) return false;
    if (role === 'clavicle' || role === 'hips') return true;
    if (isFlat) return offset(head) < 0.04 * branch.length;
    // A thigh that sprawls runs across the body too, but is about as long as its shin.
    const [span, next] = [distance(head, tail), bones[chain[chain.indexOf(joint) + 1]]];
    if (offset(tail) - offset(head) > 0.9 * span && span < 0.5 * distance(next.head, next.tail)) return true;
    return offset(head) < (kind === 'arm' ? 0.4 : GIRDLE_OFFSET) * offset(tail);
  };
  let count = 0;
  while (count < chain.length - (isFlat ? 1 : 3) && isGirdle(chain[count])) count++;
  return count;
}

/**
 * The left and the right appendage of a branch.
 * @example const [left, right] = toAppendages(tree, bones, frame, branch, 'hindleg');
 */
export function toAppendages(
  tree: JointTree,
  bones: readonly Bone[],
  frame: BodyFrame,
  branch: Branch,
  kind: Appendage['kind'],
): Appendage[] {
  const { chain } = branch;
  const start = girdleLength(tree, bones, frame, branch);
  const limb = chain.slice(start);
  const joints = kind === 'wing' || kind === 'fin' ? limb : withoutTwists(tree, limb);
  const isLeft = dot(subtract(bones[chain[chain.length - 1]].tail, frame.centre), frame.left) > 0;
  const mirrored = (members: number[]): number[] =>
    members.filter((joint) => bones[joint].twin !== joint).map((joint) => bones[joint].twin);
  const own = { girdle: chain.slice(0, start), joints };
  const twin = { girdle: mirrored(own.girdle), joints: mirrored(joints) };
  const sides: Side[] = ['left', 'right'];
  return (isLeft ? [own, twin] : [twin, own])
    .map((members, i) => ({ kind, side: sides[i], ...members }))
    .filter((appendage) => appendage.joints.length > 0);
}
