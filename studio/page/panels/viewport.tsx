import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { COLOUR_MAPS, SHOWS } from '../../../renders/paints.ts';
import { Influences } from '../../../rig/weights.ts';
import { metresPerPixel, orbit, pixelOf } from '../camera.ts';
import { findings, keyOf, openFinding } from '../findings.ts';
import { gesture, mouse } from '../gestures.ts';
import { followMouse, hovering } from '../mouse.ts';
import { surface } from '../opened.ts';
import { brush } from '../painting.ts';
import { frameAll, pickAt, posedVertex } from '../picking.ts';
import { startScene } from '../scene.ts';
import { onViewportKey } from '../shortcuts.ts';
import {
  character,
  complain,
  mode,
  rig,
  selected,
  selectedBone,
  show,
  shownBones,
  showsEarlier,
  weights,
  wireframe,
} from '../state.ts';
import { Choice, Segments, Toggle } from './controls.tsx';
import { Armature } from './overlay.tsx';
import { MarkerOverlay } from './skeleton-panel.tsx';

function Legend(): JSX.Element | null {
  if (show.value === 'shaded' || !rig.value) return null;
  const { title, colours, labels } = COLOUR_MAPS[show.value];
  return (
    <figure class="legend">
      <figcaption>
        {show.value === 'weights' ? `${selectedBone.value?.name} (black: no weight at all)` : title}
      </figcaption>
      <div style={{ background: `linear-gradient(to right, ${colours.map((colour) => `rgb(${colour})`)})` }} />
      <p>
        {labels.map((label) => (
          <span key={label}>{label}</span>
        ))}
      </p>
    </figure>
  );
}

/** Marks the open finding's vertices on top of the skin, because a defect may be faint or hidden under a layer. */
function Faults(): JSX.Element {
  const { vertices = [] } = findings.value.find((finding) => keyOf(finding) === openFinding.value) ?? {};
  return (
    <svg class="armature" aria-hidden="true">
      {vertices.map((vertex) => {
        const [cx, cy] = pixelOf(posedVertex(vertex));
        return <circle key={vertex} class="fault" r={3} {...{ cx, cy }} />;
      })}
    </svg>
  );
}

function VertexCard({ vertex }: { vertex: number }): JSX.Element {
  const row = new Influences().addVertex(weights.value, vertex).sort();
  const mesh = surface.meshOf[vertex];
  const [left, top] = pixelOf(posedVertex(vertex));
  return (
    <>
      <i class="vertex" style={{ left: `${left}px`, top: `${top}px` }} />
      <table class="influences">
        <caption>
          {character.value.meshes[mesh].name}, vertex {surface.firstCopy[vertex] - surface.meshStart[mesh]}
          {row.count === 0 && ': no weight'}
        </caption>
        <tbody>
          {row.joints.slice(0, row.count).map((joint, slot) => (
            <tr key={joint} class={joint === selected.value ? 'selected' : ''}>
              <th>{rig.value?.bones[joint]?.name}</th>
              <td>{row.values[slot].toFixed(3)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function UnderMouse(): JSX.Element | null {
  if (!hovering.value) return null;
  const hit = pickAt(mouse.value);
  const size = `${(2 * brush.value.radius) / metresPerPixel(hit?.point ?? orbit.value.target)}px`;
  return (
    <>
      {mode.value === 'paint' && (
        <i
          class={`brush ${brush.value.kind}`}
          style={{ left: `${mouse.value[0]}px`, top: `${mouse.value[1]}px`, width: size, height: size }}
        />
      )}
      {hit && rig.value && !gesture.value && <VertexCard vertex={hit.vertex} />}
    </>
  );
}

/** The display options above the viewport. */
export function ViewBar(): JSX.Element {
  return (
    <div class="view-bar">
      <Segments
        label="Colouring"
        values={SHOWS}
        value={show.value}
        onPick={(value) => {
          show.value = value;
        }}
      />
      <Toggle label="Wireframe" hint="Shift Z" flag={wireframe} />
      <Choice
        label="Bones"
        values={['deforming', 'all', 'none']}
        value={shownBones.value}
        onPick={(value) => {
          shownBones.value = value;
        }}
      />
      <button type="button" title="Home" onClick={frameAll}>
        Frame all
      </button>
    </div>
  );
}

/** The canvas and its overlays. */
export function Viewport(): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    try {
      startScene(canvas.current as HTMLCanvasElement);
      followMouse(canvas.current as HTMLCanvasElement);
      frameAll();
    } catch {
      complain({
        message: 'This browser cannot draw with WebGL 2. Switch on its graphics acceleration, or use another.',
      });
    }
  }, []);
  return (
    <div class={`stage ${mode.value}`}>
      <canvas ref={canvas} tabIndex={0} aria-label="The character" onKeyDown={onViewportKey} />
      {mode.value === 'skeleton' ? <MarkerOverlay /> : <Armature />}
      {mode.value !== 'skeleton' && <Faults />}
      <UnderMouse />
      <Legend />
      {showsEarlier.value && <strong class="before">Before</strong>}
    </div>
  );
}
