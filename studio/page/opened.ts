// The character that the page is about. The rest of the page starts once this has loaded.
import { Surface } from '../../rig/surface.ts';
import { fromPlain } from '../skin.ts';
import { Helper } from './helper-link.ts';
import { ask } from './server-link.ts';

function stopWith({ message }: Error): Promise<never> {
  (document.getElementById('studio') as HTMLElement).textContent = message;
  return new Promise(() => undefined);
}

export const opened = await ask('open').catch(stopWith);
export const openedCharacter = fromPlain(opened.character);
export const newHelper = (): Helper => new Helper(opened.character.shape);
export const toolHelper = newHelper();
export const survey = await toolHelper.run(openedCharacter, opened.settings, 'survey').catch(stopWith);
export const surface = new Surface(survey.surface);
export const openingNotes = [...opened.notes];
export const openedMarkers = await ask('markers').catch(({ message }: Error) => void openingNotes.push(message));
