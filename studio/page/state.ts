// The page's state as signals. Those made with `part` are undoable, and change through `history.ts`.

import { computed, effect, signal } from '@preact/signals';
import type { Bone } from '../../anatomy/rig.ts';
import type { JudgeOptions } from '../../metrics/judge.ts';
import type { PoseAngles } from '../../poses/angles.ts';
import { SHOWS } from '../../renders/paints.ts';
import type { Character, Skinning } from '../../rig/character.ts';
import { gatherWeights } from '../../rig/surface.ts';
import type { Weights } from '../../rig/weights.ts';
import type { FileSettings } from '../protocol.ts';
import { part } from './history.ts';
import { firstCharacter, opened, openedCharacter, openingNotes, resumed, surface, survey } from './opened.ts';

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
  resumed?.mode ?? (firstCharacter.meshes.some(({ weights }) => weights) ? 'pose' : survey.rig ? 'tools' : 'skeleton'),
);
/** The ways to colour the skin: with the file's own materials, in clay, or by a heat map. */
export const COLOURINGS = ['materials', ...SHOWS] as const;
/** One of `COLOURINGS`. */
export type Colouring = (typeof COLOURINGS)[number];
const hasMaterials = openedCharacter.meshes.some(({ materials }) => materials.some(Boolean));
/** How the skin is coloured. */
export const show = signal<Colouring>(mode.value === 'paint' ? 'weights' : hasMaterials ? 'materials' : 'shaded');
/** Whether it is coloured by no measure and no weight. */
export const isPlain = computed(() => show.value === 'materials' || show.value === 'shaded');
/** Whether the wireframe is drawn over the skin. */
export const wireframe = signal(false);
/** Which bones are drawn. */
export const shownBones = signal<'deforming' | 'all' | 'none'>('deforming');
/** The indices of the hidden meshes. */
export const hidden = signal<readonly number[]>(
  [...openedCharacter.meshes.keys()].filter((mesh) => !survey.wornSets[0].meshes.includes(mesh)),
);
/** The index of the set of meshes that is worn and measured, where the file has variants. */
export const worn = signal(0);
/** The selected welded vertices. If there are any, painting keeps to them. */
export const selection = signal<ReadonlySet<number>>(new Set());
/** X-mirror: whether posing and painting also apply to the other side. */
export const mirror = signal(false);
/** Linear blend skinning or dual quaternion skinning, for the viewport and the metrics. */
export const skinning = signal<Skinning>(opened.settings.skinning ?? openedCharacter.skinning ?? 'linear');
/** What the config and the pose file showStatus, as of the last pose that was saved. */
export const fileSettings = signal<FileSettings>(opened);
/** The user's poses for this character. */
export const ownPoses = computed((): readonly PoseAngles[] => fileSettings.value.settings.ownPoses ?? []);
/** The index of the selected bone. */
export const selected = signal(survey.rig?.bones.find(({ deforms }) => deforms)?.index ?? 0);
/** The selected bone, if there is a skeleton. */
export const selectedBone = computed((): Bone | undefined => rig.value?.bones[selected.value]);

/** The character that is shown in place of the current one, what it is called, and the one that was current then. */
const flipped = signal<{ label: 'Before' | 'Golden'; shown: Character; at: Character } | undefined>(undefined);
/** Whether there are earlier weights on the same skeleton to compare with. */
export const hasEarlier = computed(() => earlier.value?.joints === character.value.joints);
/** Which earlier weights are shown, if any. Any edit of the character switches them off. */
export const showsEarlier = computed(() => (flipped.value?.at === character.value ? flipped.value.label : undefined));

/**
 * Toggles between the current weights and others, by default those before their last change.
 * @example flipEarlier();
 */
export function flipEarlier(
  label: 'Before' | 'Golden' = 'Before',
  shown = hasEarlier.value ? earlier.value : undefined,
): void {
  flipped.value = showsEarlier.value === label || !shown ? undefined : { label, shown, at: character.value };
}

effect(() => {
  if (character.value !== flipped.peek()?.at) flipped.value = undefined;
});
/** The character in the viewport: the current one, or an earlier one. */
export const shownCharacter = computed(() => (showsEarlier.value && flipped.value?.shown) || character.value);

/** The welded weights of the last few characters, so that a flip or an undo computes nothing. */
let welded: { character: Character; weights: Weights }[] = [];

/**
 * Keeps the welded weights of a character, for an edit that knows them already.
 * @example rememberWelded(painted, stroke.finish());
 */
export function rememberWelded(of: Character, known: Weights): Weights {
  welded = [{ character: of, weights: known }, ...welded.filter((entry) => entry.character !== of)].slice(0, 3);
  return known;
}

/** The weights of the character that is shown, for each welded vertex. */
export const weights = computed(() => {
  const shown = shownCharacter.value;
  const known = welded.find((entry) => entry.character === shown)?.weights;
  return rememberWelded(shown, known ?? gatherWeights(shown.meshes, surface));
});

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
 * @example showStatus('Saved hero.glb.');
 */
export function showStatus(text: string): void {
  message.value = { text };
}

/**
 * Shows an error in the status bar.
 * @example savePose(name).catch(showError);
 */
export function showError({ message: text }: Pick<Error, 'message'>): void {
  message.value = { text, isError: true };
}

/**
 * Selects a bone and, unless a heat map is on, shows its weights.
 * @example selectBone(bone.index);
 */
export function selectBone(index: number): void {
  selected.value = index;
  if (isPlain.value) show.value = 'weights';
}

/**
 * Switches the mode and clears the status bar.
 * @example setMode('paint');
 */
export function setMode(next: Mode): void {
  mode.value = next;
  showStatus('');
  if (next === 'paint' && isPlain.value) show.value = 'weights';
}

/**
 * Shows one set of variants, and hides the others.
 * @example wear(1);
 */
export function wear(set: number): void {
  worn.value = set;
  hidden.value = [...openedCharacter.meshes.keys()].filter((mesh) => !survey.wornSets[set].meshes.includes(mesh));
}

/**
 * A copy of a list with an item removed if it is there, or else added.
 * @example toggled([1, 2], 2); // [1]
 */
export function toggled(list: readonly number[], item: number): number[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
