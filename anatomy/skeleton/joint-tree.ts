import { inputError } from '../../core/errors.ts';
import { indicesWhere, maxBy, range } from '../../core/numbers.ts';
import { axisOf, type Matrix, translationOf } from '../../core/transform.ts';
import { distance, dot, normalize, type Vec3 } from '../../core/vector.ts';
import { type Character, childrenOf, lineage, parentsFirst, worldMatrices } from '../../rig/character.ts';
import { isHelperName } from '../../rig/helper-names.ts';
import type { Surface } from '../../rig/surface.ts';
import { isDigit, type NameHints, type Role, readName } from '../names.ts';
import { boneNamed } from '../rig.ts';
import { attach } from './attach.ts';
import { isOutside } from './inside.ts';
import { findControls, isDeformName, linkDeformBones } from './rigify.ts';

/** The message for a character with no joints. */
export const NO_SKELETON =
  'It has no skeleton. Build one with "skinproof rig", or take one with "skinproof bind --skeleton FILE".';

/** The skeleton while it is being understood: the joints of the body, linked as the body links them. */
export interface JointTree {
  readonly heads: readonly Vec3[];
  readonly hints: readonly NameHints[];
  /** The role was given by the config or the file's humanoid map, not guessed. */
  readonly certain: readonly boolean[];
  /** Controls, sockets and the like. They keep their `parents`, but are left out of `children`. */
  readonly helper: readonly boolean[];
  /** For a helper that a constraint drives: the joint that it follows, and words for how. */
  readonly drivers: readonly ({ readonly source: number; readonly how: string } | undefined)[];
  readonly parents: number[];
  children: number[][];
  /** The length of the longest chain that starts at each joint, in metres. */
  reach: number[];
  /** The longest side of the character's bounds, in metres. */
  readonly size: number;
  /** The version of the rules by which it is read. */
  readonly measuresVersion: number;
}

const CONTROL_WORD = /ctrl|control/i;
/** A joint within this fraction of the character's size from its lowest point is on the ground. */
const GROUND = 0.05;

function readHints(
  character: Character,
  roles: Readonly<Record<string, Role>>,
  measuresVersion: number,
): { hints: NameHints[]; certain: boolean[] } {
  const { joints } = character;
  const mapped = joints.some((joint) => joint.humanoidName);
  const limbRoles: (Role | undefined)[] = ['upper-arm', 'forearm', 'hand', 'thigh', 'shin', 'foot', 'head'];
  const read = (names: readonly string[]): NameHints[] => names.map((name) => readName(name, measuresVersion));
  let named = read(joints.map(({ name }) => name));
  // Where most bones are named as controls and no other is named as a limb, the controls are the body.
  const controlCount = joints.filter(({ name }) => CONTROL_WORD.test(name)).length;
  if (measuresVersion >= 2 && 2 * controlCount > joints.length && !named.some(({ role }) => limbRoles.includes(role)))
    named = read(joints.map(({ name }) => name.replace(CONTROL_WORD, '')));
  const hints = joints.map((joint, index): NameHints => {
    const own = named[index];
    if (joint.humanoidName) return { ...readName(joint.humanoidName, measuresVersion), stem: own.stem };
    return mapped && limbRoles.includes(own.role) ? { ...own, role: undefined } : own;
  });
  const certain = joints.map((joint) => joint.humanoidName !== undefined);
  for (const [name, role] of Object.entries(roles)) {
    const index = boneNamed(joints, name);
    hints[index] = { ...hints[index], role };
    certain[index] = true;
  }
  return { hints, certain };
}

/** A joint with no known name is a root too, if it has no parent and stands on the ground outside the skin. */
function markRoots({ joints }: Character, hints: NameHints[], surface: Surface): void {
  joints.forEach(({ parent, bind }, index) => {
    if (parent >= 0 || hints[index].role || joints.filter((other) => other.parent === index).length < 2) return;
    const head = translationOf(bind);
    if (head[1] < surface.bounds.low[1] + GROUND * surface.size && isOutside(surface, head))
      hints[index] = { ...hints[index], role: 'root' };
  });
}

