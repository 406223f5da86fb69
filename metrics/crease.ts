import { JointStatistic } from './joint-statistic.ts';
import type { Posed } from './posed.ts';

/** Curvature is taken over at least this fraction of the character's size, so that slivers do not decide it. */
const LEAST_WIDTH = 0.005;

/** How the angle between neighbouring triangles changes: area × angle², and area × (angle / width)². */
export function measureCrease(posed: Posed): { angles: JointStatistic; curvature: JointStatistic } {
  const { surface, deformedMesh } = posed.analysis;
  const folds = deformedMesh.kernels.tallyCrease(LEAST_WIDTH * surface.size);
  const { curvatureSums: sums, curvaturePeaks: peaks, curvatureVertices: peakVertices } = folds;
  return { angles: JointStatistic.of(folds), curvature: JointStatistic.of({ sums, peaks, peakVertices }) };
}
