import { inputError } from '../core/errors.ts';
import { decompose, IDENTITY, invert, multiply } from '../core/transform.ts';
import type { Character, SceneNode } from './character.ts';

/**
 * Gives a character the skeleton of another in place of its own, standing in its bind pose under a new node. The meshes
 * lose their weights, which referred to the old joints. /
 * @example const unbound = adoptSkeleton(statue, hero);
 */
export function adoptSkeleton(character: Character, donor: Pick<Character, 'name' | 'joints'>): Character {
  if (donor.joints.length === 0)
    throw inputError('not-applicable', 'It has no skeleton to take. Choose a file that has joints.', donor.name);
  const armature = character.nodes.length;
  const nodes = donor.joints.map(({ name, parent, bind }): SceneNode => {
    const above = parent >= 0 ? donor.joints[parent].bind : IDENTITY;
    return { name, parent: armature + 1 + parent, ...decompose(multiply(invert(above), bind)) };
  });
  return {
    ...character,
    meshes: character.meshes.map((mesh) => ({ ...mesh, weights: undefined, parentJoint: undefined })),
    retiredNodes: [...(character.retiredNodes ?? []), ...character.joints.map(({ node }) => node)],
    joints: donor.joints.map((joint, index) => ({ ...joint, node: armature + 1 + index })),
    nodes: [...character.nodes, { name: 'Armature', parent: -1, ...decompose(IDENTITY) }, ...nodes],
  };
}

/**
 * Notes on what a character loses when its skeleton is replaced.
 * @example const notes = [...character.notes, ...notesOnReplacing(character)];
 */
export function notesOnReplacing({ joints, clips }: Character): string[] {
  const moved = clips.filter(({ tracks }) => tracks.some((track) => joints.some(({ node }) => node === track.node)));
  return [
    ...(moved.length > 0
      ? [`The clips that moved the old skeleton (${moved.length}) are left out, but for what else they move.`]
      : []),
    ...(joints.some(({ humanoidName }) => humanoidName)
      ? ['The VRM data referred to the old skeleton and is left out.']
      : []),
  ];
}
