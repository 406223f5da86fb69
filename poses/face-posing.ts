import type { Eyelid, Face } from '../anatomy/rig.ts';
import { clamp, toDegrees } from '../core/numbers.ts';
import { rotationAbout } from '../core/transform.ts';
import { cross, dot, length, subtract } from '../core/vector.ts';
import type { PoseAngles } from './angles.ts';
import type { PoseBuilder } from './pose.ts';
import type { JointRanges } from './ranges.ts';

/** Closed lids meet this many degrees below the line of sight. */
const LID_SEAM = 8;

/** How far a lid turns downward, in degrees. One whose joint lies on the eyeball stops where the lids meet. */
function lidTravel({ rig }: PoseBuilder, { frame }: Face, { bone, isUpper, pivot }: Eyelid, degrees: number): number {
  const offset = subtract(rig.bones[bone].head, pivot);
  const elevation = toDegrees(Math.atan2(dot(offset, frame.up), dot(offset, frame.forward)));
  const toSeam = length(offset) > 0.002 * rig.size ? Math.abs(elevation + LID_SEAM) : Infinity;
  return isUpper ? Math.min(degrees, toSeam) : -Math.min(degrees / 4, toSeam);
}

/**
 * Opens the jaw, turns the eyes and closes the lids, by degrees from the bind pose.
 * @example poseFace(builder, rig.faces[0], { name: 'shout', jaw: 20 }, DEFAULT_RANGES);
 */
export function poseFace(builder: PoseBuilder, face: Face, angles: PoseAngles, ranges: JointRanges): void {
  const { left, up, forward } = face.frame;
  const pitchAxis = cross(up, forward);
  if (angles.jaw && face.jaw) {
    const opening = rotationAbout(pitchAxis, clamp(angles.jaw, -ranges.jaw, ranges.jaw));
    for (const bone of face.jaw.bones) builder.turnAround(bone, opening, face.jaw.pivot);
  }
  for (const eye of face.eyes) {
    builder.turnAbout(eye, pitchAxis, clamp(angles.eyes?.bend ?? 0, -ranges.eyes, ranges.eyes));
    builder.turnAbout(eye, cross(forward, left), clamp(angles.eyes?.turn ?? 0, -ranges.eyes, ranges.eyes));
  }
  if (!angles.eyelids) return;
  for (const lid of face.lids) {
    const degrees = lidTravel(builder, face, lid, clamp(angles.eyelids, -ranges.eyelids, ranges.eyelids));
    builder.turnAround(lid.bone, rotationAbout(pitchAxis, degrees), lid.pivot);
  }
}