function findHelpers(
  character: Character,
  hints: readonly NameHints[],
  certain: readonly boolean[],
  size: number,
  measuresVersion: number,
): boolean[] {
  const { joints } = character;
  const parents = joints.map((joint) => joint.parent);
  const rigify = hints.some(isDeformName) && hints.some(({ stem }) => /^(org|mch) /.test(stem));
  const controls = rigify && measuresVersion >= 2 ? findControls(hints, parents) : undefined;
  const leadsToBound = new Set(joints.flatMap((joint, index) => (joint.placeholder ? [] : lineage(parents, index))));
  const deforming = indicesWhere(joints.length, (joint) => joints[joint].deforms !== false);
  const leadsToDeforming = new Set(deforming.flatMap((joint) => lineage(parents, joint)));
  const headOf = (joint: number): Vec3 => translationOf(joints[joint].bind);
  // A bone that moves no skin is still a joint of the body if it carries bones that do, and none of them stands in for it.
  const isControl = (joint: number): boolean =>
    joints[joint].deforms === false &&
    (!leadsToDeforming.has(joint) || deforming.some((other) => distance(headOf(other), headOf(joint)) < 1e-4 * size));
  const helper = joints.map((joint, index) => {
    if (hints[index].role === 'helper' || certain[index]) return hints[index].role === 'helper';
    if (controls?.[index] || isControl(index)) return true;
    // A leaf that a constraint drives is no part of the body's own skeleton, unless it is named as a twist bone.
    const isDriven = measuresVersion >= 2 && character.nodes[joint.node].constraint && !parents.includes(index);
    if (isDriven && (hints[index].role !== 'twist' || isHelperName(joint.name))) return true;
    if (rigify && /^(root|torso|tweak|hips|chest|head|neck)\b|\b(fk|tweak|parent|master)\b/.test(hints[index].stem))
      return !isDeformName(hints[index]);
    const inChain = leadsToBound.has(index) && lineage(parents, index).some((above) => !joints[above].placeholder);
    return joint.placeholder === true && !inChain;
  });
  return helper.includes(false) ? helper : joints.map(() => false);
}

function orientationMatch(a: Matrix, b: Matrix): number {
  return [0, 1, 2].reduce((total, axis) => total + dot(normalize(axisOf(a, axis)), normalize(axisOf(b, axis))), 0);
}

/** A bone parented to a control is reparented to the deform bone that coincides with that control, as Rigify's ORG- bones do. */
function linkThroughControls({ helper, parents, size, measuresVersion }: JointTree, character: Character): void {
  const { joints } = character;
  const fileParents = joints.map((joint) => joint.parent);
  const nodeWorld = worldMatrices(character.nodes);
  // A control that holds no skin may have no bind matrix, and one that is posed may have left its bone.
  const poses = [
    joints.map(({ node }) => nodeWorld[node]),
    ...(measuresVersion >= 2 ? [joints.map(({ bind }) => bind)] : []),
  ];
  const standInFor = (control: number, world: readonly Matrix[]): number | undefined => {
    const here = translationOf(world[control]);
    return maxBy(
      indicesWhere(
        joints.length,
        (other) => !helper[other] && distance(translationOf(world[other]), here) < 2e-3 * size,
      ),
      (other) => orientationMatch(world[other], world[control]),
    );
  };
  for (const orphan of range(joints.length)) {
    if (helper[orphan] || fileParents[orphan] < 0 || !helper[fileParents[orphan]]) continue;
    for (const control of lineage(fileParents, orphan).slice(1)) {
      if (!helper[control] || poses.some((world) => attach(parents, orphan, standInFor(control, world)))) break;
    }
  }
}

const PHALANX_ORDER = ['metacarpal', 'proximal', 'intermediate', 'distal', 'tip'];
const CARRIER: Partial<Record<Role, Role>> = {
  foot: 'shin',
  hand: 'forearm',
  shin: 'thigh',
  forearm: 'upper-arm',
  toe: 'foot',
};

/** Chains for joints that the file does not link: flat hands, and hands and feet that hang from their controls. */
function linkByName(
  { hints, helper, parents, heads, measuresVersion }: JointTree,
  fileParents: readonly number[],
): void {
  const body = range(hints.length).filter((index) => !helper[index]);
  const rank = (index: number): number => {
    const named = PHALANX_ORDER.findIndex((word) => hints[index].stem.includes(word));
    return named >= 0 ? named : Number(hints[index].stem.match(/\d+/)?.[0] ?? (hints[index].marksEnd ? 9 : 0));
  };
  for (const index of body) {
    const { role, side } = hints[index];
    const carrier = isDigit(role) ? 'hand' : role && CARRIER[role];
    const above: NameHints | undefined = hints[parents[index]];
    const isOnControl = measuresVersion >= 2 && helper[fileParents[index]] && above?.side !== side;
    if (!carrier || (above && above.role !== 'root' && !isOnControl)) continue;
    const kin = body.filter((other) => hints[other].side === side && !lineage(parents, other).includes(index));
    const earlier = isDigit(role) ? kin.filter((other) => hints[other].role === role && rank(other) < rank(index)) : [];
    const carriers = kin.filter((other) => hints[other].role === carrier);
    parents[index] =
      maxBy(earlier, rank) ?? maxBy(carriers, (other) => -distance(heads[other], heads[index])) ?? parents[index];
  }
}

