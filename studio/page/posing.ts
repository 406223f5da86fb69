import { computed } from '@preact/signals';
import type { Bone, Limb, Rig } from '../../anatomy/rig.ts';
import { type Rotation, transformPoint } from '../../core/transform.ts';
import { add, cross, direction, perpendicularTo, type Vec3 } from '../../core/vector.ts';
import { adjustPose, anglesOfPose, mirrorTurns, reachFor, type Turns, turnInWorld } from '../../poses/adjust.ts';
import { POSE_LIBRARY } from '../../poses/angles.ts';
import { poseAt } from '../../poses/clips.ts';
import { planPoses } from '../../poses/plan.ts';
import { type Pose, PoseBuilder } from '../../poses/pose.ts';
import type { Clip } from '../../rig/character.ts';
import { AT_REST, commit, preview } from './history.ts';
import { opened, openedCharacter } from './opened.ts';
import { ask } from './server-link.ts';
import { character, complain, mirror, mode, ownPoses, rig, say, stance } from './state.ts';

const NO_POSE: Pose = { name: 'rest', matrices: [], stressed: [] };
const poseOptions = computed(() => ({ ranges: opened.settings.ranges, ownPoses: ownPoses.value, clips: false }));
const placesMarkers = computed(() => mode.value === 'skeleton');
const poseName = computed(() => stance.value.name);
export const clip = computed((): Clip | undefined =>
  openedCharacter.clips.find(({ name }) => `clip:${name}` === poseName.value),
);

function posesNamed(bones: Rig, names?: readonly string[]): Pose[] {
  try {
    return planPoses(character.peek(), bones, { ...poseOptions.value, poses: names }).sets.flatMap((set) =>
      set.poses(),
    );
  } catch (error) {
    complain(error as Error);
    return [];
  }
}

export const poseNames = computed((): string[] => (rig.value ? posesNamed(rig.value).map(({ name }) => name) : []));
const libraryPose = computed(() => rig.value && !clip.value && posesNamed(rig.value, [poseName.value])[0]);

function basePose(bones: Rig): Pose {
  try {
    if (clip.value) return poseAt(character.peek(), bones, clip.value, stance.value.amount * clip.value.duration);
  } catch (error) {
    complain(error as Error);
  }
  return libraryPose.value || posesNamed(bones, ['rest'])[0];
}

export const pose = computed(
  (): Pose =>
    !rig.value
      ? NO_POSE
      : placesMarkers.value
        ? new PoseBuilder(rig.value).toPose('rest')
        : adjustPose(rig.value, basePose(rig.value), stance.value.turns, clip.value ? 1 : stance.value.amount),
);

export function posedHead({ index, head }: Bone): Vec3 {
  return transformPoint(pose.value.matrices[index], head);
}

/** A bone's own directions in the bind pose: across it, along it, and forward from it. */
export function axesOf({ frame }: Rig, { head, tail }: Bone): Vec3[] {
  const along = direction(head, tail, frame.up);
  const forward = perpendicularTo(along, frame.forward, frame.up);
  return [cross(along, forward), along, forward];
}

/** Takes a pose of the library, a clip, or a moment of a clip as a finding names it. */
export function applyPose(name: string): void {
  const played = openedCharacter.clips.find((known) => `clip:${known.name}` === name.slice(0, name.lastIndexOf(':')));
  const isClip = openedCharacter.clips.some((known) => `clip:${known.name}` === name);
  const amount = isClip
    ? 0
    : played
      ? Number.parseFloat(name.slice(name.lastIndexOf(':') + 1)) / (played.duration || 1)
      : 1;
  const next = { name: played && !isClip ? `clip:${played.name}` : name, amount: Math.min(1, amount), turns: {} };
  commit('the pose', { stance: next });
}

export function previewTurns(turns: Turns, changed: readonly number[]): void {
  preview({
    stance: { ...stance.value, turns: mirror.value && rig.value ? mirrorTurns(rig.value, turns, changed) : turns },
  });
}

/** Gives a function that previews a turn of a bone from where it is now. */
export function startTurning(bone: number): (rotation: Rotation) => void {
  const [from, { turns }] = [pose.value, stance.value];
  return (rotation): void => previewTurns(turnInWorld(from, turns, bone, rotation), [bone]);
}

/** Gives a function that previews a wrist or an ankle, moved from where it is now. */
export function startReaching(bones: Rig, limb: Limb): (offset: Vec3) => void {
  const [from, { turns }, start] = [pose.value, stance.value, posedHead(bones.bones[limb.end])];
  return (offset): void =>
    previewTurns(reachFor(bones, from, turns, limb, add(start, offset)), [limb.upper, limb.lower]);
}

/** The arms and legs; on a rig that is no humanoid, the two bones above the selected one. */
export function limbsOf({ humanoids, bones }: Rig, end: number): Limb[] {
  if (humanoids.length > 0) return humanoids.flatMap(({ arms, legs }) => [...arms, ...legs]);
  const lower = bones[end]?.parent ?? -1;
  const upper = bones[lower]?.parent ?? -1;
  return upper < 0 ? [] : [{ side: 'left', girdle: undefined, upper, lower, end }];
}

export function clearTurn(bone: number): void {
  const cleared = [bone, mirror.value ? rig.value?.bones[bone].twin : bone];
  const turns = Object.fromEntries(
    Object.entries(stance.value.turns).filter(([index]) => !cleared.includes(Number(index))),
  );
  commit('clearing a turn', { stance: { ...stance.value, turns } });
}

export async function savePose(name: string): Promise<void> {
  if (!rig.value) return;
  const angles = anglesOfPose(rig.value, pose.value, name);
  if (Object.keys(angles.bones ?? {}).length === 0) throw new Error('No joint is turned, so there is no pose to save.');
  if (/^(rest|joints?|clips?)(:|$)/.test(name) || POSE_LIBRARY.some((known) => known.name === name))
    throw new Error(`The check has its own use for "${name}". Choose another name.`);
  say(await ask('savePose', angles));
  ownPoses.value = [...ownPoses.value.filter((known) => known.name !== name), angles];
  commit('the pose', { stance: { ...AT_REST, name } });
}
