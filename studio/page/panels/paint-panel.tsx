import type { JSX } from 'preact';
import { counted } from '../../../core/wording.ts';
import { weightOf } from '../../../rig/weights.ts';
import { BRUSH_KINDS, type Brush, FALLOFFS } from '../../../solver/paint/brush.ts';
import { brush, flood, normalize, PAINT_TOOLS, paintTool, RADIUS, setBrush } from '../painting.ts';
import { SELECTIONS } from '../selecting.ts';
import { selectedBone, selection, weights } from '../state.ts';
import { Check, Choice, Segments, Slider, titled } from './controls.tsx';

/** The selected bone's weight on the selection, or nothing if it differs from vertex to vertex. */
function commonWeight(): string {
  const bone = selectedBone.value?.index ?? -1;
  const shown = new Set([...selection.value].map((vertex) => weightOf(weights.value, vertex, bone).toFixed(3)));
  return shown.size === 1 ? [...shown][0] : '';
}

function Selection(): JSX.Element {
  const isEmpty = selection.value.size === 0;
  return (
    <>
      <h2>
        Selection <small>{counted(selection.value.size, 'vertex', 'vertices')}</small>
      </h2>
      <div class="row">
        {Object.entries(SELECTIONS).map(([label, select]) => (
          <button key={label} type="button" disabled={isEmpty && label !== 'Bone'} onClick={select}>
            {label}
          </button>
        ))}
      </div>
      <fieldset class="row" aria-label="Paint the selection" disabled={isEmpty}>
        <button type="button" title="Paint it evenly with the brush  Shift K" onClick={() => flood()}>
          Flood
        </button>
        <button type="button" onClick={() => flood('smoothing', { kind: 'blur', strength: 1 })}>
          Smooth
        </button>
        <input
          type="number"
          aria-label="Weight of the selection"
          min={0}
          max={1}
          step="any"
          placeholder="Weight"
          value={commonWeight()}
          onChange={({ currentTarget: field }) =>
            field.value !== '' &&
            field.reportValidity() &&
            flood('a typed weight', { kind: 'set', weight: field.valueAsNumber, strength: 1 })
          }
        />
      </fieldset>
    </>
  );
}

/** The panel of paint mode: the brush's settings. */
export function PaintPanel(): JSX.Element {
  const { kind, radius, strength, weight, falloff } = brush.value;
  return (
    <>
      <h2>
        Brush <small>{selectedBone.value?.name}</small>
      </h2>
      <Segments
        label="Paint tool"
        values={PAINT_TOOLS}
        value={paintTool.value}
        onPick={(tool) => {
          paintTool.value = tool;
        }}
      />
      <Segments label="Brush" values={BRUSH_KINDS} value={kind} onPick={(value) => setBrush({ kind: value })} />
      {paintTool.value === 'brush' && (
        <Slider
          label="Radius"
          value={radius}
          {...RADIUS}
          shown={`${Number((100 * radius).toPrecision(2))} cm`}
          onInput={(value) => setBrush({ radius: value })}
        />
      )}
      <Slider
        label="Strength"
        value={strength}
        min={0}
        max={1}
        shown={strength.toFixed(2)}
        onInput={(value) => setBrush({ strength: value })}
      />
      {kind === 'set' && (
        <Slider
          label="Weight"
          value={weight}
          min={0}
          max={1}
          shown={weight.toFixed(2)}
          onInput={(value) => setBrush({ weight: value })}
        />
      )}
      <Choice
        label="Falloff"
        values={Object.keys(FALLOFFS) as Brush['falloff'][]}
        value={falloff}
        nameOf={titled}
        onPick={(value) => setBrush({ falloff: value })}
      />
      <Check
        label="Normalise"
        hint="The other bones make room, so that each vertex sums to one. Without it, that happens when you save"
        checked={normalize.value}
        onPick={(on) => {
          normalize.value = on;
        }}
      />
      {(paintTool.value === 'select' || selection.value.size > 0) && <Selection />}
    </>
  );
}
