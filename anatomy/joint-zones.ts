// A joint parts the skeleton in two. Skin well beyond it should follow it wholly, and skin well before it not at all.

import { clamp, quantile, range } from '../core/numbers.ts';
import { rotate, rotationAbout } from '../core/transform.ts';
import { direction, perpendicularTo } from '../core/vector.ts';
import type { Bone } from './rig.ts';
import type { RiggedSurface } from './rigged-surface.ts';

/** The joints of a rig as places where skin bends. Twist bones count as their limb bone. */
export interface JointZones {
  /** For each bone, the thickness of the body at its head: the median distance from the joint to the skin round it, in metres. */
  readonly radius: Float64Array;
  /** For each bone, the deforming limb bones from its root down to it. Each but the first starts at a joint that can bend. */
  readonly chains: readonly (readonly number[])[];
}

const RAYS = 12;

function radiusAt({ surface, rig, segmentation }: RiggedSurface, { index, head, tail }: Bone): number {
  const own = segmentation.radius[index];
  const axis = direction(head, tail, rig.frame.up);
  const across = perpendicularTo(axis);
  const walls = range(RAYS).flatMap((step) => {
    const toward = rotate(rotationAbout(axis, (360 * (step + 0.5)) / RAYS), across);
    return surface.bvh.cast(head, toward, { facing: 'back', far: 3 * own })?.distance ?? [];
  });
  // A joint that lies on the skin or outside it, or in a hollow such as the mouth, has no ring of its own to measure.
  return walls.length < RAYS / 2 ? own : clamp(quantile(walls, 0.5), 0.5 * own, 1.5 * own);
}

/**
 * Measures the body at each joint. `RiggedSurface.zones` keeps the result.
 * @example const elbowRadius = findJointZones(analysis).radius[forearm];
 */
export function findJointZones(rigged: RiggedSurface): JointZones {
  const { bones, paths } = rigged.rig;
  return {
    radius: Float64Array.from(bones, (bone) =>
      bone.deforms ? radiusAt(rigged, bone) : rigged.segmentation.radius[bone.index],
    ),
    chains: paths.map((path) => path.filter((bone) => bones[bone].deforms)),
  };
}
