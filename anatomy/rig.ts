import { unknownName } from '../core/choices.ts';
import type { Vec3 } from '../core/vector.ts';
import { lineage, parentsFirst } from '../rig/character.ts';
import type { Constraints } from '../rig/constraints.ts';
import type { DigitName, Role, Side } from './names.ts';
import { isDigit } from './names.ts';
import type { BodyPlanName } from './plans/registry.ts';

/** A joint with what follows from it. Bones and joints share their indices. */
export interface Bone {
  readonly index: number;
  readonly name: string;
  readonly head: Vec3;
  readonly tail: Vec3;
  /** The bone that carries it in the body, which need not be its parent in the file; -1 for none. */
  readonly parent: number;
  /** The child that continues it, or -1. */
  readonly next: number;
  readonly deforms: boolean;
  readonly role: Role;
  readonly side: Side | undefined;
  /** Its mirror image: itself for a bone on the centre line or with no partner. */
  readonly twin: number;
  /** For a twist bone, the limb bone whose twist it shares; for any other, itself. */
  readonly main: number;
}

/** Unit directions of the body. A mirrored character's are left-handed. */
export interface BodyFrame {
  readonly left: Vec3;
  readonly up: Vec3;
  readonly forward: Vec3;
  /** A point on the plane of symmetry. */
  readonly centre: Vec3;
}

/** An arm or a leg. */
export interface Limb {
  readonly side: Side;
  /** The clavicle or hip bone, if there is one. */
  readonly girdle: number | undefined;
  readonly upper: number;
  readonly lower: number;
  /** The hand or foot, or `lower` again in a limb that has no such bone. */
  readonly end: number;
}

/**
 * Whether a limb has a hand or foot bone.
 * @example if (hasEnd(arm)) builder.turnAbout(arm.end, axis, 30);
 */
export function hasEnd({ lower, end }: Limb): boolean {
  return end !== lower;
}

/**
 * Where a limb's second bone ends, in metres: at the wrist or ankle, if there is one.
 * @example const forearm = direction(rig.bones[arm.lower].head, endOfLimb(rig, arm));
 */
export function endOfLimb({ bones }: Rig, limb: Limb): Vec3 {
  return hasEnd(limb) ? bones[limb.end].head : bones[limb.lower].tail;
}

/** A finger or a thumb. */
export interface Digit {
  readonly name: DigitName;
  /** From the knuckle outward; the thumb's start with its metacarpal. */
  readonly bones: readonly number[];
  readonly metacarpal: number | undefined;
}

/** A wrist with its digits. */
export interface Hand {
  readonly side: Side;
  readonly wrist: number;
  /** From the thumb to the little finger. */
  readonly digits: readonly Digit[];
  /** Unit directions: toward the fingertips, toward the thumb, and out of the palm. */
  readonly along: Vec3;
  readonly thumbward: Vec3;
  readonly palm: Vec3;
}

/** An upright body with arms and legs, as indices of bones. */
export interface Humanoid {
  readonly hips: number;
  /** From above the hips to the chest. */
  readonly spine: readonly number[];
  readonly neck: readonly number[];
  readonly head: number | undefined;
  readonly arms: readonly Limb[];
  readonly legs: readonly Limb[];
  readonly frame: BodyFrame;
}

/** A leg, arm, wing or fin of a creature. */
export interface Appendage {
  readonly kind: 'foreleg' | 'hindleg' | 'arm' | 'wing' | 'fin';
  readonly side: Side;
  /** The shoulder or hip bones between the trunk and the limb, from the trunk outward. */
  readonly girdle: readonly number[];
  /** From the shoulder or hip joint to the last bone, without twist bones. */
  readonly joints: readonly number[];
}

/** An animal's body: an axial chain with paired appendages. */
export interface Creature {
  /** The axial bone that carries the others. It is in none of the lists. */
  readonly root: number;
  /** `spine` and `neck` run toward the head, and `tail` toward its tip. */
  readonly spine: readonly number[];
  readonly neck: readonly number[];
  readonly tail: readonly number[];
  readonly head: number | undefined;
  readonly appendages: readonly Appendage[];
}

/** A bone that closes an eye by turning about `pivot`, the centre of the eyeball in metres. */
export interface Eyelid {
  readonly bone: number;
  readonly isUpper: boolean;
  readonly pivot: Vec3;
}

/** The moving parts of one head. */
export interface Face {
  readonly frame: BodyFrame;
  /** The jaw and the bones that must follow it but are not its children, with a point on its hinge in metres. */
  readonly jaw: { readonly bones: readonly number[]; readonly pivot: Vec3 } | undefined;
  readonly eyes: readonly number[];
  readonly lids: readonly Eyelid[];
}

/** What a skeleton means, found from its joints, their names and the shape of the mesh, never from its weights. */
export interface Rig {
  readonly bones: readonly Bone[];
  readonly frame: BodyFrame;
  /** One for each upright two-legged body in the file. */
  readonly humanoids: readonly Humanoid[];
  readonly hands: readonly Hand[];
  /** The body plan, which gives the default poses and the joint ranges. */
  readonly plan: BodyPlanName;
  /** The body of a rig whose plan is an animal's. */
  readonly creature: Creature | undefined;
  readonly faces: readonly Face[];
  /** The node constraints that run in every pose. */
  readonly constraints?: Constraints | undefined;
  /** The longest side of the character's bounds, in metres. */
  readonly size: number;
  /** The version of the rules by which it was read, and by which it is posed and measured. */
  readonly measuresVersion: number;
  /** `Bone.parent` of each bone, and an order of the bones that has every parent before its children. */
  readonly parents: readonly number[];
  readonly order: readonly number[];
  /** For each bone, the way to it from its root, with a twist bone counted as its limb bone. */
  readonly paths: readonly (readonly number[])[];
  /** For each bone, a number that the bones of one finger have in common, or -1. */
  readonly digitOf: Int16Array;
}

