// Weights that are valid and in place, but do not fit the rest of the rig.

import type { Analysis } from '../../anatomy/analysis.ts';
import { isDigit, type Role } from '../../anatomy/names.ts';
import { listOf } from '../../core/numbers.ts';
import { percent } from '../../core/wording.ts';
import { groupByKey, neighboursOf } from '../../geometry/topology.ts';
import { kernels } from '../../kernels/arena.ts';
import type { Observation } from './observation.ts';

/** Mirror images may differ by this fraction of their weight. */
const MIRROR_TOLERANCE = 0.25;

/**
 * Skin whose weights differ from those of its mirror image.
 * @example const observations = observeAsymmetry(analysis);
 */
export function observeAsymmetry(analysis: Analysis): Observation[] {
  const { rig, segmentation, restMesh, mirrorMap } = analysis;
  const twins = rig.bones.map(({ twin }) => twin);
  const uneven = [...restMesh.kernels.findAsymmetric(mirrorMap, twins, MIRROR_TOLERANCE)];
  if (uneven.length === 0) return [];
  const bone = rig.bones[segmentation.owner[uneven[0]]];
  const value = analysis.areaFraction(uneven);
  return [
    {
      code: 'asymmetry',
      value,
      bones: [...new Set([bone.index, bone.twin])],
      vertices: uneven,
      message: `On ${percent(value)} of the surface the weights differ from their mirror image.`,
    },
  ];
}

/**
 * Bones in the middle of a chain that lack their own skin.
 * @example const observations = observeChains(analysis);
 */
export function observeChains({ rig, segmentation, restMesh }: Analysis): Observation[] {
  const links: Role[] = ['upper-arm', 'forearm', 'thigh', 'shin'];
  const totals = kernels.sumByKey(
    restMesh.kernels.heldAreas(),
    rig.bones.map(({ main }) => main),
    rig.bones.length,
  );
  const owned = groupByKey(segmentation.owner, rig.bones.length);
  return rig.bones.flatMap(({ index, name, role, parent, next, deforms }): Observation[] => {
    const inChain = deforms && (links.includes(role) || isDigit(role)) && totals[parent] > 0 && totals[next] > 0;
    if (!inChain || segmentation.area[index] === 0) return [];
    const value = Math.max(0, 1 - totals[index] / segmentation.area[index]);
    const message = `${name} holds almost none of its own skin, though the bones before and after it hold theirs.`;
    return [{ code: 'broken-chain', value, bones: [index], vertices: listOf(neighboursOf(owned, index)), message }];
  });
}
