// Keeps what is not saved as a draft, and offers the drafts that other pages left.

import { computed, effect, signal } from '@preact/signals';
import { skinOf } from '../skin.ts';
import { pack, unpack } from '../wire.ts';
import { type Draft, deleteDraft, draftsOf, resumeNextFrom, storeDraft } from './draft-store.ts';
import { opened, resumed } from './opened.ts';
import { fileName, hasUnsavedMarkers, hasUnsavedSkin, unsaved } from './saving.ts';
import { ask } from './server-link.ts';
import { character, excluded, locked, markers, meshTypes, mode, showError, stance } from './state.ts';

/** A stroke or a drag is over by then, so storing does not hold it up. */
const SETTLE_MILLISECONDS = 250;
/** The extension of a downloaded draft. */
export const DRAFT_EXTENSION = '.skinproof-draft';

const ownId = resumed?.id ?? crypto.randomUUID();
/** The drafts of other pages, the newest first. */
export const offers = signal<readonly Draft[]>([]);
/** Whether the browser refused to store the last draft. */
export const cannotKeep = signal(false);
/** Whether leaving would drop anything: an edit of the character or its markers, or a pose made by hand. */
export const hasWork = computed(() => unsaved.value || Object.keys(stance.value.turns).length > 0);
let isResuming = false;

/**
 * All that this page holds, as a draft.
 * @example await resume({ ...currentDraft(), says: 'Reloaded.' });
 */
export function currentDraft(): Draft {
  return {
    id: ownId,
    studio: opened.studio,
    time: Date.now(),
    source: hasUnsavedSkin.value ? opened.source : { name: fileName.value },
    skin: hasUnsavedSkin.value ? skinOf(character.value) : undefined,
    markers: hasUnsavedMarkers.value ? markers.value : undefined,
    bones: character.value.joints.map(({ name }) => name),
    stance: stance.value,
    meshTypes: meshTypes.value,
    excluded: excluded.value,
    locked: locked.value,
    mode: mode.value,
  };
}

async function keepDraft(): Promise<void> {
  if (isResuming) return;
  const kept = hasWork.value ? storeDraft(currentDraft()) : deleteDraft(ownId);
  cannotKeep.value = await kept.then(
    () => false,
    () => hasWork.value,
  );
}

/**
 * Loads the page again, from a draft. What this page holds stays on offer, unless the draft is its own.
 * @example await resume(offers.value[0]);
 */
export async function resume(draft: Draft): Promise<void> {
  await keepDraft();
  isResuming = true;
  try {
    // Without a server, a reload would leave no page to download the draft from.
    await ask('stampOf', fileName.value);
    await resumeNextFrom(draft);
    location.reload();
  } catch (error) {
    isResuming = false;
    showError(error as Error);
  }
}

/**
 * Deletes a draft that was on offer.
 * @example discard(offers.value[0]);
 */
export function discard({ id }: Draft): void {
  offers.value = offers.value.filter((draft) => draft.id !== id);
  deleteDraft(id).catch(showError);
}

/**
 * Hands this page's draft to the browser as a file. It needs no server.
 * @example downloadDraft();
 */
export function downloadDraft(): void {
  const href = URL.createObjectURL(new Blob([pack(currentDraft())]));
  Object.assign(document.createElement('a'), { href, download: fileName.value + DRAFT_EXTENSION }).click();
}

/**
 * Restores a draft that was downloaded.
 * @example await openDraft(input.files[0]);
 */
export async function openDraft(file: File): Promise<void> {
  const draft = await file
    .arrayBuffer()
    .then((bytes) => unpack<Draft>(new Uint8Array(bytes)))
    .catch(() => undefined);
  if (draft?.source?.name && draft.stance?.turns && Array.isArray(draft.bones))
    return resume({ ...draft, id: crypto.randomUUID(), studio: opened.studio });
  return showError({ message: `${file.name} is not a draft that the studio made.` });
}

/**
 * Stores a draft after each edit, finds the drafts on offer, and warns before leaving with unsaved work. Call it once.
 * @example keepDrafts();
 */
export function keepDrafts(): void {
  // A clip that plays changes the stance in every frame, and must not put the draft off for ever.
  const turns = computed(() => stance.value.turns);
  const watched = [character, markers, turns, locked, excluded, meshTypes, hasUnsavedSkin, hasUnsavedMarkers];
  effect(() => {
    for (const part of watched) part.value;
    const timer = setTimeout(keepDraft, SETTLE_MILLISECONDS);
    return () => clearTimeout(timer);
  });
  addEventListener('beforeunload', (event) => {
    void keepDraft();
    if (hasWork.value && !isResuming) event.preventDefault();
  });
  draftsOf(opened.studio).then(
    (drafts) => {
      offers.value = drafts.filter(({ id }) => id !== ownId);
    },
    () => undefined,
  );
}
