// What the page shows, and what follows from it.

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

export const character = part('character');
export const earlier = part('earlier');
export const rig = part('rig');
export const stance = part('stance');
export const meshTypes = part('meshTypes');
export const excluded = part('excluded');
export const markers = part('markers');
export const locked = part('locked');

export const MODES = ['pose', 'paint', 'tools', 'skeleton'] as const;
export type Mode = (typeof MODES)[number];
export const mode = signal<Mode>(
  openedCharacter.meshes.some(({ weights }) => weights) ? 'pose' : survey.rig ? 'tools' : 'skeleton',
);
export const show = signal<Show>('shaded');
export const wireframe = signal(false);
export const shownBones = signal<'deforming' | 'all' | 'none'>('deforming');
export const hidden = signal<readonly number[]>([]);
export const mirror = signal(false);
export const skinning = signal<Skinning>(opened.settings.skinning ?? openedCharacter.skinning ?? 'linear');
export const ownPoses = signal<readonly PoseAngles[]>(opened.settings.ownPoses ?? []);
export const selected = signal(survey.rig?.bones.find(({ deforms }) => deforms)?.index ?? 0);
export const selectedBone = computed((): Bone | undefined => rig.value?.bones[selected.value]);

/** Flips to the weights before their last change. */
const flippedAt = signal<Character | undefined>(undefined);
export const hasEarlier = computed(() => earlier.value?.joints === character.value.joints);
/** Any change of the character flips back. */
export const showsEarlier = computed(() => hasEarlier.value && flippedAt.value === character.value);

export function flipEarlier(): void {
  flippedAt.value = showsEarlier.value ? undefined : character.value;
}

effect(() => {
  if (character.value !== flippedAt.peek()) flippedAt.value = undefined;
});
export const shownCharacter = computed(() => (showsEarlier.value && earlier.value) || character.value);
const weldedOf = (source: { readonly value: Character | undefined }): ReadonlySignal<Weights> =>
  computed(() => gatherWeights((source.value ?? character.value).meshes, surface));
// Both are kept, so that flipping between them computes nothing.
const [currentWeights, earlierWeights] = [weldedOf(character), weldedOf(earlier)];
export const weights = computed(() => (showsEarlier.value ? earlierWeights : currentWeights).value);

export const settings = computed(
  (): JudgeOptions => ({
    ...opened.settings,
    skinning: skinning.value,
    ownPoses: ownPoses.value,
    meshTypes: { ...opened.settings.meshTypes, ...meshTypes.value },
  }),
);

export const message = signal<{ text: string; isError?: boolean }>({ text: openingNotes.join(' ') });

export function say(text: string): void {
  message.value = { text };
}

export function complain({ message: text }: Pick<Error, 'message'>): void {
  message.value = { text, isError: true };
}

export function selectBone(index: number): void {
  selected.value = index;
  if (show.value === 'shaded') show.value = 'weights';
}

export function setMode(next: Mode): void {
  mode.value = next;
  say('');
  if (next === 'paint' && show.value === 'shaded') show.value = 'weights';
}

export function toggled(list: readonly number[], item: number): number[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
