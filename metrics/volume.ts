import { packMatrices } from '../rig/skinning.ts';
import { JointStatistic } from './joint-statistic.ts';
import { carried, type Posed } from './posed.ts';

/** The volume that each joint loses; negative where it gains. */
export function measureVolume(posed: Posed): Float64Array {
  const { surface, rig, deformedMesh } = posed.analysis;
  const pivots = new Float64Array(6 * rig.bones.length);
  for (const { index, head } of rig.bones) {
    const after = carried(posed, index, head);
    for (let axis = 0; axis < 3; axis++) {
      pivots[6 * index + 2 * axis] = head[axis] - surface.bounds.centre[axis];
      pivots[6 * index + 2 * axis + 1] = after[axis];
    }
  }
  return deformedMesh.kernels.tallyVolume(pivots);
}

/** 1 − det of each vertex's blended 3×3 matrix, against the blend of the bones' own determinants, so that scale does not count. */
export function measureCollapse({ analysis, pose }: Posed): { tally: JointStatistic; field: Float32Array } {
  if (analysis.skinning === 'dual-quaternion')
    return { tally: new JointStatistic(pose.matrices.length), field: new Float32Array(analysis.surface.vertexCount) };
  const { kernels, weights, areas } = analysis.deformedMesh;
  const tallied = kernels.tallyCollapse(...weights, areas, packMatrices(pose.matrices));
  return { tally: JointStatistic.of(tallied), field: tallied.field };
}
