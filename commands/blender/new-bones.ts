// Joints that an operation has added, as the bones that Blender makes of them.

import { Analysis } from '../../anatomy/analysis.ts';
import { axisOf, invert, transformDirection, transformPoint } from '../../core/transform.ts';
import { addScaled, direction, distance, dot, normalize, type Vec3 } from '../../core/vector.ts';
import type { Character } from '../../rig/character.ts';
import { type BlenderCharacter, fromBlender } from './snapshot.ts';

/** The add-on's style of bone names. Blender's mirror tools cannot find the side in "mixamorig:LeftArm". */
export const BLENDER_NAMES = 'rigify';

/** As fractions of the size. Blender deletes a bone of no length, and a helper joint has none of its own. */
const [LEAST_LENGTH, HELPER_LENGTH] = [0.005, 0.02];

/** Where a bone lies, in Blender's world. */
export interface BonePlace {
  readonly head: Vec3;
  readonly tail: Vec3;
  /** Its Z axis, which gives the roll. */
  readonly zAxis: Vec3;
}

/** A bone to add to an armature. */
export interface NewBone extends BonePlace {
  readonly name: string;
  readonly parent: string | null;
  readonly deform: boolean;
}

/**
 * A bone's place in Blender's world, from that in the character's.
 * @example const place = placeInBlender(source, { head, tail, zAxis: [0, 0, 1] });
 */
export function placeInBlender({ snapshot }: BlenderCharacter, { head, tail, zAxis }: BonePlace): BonePlace {
  const toBlender = invert(fromBlender(snapshot));
  return {
    head: transformPoint(toBlender, head),
    tail: transformPoint(toBlender, tail),
    zAxis: normalize(transformDirection(toBlender, zAxis)),
  };
}

/**
 * The bones for the joints that `edited` has beyond those of the source.
 * @example const bones = listNewBones(source, await rig(source.character));
 */
export function listNewBones(source: BlenderCharacter, edited: Character): NewBone[] {
  const first = source.character.joints.length;
  if (edited.joints.length === first) return [];
  const { rig, weights } = new Analysis(edited);
  const holders = new Set(weights.joints);
  return edited.joints.slice(first).map(({ name, parent, bind, node }, i): NewBone => {
    const { index, head, tail, next, deforms } = rig.bones[first + i];
    const [own, found] = [normalize(axisOf(bind, 1)), direction(head, tail)];
    const isDriven = edited.nodes[node].constraint !== undefined;

    const length = isDriven ? HELPER_LENGTH * rig.size : Math.max(distance(head, tail), LEAST_LENGTH * rig.size);
    // A constraint works in the joint's own axes. Any other bone is laid along its limb, whatever its axes were.
    const keepsAxes = isDriven || distance(head, tail) < length || (next < 0 && dot(own, found) > 0.9);
    const along = keepsAxes ? own : found;
    return {
      name,
      parent: edited.joints[parent]?.name ?? null,
      deform: deforms || isDriven || holders.has(index),
      ...placeInBlender(source, { head, tail: addScaled(head, along, length), zAxis: axisOf(bind, 2) }),
    };
  });
}
