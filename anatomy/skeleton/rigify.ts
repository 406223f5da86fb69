// Rigify moves its DEF- bones by constraints, which no exported file keeps. Their hierarchy is rebuilt from their names.

import { indicesWhere, maxBy } from '../../core/numbers.ts';
import { distance, lerp, type Vec3 } from '../../core/vector.ts';
import { lineage } from '../../rig/character.ts';
import { DIGITS, FACE_ROLES, isDigit, type NameHints, type Role } from '../names.ts';
import { attach } from './attach.ts';
import type { JointTree } from './joint-tree.ts';

/**
 * Whether a name has the prefix of Rigify's deform bones.
 * @example isDeformName(readName('DEF-spine.001')); // true
 */
export const isDeformName = ({ stem }: NameHints): boolean => stem.startsWith('def ');

const CARRIER_ROLES: Partial<Record<Role, Role>> = {
  forearm: 'upper-arm',
  hand: 'forearm',
  palm: 'hand',
  thumb: 'hand',
  shin: 'thigh',
  foot: 'shin',
  toe: 'foot',
};

const baseOf = ({ stem }: NameHints): string => stem.replace(/( \d+)+$/, '');

/** `thumb.02` is 2, `thigh.001` is 1 and `thigh` is 0. A second number counts as a decimal. */
const numberOf = (hint: NameHints): number =>
  Number(hint.stem.slice(baseOf(hint).length).trim().split(' ').slice(0, 2).join('.'));

const isOnHead = ({ role, stem }: NameHints): boolean => FACE_ROLES.includes(role as Role) || /\bear\b/.test(stem);

/**
 * For each joint of a whole Rigify rig, whether it is a control: all are but the `DEF-` bones, and bones of other names that an
 * artist has hung straight from one, such as hair or a prop.
 * @example findControls(hints, parents)[eyeControl]; // true
 */
export function findControls(hints: readonly NameHints[], parents: readonly number[]): boolean[] {
  const deformNames = new Set(hints.filter(isDeformName).map(baseOf));
  const isGenerated = (hint: NameHints): boolean => hint.role === 'helper' || deformNames.has(`def ${baseOf(hint)}`);
  return hints.map((_, joint) => {
    const first = lineage(parents, joint).find((above) => isDeformName(hints[above]) || isGenerated(hints[above]));
    return first === undefined || !isDeformName(hints[first]);
  });
}

/** The parent that the names give: the segment before it in a chain, or the end of the limb bone that carries it. */
function parentByName({ hints, heads }: JointTree, joint: number, sameSide: readonly number[]): number | undefined {
  const hint = hints[joint];
  const nearest = (test: (other: NameHints) => boolean): number | undefined =>
    maxBy(
      sameSide.filter((other) => test(hints[other])),
      (other) => -distance(heads[other], heads[joint]),
    );
  const earlier = sameSide.filter(
    (other) => baseOf(hints[other]) === baseOf(hint) && numberOf(hints[other]) < numberOf(hint),
  );
  if (earlier.length > 0 && hint.role !== 'palm') return maxBy(earlier, (other) => numberOf(hints[other]));
  if (isDigit(hint.role) && hint.role !== 'thumb') {
    const place = DIGITS.indexOf(hint.role);
    return (
      nearest((other) => other.role === 'palm' && numberOf(other) === place) ?? nearest(({ role }) => role === 'hand')
    );
  }
  if (hint.role === 'upper-arm' || /front thigh/.test(hint.stem))
    return nearest(({ role, stem }) => role === 'clavicle' || /shoulder/.test(stem));
  const carrier = hint.role && CARRIER_ROLES[hint.role];
  return carrier && nearest(({ role }) => role === carrier);
}

/**
 * Gives a parent to each deform bone that has none among the deform bones, and hangs the face from the head. It changes
 * `tree.parents`, and leaves a rig alone that is not mostly `DEF-` bones.
 * @example linkDeformBones(tree); relink(tree);
 */
export function linkDeformBones(tree: JointTree, fileParents: readonly number[]): void {
  const { hints, heads, helper, parents } = tree;
  const bones = indicesWhere(hints.length, (joint) => !helper[joint] && isDeformName(hints[joint]));
  if (2 * bones.length <= helper.filter((idle) => !idle).length) return;
  const isBone = new Set(bones);
  const orphans = (): number[] => bones.filter((joint) => !isBone.has(parents[joint]) && !isOnHead(hints[joint]));
  for (const joint of orphans()) {
    const sameSide = bones.filter((other) => hints[other].side === hints[joint].side);
    attach(parents, joint, parentByName(tree, joint, sameSide));
  }

  const axial = bones.filter((joint) => !hints[joint].side && /spine|hips|chest|neck|head$/.test(baseOf(hints[joint])));
  const middleOf = (joint: number): Vec3 =>
    lerp(heads[joint], heads[axial.find((child) => parents[child] === joint) ?? joint], 0.5);
  const base =
    axial.find((joint) => hints[joint].role === 'hips') ?? axial.find((joint) => !isBone.has(parents[joint]));
  if (base === undefined) return;
  for (const joint of orphans().filter((orphan) => !lineage(parents, base).includes(orphan))) {
    const trunk = axial.filter((other) => lineage(parents, other).includes(base));
    // A neck or a head continues the trunk from its last joint, where a limb leaves it from the middle of a bone.
    const placeOf = axial.includes(joint) ? (other: number): Vec3 => heads[other] : middleOf;
    attach(
      parents,
      joint,
      maxBy(trunk, (other) => -distance(placeOf(other), heads[joint])),
    );
  }

  const head =
    axial.find((joint) => hints[joint].role === 'head') ?? maxBy(axial, (joint) => lineage(parents, joint).length);
  for (const joint of bones)
    if (isOnHead(hints[joint]) && !isBone.has(fileParents[joint])) attach(parents, joint, head);
}
