import type { Analysis } from '../../anatomy/analysis.ts';
import { ESSENTIAL_ROLES } from '../../anatomy/idle-bones.ts';
import { kindOf } from './kinds.ts';
import type { Observation } from './observation.ts';

/**
 * Leaves out what is observed of lesser bones that hold no weight, if a mesh has no room in its budget for another pair.
 * They were merged on purpose, and giving them weight would break the budget.
 * @example const observations = withoutMergedBones(analysis, observed, 24);
 */
export function withoutMergedBones(
  { character, rig, weights }: Analysis,
  observations: Observation[],
  budget: number | undefined,
): Observation[] {
  if (budget === undefined || !character.meshes.some((mesh) => new Set(mesh.weights?.joints).size >= budget - 1))
    return observations;
  const held = new Set(weights.joints);
  const isMerged = (bone: number): boolean => !held.has(bone) && !ESSENTIAL_ROLES.includes(rig.bones[bone].role);
  return observations.filter(
    ({ code, bones }) =>
      !(bones.length > 0 && isMerged(bones[0]) && ['cause', 'symptom'].includes(kindOf(code).category)),
  );
}
