import type { Analysis } from '../anatomy/analysis.ts';
import { deformingParent } from '../anatomy/rig.ts';
import { decompose, degreesOf, invert, multiply, transformPoint } from '../core/transform.ts';
import { distance } from '../core/vector.ts';
import type { SkinPose } from '../rig/skinning.ts';
import { jointsInUse } from '../rig/weight-sets.ts';

/** How much of the rig the poses put to the test. */
export interface Coverage {
  /** The bones that hold weight and hang from another deforming bone, and how many of them some pose moves against it. */
  weighted: number;
  exercised: number;
  /** `exercised` over `weighted`, from 0 to 1. */
  fraction: number;
  /** The names of the others. */
  still: string[];
}

/** A bone is exercised when it turns by this many degrees against its parent, or moves by this fraction of the size. */
const LEAST = { degrees: 3, distance: 0.002 };

/**
 * Which weighted bones some poses move.
 * @example const { still } = measureCoverage(analysis, poses);
 */
export function measureCoverage({ rig, weights }: Analysis, poses: readonly SkinPose[]): Coverage {
  const held = new Set(jointsInUse(weights));
  const bones = rig.bones.filter(({ index }) => held.has(index) && deformingParent(rig, index) >= 0);
  let still = bones;
  for (const pose of poses) {
    if (still.length === 0) break;
    const { matrices } = pose;
    still = still.filter(({ index, head }) => {
      const parent = deformingParent(rig, index);
      if (matrices[parent] === matrices[index]) return true;
      const own = multiply(invert(matrices[parent]), matrices[index]);
      return !(
        degreesOf(decompose(own).rotation) > LEAST.degrees ||
        distance(transformPoint(own, head), head) > LEAST.distance * rig.size
      );
    });
  }
  const exercised = bones.length - still.length;
  return {
    weighted: bones.length,
    exercised,
    fraction: bones.length > 0 ? exercised / bones.length : 1,
    still: still.map(({ name }) => name),
  };
}
