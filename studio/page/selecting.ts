// Selecting vertices, to which painting then keeps.

import { indicesWhere } from '../../core/numbers.ts';
import { neighboursOf } from '../../geometry/topology.ts';
import { weightOf } from '../../rig/weights.ts';
import { type Pixel, pixelOf } from './camera.ts';
import { CLICK_PIXELS, type Gesture, guideGesture } from './gestures.ts';
import { surface } from './opened.ts';
import { pickNear, posedVertex } from './picking.ts';
import { excluded, hidden, selected, selection, weights } from './state.ts';

/** Shift adds to the selection, and Ctrl takes away from it. */
type Modifiers = Pick<MouseEvent, 'shiftKey' | 'ctrlKey' | 'metaKey'>;

/** Vertices of hidden and unticked meshes are never selected. */
function select(test: (vertex: number) => unknown, { shiftKey, ctrlKey, metaKey }: Partial<Modifiers> = {}): void {
  const [before, barred] = [selection.value, [...hidden.value, ...excluded.value]];
  const isIn = (vertex: number): unknown =>
    ctrlKey || metaKey ? before.has(vertex) && !test(vertex) : (shiftKey && before.has(vertex)) || test(vertex);
  selection.value = new Set(indicesWhere(surface.vertexCount, (v) => !barred.includes(surface.meshOf[v]) && isIn(v)));
}

/**
 * A click that selects the nearest vertex, or a drag that selects all in a box, on the far side too.
 * @example beginGesture(selectGesture(mouse.value, event));
 */
export function selectGesture(from: Pixel, modifiers: Modifiers): Gesture {
  return guideGesture('box', from, (to) => {
    if (Math.hypot(to[0] - from[0], to[1] - from[1]) < CLICK_PIXELS) {
      const nearest = pickNear(from, CLICK_PIXELS)?.vertex;
      select((vertex) => vertex === nearest, modifiers);
    } else
      select(
        (vertex) => pixelOf(posedVertex(vertex)).every((at, axis) => (at - from[axis]) * (at - to[axis]) <= 0),
        modifiers,
      );
  });
}

/**
 * Selects the shell under a pixel.
 * @example selectShellAt(mouse.value, event);
 */
export function selectShellAt(pixel: Pixel, modifiers: Modifiers): void {
  const shell = surface.shellOf[pickNear(pixel, CLICK_PIXELS)?.vertex ?? -1];
  select((vertex) => surface.shellOf[vertex] === shell, modifiers);
}

/** The ways to change the selection without the mouse, by the labels of their buttons. */
export const SELECTIONS = {
  None: (): void => select(() => false),
  Bone: (): void => select((vertex) => weightOf(weights.value, vertex, selected.value) > 0),
  Shell: (): void => {
    const shells = new Set([...selection.value].map((vertex) => surface.shellOf[vertex]));
    select((vertex) => shells.has(surface.shellOf[vertex]));
  },
  Grow: (): void =>
    select((vertex) => neighboursOf(surface.topology, vertex).some((next) => selection.value.has(next)), {
      shiftKey: true,
    }),
};
