// The page's state as signals. Those made with `part` are undoable, and change through `history.ts`.

import { computed, effect, type ReadonlySignal, signal } from '@preact/signals';
import type { Bone } from '../../anatomy/rig.ts';
import type { JudgeOptions } from '../../metrics/judge.ts';
import type { PoseAngles } from '../../poses/angles.ts';
import type { Show } from '../../renders/paints.ts';
import type { Character, Skinning } from '../../rig/character.ts';
import { gatherWeights } from '../../rig/surface.ts';
import type { Weights } from '../../rig/weights.ts';
import { part } from './history.ts';
import { opened, openedCharacter, openingNotes, surface, survey } from './opened.ts';

/** The character with all edits so far. */
export const character = part('character');
/** The character before its weights last changed. */
export const earlier = part('earlier');
/** The analysed skeleton, if there is one. */
export const rig = part('rig');
/** The chosen pose and the user's rotations. */
export const stance = part('stance');
/** The mesh types that the user has set, by name. */
export const meshTypes = part('meshTypes');
/** The indices of the meshes that the tools and the brush leave alone. */
export const excluded = part('excluded');
/** The markers placed so far. */
export const markers = part('markers');
/** The indices of the bones whose weights may not change. */
export const locked = part('locked');

/** The editing modes, each with its own panel. */
export const MODES = ['pose', 'paint', 'tools', 'skeleton'] as const;
/** One of `MODES`. */
export type Mode = (typeof MODES)[number];
/** The current mode. It starts at the first step that the character needs: a skeleton, weights, or posing. */
export const mode = signal<Mode>(
  openedCharacter.meshes.some(({ weights }) => weights) ? 'pose' : survey.rig ? 'tools' : 'skeleton',
);
/** How the skin is coloured. */
export const show = signal<Show>('shaded');
/** Whether the wireframe is drawn over the skin. */
export const wireframe = signal(false);
/** Which bones are drawn. */
export const shownBones = signal<'deforming' | 'all' | 'none'>('deforming');
/** The indices of the hidden meshes. */
export const hidden = signal<readonly number[]>([]);
/** X-mirror: whether posing and painting also apply to the other side. */
export const mirror = signal(false);
/** Linear blend skinning or dual quaternion skinning, for the viewport and the metrics. */
export const skinning = signal<Skinning>(opened.settings.skinning ?? openedCharacter.skinning ?? 'linear');
/** The user's poses, from the config and saved from this page. */
export const ownPoses = signal<readonly PoseAngles[]>(opened.settings.ownPoses ?? []);
/** The index of the selected bone. */
export const selected = signal(survey.rig?.bones.find(({ deforms }) => deforms)?.index ?? 0);
/** The selected bone, if there is a skeleton. */
export const selectedBone = computed((): Bone | undefined => rig.value?.bones[selected.value]);

/** The character that was current when "Show before" was switched on. */
const flippedAt = signal<Character | undefined>(undefined);
/** Whether there are earlier weights on the same skeleton to compare with. */
export const hasEarlier = computed(() => earlier.value?.joints === character.value.joints);
/** Whether the earlier weights are shown. Any edit of the character switches this off. */
export const showsEarlier = computed(() => hasEarlier.value && flippedAt.value === character.value);

/**
 * Toggles between the current weights and those before their last change.
 * @example flipEarlier();
 */
export function flipEarlier(): void {
  flippedAt.value = showsEarlier.value ? undefined : character.value;
}

effect(() => {
  if (character.value !== flippedAt.peek()) flippedAt.value = undefined;
});
/** The character in the viewport: the current one, or the earlier one. */
export const shownCharacter = computed(() => (showsEarlier.value && earlier.value) || character.value);
const weldedOf = (source: { readonly value: Character | undefined }): ReadonlySignal<Weights> =>
  computed(() => gatherWeights((source.value ?? character.value).meshes, surface));
// Both are kept, so that flipping between them computes nothing.
const [currentWeights, earlierWeights] = [weldedOf(character), weldedOf(earlier)];
/** The weights of the character that is shown, for each welded vertex. */
export const weights = computed(() => (showsEarlier.value ? earlierWeights : currentWeights).value);

/** The config's settings, with the page's choices on top. */
export const settings = computed(
  (): JudgeOptions => ({
    ...opened.settings,
    skinning: skinning.value,
    ownPoses: ownPoses.value,
    meshTypes: { ...opened.settings.meshTypes, ...meshTypes.value },
  }),
);

/** The text in the status bar. */
export const message = signal<{ text: string; isError?: boolean }>({ text: openingNotes.join(' ') });

/**
 * Shows a message in the status bar.
 * @example say('Saved hero.glb.');
 */
export function say(text: string): void {
  message.value = { text };
}

/**
 * Shows an error in the status bar.
 * @example savePose(name).catch(complain);
 */
export function complain({ message: text }: Pick<Error, 'message'>): void {
  message.value = { text, isError: true };
}

/**
 * Selects a bone and, unless a heat map is on, shows its weights.
 * @example selectBone(bone.index);
 */
export function selectBone(index: number): void {
  selected.value = index;
  if (show.value === 'shaded') show.value = 'weights';
}

/**
 * Switches the mode and clears the status bar.
 * @example setMode('paint');
 */
export function setMode(next: Mode): void {
  mode.value = next;
  say('');
  if (next === 'paint' && show.value === 'shaded') show.value = 'weights';
}

/**
 * A copy of a list with an item removed if it is there, or else added.
 * @example toggled([1, 2], 2); // [1]
 */
export function toggled(list: readonly number[], item: number): number[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
