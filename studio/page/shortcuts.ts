import { signal } from '@preact/signals';
import { orbit, panView, turnView, viewFrom, viewport, zoomView } from './camera.ts';
import { visitNext } from './findings.ts';
import { arrowOf, beginGesture, endGesture, focusViewport, gesture, mouse } from './gestures.ts';
import { commit } from './history.ts';
import { surface } from './opened.ts';
import { brush, brushGesture, flood, type PaintTool, paintTool, setBrush, strokeGesture } from './painting.ts';
import { frameAll, frameSelected, pickAt } from './picking.ts';
import { reachGesture, turnGesture } from './pose-gestures.ts';
import { clearTurn, limbsOf, togglePlaying } from './posing.ts';
import { saveAgain, saveAs } from './saving.ts';
import { SELECTIONS } from './selecting.ts';
import {
  COLOURINGS,
  flipEarlier,
  hidden,
  locked,
  MODES,
  mirror,
  mode,
  rig,
  selected,
  selectedBone,
  setMode,
  show,
  showError,
  toggled,
  wear,
  wireframe,
  worn,
} from './state.ts';
import { cancelTool, redo, undo } from './tools.ts';

/** Whether the list of shortcuts is open. */
export const showsShortcuts = signal(false);

const QUARTER = Math.PI / 2;
const STEP = Math.PI / 12;
const flip = (flag: { value: boolean }) => (): void => {
  flag.value = !flag.value;
};
const takeBrush = (kind: typeof brush.value.kind) => (): void => {
  setMode('paint');
  setBrush({ kind });
  if (paintTool.value === 'select') paintTool.value = 'brush';
};
const takeTool = (tool: PaintTool) => (): void => {
  setMode('paint');
  paintTool.value = paintTool.value === tool ? 'brush' : tool;
};

function reachSelected(): void {
  const limb =
    mode.value !== 'skeleton' &&
    rig.value &&
    limbsOf(rig.value, selected.value).find(({ end }) => end === selected.value);
  if (rig.value && limb) beginGesture(reachGesture(rig.value, limb, true));
  else showError({ message: 'Select a hand or a foot to move it.' });
}

function hideUnderMouse(): void {
  const hit = pickAt(mouse.value);
  if (hit) hidden.value = [...hidden.value, surface.meshOf[hit.vertex]];
}

/** The shortcuts by section. A row has the keys, their description, and then one action for each key. */
export const SHORTCUTS: Readonly<Record<string, readonly (readonly [string[], string, ...(() => void)[]])[]>> = {
  View: [
    [['Middle drag'], 'Orbit; with Shift, pan. Alt and the left button do the same'],
    [
      ['1', '3', '7'],
      'Front, side and top; with Ctrl, the opposite',
      () => viewFrom(0, 0),
      () => viewFrom(QUARTER, 0),
      () => viewFrom(0, QUARTER),
    ],
    [
      ['Ctrl 1', 'Ctrl 3', 'Ctrl 7'],
      '',
      () => viewFrom(Math.PI, 0),
      () => viewFrom(-QUARTER, 0),
      () => viewFrom(0, -QUARTER),
    ],
    [
      ['4', '6', '8', '2', '9'],
      'Orbit in steps, and half round',
      () => turnView(-STEP, 0),
      () => turnView(STEP, 0),
      () => turnView(0, STEP),
      () => turnView(0, -STEP),
      () => turnView(Math.PI, 0),
    ],
    [
      ['5'],
      'Perspective or flat',
      () => {
        orbit.value = { ...orbit.value, flat: !orbit.value.flat };
      },
    ],
    [['+', '-'], 'Zoom', () => zoomView(0.8), () => zoomView(1.25)],
    [['Arrows'], 'Pan, while the viewport has the focus'],
    [['.', 'Home'], 'Frame the bone, or everything', frameSelected, frameAll],
    [
      ['Z', 'Shift Z'],
      'Next colouring; wireframe',
      () => {
        show.value = COLOURINGS[(COLOURINGS.indexOf(show.value) + 1) % COLOURINGS.length];
      },
      flip(wireframe),
    ],
    [['H', 'Alt H'], 'Hide the mesh under the mouse; show all', hideUnderMouse, () => wear(worn.value)],
  ],
  Pose: [
    [['P', 'W', 'T', 'K'], 'Pose, weight paint, tools, skeleton', ...MODES.map((name) => (): void => setMode(name))],
    [['/'], 'Search the bones', () => document.getElementById('bone-search')?.focus()],
    [
      ['R', 'Alt R'],
      'Turn the bone; clear its turn',
      () =>
        mode.value !== 'skeleton' &&
        rig.value &&
        selectedBone.value &&
        beginGesture(turnGesture(rig.value, selectedBone.value, true)),
      () => clearTurn(selected.value),
    ],
    [['G'], 'Move a hand or a foot', reachSelected],
    [['X'], 'X-mirror', flip(mirror)],
    [['N'], 'Next finding', visitNext],
    [['\\'], 'Before or after', () => flipEarlier()],
    [['Space'], 'Play or pause the clip', togglePlaying],
  ],
  Paint: [
    [
      ['A', 'E', 'S', 'B'],
      'Add, subtract, set, blur',
      takeBrush('add'),
      takeBrush('subtract'),
      takeBrush('set'),
      takeBrush('blur'),
    ],
    [['V', 'D'], 'Select vertices; gradient', takeTool('select'), takeTool('gradient')],
    [['Shift K', 'Alt A'], 'Flood the selection; clear it', () => flood(), SELECTIONS.None],
    [['Shift drag'], 'Blur with any brush'],
    [['Ctrl click'], 'Select a bone'],
    [['Enter'], 'Dab the middle of the viewport, while it has the focus'],
    [
      ['F', 'Shift F'],
      'Radius; strength',
      () => beginGesture(brushGesture('radius')),
      () => beginGesture(brushGesture('strength')),
    ],
    [
      ['[', ']'],
      'Smaller or larger',
      () => setBrush({ radius: brush.value.radius / 1.2 }),
      () => setBrush({ radius: brush.value.radius * 1.2 }),
    ],
    [
      ['L'],
      'Lock the bone',
      () => selectedBone.value && commit('a lock', { locked: toggled(locked.value, selected.value) }),
    ],
  ],
  File: [
    [['Ctrl Z', 'Ctrl Shift Z', 'Ctrl Y'], 'Undo; redo', undo, redo, redo],
    [['Ctrl S', 'Ctrl Shift S'], 'Save; save as', saveAgain, saveAs],
    [['Escape'], 'Cancel', cancelTool],
    [['?'], 'This list', flip(showsShortcuts)],
  ],
};

