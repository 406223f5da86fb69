// Ways to change a character's nodes against its bind pose. Each is a change in bind-pose world space.
import { boneNamed } from '../../anatomy/rig.ts';
import {
  decompose,
  IDENTITY,
  invert,
  multiply,
  rotationAbout,
  rotationAround,
  scaling,
  translation,
  translationOf,
} from '../../core/transform.ts';
import { lineage, worldMatrices } from '../../rig/character.ts';

export const shift = (by) => () => translation(by);
export const turn = (axis, degrees) => (head) => rotationAround(rotationAbout(axis, degrees), head);
export const turnAtOrigin = (axis, degrees) => () => turn(axis, degrees)([0, 0, 0]);
export const grow = (factor) => (head) =>
  multiply(translation(head), scaling([factor, factor, factor]), invert(translation(head)));

function withNode(character, node, parent, change) {
  const world = worldMatrices(character.nodes);
  const local = multiply(invert(world[parent] ?? IDENTITY), change(translationOf(world[node])), world[node]);
  return { ...character, nodes: character.nodes.with(node, { ...character.nodes[node], parent, ...decompose(local) }) };
}

/** Changes the node of a joint, which carries those below it along. */
export function withNodeChanged(character, name, change) {
  const { node } = character.joints[boneNamed(character.joints, name)];
  return withNode(character, node, character.nodes[node].parent, change);
}

/** Hangs a joint from another, where it stands. */
export function reparented(character, name, parentName) {
  const [joint, parent] = [name, parentName].map((each) => boneNamed(character.joints, each));
  const joints = character.joints.with(joint, { ...character.joints[joint], parent });
  return withNode({ ...character, joints }, joints[joint].node, joints[parent].node, () => IDENTITY);
}

/** Changes the inverse bind matrix of a joint, and with `subtree` those below it too. */
export function withBindChanged(character, name, change, subtree = false) {
  const top = boneNamed(character.joints, name);
  const parents = character.joints.map(({ parent }) => parent);
  const undo = invert(change(translationOf(character.joints[top].bind)));
  const joints = character.joints.map((joint, index) =>
    (subtree ? lineage(parents, index).includes(top) : index === top)
      ? { ...joint, bind: multiply(undo, joint.bind) }
      : joint,
  );
  return { ...character, joints };
}
