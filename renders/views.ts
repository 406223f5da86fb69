// Pictures for people: heat maps of a pose, and close-ups of a place.

import { nearestCorner } from '../geometry/triangle-tree.ts';
import { add, addScaled, direction, pointAt, type Vec3 } from '../geometry/vector.ts';
import { strike } from '../metrics/posed.ts';
import { measureStretch } from '../metrics/stretch.ts';
import type { Subject } from '../metrics/subject.ts';
import { jointVolumesOf, measureCollapse, measureVolume } from '../metrics/volume.ts';
import { type Pose, Posture } from '../poses/pose.ts';
import { treeOf } from '../rig/surface.ts';
import { transformDirection } from '../rig/transform.ts';
import { type Camera, lookAt } from './cameras.ts';
import { paintStretch, paintVolume, paintWeights, type Show } from './paints.ts';

/** The colours for a view; nothing for plain clay. */
export function paintFor(subject: Subject, pose: Pose, show: Show, bone: number = 0): Uint8Array | undefined {
  if (show === 'shaded') return undefined;
  if (show === 'weights') return paintWeights(subject.weights, bone);
  const posed = strike(subject, pose);
  if (show === 'stretch') return paintStretch(measureStretch(posed).field);
  if (subject.skinning === 'linear') return paintVolume(measureCollapse(posed).field);
  // Dual quaternions collapse nowhere, so the loss of each joint as a whole is all there is to show.
  const [lost, volumes, { joint }] = [measureVolume(posed), jointVolumesOf(subject), subject.territory];
  return paintVolume(Float32Array.from(joint, (j, v) => (posed.bodies[v] < 0 ? lost[j] / volumes[j] : 0)));
}

export function restPose({ rig }: Subject): Pose {
  return new Posture(rig).toPose('rest');
}

/** Looks at a place of the bind pose from outside, wherever the pose has taken it. */
export function placeView(subject: Subject, pose: Pose, place: { centre: Vec3; radius: number }): Camera {
  const { surface, rig, territory } = subject;
  const hit = treeOf(surface).nearest(place.centre);
  const vertex = hit ? nearestCorner(surface.triangles, hit) : 0;
  const bone = rig.bones[territory.owner[vertex]];
  const outward = addScaled(
    addScaled(pointAt(surface.normals, vertex), direction(bone.head, place.centre), 0.5),
    rig.frame.forward,
    0.5,
  );
  const span = Math.min(
    0.7 * surface.size,
    Math.max(3 * place.radius, 7 * territory.radius[bone.index], 0.08 * surface.size),
  );
  const centre = add(pointAt(subject.pose(pose), vertex), surface.bounds.centre);
  return lookAt(centre, transformDirection(pose.matrices[bone.index], outward), rig.frame.up, span, 0.5 * span);
}
