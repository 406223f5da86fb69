import { subtract } from '../core/vector.ts';
import { packMatrices } from '../rig/skinning.ts';
import { JointStatistic } from './joint-statistic.ts';
import { carried, type Posed } from './posed.ts';

/** The volume that each joint loses; negative where it gains. */
export function measureVolume(posed: Posed): Float64Array {
  const { surface, rig, deformedMesh } = posed.analysis;
  const pivots = new Float64Array(6 * rig.bones.length);
  for (const { index, head } of rig.bones) {
    const [before, after] = [subtract(head, surface.bounds.centre), carried(posed, index, head)];
    pivots.set([before[0], after[0], before[1], after[1], before[2], after[2]], 6 * index);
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
