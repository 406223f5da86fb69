import type { JSX } from 'preact';
import { BRUSH_KINDS, type Brush, FALLOFFS } from '../../../solver/paint/brush.ts';
import { brush, normalize, RADIUS, setBrush } from '../painting.ts';
import { selectedBone } from '../state.ts';
import { Check, Choice, Segments, Slider, titled } from './controls.tsx';

/** The panel of paint mode: the brush's settings. */
export function PaintPanel(): JSX.Element {
  const { kind, radius, strength, weight, falloff } = brush.value;
  return (
    <>
      <h2>
        Brush <small>{selectedBone.value?.name}</small>
      </h2>
      <Segments label="Brush" values={BRUSH_KINDS} value={kind} onPick={(value) => setBrush({ kind: value })} />
      <Slider
        label="Radius"
        value={radius}
        {...RADIUS}
        shown={`${Number((100 * radius).toPrecision(2))} cm`}
        onInput={(value) => setBrush({ radius: value })}
      />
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
        hint="The other bones make room, so that each vertex sums to one"
        checked={normalize.value}
        onPick={(on) => {
          normalize.value = on;
        }}
      />
    </>
  );
}