function nameOf({ key, code, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): string {
  // Alt changes the letter on a Mac, and the number pad's keys have other names without Num Lock.
  const plain =
    altKey && code.startsWith('Key')
      ? code.slice(3)
      : (code.replace('Decimal', '.').match(/^Numpad([\d.])$/)?.[1] ?? key);
  const isLetter = /^[a-z]$/i.test(plain);
  return [
    (ctrlKey || metaKey) && 'Ctrl',
    altKey && 'Alt',
    shiftKey && isLetter && 'Shift',
    isLetter ? plain.toUpperCase() : plain.replace(' ', 'Space'),
  ]
    .filter(Boolean)
    .join(' ');
}

/**
 * Handles the arrow keys and Enter, which are shortcuts only while the canvas has the focus.
 * @example canvas.addEventListener('keydown', onViewportKey);
 */
export function onViewportKey(event: KeyboardEvent): void {
  const arrow = arrowOf(event.key);
  if (gesture.value) return;
  if (arrow) panView([-20 * arrow[0], -20 * arrow[1]]);
  else if (event.key === 'Enter' && mode.value === 'paint')
    strokeGesture([viewport.value.width / 2, viewport.value.height / 2])?.confirm?.();
}

/** Sends a key to the gesture in progress, or runs its shortcut unless the control that has the focus wants it. */
function onKey(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (gesture.value) {
    if (event.key === 'Enter' || event.key === 'Escape') endGesture(event.key === 'Enter' ? 'confirm' : 'cancel');
    else gesture.value.press?.(event.key);
    event.preventDefault();
    return;
  }
  const name = nameOf(event);
  const isTyping =
    (target.matches('input[type=text], input[type=search], input[type=number]') && !/^Ctrl (Shift )?S$/.test(name)) ||
    (target.matches('select') && !name.startsWith('Ctrl'));
  if (name === 'Space' && target.matches('button, summary, [type=checkbox]')) return;
  if (isTyping && name === 'Escape' && !target.closest('dialog')) focusViewport();
  if (isTyping || target.closest('dialog') || (target.matches('input') && name === 'Home')) return;
  const [keys = [], , ...actions] =
    Object.values(SHORTCUTS)
      .flat()
      .find(([known]) => known.includes(name)) ?? [];
  const action = actions[keys.indexOf(name)];
  if (!action) return;
  event.preventDefault();
  action();
}

/**
 * Installs the listeners of the keyboard. Call it once.
 * @example followKeys();
 */
export function followKeys(): void {
  addEventListener('keydown', onKey);
  // A list takes every letter, so after a choice with the mouse it gives the keys back to the shortcuts.
  let clicked: EventTarget | null = null;
  for (const type of ['pointerdown', 'keydown'])
    addEventListener(type, ({ target }) => {
      clicked = type === 'pointerdown' ? target : null;
    });
  addEventListener(
    'change',
    ({ target }) => target === clicked && target instanceof HTMLSelectElement && focusViewport(),
  );
}
