import type { JSX } from 'preact';
import { cannotKeep, discard, downloadDraft, hasWork, offers, resume } from '../drafts.ts';
import { gesture } from '../gestures.ts';
import { future, past } from '../history.ts';
import { surface } from '../opened.ts';
import { type PaintTool, paintTool } from '../painting.ts';
import { changedOnDisk, fileName, saveAgain, saveAs, unsaved } from '../saving.ts';
import { isOffline } from '../server-link.ts';
import { showsShortcuts } from '../shortcuts.ts';
import { MODES, type Mode, message, mode, setMode } from '../state.ts';
import { cancelTool, lastRebuild, redo, running, undo } from '../tools.ts';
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
          label={`Undo ${past.value.at(-1)?.label ?? lastRebuild?.step.step ?? ''}`}
          disabled={past.value.length === 0 && !lastRebuild}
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

/** The warnings that stay up for as long as they hold, and the offer of a draft. */
export function Warnings(): JSX.Element {
  const [offer] = offers.value;
  const download = hasWork.value && (
    <button type="button" onClick={downloadDraft}>
      Download the edits
    </button>
  );
  return (
    <div class="warning-bar" role="alert">
      {isOffline.value && (
        <p>
          The studio has stopped, so nothing can be saved. Start it again on the same file, and open the address that it
          prints.
          {!cannotKeep.value && ' This browser keeps your edits.'}
          {download}
        </p>
      )}
      {cannotKeep.value && <p>This browser cannot keep a draft, so save often.{!isOffline.value && download}</p>}
      {changedOnDisk.value && (
        <p>
          {fileName.value} has changed on disk. Save under another name to keep both.
          <button type="button" onClick={() => location.reload()}>
            Reload it
          </button>
        </p>
      )}
      {offer && (
        <p>
          Edits of {offer.source.name} from{' '}
          {new Date(offer.time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' })} were not saved.
          <button type="button" class="primary" onClick={() => resume(offer)}>
            Restore
          </button>
          <button type="button" onClick={() => discard(offer)}>
            Discard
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

const PAINT_HINTS: Partial<Record<PaintTool, string>> = {
  gradient:
    'Drag from where the brush is strongest to where it ends. It covers the selection, or else the shell where you start.',
  select: 'Click a vertex, drag a box, or double-click a shell. Shift adds, and Ctrl takes away.',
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
          {gesture.value?.hint ??
            (text || (mode.value === 'paint' && PAINT_HINTS[paintTool.value]) || HINTS[mode.value])}
        </output>
      )}
      <span>{surface.vertexCount.toLocaleString('en')} vertices</span>
    </footer>
  );
}
