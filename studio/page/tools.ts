// Long work on the character, one job at a time, with progress and a way to cancel it.

import { signal } from '@preact/signals';
import type { Rebuild } from '../protocol.ts';
import { skinOf, withSkin } from '../skin.ts';
import type { Edit } from '../worker/tasks.ts';
import type { Draft } from './draft-store.ts';
import { currentDraft, resume } from './drafts.ts';
import { AT_REST, commit, type State, stepBack, stepForward } from './history.ts';
import { opened, toolWorker } from './opened.ts';
import { ask } from './server-link.ts';
import { character, excluded, locked, rig, settings, showError, showStatus } from './state.ts';
import { Cancelled, type ResultOf, type TaskName, type ValuesOf } from './worker-link.ts';

type EditName = { [Name in TaskName]: ResultOf<Name> extends Edit ? Name : never }[TaskName];

/** The job in progress, if any. `done` is from 0 to 1, where that is known. */
export const running = signal<{ label: string; stage: string; done: number | undefined } | undefined>(undefined);

/**
 * Runs a worker task on the current character. Returns undefined if another is running, or if it fails or is cancelled,
 * which the status bar then reports.
 * @example const guessed = await runTask('guessing the markers', 'guess');
 */
export async function runTask<Name extends TaskName>(
  label: string,
  task: Name,
  ...values: ValuesOf<Name>
): Promise<ResultOf<Name> | undefined> {
  if (running.value) return undefined;
  running.value = { label, stage: '', done: 0 };
  toolWorker.untouched = { meshes: excluded.value, bones: locked.value };
  toolWorker.onProgress = (stage, done): void => {
    running.value = { label, stage, done };
  };
  try {
    return await toolWorker.run(character.value, settings.value, task, ...values);
  } catch (error) {
    if (error instanceof Cancelled) showStatus('Cancelled. Nothing was changed.');
    else showError(error as Error);
    return undefined;
  } finally {
    running.value = undefined;
  }
}

/**
 * Commits a task's edit as one undo step. A new skeleton resets the pose and the locks.
 * @example applyEdit('rigging', edit);
 */
export function applyEdit(label: string, edit: Edit, more: Partial<State> = {}): void {
  showStatus(edit.says);
  if (!edit.skin) return;
  const next = withSkin(character.value, edit.skin);
  const sameBones = next.joints === character.value.joints;
  commit(label, {
    character: next,
    ...(sameBones ? { rig: rig.value } : { rig: edit.rig, stance: AT_REST, locked: [] }),
    ...more,
  });
}

/**
 * Runs a task that edits the character, and commits its result.
 * @example await runTool('cleaning', 'weights', 'cleanup', {});
 */
export async function runTool<Name extends EditName>(
  label: string,
  task: Name,
  ...values: ValuesOf<Name>
): Promise<void> {
  const edit = (await runTask(label, task, ...values)) as Edit | undefined;
  if (edit) applyEdit(label, edit);
}

/** Abandons the step that the server is running, if it is running one. */
let abandon: (() => void) | undefined;

/**
 * Has the server run a step that changes more than the skin, and loads the page again on its result, with `changes` to its draft.
 * @example await runRebuild('refining', { step: 'refine', loops: 3 });
 */
export async function runRebuild(label: string, step: Rebuild['step'], changes: Partial<Draft> = {}): Promise<void> {
  if (running.value) return;
  if (step.step !== 'animate' && locked.value.length + excluded.value.length > 0)
    return showError({
      message: 'This tool works on the whole character. Unlock every bone and tick every mesh first.',
    });
  running.value = { label, stage: '', done: undefined };
  const abandoned = new Promise<{ says: string }>((resolve) => {
    abandon = (): void => resolve({ says: 'Cancelled. Nothing was changed.' });
  });
  try {
    const asked = ask('rebuild', opened.source, { step, skin: skinOf(character.value) });
    const { source, skin, says }: Awaited<typeof asked> = await Promise.race([asked, abandoned]);
    if (source) await resume({ ...currentDraft(), ...changes, source, skin, says });
    else showStatus(says);
  } catch (error) {
    showError(error as Error);
  }
  [running.value, abandon] = [undefined, undefined];
}

/**
 * Cancels the job in progress, if any.
 * @example cancelTool();
 */
export function cancelTool(): void {
  if (abandon) abandon();
  else if (running.value) toolWorker.cancel();
}

/** The last rebuild, which undo goes back over once it has undone all that came after. */
export const lastRebuild = opened.source.rebuilds.at(-1);

/**
 * Undoes one step, unless a job is running.
 * @example undo();
 */
export function undo(): void {
  if (running.value) return;
  const label = stepBack();
  if (label) showStatus(`Undid ${label}.`);
  else if (lastRebuild) {
    const source = { ...opened.source, rebuilds: opened.source.rebuilds.slice(0, -1) };
    const { step, skin } = lastRebuild;
    const marked = step.step === 'rig' && ({ markers: step.markers as Draft['markers'], mode: 'skeleton' } as const);
    void resume({ ...currentDraft(), ...marked, source, skin, says: `Undid ${step.step}.` });
  }
}

/**
 * Redoes one step, unless a job is running.
 * @example redo();
 */
export function redo(): void {
  const label = running.value ? undefined : stepForward();
  if (label) showStatus(`Redid ${label}.`);
}
