import { distance, distanceToSegment, parameterAlong } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import { FACE_ROLES, type Role, type Side } from '../names.ts';
import type { Hand, Humanoid, Limb } from '../rig.ts';
import { hasEnd } from '../rig.ts';
import { type JointTree, subtree } from './joint-tree.ts';
import { ARM_ROLES, LEG_ROLES } from './limbs.ts';

/** What is known of each joint, by its index. */
export interface Labels {
  readonly roles: (Role | undefined)[];
  readonly sides: (Side | undefined)[];
  /** The limb bone that each twist bone belongs to. */
  readonly mains: number[];
}

/** Twist bones lie in the chain between two main joints, or hang from the first of them along its length. */
function labelTwists(tree: JointTree, labels: Labels, main: number, end: number): void {
  const { heads, hints } = tree;
  const line = lineage(tree.parents, end);
  const inChain = line.slice(1, line.indexOf(main));
  const beside = [main, ...inChain].flatMap((joint) => tree.children[joint]).filter((child) => !line.includes(child));
  const liesAlong = (joint: number): boolean =>
    distanceToSegment(heads[joint], heads[main], heads[end]) < 0.06 * distance(heads[main], heads[end]) &&
    parameterAlong(heads[joint], heads[main], heads[end]) < 0.95;
  const isTwist = (joint: number): boolean =>
    hints[joint].role === 'twist' || (hints[joint].role !== 'other' && subtree(tree, joint).every(liesAlong));
  for (const joint of [...inChain, ...beside.filter(isTwist).flatMap((root) => subtree(tree, root))]) {
    labels.roles[joint] = 'twist';
    labels.mains[joint] = main;
  }
}

function labelLimb(tree: JointTree, labels: Labels, limb: Limb, roles: readonly Role[]): void {
  for (const joint of subtree(tree, limb.girdle ?? limb.upper)) labels.sides[joint] = limb.side;
  [labels.roles[limb.end], labels.roles[limb.lower], labels.roles[limb.upper]] = roles.toReversed();
  labelTwists(tree, labels, limb.upper, limb.lower);
  labelTwists(tree, labels, limb.lower, limb.end);
}

function labelHumanoid(tree: JointTree, labels: Labels, body: Humanoid): void {
  const { roles } = labels;
  for (const joint of body.head === undefined ? [] : subtree(tree, body.head)) {
    const named = lineage(tree.parents, joint)
      .map((above) => tree.hints[above].role)
      .find((role) => role === 'hair' || FACE_ROLES.includes(role as Role));
    roles[joint] = named === 'hair' || tree.hints[joint].role === named ? named : named && 'face';
  }
  roles[body.hips] = 'hips';
  for (const joint of body.spine) roles[joint] = joint === body.spine.at(-1) ? 'chest' : 'spine';
  for (const joint of body.neck) roles[joint] = 'neck';
  if (body.head !== undefined) roles[body.head] = 'head';
  for (const arm of body.arms) {
    if (arm.girdle !== undefined) roles[arm.girdle] = 'clavicle';
    for (const joint of hasEnd(arm) ? subtree(tree, arm.end) : []) roles[joint] = 'palm';
    labelLimb(tree, labels, arm, ARM_ROLES);
  }
  for (const leg of body.legs) {
    if (leg.girdle !== undefined) roles[leg.girdle] = 'hips';
    for (const joint of hasEnd(leg) ? subtree(tree, leg.end) : []) roles[joint] = 'toe';
    labelLimb(tree, labels, leg, LEG_ROLES);
  }
}

/**
 * Roles and sides from the anatomy that was found. Other joints keep what their names say, where that cannot mislead.
 * @example labelJoints(tree, humanoids, hands).roles[humanoids[0].hips]; // 'hips'
 */
export function labelJoints(tree: JointTree, humanoids: readonly Humanoid[], hands: readonly Hand[]): Labels {
  const labels: Labels = {
    roles: [],
    sides: tree.hints.map((hint) => hint.side),
    mains: tree.hints.map((_, joint) => joint),
  };
  for (const humanoid of humanoids) labelHumanoid(tree, labels, humanoid);
  for (const hand of hands) {
    for (const joint of subtree(tree, hand.wrist)) [labels.roles[joint], labels.sides[joint]] = ['palm', hand.side];
    labels.roles[hand.wrist] = 'hand';
    for (const digit of hand.digits) for (const joint of digit.bones) labels.roles[joint] = digit.name;
  }
  const harmless: Role[] = [...FACE_ROLES, 'hair', 'tail', 'root'];
  const animal: Role[] =
    humanoids.length === 0 ? ['head', 'neck', 'hips', ...ARM_ROLES, ...LEG_ROLES, 'toe', 'clavicle'] : [];
  tree.hints.forEach(({ role }, joint) => {
    if (role && (tree.certain[joint] || harmless.includes(role) || animal.includes(role))) labels.roles[joint] ??= role;
  });
  return labels;
}
