import { computed, effect, signal } from '@preact/signals';
import type { Stamp } from '../protocol.ts';
import { skinOf } from '../skin.ts';
import { opened, openedCharacter } from './opened.ts';
import { ask } from './server-link.ts';
import { character, complain, markers, say } from './state.ts';

const POLL_MILLISECONDS = 2000;

/** The file that was last saved, or else the one that was opened. */
export const fileName = signal(openedCharacter.name);
const saved = signal(openedCharacter);
/** The markers as last saved. */
export const savedMarkers = signal(markers.value);
/** The version of each file that this page has read or written. */
const stamps = new Map([[openedCharacter.name, opened.stamp]]);
let hasSaved = false;
/** Whether the character or the markers have changed since they were saved. */
export const unsaved = computed(() => character.value !== saved.value || markers.value !== savedMarkers.value);
/** Whether something else has changed the file since this page read or wrote it. */
export const changedOnDisk = signal(false);
/** The state of the save dialog, or undefined while it is closed. */
export const saveDialog = signal<{ name: string; conflict?: Conflict; error?: string } | undefined>(undefined);

/**
 * Why a save did not replace a file: this page does not own it (`exists`), or it was modified meanwhile (`changed`).
 */
export interface Conflict {
  readonly kind: 'exists' | 'changed';
  readonly stamp: Stamp;
}

/**
 * Saves the character, or opens the dialog on a conflict or error. `replaces` is the version of a file that may be
 * overwritten; without it, only the file that this page saved last may be.
 * @example await save('hero.edited.glb');
 */
export async function save(name: string, replaces?: Stamp): Promise<void> {
  const [saving, placed, known] = [character.value, markers.value, stamps.get(name)];
  try {
    const { saved: done, stamp } = await ask(
      'save',
      name,
      opened.stamp,
      skinOf(saving),
      replaces ?? (hasSaved && name === fileName.value ? known : undefined),
    );
    saveDialog.value = done
      ? undefined
      : { name, conflict: { stamp, kind: known && known !== stamp ? 'changed' : 'exists' } };
    if (!done) return;
    stamps.set(name, stamp);
    // Saving a skeleton that was built from the markers counts as saving them.
    if (saving.joints !== openedCharacter.joints) savedMarkers.value = placed;
    [saved.value, fileName.value, hasSaved, changedOnDisk.value] = [saving, name, true, false];
    say(`Saved ${name}.`);
  } catch (error) {
    saveDialog.value = { name, error: (error as Error).message };
  }
}

/**
 * Overwrites the file that was opened, unless it has changed on disk.
 * @example await saveOverOriginal();
 */
export const saveOverOriginal = (): Promise<void> => save(openedCharacter.name, stamps.get(openedCharacter.name));

/**
 * Opens the save dialog with a suggested name.
 * @example saveAs();
 */
export function saveAs(): void {
  const [, stem, extension] = /^(.*?)(\.[^.]*)?$/.exec(fileName.value) as string[];
  const keepsFormat =
    /^\.(glb|gltf|vrm|fbx)$/i.test(extension) &&
    (character.value.joints === openedCharacter.joints || !/fbx/i.test(extension));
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
 * Marks unsaved edits in the title, warns before leaving with them, and polls the file for changes. Call it once.
 * @example guardEdits();
 */
export function guardEdits(): void {
  addEventListener('beforeunload', (event) => unsaved.value && event.preventDefault());
  effect(() => {
    document.title = `${unsaved.value ? '* ' : ''}${fileName.value} – skinproof studio`;
  });
  const poll = async (): Promise<void> => {
    const [name, known] = [fileName.value, stamps.get(fileName.value)];
    const stamp = await ask('stampOf', name);
    if (name === fileName.value && known === stamps.get(name)) changedOnDisk.value = stamp !== known;
    setTimeout(() => poll().catch(complain), POLL_MILLISECONDS);
  };
  poll().catch(complain);
}
