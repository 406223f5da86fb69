import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { COLOUR_MAPS } from '../../../renders/paints.ts';
import { Influences } from '../../../rig/weights.ts';
import { metresPerPixel, orbit, pixelOf } from '../camera.ts';
import { findings, keyOf, openFinding } from '../findings.ts';
import { gesture, guide, mouse } from '../gestures.ts';
import { followMouse, hovering } from '../mouse.ts';
import { surface } from '../opened.ts';
import { brush, paintTool } from '../painting.ts';
import { frameAll, pickAt, posedVertex } from '../picking.ts';
import { isLoadingMaterials, startScene } from '../scene.ts';
import { onViewportKey } from '../shortcuts.ts';
import {
  COLOURINGS,
  type Colouring,
  character,
  mode,
  rig,
  selected,
  selectedBone,
  show,
  showError,
  shownBones,
  showsEarlier,
  weights,
  wireframe,
} from '../state.ts';
import { Choice, Segments, Toggle, titled } from './controls.tsx';
import { Armature } from './overlay.tsx';
import { MarkerOverlay } from './skeleton-panel.tsx';

function Legend(): JSX.Element | null {
  if (show.value === 'shaded' || show.value === 'materials' || !rig.value) return null;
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
  const pixels = vertices.map((vertex) => pixelOf(posedVertex(vertex)));
  return (
    <svg class="armature" aria-hidden="true">
      {pixels.map(([cx, cy], i) => (
        <circle key={vertices[i]} class="fault" r={4} {...{ cx, cy }} />
      ))}
      {pixels.length > 0 && <circle class="worst" r={16} cx={pixels[0][0]} cy={pixels[0][1]} />}
    </svg>
  );
}

/** The line of a gradient, or the box of a selection. */
function Guide(): JSX.Element | null {
  if (!guide.value) return null;
  const { shape, from, to } = guide.value;
  const corners = shape === 'line' ? [from, to] : [from, [to[0], from[1]], to, [from[0], to[1]]];
  return (
    <svg class="armature" aria-hidden="true">
      <polygon class="guide" points={corners.join(' ')} />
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
      {mode.value === 'paint' && paintTool.value === 'brush' && (
        <i
          class={`brush ${brush.value.kind}`}
          style={{ left: `${mouse.value[0]}px`, top: `${mouse.value[1]}px`, width: size, height: size }}
        />
      )}
      {hit && rig.value && !gesture.value && <VertexCard vertex={hit.vertex} />}
    </>
  );
}

const PLAIN_VIEWS: readonly Colouring[] = ['materials', 'shaded', 'weights'];

function colourBy(colouring: Colouring): void {
  show.value = colouring;
}

/** The display options above the viewport. */
export function ViewBar(): JSX.Element {
  return (
    <div class="view-bar">
      <Segments label="Colouring" values={PLAIN_VIEWS} value={show.value} onPick={colourBy} />
      <select
        aria-label="Heat map"
        class={PLAIN_VIEWS.includes(show.value) ? '' : 'primary'}
        value={PLAIN_VIEWS.includes(show.value) ? '' : show.value}
        onChange={({ currentTarget }) => colourBy(currentTarget.value as Colouring)}
      >
        <option value="" disabled>
          Heat map
        </option>
        {COLOURINGS.filter((name) => !PLAIN_VIEWS.includes(name)).map((name) => (
          <option key={name} value={name}>
            {titled(name)}
          </option>
        ))}
      </select>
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
      showError({
        message: 'This browser cannot draw with WebGL 2. Switch on its graphics acceleration, or use another.',
      });
    }
  }, []);
  return (
    <div class={`stage ${mode.value}`} aria-busy={isLoadingMaterials.value}>
      <canvas ref={canvas} tabIndex={0} aria-label="The character" onKeyDown={onViewportKey} />
      {mode.value === 'skeleton' ? <MarkerOverlay /> : <Armature />}
      {mode.value !== 'skeleton' && <Faults />}
      <Guide />
      <UnderMouse />
      <Legend />
      {showsEarlier.value && <strong class="before">{showsEarlier.value}</strong>}
    </div>
  );
}
