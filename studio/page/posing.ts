import { computed, effect, signal } from '@preact/signals';
import type { Bone, Limb, Rig } from '../../anatomy/rig.ts';
import { NO_ROTATION, type Rotation, slerp, transformPoint } from '../../core/transform.ts';
import { add, cross, direction, perpendicularTo, type Vec3 } from '../../core/vector.ts';
import { adjustPose, mirrorTurns, reachFor, type Turns, turnInWorld } from '../../poses/adjust.ts';
import { poseAt } from '../../poses/clips.ts';
import { planPoses } from '../../poses/plan.ts';
import { type Pose, PoseBuilder } from '../../poses/pose.ts';
import type { Clip } from '../../rig/character.ts';
import { commit, drift, preview, type Stance } from './history.ts';
import { opened, openedCharacter } from './opened.ts';
import { character, mirror, mode, ownPoses, rig, showError, stance } from './state.ts';

const NO_POSE: Pose = { name: 'rest', matrices: [], stressed: [] };
const poseOptions = computed(() => ({ ranges: opened.settings.ranges, ownPoses: ownPoses.value, clips: false }));
const placesMarkers = computed(() => mode.value === 'skeleton');
const poseName = computed(() => stance.value.name);
/** The clip that is being scrubbed, if any. */
export const clip = computed((): Clip | undefined =>
  openedCharacter.clips.find(({ name }) => `clip:${name}` === poseName.value),
);

function posesNamed(bones: Rig, names?: readonly string[]): Pose[] {
  try {
    return planPoses(character.peek(), bones, { ...poseOptions.value, poses: names }).sets.flatMap((set) =>
      set.poses(),
    );
  } catch (error) {
    showError(error as Error);
    return [];
  }
}

/** The library's and the user's poses that this rig can take. */
export const poseNames = computed((): string[] => (rig.value ? posesNamed(rig.value).map(({ name }) => name) : []));
const libraryPose = computed(() => rig.value && !clip.value && posesNamed(rig.value, [poseName.value])[0]);

function basePose(bones: Rig): Pose {
  try {
    if (clip.value) return poseAt(character.peek(), bones, clip.value, stance.value.amount * clip.value.duration);
  } catch (error) {
    showError(error as Error);
  }
  return libraryPose.value || posesNamed(bones, ['rest'])[0];
}

/** The user's rotations as they show: they fade out with the pose, so that none of it is the rest pose. */
export const shownTurns = computed((): Turns => {
  const { turns, amount, turnedAt = 1 } = stance.value;
  if (clip.value || amount >= turnedAt) return turns;
  return Object.fromEntries(
    Object.entries(turns).map(([bone, turn]) => [bone, slerp(NO_ROTATION, turn, amount / turnedAt)]),
  );
});

/** The pose in the viewport, with the user's rotations. In skeleton mode it is the rest pose. */
export const pose = computed((): Pose => {
  if (!rig.value) return NO_POSE;
  if (placesMarkers.value) return new PoseBuilder(rig.value).toPose('rest');
  return adjustPose(rig.value, basePose(rig.value), shownTurns.value, clip.value ? 1 : stance.value.amount);
});

/** Whether the clip is playing. */
export const playing = signal(false);

/**
 * Starts or stops the clip, if one is chosen.
 * @example togglePlaying();
 */
export function togglePlaying(): void {
  playing.value = !playing.value && clip.value !== undefined;
}

effect(() => {
  const seconds = clip.value?.duration;
  if (!playing.value || !seconds || placesMarkers.value) return undefined;
  let last: number | undefined;
  let frame = requestAnimationFrame(function advance(now: number): void {
    const amount = (stance.value.amount + (now - (last ?? now)) / 1000 / seconds) % 1;
    last = now;
    drift({ amount });
    frame = requestAnimationFrame(advance);
  });
  return () => cancelAnimationFrame(frame);
});

/**
 * The world-space position of a bone's head in the current pose.
 * @example const pivot = pixelOf(posedHead(bone));
 */
