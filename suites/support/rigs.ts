import { Analysis } from '../../anatomy/analysis.ts';
import { translationOf } from '../../core/transform.ts';
import { assemble } from '../../samples/assemble.ts';

function rebuilt(character, extraJoints, extraMeshes) {
  const sketches = character.joints.map(({ name, parent, bind }) => [
    name,
    character.joints[parent]?.name,
    translationOf(bind),
  ]);
  const bare = character.meshes.map(({ name }) => ({ name, shape: { points: [], faces: [] }, colour: [1, 1, 1] }));
  const built = assemble(character.name, [...sketches, ...extraJoints], [...bare, ...extraMeshes]);
  return { ...built, meshes: built.meshes.map((mesh, i) => ({ ...(character.meshes[i] ?? mesh), node: mesh.node })) };
}

/** A sample with more joints, each as its name, its parent's and its place. */
export const withJoints = (character, joints) => rebuilt(character, joints, []);
export const withMesh = (character, name, shape) => rebuilt(character, [], [{ name, shape, colour: [1, 1, 1] }]);
export const onlyMeshes = (character, ...names) => ({
  ...character,
  meshes: character.meshes.filter(({ name }) => names.includes(name)),
});
export const withoutSkeleton = (character) => ({
  ...character,
  joints: [],
  clips: [],
  nodes: character.meshes.map(({ node }) => character.nodes[node]),
  meshes: character.meshes.map((mesh, node) => ({ ...mesh, node, weights: undefined })),
});

const rigs = new WeakMap();

/** Tests ask for the rig of one character in loops. */
export function rigOf(character, options?) {
  if (options) return new Analysis(character, options).rig;
  if (!rigs.has(character)) rigs.set(character, new Analysis(character).rig);
  return rigs.get(character);
}
