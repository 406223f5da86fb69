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
export const savedMarkers = signal(markers.value);
/** The version of each file that this page has read or written. */
const stamps = new Map([[openedCharacter.name, opened.stamp]]);
let hasSaved = false;
export const unsaved = computed(() => character.value !== saved.value || markers.value !== savedMarkers.value);
export const changedOnDisk = signal(false);
export const saveDialog = signal<{ name: string; conflict?: Conflict; error?: string } | undefined>(undefined);

/** A file that was not replaced: it is someone else's, or has changed since this page read or wrote it. */
export interface Conflict {
  readonly kind: 'exists' | 'changed';
  readonly stamp: Stamp;
}

/** Without `replaces`, only the file that this page saved last is replaced. */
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
    // Markers are kept by the skeleton that was built from them.
    if (saving.joints !== openedCharacter.joints) savedMarkers.value = placed;
    [saved.value, fileName.value, hasSaved, changedOnDisk.value] = [saving, name, true, false];
    say(`Saved ${name}.`);
  } catch (error) {
    saveDialog.value = { name, error: (error as Error).message };
  }
}

export const saveOverOriginal = (): Promise<void> => save(openedCharacter.name, stamps.get(openedCharacter.name));

export function saveAs(): void {
  const [, stem, extension] = /^(.*?)(\.[^.]*)?$/.exec(fileName.value) as string[];
  const keepsFormat =
    /^\.(glb|gltf|vrm|fbx)$/i.test(extension) &&
    (character.value.joints === openedCharacter.joints || !/fbx/i.test(extension));
  saveDialog.value = { name: hasSaved ? fileName.value : `${stem}.edited${keepsFormat ? extension : '.glb'}` };
}

/** The file that was opened is never replaced unasked, so the first save asks for a name. */
export function saveAgain(): void {
  if (hasSaved) void save(fileName.value);
  else saveAs();
}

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
