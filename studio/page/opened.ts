// Loads the character. Top-level await makes the rest of the page wait for it.
import { Surface } from '../../rig/surface.ts';
import { fromPlain } from '../skin.ts';
import { Helper } from './helper-link.ts';
import { ask } from './server-link.ts';

function stopWith({ message }: Error): Promise<never> {
  (document.getElementById('studio') as HTMLElement).textContent = message;
  return new Promise(() => undefined);
}

/** The server's reply to `open`. */
export const opened = await ask('open').catch(stopWith);
/** The character as it was opened, before any edit. */
export const openedCharacter = fromPlain(opened.character);
/**
 * A new worker for this character.
 * @example const helper = newHelper();
 */
export const newHelper = (): Helper => new Helper(opened.character.shape);
/** The worker that runs the tools. */
export const toolHelper = newHelper();
/** The welded surface, rig and mesh types of the character as it was opened. */
export const survey = await toolHelper.run(openedCharacter, opened.settings, 'survey').catch(stopWith);
/** The welded surface. Edits change only weights and joints, so it stays valid. */
export const surface = new Surface(survey.surface);
/** Messages from loading, for the status bar. */
export const openingNotes = [...opened.notes];
/** The markers in the character's marker file, if it has one. */
export const openedMarkers = await ask('markers').catch(({ message }: Error) => void openingNotes.push(message));
