import type { JSX } from 'preact';
import { DRAFT_EXTENSION, downloadDraft, openDraft } from '../drafts.ts';
import { openedCharacter } from '../opened.ts';
import { markerConflict, save, saveDialog, saveMarkers, saveOverOriginal } from '../saving.ts';
import { SHORTCUTS, showsShortcuts } from '../shortcuts.ts';
import { Dialog } from './controls.tsx';

const CONFLICTS = {
  exists: 'exists already. Replace it?',
  changed: 'has changed on disk since the studio read it. Replacing it loses those changes.',
};

function Drafts({ onOpened }: { onOpened: () => void }): JSX.Element {
  return (
    <details>
      <summary>Drafts</summary>
      <div class="stack">
        <p>A draft holds all that is not saved, for a studio in another browser or on another port.</p>
        <button type="button" onClick={downloadDraft}>
          Download a draft
        </button>
        <label class="field">
          <span>Open a draft</span>
          <input
            type="file"
            accept={DRAFT_EXTENSION}
            onChange={({ currentTarget: { files } }) => files?.[0] && openDraft(files[0]).then(onOpened)}
          />
        </label>
      </div>
    </details>
  );
}

/** Asks for a file name, and for confirmation before a file is replaced. */
export function SaveDialog(): JSX.Element | null {
  if (!saveDialog.value) return null;
  const { name, conflict, error } = saveDialog.value;
  const close = (): void => {
    saveDialog.value = undefined;
  };
  return (
    <Dialog title="Save" onClose={close}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void save(name);
        }}
      >
        <label class="stack">
          A name in the folder of {openedCharacter.name}
          <input
            type="text"
            value={name}
            onInput={({ currentTarget }) => {
              saveDialog.value = { name: currentTarget.value };
            }}
          />
        </label>
        <small>End it in .glb, .gltf, .vrm or .fbx.</small>
        {(conflict || error) && <p role="alert">{conflict ? `${name} ${CONFLICTS[conflict.kind]}` : error}</p>}
        <div class="row">
          {!conflict && (
            <button type="button" onClick={saveOverOriginal}>
              Save over the original
            </button>
          )}
          <button type="button" onClick={close}>
            Cancel
          </button>
          {conflict ? (
            <button key="replace" type="button" class="danger" onClick={() => save(name, conflict.stamp)}>
              Replace
            </button>
          ) : (
            <button key="save" type="submit" class="primary">
              Save
            </button>
          )}
        </div>
      </form>
      <Drafts onOpened={close} />
    </Dialog>
  );
}

/** Asks before a marker file is replaced. */
export function MarkersDialog(): JSX.Element | null {
  if (!markerConflict.value) return null;
  const { name, kind, stamp } = markerConflict.value;
  const close = (): void => {
    markerConflict.value = undefined;
  };
  return (
    <Dialog title="Save markers" onClose={close}>
      <p role="alert">{`${name} ${CONFLICTS[kind]}`}</p>
      <div class="row">
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button type="button" class="danger" onClick={() => saveMarkers(stamp)}>
          Replace
        </button>
      </div>
    </Dialog>
  );
}

/** The list of keyboard shortcuts. */
export function ShortcutsDialog(): JSX.Element | null {
  if (!showsShortcuts.value) return null;
  const close = (): void => {
    showsShortcuts.value = false;
  };
  return (
    <Dialog title="Keys" onClose={close}>
      <div class="shortcuts">
        {Object.entries(SHORTCUTS).map(([group, rows]) => (
          <table key={group}>
            <caption>{group}</caption>
            <tbody>
              {rows
                .filter(([, about]) => about)
                .map(([keys, about]) => (
                  <tr key={about}>
                    <th>
                      {keys.map((key) => (
                        <kbd key={key}>{key}</kbd>
                      ))}
                    </th>
                    <td>{about}</td>
                  </tr>
                ))}
            </tbody>
          </table>
        ))}
      </div>
      <button type="button" onClick={close}>
        Close
      </button>
    </Dialog>
  );
}
