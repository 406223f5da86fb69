import { computed, effect, signal } from '@preact/signals';
import type { Conflict } from '../protocol.ts';
import { skinOf } from '../skin.ts';
import { openedCharacter } from './opened.ts';
import { ask } from './server-link.ts';
import { character, complain, say } from './state.ts';

const POLL_MILLISECONDS = 2000;

/** The file that was last saved, or else the one that was opened. */
export const fileName = signal(openedCharacter.name);
const saved = signal(openedCharacter);
const hasSaved = signal(false);
export const unsaved = computed(() => character.value !== saved.value);
export const changedOnDisk = signal(false);
export const saveDialog = signal<{ name: string; conflict?: Conflict; error?: string } | undefined>(undefined);

export async function save(name: string, agreed?: Conflict): Promise<void> {
  const saving = character.value;
  try {
    const { conflict } = await ask('save', name, skinOf(saving), agreed);
    saveDialog.value = conflict && { name, conflict };
    if (conflict) return;
    [saved.value, fileName.value, hasSaved.value, changedOnDisk.value] = [saving, name, true, false];
    say(`Saved ${name}.`);
  } catch (error) {
    saveDialog.value = { name, error: (error as Error).message };
  }
}

export function saveAs(): void {
  const [, stem, extension] = /^(.*?)(\.[^.]*)?$/.exec(fileName.value) as string[];
  const keepsFormat =
    /^\.(glb|gltf|vrm|fbx)$/i.test(extension) &&
    (character.value.joints === openedCharacter.joints || !/fbx/i.test(extension));
  saveDialog.value = { name: hasSaved.value ? fileName.value : `${stem}.edited${keepsFormat ? extension : '.glb'}` };
}

/** The file that was opened is never replaced unasked, so the first save asks for a name. */
export function saveAgain(): void {
  if (hasSaved.value) void save(fileName.value);
  else saveAs();
}

export function guardEdits(): void {
  addEventListener('beforeunload', (event) => unsaved.value && event.preventDefault());
  effect(() => {
    document.title = `${unsaved.value ? '* ' : ''}${fileName.value} – skinproof studio`;
  });
  const poll = async (): Promise<void> => {
    changedOnDisk.value = await ask('changedOnDisk', fileName.value);
    setTimeout(() => poll().catch(complain), POLL_MILLISECONDS);
  };
  poll().catch(complain);
}
