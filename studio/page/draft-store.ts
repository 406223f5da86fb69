// Drafts in the browser's IndexedDB, which outlasts both the page and the server.

import type { Source } from '../protocol.ts';
import type { Skin } from '../skin.ts';
import type { State } from './history.ts';
import type { Mode } from './state.ts';

/** What a page held that was not saved. */
export interface Draft extends Pick<State, 'stance' | 'meshTypes' | 'excluded' | 'locked'> {
  /** Each page keeps one draft. */
  readonly id: string;
  /** `Opened.studio`. */
  readonly studio: string;
  /** In milliseconds since 1970. */
  readonly time: number;
  /** Just the name of the last saved file, if the character is as that holds it. */
  readonly source: Source | Pick<Source, 'name'>;
  /** Absent where they are as they were saved. */
  readonly skin?: Skin | undefined;
  readonly markers?: State['markers'] | undefined;
  /** The names of the bones that the stance and the locks count. */
  readonly bones: readonly string[];
  readonly mode: Mode;
  /** For the status bar, once it is open. */
  readonly says?: string;
}

const STORE = 'drafts';
/** Where a page names the draft that its next load starts from. */
const RESUME = 'resume';

let database: Promise<IDBDatabase> | undefined;

function connect(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open('skinproof');
    request.onupgradeneeded = (): unknown => request.result.createObjectStore(STORE, { keyPath: 'id' });
    request.onsuccess = (): void => resolve(request.result);
    request.onerror = (): void => reject(request.error);
  });
}

async function transact<Result>(
  mode: IDBTransactionMode,
  act: (store: IDBObjectStore) => IDBRequest<Result>,
): Promise<Result> {
  database ??= connect();
  const transaction = (await database).transaction(STORE, mode);
  const request = act(transaction.objectStore(STORE));
  // A page that is closing never gets back to its event loop, where the transaction would end by itself. A read
  // must end by itself: committed, it completes before a large draft has been read.
  if (mode === 'readwrite') transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = (): void => resolve(request.result);
    transaction.onabort = (): void => reject(transaction.error);
  });
}

/**
 * Stores a draft in place of the one with its id.
 * @example await storeDraft(draft);
 */
export const storeDraft = (draft: Draft): Promise<unknown> => transact('readwrite', (store) => store.put(draft));

/**
 * Deletes a draft, if it is there.
 * @example await deleteDraft(draft.id);
 */
export const deleteDraft = (id: string): Promise<unknown> => transact('readwrite', (store) => store.delete(id));

/**
 * The drafts of a studio, the newest first.
 * @example const [newest] = await draftsOf(opened.studio);
 */
export async function draftsOf(studio: string): Promise<Draft[]> {
  const drafts: Draft[] = await transact('readonly', (store) => store.getAll());
  return drafts.filter((draft) => draft.studio === studio).sort((a, b) => b.time - a.time);
}

/**
 * Stores a draft, and has the page's next load start from it.
 * @example await resumeNextFrom(draft);
 */
export async function resumeNextFrom(draft: Draft): Promise<void> {
  await storeDraft(draft);
  sessionStorage.setItem(RESUME, draft.id);
}

/**
 * The draft that this load starts from, if the last one named any.
 * @example const draft = await takeResumed();
 */
export async function takeResumed(): Promise<Draft | undefined> {
  const id = sessionStorage.getItem(RESUME);
  sessionStorage.removeItem(RESUME);
  return id === null ? undefined : transact('readonly', (store) => store.get(id));
}
