// Something that follows the mouse until it is confirmed or cancelled: a drag, or one of Blender's modal keys.
import { signal } from '@preact/signals';
import type { Pixel } from './camera.ts';

export interface Gesture {
  /** For the status bar. */
  readonly hint?: string;
  /** It began with a key, so it ends with a click, not with the release of a button. */
  readonly modal?: boolean;
  move(at: Pixel, before: Pixel): void;
  /** A key other than Enter and Escape. */
  press?(key: string): void;
  confirm?(): void;
  cancel?(): void;
}

export const gesture = signal<Gesture | undefined>(undefined);
export const mouse = signal<Pixel>([0, 0]);

export function endGesture(how: 'confirm' | 'cancel'): void {
  const ended = gesture.value;
  gesture.value = undefined;
  ended?.[how]?.();
}

export function beginGesture(next: Gesture | undefined): void {
  endGesture('cancel');
  gesture.value = next;
}

const ARROWS: Readonly<Record<string, Pixel>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export const arrowOf = (key: string): Pixel | undefined => ARROWS[key];

/** Follows the mouse and the arrow keys, as one offset in pixels. */
export function dragGesture(
  label: string,
  modal: boolean,
  follow: (offset: Pixel) => void,
  ends: Pick<Gesture, 'confirm' | 'cancel'>,
): Gesture {
  let offset: Pixel = [0, 0];
  const shift = (x: number, y: number): void => {
    offset = [offset[0] + x, offset[1] + y];
    follow(offset);
  };
  return {
    ...ends,
    modal,
    hint: `${label}: use the mouse or the arrow keys. Enter confirms, Esc cancels.`,
    move: (at, before) => shift(at[0] - before[0], at[1] - before[1]),
    press: (key) => shift(6 * (arrowOf(key)?.[0] ?? 0), 6 * (arrowOf(key)?.[1] ?? 0)),
  };
}

/** Takes the keys out of a text field. */
export function focusViewport(): void {
  document.querySelector('canvas')?.focus();
}
