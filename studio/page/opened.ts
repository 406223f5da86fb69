// Loads the character, and the draft that the page starts from. Top-level await makes the rest of the page wait for it.
import type { Character } from '../../rig/character.ts';
import { Surface } from '../../rig/surface.ts';
import { fitsCharacter, fromPlain, withSkin, withWeightsByName } from '../skin.ts';
import { type Draft, takeResumed } from './draft-store.ts';
import { ask, parameter, setParameter, shareToken, withToken } from './server-link.ts';
import { TaskWorker } from './worker-link.ts';

function stopWith({ message }: Error): Promise<never> {
  (document.getElementById('studio') as HTMLElement).textContent = message;
  return new Promise(() => undefined);
}

// The workers' script is kept in the page, so that a worker can start after the server has stopped.
const script = fetch(withToken('/studio-helper.js')).then(async (response) =>
  URL.createObjectURL(await response.blob()),
);
const draft = await takeResumed().catch(() => undefined);
const file = parameter('file');
const wanted = draft?.source ?? (file === undefined ? undefined : { name: file });
const notes: string[] = [];

/** The server's reply to `open`. */
export const opened = await ask('open', wanted)
  .catch((error: Error) => {
    notes.push(error.message);
    return wanted ? ask('open') : Promise.reject(error);
  })
  .catch(stopWith);
if (wanted) setParameter('file', opened.source.name);
shareToken(opened.studio);
/** The character as it was opened, before any edit. */
export const openedCharacter = fromPlain(opened.character);

function characterOf({ source, skin }: Draft): Character | undefined {
  if (!skin) return openedCharacter;
  const isSameVersion = 'hash' in source && source.hash === opened.source.hash && fitsCharacter(openedCharacter, skin);
  return isSameVersion ? withSkin(openedCharacter, skin) : withWeightsByName(openedCharacter, skin);
}

const restored = draft && characterOf(draft);
if (draft)
  notes.push(
    restored
      ? (draft.says ?? 'Restored the unsaved edits.')
      : `The unsaved edits do not fit ${opened.source.name}, whose mesh or bones have changed.`,
  );
/** The draft that the page started from, if any. */
export const resumed = restored && draft;
/** The character with the edits of that draft. */
export const firstCharacter = restored ?? openedCharacter;

const scriptUrl = await script.catch(stopWith);
/**
 * A new worker for this character.
 * @example const worker = newWorker();
 */
export const newWorker = (): TaskWorker => new TaskWorker(scriptUrl, opened.character.shape);
/** The worker that runs the tools. */
export const toolWorker = newWorker();
/** The welded surface, rig and mesh types of the character that the page starts with. */
export const survey = await toolWorker.run(firstCharacter, opened.settings, 'survey').catch(stopWith);
/** The welded surface. Edits within a page change only weights and joints, so it stays valid. */
export const surface = new Surface(survey.surface);
/** Messages from loading, for the status bar. */
export const openingNotes = [...notes, ...opened.notes];
/** Whether `rig` has turned or posed the mesh, so that the markers of its file no longer lie in it. */
export const hasMoved = opened.source.rebuilds.some(({ step }) => step.upright || step.tPose);
/** The character's marker file, if it has one that fits. */
export const markerFile = hasMoved
  ? undefined
  : await ask('markers', opened.source.name).catch(({ message }: Error) => void openingNotes.push(message));
