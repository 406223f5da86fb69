// A joint that a constraint drives stands for the bones that move it. What is told from the weights alone, such as where a
// bend lies, is told from those bones.

import type { Character } from '../rig/character.ts';
import { Influences, mapWeights } from '../rig/weights.ts';
import type { Analysis } from './analysis.ts';
import type { Rig } from './rig.ts';

/** By driven joint: the bones whose motion it blends, each with its fraction. */
function blendsOf({ joints, nodes }: Character, { bones }: Rig): Map<number, Influences> {
  const blends = new Map<number, Influences>();
  for (const { index, parent, role } of bones) {
    const { constraint } = nodes[joints[index].node];
    if (!constraint || role !== 'helper' || parent < 0) continue;
    const source = joints.findIndex(({ node }) => node === constraint.source);
    // A roll leaves the skin where its parent has it, and an aim follows the bone that ends at its source.
    const followed =
      constraint.kind === 'rotation' ? source : constraint.kind === 'aim' ? bones[source]?.parent : parent;
    const weight = bones[followed]?.deforms ? constraint.weight : 0;
    blends.set(
      index,
      new Influences()
        .add(parent, 1 - weight)
        .add(followed, weight)
        .dropZeros(),
    );
  }
  return blends;
}

/**
 * The analysis of a character whose driven joints have handed their weight to the bones that they follow. Without such
 * weight it is the analysis itself.
 * @example const { weights } = withoutDrivenWeights(analysis);
 */
export function withoutDrivenWeights(analysis: Analysis): Analysis {
  const { character, rig } = analysis;
  if (!rig.constraints) return analysis;
  const blends = blendsOf(character, rig);
  const meshes = character.meshes.map((mesh) => {
    if (!mesh.weights?.joints.some((joint) => blends.has(joint))) return mesh;
    const weights = mapWeights(mesh.weights, (row) => {
      for (let i = 0, count = row.count; i < count; i++) {
        const blend = blends.get(row.joints[i]);
        for (let k = 0; blend && k < blend.count; k++) row.add(blend.joints[k], blend.values[k] * row.values[i]);
      }
      row.map((value, joint) => (blends.has(joint) ? 0 : value));
    });
    return { ...mesh, weights };
  });
  return meshes.every((mesh, index) => mesh === character.meshes[index])
    ? analysis
    : analysis.with({ ...character, meshes });
}
