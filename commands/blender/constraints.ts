// The constraints that drive helper joints, between a character's nodes and Blender's bones.

import { maxBy } from '../../core/numbers.ts';
import { axisOf, translationOf } from '../../core/transform.ts';
import { direction, dot, normalize, XYZ } from '../../core/vector.ts';
import type { Character, SceneNode } from '../../rig/character.ts';
import type { NodeConstraint } from '../../rig/constraints.ts';
import { withHelperConstraints } from '../../rig/helper-names.ts';

/** How a bone follows another, as `constraints.py` makes and reads it. */
export interface BoneConstraint {
  readonly kind: 'rotation' | 'roll';
  /** The index of the bone that it follows. */
  readonly source: number;
  readonly weight: number;
  /** For a roll, which of the bone's own axes it is about. */
  readonly axis: number;
}

/**
 * A bone's constraint as that of its node. `nodeOf` gives the node of a bone.
 * @example const constraint = toNodeConstraint(bone.constraint, (bone) => bone + 1);
 */
export function toNodeConstraint(
  { kind, source, weight, axis }: BoneConstraint,
  nodeOf: (bone: number) => number,
): NodeConstraint {
  return kind === 'roll'
    ? { kind, source: nodeOf(source), weight, axis: XYZ[axis] }
    : { kind, source: nodeOf(source), weight };
}

/**
 * The constraints of the joints that had none in `original`, each with the index of its joint.
 * @example const constraints = listNewConstraints(hero, await helpers(hero));
 */
export function listNewConstraints(
  original: Character,
  { joints, nodes }: Character,
): (BoneConstraint & { bone: number })[] {
  return joints.flatMap(({ node }, bone) => {
    const { constraint } = nodes[node];
    const source = joints.findIndex((joint) => joint.node === constraint?.source);
    if (!constraint || constraint.kind === 'aim' || source < 0 || original.nodes[node]?.constraint) return [];
    const axis = constraint.kind === 'roll' ? constraint.axis.findIndex((value) => value !== 0) : 1;
    return { bone, kind: constraint.kind, source, weight: constraint.weight, axis };
  });
}

/**
 * Gives back their constraints to helper joints that were imported into Blender, which keeps only their names. An
 * importer may have given them other axes, so a twist is about whichever lies along the limb.
 * @example const driven = withImportedHelpersDriven(character);
 */
export function withImportedHelpersDriven(character: Character): Character {
  const { joints } = character;
  const bindOf = (node: number): number[] | undefined => joints.find((joint) => joint.node === node)?.bind;
  const nodes = withHelperConstraints(character.nodes).map((node, index): SceneNode => {
    const { constraint } = node;
    const [own, source] = [bindOf(index), constraint && bindOf(constraint.source)];
    if (node === character.nodes[index] || constraint?.kind !== 'roll' || !own || !source) return node;
    const along = direction(translationOf(own), translationOf(source));
    const axis = maxBy([0, 1, 2], (each) => Math.abs(dot(normalize(axisOf(own, each)), along))) as number;
    return { ...node, constraint: { ...constraint, axis: XYZ[axis] } };
  });
  return { ...character, nodes };
}
