// Saving, renaming and deleting the character's own poses.

import { batch } from '@preact/signals';
import type { Rig } from '../../anatomy/rig.ts';
import { adjustPose, anglesOfPose } from '../../poses/adjust.ts';
import { POSE_LIBRARY, type PoseAngles } from '../../poses/angles.ts';
import { buildPose } from '../../poses/body-posing.ts';
import { PoseBuilder } from '../../poses/pose.ts';
import { rangesOf } from '../../poses/ranges.ts';
import { AT_REST, commit } from './history.ts';
import { clip, pose, shownTurns } from './posing.ts';
import { fileName } from './saving.ts';
import { ask } from './server-link.ts';
import { fileSettings, ownPoses, rig, showStatus, stance } from './state.ts';

function requireFree(name: string): void {
  if (/^(rest|joints?|clips?)(:|$)/.test(name) || POSE_LIBRARY.some((known) => known.name === name))
    throw new Error(`The check has its own use for "${name}". Choose another name.`);
}

/** A pose that starts from a clip refers to it, and so keeps what the clip moves, scales and morphs. */
function anglesOfStance(bones: Rig, name: string): PoseAngles {
  const { amount, name: base } = stance.value;
  const saved = amount === 1 ? ownPoses.value.find((known) => known.name === base && known.clip) : undefined;
  const moment = clip.value
    ? { name: clip.value.name, time: Number((amount * clip.value.duration).toFixed(4)) }
    : saved?.clip;
  if (!moment) return anglesOfPose(bones, pose.value, name);
  // Constraints run when the pose is played, and must not be stored as turns too.
  const free = { ...bones, constraints: undefined };
  const start = saved ? buildPose(free, saved, rangesOf(free, {})) : new PoseBuilder(free);
  return { ...anglesOfPose(free, adjustPose(free, start.toPose(name), shownTurns.value), name), clip: moment };
}

/**
 * Saves the current pose to the pose file, for this character alone. It throws if no joint is turned or the name is reserved.
 * @example await savePose('aiming');
 */
export async function savePose(name: string): Promise<void> {
  if (!rig.value) return;
  const angles = anglesOfStance(rig.value, name);
  if (!angles.clip && Object.keys(angles.bones ?? {}).length === 0)
    throw new Error('No joint is turned, so there is no pose to save.');
  requireFree(name);
  const { poseFile, ...settings } = await ask('savePose', fileName.value, angles);
  batch(() => {
    fileSettings.value = settings;
    commit('the pose', { stance: { ...AT_REST, name } });
  });
  showStatus(`Saved "${name}" in ${poseFile}. The check runs it on this character.`);
}

/**
 * Renames a saved pose or, without a new name, deletes it.
 * @example await renamePose('aiming', 'aim');
 */
export async function renamePose(name: string, to?: string): Promise<void> {
  if (to !== undefined) requireFree(to);
  const settings = await ask('renamePose', fileName.value, name, to);
  batch(() => {
    fileSettings.value = settings;
    if (stance.value.name === name)
      commit('the pose', { stance: to === undefined ? AT_REST : { ...stance.value, name: to } });
  });
  showStatus(to === undefined ? `Deleted the pose "${name}".` : `Renamed "${name}" to "${to}".`);
}