/**
 * Completes a rig with the tables that follow from its bones.
 * @example indexRig({ ...rig, bones: relinked }).order;
 */
export function indexRig(rig: Omit<Rig, 'parents' | 'order' | 'paths' | 'digitOf'>): Rig {
  const { bones, hands } = rig;
  const parents = bones.map(({ parent }) => parent);
  const paths = bones.map(({ index }) =>
    [...new Set(lineage(parents, index).map((above) => bones[above].main))].reverse(),
  );
  const digitOf = new Int16Array(bones.length).fill(-1);
  for (const [id, digit] of hands.flatMap(({ digits }) => digits).entries())
    for (const bone of digit.bones) if (isDigit(bones[bone].role)) digitOf[bone] = id;
  // Each field is named, because V8 gives a spread with added fields a hidden class of its own. All code that reads a rig
  // would then be compiled anew for each character.
  return {
    bones: bones.map(({ index, name, head, tail, parent, next, deforms, role, side, twin, main }) => ({
      index,
      name,
      head,
      tail,
      parent,
      next,
      deforms,
      role,
      side,
      twin,
      main,
    })),
    frame: rig.frame,
    humanoids: rig.humanoids,
    hands,
    plan: rig.plan,
    creature: rig.creature,
    faces: rig.faces,
    constraints: rig.constraints,
    size: rig.size,
    measuresVersion: rig.measuresVersion,
    parents,
    order: parentsFirst(parents),
    paths,
    digitOf,
  };
}

/**
 * The rig in which some bones do not deform.
 * @example const body = withIdleBones(rig, ({ role }) => role === 'hair');
 */
export function withIdleBones(rig: Rig, isIdle: (bone: Bone) => unknown): Rig {
  if (!rig.bones.some(isIdle)) return rig;
  return indexRig({ ...rig, bones: rig.bones.map((bone) => (isIdle(bone) ? { ...bone, deforms: false } : bone)) });
}

/**
 * The distance between two bones in the hierarchy. Twist bones count as their limb bone; separate trees are far apart.
 * @example jointsBetween(rig, upperArm, hand); // 2
 */
export function jointsBetween({ paths }: Rig, a: number, b: number): number {
  let common = 0;
  while (common < paths[a].length && paths[a][common] === paths[b][common]) common++;
  return common === 0 ? 100 : paths[a].length + paths[b].length - 2 * common;
}

/**
 * The index of a bone. An unknown name is an `InputError` that suggests the nearest.
 * @example boneNamed(rig.bones, 'forearm.L');
 */
export function boneNamed(bones: readonly { name: string }[], name: string): number {
  const index = bones.findIndex((bone) => bone.name === name);
  if (index < 0)
    throw unknownName(
      'bone',
      name,
      bones.map((bone) => bone.name),
    );
  return index;
}

/**
 * The bones that may hold skin.
 * @example deformingBones(rig).map(({ name }) => name);
 */
export function deformingBones(rig: Rig): Bone[] {
  return rig.bones.filter((bone) => bone.deforms);
}

/**
 * The nearest deforming bone above this one, or -1.
 * @example deformingParent(rig, hips); // -1
 */
export function deformingParent({ bones }: Rig, index: number): number {
  let at = bones[index].parent;
  while (at >= 0 && !bones[at].deforms) at = bones[at].parent;
  return at;
}

/**
 * For each bone, whether it is one of `roots` or is carried by one.
 * @example carriedBy(rig, upperArm)[hand]; // true
 */
export function carriedBy({ bones }: Rig, ...roots: number[]): boolean[] {
  return bones.map((bone) => {
    let at = bone.index;
    while (at >= 0 && !roots.includes(at)) at = bones[at].parent;
    return at >= 0;
  });
}

/**
 * The role of a bone, or of the limb bone that a twist bone belongs to.
 * @example mainRole(rig, forearmTwist); // 'forearm'
 */
export function mainRole({ bones }: Rig, index: number): Role {
  return bones[bones[index].main].role;
}

/**
 * For each bone, whether it is part of a humanoid's trunk: carried by its hips, but by no arm, leg or neck.
 * @example const onTrunk = trunkBones(rig)[segmentation.owner[vertex]];
 */
export function trunkBones(rig: Rig): boolean[] {
  const inBody = carriedBy(rig, ...rig.humanoids.flatMap(({ hips, spine }) => [hips, ...spine]));
  const beyond = carriedBy(
    rig,
    ...rig.humanoids.flatMap(({ arms, legs, neck, head }) => [
      ...[...arms, ...legs].map(({ upper }) => upper),
      ...neck,
      head ?? -1,
    ]),
  );
  return inBody.map((inside, bone) => inside && !beyond[bone] && rig.bones[bone].role !== 'tail');
}
