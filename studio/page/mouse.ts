// What the mouse does in the viewport.

import { signal } from '@preact/signals';
import type { Bone } from '../../anatomy/rig.ts';
import { maxBy } from '../../core/numbers.ts';
import { transformPoint } from '../../core/transform.ts';
import { distanceToSegment } from '../../core/vector.ts';
import { dominantJoint } from '../../rig/weights.ts';
import { type Pixel, panView, pixelOf, turnView, zoomView } from './camera.ts';
import { beginGesture, CLICK_PIXELS, endGesture, type Gesture, gesture, mouse, pressure } from './gestures.ts';
import { placeMarker } from './marking.ts';
import { gradientGesture, paintTool, strokeGesture, underBrush } from './painting.ts';
import { pickAt } from './picking.ts';
import { pose, posedHead } from './posing.ts';
import { selectGesture, selectShellAt } from './selecting.ts';
import { mode, rig, selectBone, selection, shownBones, weights } from './state.ts';

/** The drag that orbits by a radian, and the one that zooms by a factor of e. */
const [ORBIT_PIXELS, ZOOM_PIXELS] = [150, 200];

/** Whether the pointer is over the viewport. */
export const hovering = signal(false);

/** Selects the bone drawn at a pixel, or else the bone with the largest weight on the skin there. */
function selectAt(pixel: Pixel): void {
  const gap = (bone: Bone): number =>
    distanceToSegment(
      [...pixel, 0],
      [...pixelOf(posedHead(bone)), 0],
      [...pixelOf(transformPoint(pose.value.matrices[bone.index], bone.tail)), 0],
    );
  const drawn =
    rig.value?.bones.filter((bone) => shownBones.value !== 'none' && bone.deforms && gap(bone) < CLICK_PIXELS) ?? [];
  const hit = pickAt(pixel);
  const bone =
    maxBy(drawn, (candidate) => -gap(candidate))?.index ?? (hit ? dominantJoint(weights.value, hit.vertex) : -1);
  if (bone >= 0) selectBone(bone);
}

function navigation({ shiftKey, ctrlKey, button }: PointerEvent, onClick?: () => void): Gesture {
  let travelled = 0;
  return {
    move: (at, before) => {
      const [x, y] = [at[0] - before[0], at[1] - before[1]];
      travelled += Math.hypot(x, y);
      if (shiftKey || button === 2) panView([x, y]);
      else if (ctrlKey) zoomView(Math.exp(y / ZOOM_PIXELS));
      else turnView(-x / ORBIT_PIXELS, y / ORBIT_PIXELS);
    },
    confirm: () => travelled < CLICK_PIXELS && onClick?.(),
  };
}

function gestureFor(event: PointerEvent): Gesture | undefined {
  const at = mouse.value;
  if (event.button !== 0 || event.altKey) return navigation(event);
  const tool = mode.value === 'paint' ? paintTool.value : undefined;
  if (tool === 'select') return selectGesture(at, event);
  const paints = tool && !event.ctrlKey && !event.metaKey;
  if (paints && tool === 'gradient' && (selection.value.size > 0 || underBrush(at))) return gradientGesture(at);
  return paints && underBrush(at)
    ? strokeGesture(at, event.shiftKey ? 'blur' : undefined)
    : navigation(event, () => (mode.value === 'skeleton' ? placeMarker(at) : selectAt(at)));
}

/**
 * Installs the pointer and wheel listeners of the viewport. Call it once.
 * @example followMouse(canvas);
 */
export function followMouse(canvas: HTMLCanvasElement): void {
  const stage = canvas.parentElement as HTMLElement;
  const track = ({ clientX, clientY, pointerType, pressure: force }: PointerEvent): void => {
    pressure.value = pointerType === 'pen' && force > 0 ? force : 1;
    const { left, top } = canvas.getBoundingClientRect();
    mouse.value = [clientX - left, clientY - top];
  };
  addEventListener('pointermove', (event) => {
    const before = mouse.value;
    track(event);
    hovering.value =
      event.target === canvas || (event.target instanceof SVGGeometryElement && stage.contains(event.target));
    gesture.value?.move(mouse.value, before);
  });
  addEventListener(
    'pointerdown',
    (event) => {
      track(event);
      if (!gesture.value) return;
      endGesture(event.button === 0 ? 'confirm' : 'cancel');
      event.stopPropagation();
    },
    { capture: true },
  );
  addEventListener('pointerup', () => gesture.value && !gesture.value.modal && endGesture('confirm'));
  addEventListener('pointercancel', () => endGesture('cancel'));
  stage.addEventListener('pointerdown', (event) => {
    canvas.focus({ preventScroll: true, focusVisible: false } as FocusOptions);
    if (!event.defaultPrevented) beginGesture(gestureFor(event));
    event.preventDefault();
  });
  stage.addEventListener(
    'dblclick',
    (event) => mode.value === 'paint' && paintTool.value === 'select' && selectShellAt(mouse.value, event),
  );
  stage.addEventListener('contextmenu', (event) => event.preventDefault());
  stage.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      zoomView(
        Math.exp(Math.sign(event.deltaY) * Math.min(0.15, Math.abs(event.deltaY) / (event.deltaMode ? 20 : 400))),
      );
    },
    { passive: false },
  );
}
