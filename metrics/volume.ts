// The skin round a joint and the joint itself enclose a cone. The rim of that skin lies halfway along the bones and
// turns rigidly about the joint, so the cone changes by what the limb loses. No closed mesh is needed.

import type { Points } from '../core/vector.ts';
import { pointAt, subtract } from '../core/vector.ts';
import { JointStatistic } from './joint-statistic.ts';
import { carried, movesAsOne, type Posed } from './posed.ts';

/** Six times the signed volume between a triangle and a point. */
function coneVolume(points: Points, triangles: Uint32Array, t: number, x: number, y: number, z: number): number {
  const a = 3 * triangles[3 * t],
    b = 3 * triangles[3 * t + 1],
    c = 3 * triangles[3 * t + 2];
  const bx = points[b] - x,
    by = points[b + 1] - y,
    bz = points[b + 2] - z;
  const cx = points[c] - x,
    cy = points[c + 1] - y,
    cz = points[c + 2] - z;
  return (
    (points[a] - x) * (by * cz - bz * cy) +
    (points[a + 1] - y) * (bz * cx - bx * cz) +
    (points[a + 2] - z) * (bx * cy - by * cx)
  );
}

/** The volume that each joint loses; negative where it gains. */
export function measureVolume(posed: Posed): Float64Array {
  const { analysis, rest, points } = posed;
  const { surface, rig, segmentation } = analysis;
  const { triangles } = surface;
  const before = rig.bones.flatMap((bone) => subtract(bone.head, surface.bounds.centre));
  const after = rig.bones.flatMap((bone) => carried(posed, bone.index, bone.head));
  const lost = new Float64Array(rig.bones.length);
  for (let t = 0; t < triangles.length / 3; t++) {
    const a = triangles[3 * t],
      b = triangles[3 * t + 1],
      c = triangles[3 * t + 2];
    if (movesAsOne(posed, a, b, c) || !analysis.judged[a]) continue;
    for (let corner = 3 * t; corner < 3 * t + 3; corner++) {
      const j = segmentation.joint[triangles[corner]];
      const [x, y, z] = pointAt(before, j);
      lost[j] +=
        (coneVolume(rest, triangles, t, x, y, z) -
          coneVolume(points, triangles, t, after[3 * j], after[3 * j + 1], after[3 * j + 2])) /
        18;
    }
  }
  return lost;
}

/** 1 − det of each vertex's blended 3×3 matrix, against the blend of the bones' own determinants, so that scale does not count. */
export function measureCollapse({ analysis, pose, bodies }: Posed): { tally: JointStatistic; field: Float32Array } {
  const { surface, segmentation } = analysis;
  const { offsets, joints, values } = analysis.weights;
  const tally = new JointStatistic(pose.matrices.length);
  const field = new Float32Array(surface.vertexCount);
  if (analysis.skinning === 'dual-quaternion') return { tally, field };
  const volumeOf = (m: ArrayLike<number>): number =>
    m[0] * (m[5] * m[10] - m[6] * m[9]) - m[4] * (m[1] * m[10] - m[2] * m[9]) + m[8] * (m[1] * m[6] - m[2] * m[5]);
  const scales = pose.matrices.map(volumeOf);
  const packed = Float64Array.from(pose.matrices.flat());
  const blend = new Float64Array(11);
  for (let v = 0; v < field.length; v++) {
    if (bodies[v] >= 0) continue;
    blend.fill(0);
    let expected = 0;
    for (let i = offsets[v]; i < offsets[v + 1]; i++) {
      for (let k = 0; k < 11; k++) blend[k] += values[i] * packed[16 * joints[i] + k];
      expected += values[i] * scales[joints[i]];
    }
    field[v] = Math.abs(expected) > 1e-9 ? 1 - volumeOf(blend) / expected : 0;
    tally.add(segmentation.joint[v], surface.areas[v] * field[v], field[v], v);
  }
  return { tally, field };
}
