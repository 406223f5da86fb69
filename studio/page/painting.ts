import { signal } from '@preact/signals';
import { clamp } from '../../core/numbers.ts';
import { paintWeights } from '../../renders/paints.ts';
import { scatterWeights } from '../../rig/surface.ts';
import { MAX_INFLUENCES, maxInfluenceCount } from '../../rig/weights.ts';
import type { Brush } from '../../solver/paint/brush.ts';
import { Stroke } from '../../solver/paint/stroke.ts';
import { metresPerPixel, orbit, type Pixel } from './camera.ts';
import { dragGesture, type Gesture } from './gestures.ts';
import { commit } from './history.ts';
import { opened, surface } from './opened.ts';
import { pickNear } from './picking.ts';
import { pose } from './posing.ts';
import { skin, uploadSkin } from './scene.ts';
import {
  character,
  complain,
  excluded,
  hidden,
  locked,
  mirror,
  rig,
  selectedBone,
  show,
  showsEarlier,
  skinning,
  weights,
} from './state.ts';
import { running } from './tools.ts';

/** The range of the brush radius, in metres. */
export const RADIUS = { min: 0.002 * surface.size, max: 0.25 * surface.size };
/** The current brush. Its radius is in metres. */
export const brush = signal<Brush>({
  kind: 'add',
  radius: 0.03 * surface.size,
  strength: 0.5,
  weight: 1,
  falloff: 'smooth',
});
/** Whether painting keeps each vertex's weights summing to one. */
export const normalize = signal(true);

/**
 * Changes the brush, clamping its radius and strength.
 * @example setBrush({ kind: 'blur', strength: 0.2 });
 */
export function setBrush(changes: Partial<Brush>): void {
  const { radius, strength, ...others } = { ...brush.value, ...changes };
  brush.value = { ...others, radius: clamp(radius, RADIUS.min, RADIUS.max), strength: clamp(strength, 0.01, 1) };
}

/**
 * The skin under the brush at a pixel, even if its centre is just off the silhouette.
 * @example const hit = underBrush(mouse.value);
 */
export function underBrush(pixel: Pixel): ReturnType<typeof pickNear> {
  return pickNear(pixel, Math.min(24, (0.5 * brush.value.radius) / metresPerPixel(orbit.value.target)));
}

function whyNotPaint(kind: Brush['kind'], vertex: number): string | undefined {
  const mesh = surface.meshOf[vertex];
  const { name, weights: own } = character.value.meshes[mesh];
  const bone = selectedBone.value;
  if (running.value) return 'Wait for the tool to finish, or cancel it.';
  if (showsEarlier.value) return 'These are the weights from before. Flip back to paint.';
  if (!own || !bone) return `"${name}" has no skin. Bind it first: the blank method leaves all the painting to you.`;
  if (excluded.value.includes(mesh)) return `"${name}" is left out in the list of meshes.`;
  return kind !== 'blur' && locked.value.includes(bone.index) ? `"${bone.name}" is locked.` : undefined;
}

/**
 * Starts a brush stroke at a pixel. Returns undefined if there is no skin there, or it cannot be painted.
 * @example beginGesture(strokeGesture(mouse.value));
 */
export function strokeGesture(start: Pixel, kind: Brush['kind'] = brush.value.kind): Gesture | undefined {
  const [first, bone, before] = [underBrush(start), selectedBone.value, character.value];
  const obstacle = first && whyNotPaint(kind, first.vertex);
  if (obstacle) complain({ message: obstacle });
  if (!first || !bone || !rig.value || obstacle) return undefined;
  const isPaintable = before.meshes.map(
    (mesh, index) => mesh.weights !== undefined && ![...excluded.value, ...hidden.value].includes(index),
  );
  const stroke = new Stroke(
    surface,
    rig.value,
    weights.value,
    { ...brush.value, kind },
    {
      bone: bone.index,
      locked: locked.value,
      normalize: normalize.value,
      mirror: mirror.value,
      maxInfluences:
        opened.settings.budgets?.influences ?? Math.max(MAX_INFLUENCES.initial, maxInfluenceCount(weights.value)),
      paintable: (vertex) => isPaintable[surface.meshOf[vertex]],
    },
  );
  const dab = (pixel: Pixel): void => {
    const hit = underBrush(pixel);
    const changed = hit ? stroke.dab(hit) : [];
    skin.repaint(changed, stroke.weightsOf(changed), show.value === 'weights' ? bone.index : undefined);
    uploadSkin();
  };
  const spacing = Math.max(2, brush.value.radius / metresPerPixel(first.point) / 5);
  let last = start;
  dab(start);
  return {
    move: (at) => {
      const [from, gap] = [last, Math.hypot(at[0] - last[0], at[1] - last[1])];
      for (let travelled = spacing; travelled <= gap; travelled += spacing) {
        last = [from[0] + ((at[0] - from[0]) * travelled) / gap, from[1] + ((at[1] - from[1]) * travelled) / gap];
        dab(last);
      }
    },
    confirm: () => {
      if (stroke.isEmpty) return;
      commit(`a stroke (${kind})`, {
        character: scatterWeights(
          before,
          surface,
          stroke.finish(),
          (_, mesh) => isPaintable[mesh],
          (vertex) => stroke.touches(vertex),
        ),
      });
    },
    cancel: () => {
      skin.pose(weights.value, pose.value.matrices, skinning.value);
      if (show.value === 'weights') skin.colours.set(paintWeights(weights.value, bone.index));
      uploadSkin();
    },
  };
}

/**
 * A modal gesture that drags the brush's radius or strength, like F and Shift F in Blender.
 * @example beginGesture(brushGesture('radius'));
 */
export function brushGesture(setting: 'radius' | 'strength'): Gesture {
  const start = brush.value[setting];
  const perPixel = setting === 'radius' ? metresPerPixel(orbit.value.target) : 1 / 300;
  return dragGesture(`The brush's ${setting}`, true, ([x]) => setBrush({ [setting]: start + x * perPixel }), {
    cancel: () => setBrush({ [setting]: start }),
  });
}
