import type { JSX } from 'preact';
import { gesture } from '../gestures.ts';
import { future, past } from '../history.ts';
import { surface } from '../opened.ts';
import { changedOnDisk, fileName, saveAgain, saveAs, unsaved } from '../saving.ts';
import { showsShortcuts } from '../shortcuts.ts';
import { MODES, type Mode, message, mode, setMode } from '../state.ts';
import { cancelTool, redo, running, undo } from '../tools.ts';
import { IconButton, Segments } from './controls.tsx';

/** The bar at the top of the page. */
export function TopBar(): JSX.Element {
  return (
    <header>
      <h1>
        skinproof{' '}
        <span title={fileName.value}>
          {fileName.value}
          {unsaved.value && <i title="Not saved"> ●</i>}
        </span>
      </h1>
      <Segments label="Mode" values={MODES} value={mode.value} onPick={setMode} />
      <div class="row">
        <IconButton
          icon="undo"
          label={`Undo ${past.value.at(-1)?.label ?? ''}`}
          disabled={past.value.length === 0}
          onClick={undo}
        />
        <IconButton
          icon="redo"
          label={`Redo ${future.value.at(-1)?.label ?? ''}`}
          disabled={future.value.length === 0}
          onClick={redo}
        />
        <button
          type="button"
          title="?"
          onClick={() => {
            showsShortcuts.value = true;
          }}
        >
          Keys
        </button>
        <button type="button" title="Ctrl Shift S" onClick={saveAs}>
          Save as…
        </button>
        <button type="button" title="Ctrl S" class="primary" onClick={saveAgain}>
          Save
        </button>
      </div>
    </header>
  );
}

/** The warning that the file has changed on disk. */
export function DiskWarning(): JSX.Element {
  return (
    <div class="warning-bar" role="alert">
      {changedOnDisk.value && (
        <p>
          {fileName.value} has changed on disk. Save under another name to keep both.
          <button type="button" onClick={() => location.reload()}>
            Reload the original
          </button>
        </p>
      )}
    </div>
  );
}

const HINTS: Record<Mode, string> = {
  pose: 'Click a bone, and drag its rings or press R. Drag a wrist or an ankle. Drag elsewhere to orbit.',
  paint: 'Drag to paint, with Shift to blur. Ctrl-click selects a bone. F sets the radius.',
  skeleton: 'Guess the markers or click them in, then drag them. The skeleton follows.',
  tools: 'Tools work on the meshes that are ticked, and leave locked bones as they are.',
};

/** The bar at the bottom, for messages and the progress of a job. */
export function StatusBar(): JSX.Element {
  const job = running.value;
  const { text, isError } = message.value;
  return (
    <footer>
      {job ? (
        <div class="row">
          <progress value={job.done} aria-label={job.label} />
          <span>
            {job.label}
            {job.stage && `: ${job.stage}`}
          </span>
          <button type="button" title="Esc" onClick={cancelTool}>
            Cancel
          </button>
        </div>
      ) : (
        <output class={isError && !gesture.value?.hint ? 'error' : ''} title={text}>
          {gesture.value?.hint ?? (text || HINTS[mode.value])}
        </output>
      )}
      <span>{surface.vertexCount.toLocaleString('en')} vertices</span>
    </footer>
  );
}
