import { indicesWhere, sum } from '../core/numbers.ts';
import { decompose, IDENTITY } from '../core/transform.ts';
import { counted } from '../core/wording.ts';
import { type Character, type Mesh, uniqueNames, vertexCountOf } from '../rig/character.ts';
import { influenceCount, mapWeights } from '../rig/weights.ts';

function bareCountOf(mesh: Mesh): number {
  const { weights } = mesh;
  return weights ? indicesWhere(vertexCountOf(mesh), (v) => influenceCount(weights, v) === 0).length : 0;
}

/**
 * FBX leaves a vertex that has no weight where it is, and glTF forbids one. This gives all such vertices to a new joint
 * that never moves, under the name that Blender's exporter uses for it.
 * @example const bytes = await writeGlb(withNeutralJoint(halfSkinned));
 */
export function withNeutralJoint(character: Character): Character {
  const { meshes, joints, nodes, notes } = character;
  const counts = meshes.map(bareCountOf);
  if (sum(counts) === 0) return character;
  const name = uniqueNames([...joints.map((joint) => joint.name), 'neutral_bone'], 'joint')[joints.length];
  const held = meshes.map((mesh, index) =>
    mesh.weights && counts[index] > 0
      ? { ...mesh, weights: mapWeights(mesh.weights, (row) => row.count === 0 && row.add(joints.length, 1)) }
      : mesh,
  );
  return {
    ...character,
    meshes: held,
    joints: [...joints, { name, parent: -1, bind: IDENTITY, node: nodes.length }],
    nodes: [...nodes, { name, parent: -1, ...decompose(IDENTITY) }],
    notes: [
      ...notes,
      `glTF allows no vertex without a weight, so the new joint "${name}" holds ${counted(sum(counts), 'such vertex', 'such vertices')} still.`,
    ],
  };
}
