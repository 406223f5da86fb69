import type { Analysis } from '../../anatomy/analysis.ts';
import { ESSENTIAL_ROLES } from '../../anatomy/idle-bones.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { lineage } from '../../rig/character.ts';
import { weightOfSet } from '../../rig/weights.ts';
import { kindOf } from './kinds.ts';
import type { Observation } from './observation.ts';

/**
 * Leaves out what follows from merging lesser bones, if the fullest mesh keeps its budget with no room for another pair.
 * A bone counts as merged where its skin is on the bones that would inherit it. Skin that went elsewhere is still a fault.
 * @example const observations = withoutMergedBones(analysis, observed, 24);
 */
export function withoutMergedBones(
  { character, rig, weights }: Analysis,
  observations: Observation[],
  budget: number | undefined,
): Observation[] {
  if (budget === undefined) return observations;
  const fullest = character.meshes.reduce((most, mesh) => Math.max(most, new Set(mesh.weights?.joints).size), 0);
  if (fullest > budget || fullest < budget - 1) return observations;
  const held = new Set(weights.joints);
  const hands = rig.hands.map(({ wrist }) => carriedBy(rig, wrist));
  // The nearest carrier that is left, those that it blends with, and for a finger the rest of its hand.
  const heirsOf = (bone: number): boolean[] => {
    const [carrier, above] = lineage(rig.parents, bone).filter((other) => held.has(other));
    const hand = hands.find((members) => members[bone]);
    const carrierOf = (other: number): number | undefined =>
      lineage(rig.parents, rig.parents[other]).find((next) => held.has(next));
    return rig.bones.map(({ index }) =>
      hand ? hand[index] || index === above : index === carrier || index === above || carrierOf(index) === carrier,
    );
  };
  const isFromMerge = ({ code, bones, vertices }: Observation): boolean => {
    // Bleed names the finger that holds the skin first, and then the one that lost it.
    const bone = bones[code === 'finger-bleed' ? 1 : 0];
    if (bone === undefined || held.has(bone) || ESSENTIAL_ROLES.includes(rig.bones[bone].role)) return false;
    if (!['cause', 'symptom'].includes(kindOf(code).category)) return false;
    const heirs = heirsOf(bone);
    return vertices.filter((v) => weightOfSet(weights, v, heirs) < 0.5).length <= 0.05 * vertices.length;
  };
  return observations.filter((observation) => !isFromMerge(observation));
}
