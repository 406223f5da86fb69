import type { JSX } from 'preact';
import { isFingertip, NEEDED_SIDE_MARKERS, SIDE_MARKERS } from '../../../anatomy/markers.ts';
import { pickSpecs } from '../../../core/options.ts';
import { BODY_OPTIONS, SKELETON_OPTIONS } from '../../../solver/autorig/options.ts';
import { RIG_EDIT_OPTIONS } from '../../../solver/mesh-edits/options.ts';
import { commit } from '../history.ts';
import {
  buildRig,
  chainGesture,
  enoughMarkers,
  extraMarker,
  guess,
  humanoid,
  markerGesture,
  meshValues,
  nextMarker,
  planValues,
  shownChains,
  shownMarkers,
  skeletonValues,
  sketch,
  symmetric,
} from '../marking.ts';
import { saveMarkers } from '../saving.ts';
import { rig } from '../state.ts';
import { running } from '../tools.ts';
import { Check, Choice, titled } from './controls.tsx';
import { BoneShape, Handle } from './overlay.tsx';
import { SettingsForm } from './settings-form.tsx';

const MESH_OPTIONS = pickSpecs({ ...BODY_OPTIONS, ...RIG_EDIT_OPTIONS }, 'upright', 'separate', 'tPose');
const OPTIONAL = SIDE_MARKERS.slice(NEEDED_SIDE_MARKERS.length);
const labelOf = (name: string, side: string = ''): string =>
  `${side} ${titled(name).toLowerCase()}${isFingertip(name) ? ' tip' : ''}`.trim();

/** The overlay of the markers and the skeleton that they would give. */
export function MarkerOverlay(): JSX.Element {
  const bones = typeof sketch.value === 'object' ? sketch.value.bones.filter(({ deforms }) => deforms) : [];
  return (
    <>
      <svg class="armature skeleton" aria-hidden="true">
        {bones.map(({ index, head, tail }) => (
          <BoneShape key={index} {...{ head, tail }} kind="" />
        ))}
      </svg>
      {shownMarkers.value.map((marker) => (
        <Handle
          key={labelOf(marker.name, marker.side)}
          kind={isFingertip(marker.name) ? 'marker small' : 'marker'}
          at={marker.point}
          label={`Move the ${labelOf(marker.name, marker.side)}`}
          start={(modal) => markerGesture(marker, modal)}
        />
      ))}
      {shownChains.value.map((marker) => (
        <Handle
          key={`${marker.chain} ${marker.index}`}
          kind="marker small"
          at={marker.point}
          label={`Move point ${marker.index + 1} of ${marker.chain}`}
          start={(modal) => chainGesture(marker, modal)}
        />
      ))}
      {nextMarker.value && (
        <strong class="prompt">
          Click the {labelOf(nextMarker.value.name, nextMarker.value.side && "character's own left")}
        </strong>
      )}
    </>
  );
}

/** The panel of skeleton mode: places markers, and builds the skeleton. */
export function SkeletonPanel(): JSX.Element {
  const given = enoughMarkers.value;
  const ready = given && typeof sketch.value !== 'string' ? given : undefined;
  return (
    <fieldset class="stack" aria-label="Skeleton" disabled={running.value !== undefined}>
      <h2>
        Markers <small>{given && (given.body ?? 'humanoid')}</small>
      </h2>
      <SettingsForm settings={BODY_OPTIONS} values={planValues} only={(name) => name === 'body'} />
      <div class="row">
        <button type="button" class={given ? '' : 'primary'} onClick={guess}>
          Guess
        </button>
        <button
          type="button"
          disabled={shownMarkers.value.length + shownChains.value.length === 0}
          onClick={() => commit('clearing the markers', { markers: {} })}
        >
          Clear
        </button>
        <button type="button" disabled={!ready} onClick={() => saveMarkers()}>
          Save markers
        </button>
      </div>
      {given && humanoid.value && (
        <Choice
          label="Place"
          values={['', ...OPTIONAL]}
          value={extraMarker.value ?? ''}
          nameOf={(name) => labelOf(name || 'another marker…')}
          onPick={(name) => {
            extraMarker.value = name || undefined;
          }}
        />
      )}
      <Check
        label="Keep both sides alike"
        checked={symmetric.value}
        onPick={(on) => {
          symmetric.value = on;
        }}
      />
      <h2>Skeleton</h2>
      {humanoid.value && <SettingsForm settings={SKELETON_OPTIONS} values={skeletonValues} />}
      <SettingsForm settings={MESH_OPTIONS} values={meshValues} only={(name) => name !== 'tPose' || !!humanoid.value} />
      {typeof sketch.value === 'string' && <p role="alert">{sketch.value}</p>}
      {rig.value && <p>The character keeps its skeleton until you build, which replaces that and its weights.</p>}
      <div class="row">
        <button
          type="button"
          class={ready ? 'primary' : ''}
          disabled={!ready}
          onClick={() => ready && buildRig(ready, true)}
        >
          Build and bind
        </button>
        <button type="button" disabled={!ready} onClick={() => ready && buildRig(ready, false)}>
          Build only
        </button>
      </div>
    </fieldset>
  );
}
