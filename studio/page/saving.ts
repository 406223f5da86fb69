import { computed, effect, signal } from '@preact/signals';
import type { AnyMarkers } from '../../anatomy/markers.ts';
import type { Character } from '../../rig/character.ts';
import { normaliseEdits } from '../normalise.ts';
import type { Stamp } from '../protocol.ts';
import { skinOf } from '../skin.ts';
import { commit, type State } from './history.ts';
import { markerFile, opened, openedCharacter, resumed } from './opened.ts';
import { ask, setParameter } from './server-link.ts';
import { character, locked, markers, showError, showStatus } from './state.ts';

const POLL_MILLISECONDS = 2000;

/** The file that was last saved, or else the one that was opened. */
export const fileName = signal(opened.source.name);
const saved = signal<Character | undefined>(resumed?.skin ? undefined : openedCharacter);
const savedMarkers = signal<State['markers'] | undefined>(resumed?.markers ? undefined : markers.value);
/** The version of each character's file that this page has read or written, and of its marker file. */
const stamps = new Map([[opened.source.name, opened.source.stamp]]);
const markerStamps = new Map([[opened.source.name, markerFile?.stamp]]);
let hasSaved = false;
let isSaving = false;
/** Whether the weights or the skeleton have changed since they were saved. */
export const hasUnsavedSkin = computed(() => character.value !== saved.value);
/** Whether the markers have changed since they were saved. */
export const hasUnsavedMarkers = computed(() => markers.value !== savedMarkers.value);
/** Whether either has. */
export const unsaved = computed(() => hasUnsavedSkin.value || hasUnsavedMarkers.value);
/** Whether something else has changed the file since this page read or wrote it. */
export const changedOnDisk = signal(false);
/** The state of the save dialog, or undefined while it is closed. */
export const saveDialog = signal<{ name: string; conflict?: Conflict; error?: string } | undefined>(undefined);
/** The marker file that is in the way of saving the markers. */
export const markerConflict = signal<(Conflict & { name: string }) | undefined>(undefined);

/**
 * Why a save did not replace a file: this page does not own it (`exists`), or it was modified meanwhile (`changed`).
 */
export interface Conflict {
  readonly kind: 'exists' | 'changed';
  readonly stamp: Stamp;
}

const conflictOf = (known: Stamp | undefined, stamp: Stamp): Conflict => ({
  stamp,
  kind: known && known !== stamp ? 'changed' : 'exists',
});

/** A second click while a file is being written would find that very file in its way. */
async function alone(write: () => Promise<void>): Promise<void> {
  if (isSaving) return;
  isSaving = true;
  await write().finally(() => {
    isSaving = false;
  });
}

/** Writes the markers beside the character's file, and says what became of them. */
async function writeMarkers(replaces?: Stamp): Promise<string> {
  const [placed, file] = [markers.value, fileName.value];
  const known = markerStamps.get(file);
  const { saved: done, name, stamp } = await ask('saveMarkers', file, placed as AnyMarkers, replaces ?? known);
  markerConflict.value = done ? undefined : { name, ...conflictOf(known, stamp) };
  if (!done) return 'The markers are not saved.';
  markerStamps.set(file, stamp);
  savedMarkers.value = placed;
  return `Saved ${name}, which "skinproof rig" takes as --markers.`;
}

/**
 * Saves the markers, or asks before it replaces a marker file that this page has not read as it is.
 * @example await saveMarkers();
 */
export const saveMarkers = (replaces?: Stamp): Promise<void> =>
  alone(() => writeMarkers(replaces).then(showStatus, showError));

async function write(name: string, replaces?: Stamp): Promise<void> {
  const normalised = normaliseEdits(character.value, openedCharacter, locked.value);
  const remarks = normalised === character.value ? [] : ['The weights were normalised, as a file needs them.'];
  commit('normalising', { character: normalised });
  const [known, isOtherFile] = [stamps.get(name), name !== fileName.value];
  const owned = hasSaved && !isOtherFile ? known : undefined;
  const {
    saved: done,
    stamp,
    notes = [],
  } = await ask('save', name, opened.source, skinOf(normalised), replaces ?? owned);
  saveDialog.value = done ? undefined : { name, conflict: conflictOf(known, stamp) };
  if (!done) return;
  stamps.set(name, stamp);
  [saved.value, fileName.value, hasSaved, changedOnDisk.value] = [normalised, name, true, false];
  setParameter('file', name);
  if (Object.keys(markers.value).length === 0) savedMarkers.value = markers.value;
  else if (hasUnsavedMarkers.value || isOtherFile)
    remarks.push(await writeMarkers().catch(({ message }: Error) => `The markers are not saved. ${message}`));
  showStatus([`Saved ${name}.`, ...remarks, ...notes].join(' '));
}

/**
 * Saves the character and its markers, or opens the dialog on a conflict or error. `replaces` is the version of a file
 * that may be overwritten; without it, only the file that this page saved last may be.
 * @example await save('hero.edited.glb');
 */
export function save(name: string, replaces?: Stamp): Promise<void> {
  return alone(() =>
    write(name, replaces).catch(({ message }: Error) => {
      saveDialog.value = { name, error: message };
    }),
  );
}

/**
 * Overwrites the file that was opened, unless it has changed on disk.
 * @example await saveOverOriginal();
 */
export const saveOverOriginal = (): Promise<void> => save(opened.source.name, stamps.get(opened.source.name));

/**
 * Opens the save dialog with a suggested name.
 * @example saveAs();
 */
export function saveAs(): void {
  const [, stem, extension] = /^(.*?)(?:\.edited)?(\.[^.]*)?$/.exec(fileName.value) as string[];
  const hasOwnSkeleton = character.value.joints === openedCharacter.joints;
  const keepsFormat = (hasOwnSkeleton ? /^\.(glb|gltf|vrm|fbx)$/i : /^\.(glb|gltf|fbx)$/i).test(extension);
  saveDialog.value = { name: hasSaved ? fileName.value : `${stem}.edited${keepsFormat ? extension : '.glb'}` };
}

/**
 * Saves under the last name. The first save asks for a name, so that the original is never overwritten unasked.
 * @example saveAgain();
 */
export function saveAgain(): void {
  if (hasSaved) void save(fileName.value);
  else saveAs();
}

/**
 * Marks unsaved edits in the title, and polls the server for changes of the file and for its own return. Call it once.
 * @example watchFile();
 */
export function watchFile(): void {
  effect(() => {
    document.title = `${unsaved.value ? '* ' : ''}${fileName.value} – skinproof studio`;
  });
  const poll = async (): Promise<void> => {
    const [name, known] = [fileName.value, stamps.get(fileName.value)];
    // A failure shows as `isOffline`.
    const stamp = await ask('stampOf', name).catch(() => known);
    if (!isSaving && name === fileName.value && known === stamps.get(name)) changedOnDisk.value = stamp !== known;
    setTimeout(poll, POLL_MILLISECONDS);
  };
  void poll();
}
