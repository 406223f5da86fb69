import { signal } from '@preact/signals';
import type { Pixel } from './camera.ts';

/**
 * An interaction that follows the mouse until it is confirmed or cancelled: a drag, or a modal operator as in Blender.
 */
export interface Gesture {
  /** For the status bar. */
  readonly hint?: string;
  /** True if a key started it. It then ends on a click, not on the release of a button. */
  readonly modal?: boolean;
  move(at: Pixel, before: Pixel): void;
  /** Handles any key but Enter and Escape, which end the gesture. */
  press?(key: string): void;
  confirm?(): void;
  cancel?(): void;
}

/** A pointer that moves less than this between press and release has clicked, not dragged. */
export const CLICK_PIXELS = 4;

/** The gesture in progress. */
export const gesture = signal<Gesture | undefined>(undefined);
/** The pointer's last position in the viewport. */
export const mouse = signal<Pixel>([0, 0]);

/** The pressure of a pen from 0 to 1, and 1 for any other pointer. */
export const pressure = signal(1);
/** The line or box that is being dragged out. */
export const guide = signal<{ shape: 'line' | 'box'; from: Pixel; to: Pixel } | undefined>(undefined);

/**
 * A drag that shows a line or a box, and passes its end to `finish`.
 * @example beginGesture(guideGesture('box', mouse.value, selectUpTo));
 */
export function guideGesture(shape: 'line' | 'box', from: Pixel, finish: (to: Pixel) => void): Gesture {
  const cancel = (): void => {
    guide.value = undefined;
  };
  return {
    move: (to) => {
      guide.value = { shape, from, to };
    },
    confirm: () => {
      const to = guide.value?.to ?? from;
      cancel();
      finish(to);
    },
    cancel,
  };
}

/**
 * Ends the gesture in progress, if there is one.
 * @example endGesture('confirm');
 */
export function endGesture(how: 'confirm' | 'cancel'): void {
  const ended = gesture.value;
  gesture.value = undefined;
  ended?.[how]?.();
}

/**
 * Cancels the gesture in progress, and starts another.
 * @example beginGesture(brushGesture('radius'));
 */
export function beginGesture(next: Gesture | undefined): void {
  endGesture('cancel');
  gesture.value = next;
}

/** How far one press of an arrow key drags. */
const ARROW_PIXELS = 6;

const ARROWS: Readonly<Record<string, Pixel>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/**
 * The screen direction of an arrow key, or undefined for any other key.
 * @example arrowOf('ArrowUp'); // [0, -1]
 */
export const arrowOf = (key: string): Pixel | undefined => ARROWS[key];

/**
 * A gesture that passes `follow` the total offset of the mouse and the arrow keys, in pixels.
 * @example beginGesture(dragGesture('Move', true, follow, { cancel: dropPreview }));
 */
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
    press: (key) => {
      const [x, y] = arrowOf(key) ?? [0, 0];
      shift(ARROW_PIXELS * x, ARROW_PIXELS * y);
    },
  };
}

/**
 * Moves the keyboard focus to the canvas, so that shortcuts work again after typing in a field.
 * @example focusViewport();
 */
export function focusViewport(): void {
  document.querySelector('canvas')?.focus();
}
