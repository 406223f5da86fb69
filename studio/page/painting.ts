import { signal } from '@preact/signals';
import { clamp, indicesWhere } from '../../core/numbers.ts';
import { counted } from '../../core/wording.ts';
import { paintWeights } from '../../renders/paints.ts';
import { MAX_INFLUENCES, maxInfluenceCount } from '../../rig/weights.ts';
import { type Brush, FALLOFFS } from '../../solver/paint/brush.ts';
import { mirrorImages, Stroke } from '../../solver/paint/stroke.ts';
import { finishStroke } from '../stroke-end.ts';
import { metresPerPixel, orbit, type Pixel, pixelOf } from './camera.ts';
import { dragGesture, type Gesture, guideGesture, pressure } from './gestures.ts';
import { commit } from './history.ts';
import { opened, surface } from './opened.ts';
import { pickNear, posedVertex } from './picking.ts';
import { commitPainted, reposeSkin, skin, uploadSkin } from './scene.ts';
import {
  character,
  excluded,
  hidden,
  locked,
  mirror,
  rememberWelded,
  rig,
  selectedBone,
  selection,
  show,
  showError,
  showStatus,
  showsEarlier,
  weights,
} from './state.ts';
import { running } from './tools.ts';

/** What a drag does in paint mode. */
export const PAINT_TOOLS = ['brush', 'gradient', 'select'] as const;
/** One of `PAINT_TOOLS`. */
export type PaintTool = (typeof PAINT_TOOLS)[number];
/** The current one. */
export const paintTool = signal<PaintTool>('brush');
const SMOOTHING_PASSES = 4;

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

/** A stroke of the selected bone that starts at a vertex. If that cannot be painted, the status bar says why. */
function beginStroke(settings: Brush, vertex: number): Stroke | undefined {
  const [bone, obstacle] = [selectedBone.value, whyNotPaint(settings.kind, vertex)];
  if (obstacle) showError({ message: obstacle });
  if (!bone || !rig.value || obstacle) return undefined;
  const isPaintable = character.value.meshes.map(
    (mesh, index) => mesh.weights !== undefined && ![...excluded.value, ...hidden.value].includes(index),
  );
  // With X-mirror, a selection on one side must not mask the other.
  const mask = selection.value.size > 0 ? withImages(selection.value) : undefined;
  return new Stroke(surface, rig.value, weights.value, settings, {
    bone: bone.index,
    locked: locked.value,
    normalize: normalize.value,
    mirror: mirror.value,
    maxInfluences:
      opened.settings.budgets?.influences ?? Math.max(MAX_INFLUENCES.initial, maxInfluenceCount(weights.value)),
    paintable: (painted) => isPaintable[surface.meshOf[painted]] && (mask?.has(painted) ?? true),
  });
}

function withImages(vertices: ReadonlySet<number>): ReadonlySet<number> {
  if (!mirror.value || !rig.value) return vertices;
  const images = mirrorImages(surface, rig.value, [...vertices]);
  return new Set([...vertices, ...images.filter((image) => image >= 0)]);
}

function showPaint(stroke: Stroke, changed: readonly number[]): void {
  skin.repaint(changed, stroke.weightsOf(changed), show.value === 'weights' ? selectedBone.value?.index : undefined);
  uploadSkin();
}

/** The stroke must be in the buffers already. */
function commitStroke(stroke: Stroke, label: string): void {
  if (stroke.isEmpty) return;
  const finished = finishStroke(stroke, character.value, surface);
  commitPainted(rememberWelded(finished.character, finished.weights), () =>
    commit(label, { character: finished.character }),
  );
}

/**
 * Starts a brush stroke at a pixel. Returns undefined if there is no skin there, or it cannot be painted.
 * @example beginGesture(strokeGesture(mouse.value));
 */
export function strokeGesture(start: Pixel, kind: Brush['kind'] = brush.value.kind): Gesture | undefined {
  const first = underBrush(start);
  const stroke = first && beginStroke({ ...brush.value, kind }, first.vertex);
  if (!first || !stroke) return undefined;
  const dab = (pixel: Pixel): void => {
    const hit = underBrush(pixel);
    showPaint(stroke, hit ? stroke.dab(hit, pressure.value) : []);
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
      if (stroke.isEmpty && selection.value.size > 0) showStatus('The brush keeps to the selection. Alt A clears it.');
      commitStroke(stroke, `a stroke (${kind})`);
    },
    cancel: () => {
      if (show.value === 'weights') skin.colours.set(paintWeights(weights.value, selectedBone.value?.index ?? 0));
      reposeSkin();
    },
  };
}

/** Paints vertices at once, each by its own amount, as one undo step. */
function cover(label: string, settings: Brush, amounts: ReadonlyMap<number, number>): void {
  const [first] = amounts.keys();
  const stroke = first === undefined ? undefined : beginStroke(settings, first);
  if (!stroke) return;
  for (let pass = 0; pass < (settings.kind === 'blur' ? SMOOTHING_PASSES : 1); pass++) stroke.cover(amounts);
  showPaint(stroke, stroke.vertices);
  commitStroke(stroke, label);
  showStatus(`Changed ${counted(stroke.vertices.length, 'vertex', 'vertices')}.`);
}

/**
 * Paints all of the selection evenly, with the brush as `changes` alter it.
 * @example flood('a typed weight', { kind: 'set', weight: 0.25, strength: 1 });
 */
export function flood(label: string = 'a flood', changes: Partial<Brush> = {}): void {
  const settings = { ...brush.value, ...changes };
  if (selection.value.size === 0) showError({ message: 'Select some vertices first.' });
  cover(label, settings, new Map([...selection.value].map((vertex) => [vertex, settings.strength])));
}

/**
 * A drag that paints the selection, or else the shell where it starts: fully behind its start, and not at all past its end.
 * @example beginGesture(gradientGesture(mouse.value));
 */
export function gradientGesture(start: Pixel): Gesture | undefined {
  const shell = surface.shellOf[underBrush(start)?.vertex ?? -1];
  const vertices =
    selection.value.size > 0
      ? [...selection.value]
      : indicesWhere(surface.vertexCount, (v) => surface.shellOf[v] === shell);
  if (vertices.length === 0) return undefined;
  return guideGesture('line', start, (end) => {
    const [x, y] = [end[0] - start[0], end[1] - start[1]];
    if (x === 0 && y === 0) return;
    const { strength, falloff } = brush.value;
    const amounts = vertices.flatMap((vertex): [number, number][] => {
      const at = pixelOf(posedVertex(vertex));
      const t = Math.max(0, ((at[0] - start[0]) * x + (at[1] - start[1]) * y) / (x * x + y * y));
      return t < 1 ? [[vertex, strength * FALLOFFS[falloff](t)]] : [];
    });
    cover('a gradient', brush.value, new Map(amounts));
  });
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
