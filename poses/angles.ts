import { UNMOVED_BONE_POSES } from '../anatomy/plans/common-poses.ts';
import { VERSION_1_POSES } from '../anatomy/plans/humanoid.ts';
import type { PoseAngles } from '../anatomy/plans/pose-angles.ts';
import { BODY_PLANS, planNamed } from '../anatomy/plans/registry.ts';
import type { Rig } from '../anatomy/rig.ts';

export type { FingerAngles, PoseAngles, SideAngles, TrunkAngles } from '../anatomy/plans/pose-angles.ts';

/** Every named pose, once. Where plans use one name for different angles, this has the first plan's. */
export const POSE_LIBRARY: readonly PoseAngles[] = [
  ...BODY_PLANS.flatMap(({ poses }) => poses),
  ...UNMOVED_BONE_POSES,
].filter(({ name }, i, all) => all.findIndex((pose) => pose.name === name) === i);

/**
 * The poses that a rig is given by default, including those that it turns out to lack the bones for.
 * @example defaultPoses(rig).map(({ name }) => name); // ['overhead', 'arms-forward', ...]
 */
export function defaultPoses(rig: Rig): readonly PoseAngles[] {
  return rig.measuresVersion >= 2 ? [...planNamed(rig.plan).poses, ...UNMOVED_BONE_POSES] : VERSION_1_POSES;
}
