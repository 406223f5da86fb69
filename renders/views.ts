// Pictures for people: heat maps of a pose, and close-ups of a place.

import type { Analysis } from '../anatomy/analysis.ts';
import { transformDirection, transformPoint } from '../core/transform.ts';
import { add, addScaled, direction, distance, pointAt, type Vec3 } from '../core/vector.ts';
import { nearestCorner } from '../geometry/bvh.ts';
import { applyPose } from '../metrics/posed.ts';
import { measureStretch } from '../metrics/stretch.ts';
import { measureCollapse, measureVolume } from '../metrics/volume.ts';
import { type Pose, PoseBuilder } from '../poses/pose.ts';
import { type Camera, lookAt } from './cameras.ts';
import { paintStretch, paintVolume, paintWeights, type Show } from './paints.ts';

/** The colours for a view; nothing for plain clay. */
export function paintFor(analysis: Analysis, pose: Pose, show: Show, bone: number = 0): Uint8Array | undefined {
  if (show === 'shaded') return undefined;
  if (show === 'weights') return paintWeights(analysis.weights, bone);
  const posed = applyPose(analysis, pose);
  if (show === 'stretch') return paintStretch(measureStretch(posed).field);
  if (analysis.skinning === 'linear') return paintVolume(measureCollapse(posed).field);
  // Dual quaternions collapse nowhere, so the loss of each joint as a whole is all there is to show.
  const [lost, volumes, { joint }] = [measureVolume(posed), analysis.jointVolumes, analysis.segmentation];
  return paintVolume(Float32Array.from(joint, (j, v) => (posed.bodies[v] < 0 ? lost[j] / volumes[j] : 0)));
}

export function restPose({ rig }: Analysis): Pose {
  return new PoseBuilder(rig).toPose('rest');
}

/** Looks at a place of the bind pose from outside, wherever the pose has taken it. */
export function placeView(analysis: Analysis, pose: Pose, place: { centre: Vec3; radius: number }): Camera {
  const { surface, rig, segmentation } = analysis;
  const hit = surface.bvh.nearest(place.centre);
  const vertex = hit ? nearestCorner(surface.triangles, hit) : 0;
  const bone = rig.bones[segmentation.owner[vertex]];
  const outward = addScaled(
    addScaled(pointAt(surface.normals, vertex), direction(bone.head, place.centre), 0.5),
    rig.frame.forward,
    0.5,
  );
  const span = Math.min(
    0.7 * surface.size,
    Math.max(3 * place.radius, 7 * segmentation.radius[bone.index], 0.08 * surface.size),
  );
  const posed = add(pointAt(analysis.pose(pose), vertex), surface.bounds.centre);
  // Skin that is torn far away says little by itself, so the view is then on where it belongs, and wider.
  const home = transformPoint(pose.matrices[bone.index], pointAt(surface.positions, vertex));
  const isTorn = distance(home, posed) > span / 2;
  const width = isTorn ? Math.min(0.7 * surface.size, 2.4 * distance(home, posed)) : span;
  return lookAt(
    isTorn ? home : posed,
    transformDirection(pose.matrices[bone.index], outward),
    rig.frame.up,
    width,
    width / 2,
  );
}
