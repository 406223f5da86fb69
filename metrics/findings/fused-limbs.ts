import type { Analysis } from '../../anatomy/analysis.ts';
import { percent } from '../../core/wording.ts';
import type { Observation } from './observation.ts';

/**
 * Arms and legs that are one solid with what lies beside them.
 * @example const observations = observeFusedLimbs(analysis);
 */
export function observeFusedLimbs({ fusedLimbs, rig, character, surface }: Analysis): Observation[] {
  return fusedLimbs
    .filter(({ seam }) => character.meshes[surface.meshOf[seam[0].inner]].parentJoint === undefined)
    .map(({ limb, partner, seam, endsAtWeb, reach }) => ({
      code: 'fused-limb',
      value: reach,
      bones: [limb.bones[0], partner],
      vertices: seam.map(({ inner }) => inner),
      message: `The ${limb.name} is joined to ${rig.bones[partner].name} ${endsAtWeb ? 'over' : 'at'} ${percent(reach)} of its length.`,
    }));
}
