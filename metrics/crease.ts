import { distanceBetween } from '../core/vector.ts';
import { dihedralAngle } from '../geometry/dihedral.ts';
import { previousCorner } from '../geometry/topology.ts';
import { JointStatistic } from './joint-statistic.ts';
import { movesAsOne, type Posed } from './posed.ts';

/** Curvature is taken over at least this share of the character's size, so that slivers do not decide it. */
const LEAST_WIDTH = 0.005;

/** How the angle between neighbouring triangles changes: area × angle², and area × (angle / width)². */
export function measureCrease(posed: Posed): { angles: JointStatistic; curvature: JointStatistic } {
  const { analysis, rest, points } = posed;
  const { surface, rig, segmentation } = analysis;
  const { triangles } = surface;
  const { edges, edgeCount, edgeCorners, edgeUses } = surface.topology;
  const areas = surface.edgeAreas;
  const [angles, curvature] = [new JointStatistic(rig.bones.length), new JointStatistic(rig.bones.length)];
  for (let edge = 0; edge < edgeCount; edge++) {
    if (edgeUses[edge] !== 2) continue;
    const a = edges[2 * edge],
      b = edges[2 * edge + 1];
    const c = triangles[previousCorner(edgeCorners[2 * edge])],
      d = triangles[previousCorner(edgeCorners[2 * edge + 1])];
    if (movesAsOne(posed, a, b, c, d) || !analysis.judged[a]) continue;
    const turn = Math.abs(dihedralAngle(points, a, b, c, d) - dihedralAngle(rest, a, b, c, d));
    const change = Math.min(turn, 2 * Math.PI - turn);
    const bend = change / Math.max((3 * areas[edge]) / distanceBetween(rest, a, b) || 0, LEAST_WIDTH * surface.size);
    angles.add(segmentation.joint[a], areas[edge] * change * change, change, a);
    curvature.add(segmentation.joint[a], areas[edge] * bend * bend, bend, a);
  }
  return { angles, curvature };
}