export function posedHead({ index, head }: Bone): Vec3 {
  return transformPoint(pose.value.matrices[index], head);
}

/**
 * A bone's orthonormal axes in the bind pose: across it, along it, and forward.
 * @example const [across, along, forward] = axesOf(rig, bone);
 */
export function axesOf({ frame }: Rig, { head, tail }: Bone): Vec3[] {
  const along = direction(head, tail, frame.up);
  const forward = perpendicularTo(along, frame.forward, frame.up);
  return [cross(along, forward), along, forward];
}

/** A clip starts at its beginning, or at the time that its name ends in. A pose is taken whole. */
function parsePoseName(name: string): Pick<Stance, 'name' | 'amount'> {
  const clipNamed = (wanted: string): Clip | undefined =>
    openedCharacter.clips.find((known) => `clip:${known.name}` === wanted);
  if (clipNamed(name)) return { name, amount: 0 };
  const colon = name.lastIndexOf(':');
  const played = clipNamed(name.slice(0, colon));
  if (!played) return { name, amount: 1 };
  const seconds = Number.parseFloat(name.slice(colon + 1));
  return { name: `clip:${played.name}`, amount: Math.min(1, seconds / (played.duration || 1)) };
}

/**
 * Switches to a pose, a clip (`clip:NAME`) or a time in a clip (`clip:NAME:0.50s`), as one undo step.
 * @example applyPose('overhead');
 */
export function applyPose(name: string): void {
  playing.value = false;
  commit('the pose', { stance: { ...parsePoseName(name), turns: {} } });
}

/**
 * Previews bone rotations. With X-mirror on, those of the `changed` bones are mirrored.
 * @example previewTurns(turns, [bone.index]);
 */
export function previewTurns(turns: Turns, changed: readonly number[]): void {
  const both = mirror.value && rig.value ? mirrorTurns(rig.value, turns, changed) : turns;
  preview({ stance: { ...stance.value, turns: both, turnedAt: stance.value.amount } });
}

/**
 * Returns a function that previews a world-space rotation of a bone, relative to the current pose.
 * @example startTurning(bone.index)(rotationAbout([0, 1, 0], 30));
 */
export function startTurning(bone: number): (rotation: Rotation) => void {
  const [from, turns] = [pose.value, shownTurns.value];
  return (rotation): void => previewTurns(turnInWorld(from, turns, bone, rotation), [bone]);
}

/**
 * Returns a function that previews a limb's end moved by IK. The offset is in metres from its current position.
 * @example startReaching(rig, limb)([0, 0.1, 0]);
 */
export function startReaching(bones: Rig, limb: Limb): (offset: Vec3) => void {
  const [from, turns, start] = [pose.value, shownTurns.value, posedHead(bones.bones[limb.end])];
  return (offset): void =>
    previewTurns(reachFor(bones, from, turns, limb, add(start, offset)), [limb.upper, limb.lower]);
}

/**
 * The IK chains: a humanoid's arms and legs, or on any other rig the two bones above bone `end`.
 * @example const limbs = limbsOf(rig, selected.value);
 */
export function limbsOf({ humanoids, bones }: Rig, end: number): Limb[] {
  if (humanoids.length > 0) return humanoids.flatMap(({ arms, legs }) => [...arms, ...legs]);
  const lower = bones[end]?.parent ?? -1;
  const upper = bones[lower]?.parent ?? -1;
  return upper < 0 ? [] : [{ side: 'left', girdle: undefined, upper, lower, end }];
}

/**
 * Clears the user's rotation of a bone, and of its mirror twin if X-mirror is on.
 * @example clearTurn(selected.value);
 */
export function clearTurn(bone: number): void {
  const cleared = [bone, mirror.value ? rig.value?.bones[bone].twin : bone];
  const turns = Object.fromEntries(
    Object.entries(stance.value.turns).filter(([index]) => !cleared.includes(Number(index))),
  );
  commit('clearing a turn', { stance: { ...stance.value, turns } });
}
