import type { Analysis } from '../anatomy/analysis.ts';
import { kernels } from '../kernels/arena.ts';
import type { Pose } from '../poses/pose.ts';
import { Skinner } from '../rig/skinning.ts';
import { maxInfluenceCount } from '../rig/weights.ts';

/** How far the skin moves from where it should be, as fractions of the size, in the pose where it moves most. */
export interface CutCost {
  worst: number;
  mean: number;
  pose: string;
}

function costOf(analysis: Analysis, poses: readonly Pose[], limit: number, steps: number = 0): CutCost {
  const { surface, character, skinning, judged } = analysis;
  if (poses.length === 0) return { worst: 0, mean: 0, pose: 'rest' };
  const { offsets, joints, values } = analysis.weights;
  const cut = new Skinner(
    surface.positions,
    kernels.fitWeightsForFile(offsets, joints, values, limit, steps),
    character.joints.length,
    surface.bounds.centre,
  );
  let cost: CutCost = { worst: 0, mean: 0, pose: 'rest' };
  for (const { name, matrices } of poses) {
    const [exact, rough] = [analysis.skinner.pose(matrices, skinning), cut.pose(matrices, skinning)];
    const [worst, total] = kernels.measureGaps(exact, rough, surface.areas, judged).map((gap) => gap / surface.size);
    if (worst > cost.worst) cost = { worst, mean: total / analysis.area, pose: name };
  }
  return cost;
}

/** What an engine would lose by keeping four influences a vertex, or eight bits a weight. */
export function measureCutCosts(
  analysis: Analysis,
  poses: readonly Pose[],
): { fourInfluences: CutCost; eightBits: CutCost } {
  return {
    fourInfluences: costOf(analysis, maxInfluenceCount(analysis.weights) > 4 ? poses : [], 4),
    eightBits: costOf(analysis, poses, analysis.rig.bones.length, 255),
  };
}