/** A control that holds a bone of the body moves with that bone's parent, so that the bone's local rotation is its bend. */
function carryControls({ helper, parents }: JointTree, fileParents: readonly number[]): void {
  const depthOf = (joint: number): number => lineage(parents, joint).length;
  fileParents.forEach((control, joint) => {
    if (
      !helper[joint] &&
      helper[control] &&
      !helper[parents[joint]] &&
      depthOf(parents[joint]) > depthOf(parents[control])
    )
      attach(parents, control, parents[joint]);
  });
}

/**
 * Brings `children` and `reach` up to date with `parents`.
 * @example
 * attach(tree.parents, thigh, hips);
 * relink(tree);
 */
export function relink(tree: JointTree): void {
  const { parents, helper, heads } = tree;
  tree.children = childrenOf(parents).map((children) => children.filter((child) => !helper[child]));
  tree.reach = parents.map(() => 0);
  for (const index of parentsFirst(parents).reverse()) {
    for (const child of tree.children[index]) {
      tree.reach[index] = Math.max(tree.reach[index], distance(heads[index], heads[child]) + tree.reach[child]);
    }
  }
}

/**
 * The joints from `start` to the end of its longest chain.
 * @example longestChain(tree, thigh); // [thigh, shin, foot, toe]
 */
export function longestChain(
  tree: JointTree,
  start: number,
  allowed: (joint: number) => boolean = () => true,
): number[] {
  const chain: number[] = [];
  for (let at: number | undefined = start; at !== undefined; ) {
    const here: number = at;
    chain.push(here);
    at = maxBy(
      tree.children[here].filter(allowed),
      (child) => distance(tree.heads[here], tree.heads[child]) + tree.reach[child],
    );
  }
  return chain;
}

/**
 * A joint and its descendants, breadth first and without helpers.
 * @example subtree(tree, shin); // [shin, foot, toe]
 */
export function subtree(tree: JointTree, root: number): number[] {
  const members = [root];
  for (const member of members) members.push(...tree.children[member]);
  return members;
}

/**
 * Reads the joints' names, sets the controls aside and links the rest as the body does. `size` is in metres.
 * @example buildJointTree(character, surface, 1.8, {}, MEASURES_VERSION).children[hips];
 */
export function buildJointTree(
  character: Character,
  surface: Surface,
  size: number,
  roles: Readonly<Record<string, Role>>,
  measuresVersion: number,
): JointTree {
  const { joints } = character;
  if (joints.length === 0) throw inputError('not-applicable', NO_SKELETON);
  const { hints, certain } = readHints(character, roles, measuresVersion);
  if (measuresVersion >= 2) markRoots(character, hints, surface);
  const helper = findHelpers(character, hints, certain, size, measuresVersion);
  const fileParents = joints.map((joint) => joint.parent);
  const parents = fileParents.map((parent) => lineage(fileParents, parent).find((above) => !helper[above]) ?? -1);
  const tree: JointTree = {
    heads: joints.map((joint) => translationOf(joint.bind)),
    hints,
    certain,
    helper,
    drivers: joints.map(({ node }, index) => {
      const { constraint } = character.nodes[node];
      if (!constraint || !helper[index] || measuresVersion < 2) return undefined;
      return {
        source: joints.findIndex((joint) => joint.node === constraint.source),
        how: `${constraint.kind} ${constraint.weight}`,
      };
    }),
    parents,
    children: [],
    reach: [],
    size,
    measuresVersion,
  };
  linkThroughControls(tree, character);
  if (measuresVersion >= 2) linkDeformBones(tree, fileParents);
  linkByName(tree, fileParents);
  if (measuresVersion >= 2) carryControls(tree, fileParents);
  relink(tree);
  return tree;
}
