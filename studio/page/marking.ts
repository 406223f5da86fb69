// Placing and dragging markers, with a preview of the skeleton that they give.

import { computed, effect, signal } from '@preact/signals';
import {
  type AnyMarkers,
  CENTRE_MARKERS,
  completeMarkers,
  frameOfMarkers,
  isFingertip,
  type ListedMarker,
  listMarkers,
  type Markers,
  NEEDED_SIDE_MARKERS,
} from '../../anatomy/markers.ts';
import type { Rig } from '../../anatomy/rig.ts';
import { add, addScaled, cross, dot, subtract, type Vec3 } from '../../core/vector.ts';
import type { BodyOptions } from '../../solver/autorig/options.ts';
import { type ChainMarker, frameOfBody, listChainMarkers, withChainMarker } from '../chain-edits.ts';
import { bodyFrame, offsetOnScreen, type Pixel, pixelOf, viewFrom } from './camera.ts';
import { dragGesture, type Gesture } from './gestures.ts';
import { commit, dropPreview, preview } from './history.ts';
import { hasMoved, newWorker, openedCharacter, surface } from './opened.ts';
import type { FormValues } from './panels/settings-form.tsx';
import { frameAll, pickAt, pickInside } from './picking.ts';
import { hasUnsavedMarkers, saveMarkers } from './saving.ts';
import { markers, meshTypes, mode, setMode, settings, showStatus } from './state.ts';
import { applyEdit, runRebuild, runTask } from './tools.ts';
import { latestOnly } from './worker-link.ts';

type MarkerName = Omit<ListedMarker, 'point'>;

/** The skeleton options, as set in the form. */
export const skeletonValues = signal<FormValues>({});
/** The body plan to guess, as set in the form. */
export const planValues = signal<FormValues>({});
/** The options of `rig` that move or cut the mesh, as set in the form. */
export const meshValues = signal<FormValues>({});
/** Whether a marker's edit is mirrored to the other side. */
export const symmetric = signal(true);
/** The preview of the skeleton, or the message of why it cannot be built. */
export const sketch = signal<Rig | string | undefined>(undefined);
/** An optional marker that the next click places. */
export const extraMarker = signal<MarkerName['name'] | undefined>(undefined);

const NEEDED: readonly MarkerName[] = [
  ...CENTRE_MARKERS.map((name) => ({ name })),
  ...NEEDED_SIDE_MARKERS.map((name) => ({ name, side: 'left' as const })),
];
/** A humanoid's markers so far, or undefined for a creature's, which are all chains. */
export const humanoid = computed(() =>
  (markers.value.body ?? 'humanoid') === 'humanoid' ? (markers.value as Partial<Markers>) : undefined,
);
const missing = computed(() => {
  const placed = humanoid.value && listMarkers(humanoid.value);
  return placed && NEEDED.find(({ name }) => !placed.some((marker) => marker.name === name));
});
/** The marker that the next click places: a required one that is missing, or else `extraMarker`. */
export const nextMarker = computed(
  (): MarkerName | undefined =>
    missing.value ?? (humanoid.value && extraMarker.value && { name: extraMarker.value, side: 'left' }),
);
/** The markers once all the required ones are placed, and undefined until then. */
export const enoughMarkers = computed(() => (missing.value ? undefined : (markers.value as AnyMarkers)));

/** The markers to draw. Their mirror images are included once the set is complete. */
export const shownMarkers = computed((): ListedMarker[] => {
  try {
    return listMarkers(completeMarkers(humanoid.value as Markers));
  } catch {
    return listMarkers(humanoid.value ?? {});
  }
});
/** The points of the chains to draw: all of a creature's markers, and a humanoid's tail, wings and ears. */
export const shownChains = computed(() => (enoughMarkers.value ? listChainMarkers(enoughMarkers.value) : []));

function withMarker(given: Partial<Markers>, { name, side }: MarkerName, point: Vec3): Partial<Markers> {
  const frame = enoughMarkers.value && frameOfMarkers(given as Markers);
  if (!side)
    return {
      ...given,
      [name]:
        frame && symmetric.value ? addScaled(point, frame.left, dot(subtract(frame.centre, point), frame.left)) : point,
    };
  const other = side === 'left' ? 'right' : 'left';
  const image = symmetric.value
    ? undefined
    : shownMarkers.value.find((marker) => marker.name === name && marker.side === other)?.point;
  // Store up and forward explicitly. Otherwise they would be inferred anew, and turn as a shoulder is dragged.
  return {
    ...(frame && { up: frame.up, forward: frame.forward }),
    ...given,
    [side]: { ...given[side], [name]: point },
    [other]: { ...given[other], [name]: image },
  };
}

/**
 * Places the next marker under a pixel: the chin on the skin, any other inside the body.
 * @example placeMarker(mouse.value);
 */
export function placeMarker(pixel: Pixel): void {
  const next = nextMarker.value;
  const point = next?.name === 'chin' ? pickAt(pixel)?.point : pickInside(pixel);
  if (!next || !point) return;
  // Snap a centre marker to the symmetry plane: the sides are mirrored about it, and a click is never exact.
  const across = cross(bodyFrame.value.up, bodyFrame.value.forward);
  const off = dot(subtract(surface.bounds.centre, point), across);
  const snaps = !next.side && Math.abs(off) < 0.02 * surface.size;
  commit('placing a marker', {
    markers: withMarker(humanoid.value ?? {}, next, snaps ? addScaled(point, across, off) : point),
  });
  extraMarker.value = undefined;
}

const dragMarker = (modal: boolean, follow: (offset: Pixel) => void): Gesture =>
  dragGesture('Move the marker', modal, follow, { confirm: () => commit('moving a marker'), cancel: dropPreview });

/**
 * A gesture that drags a marker. All but the chin and fingertips stay inside the body where they can.
 * @example beginGesture(markerGesture(shownMarkers.value[0], false));
 */
export function markerGesture(marker: ListedMarker, modal: boolean): Gesture {
  const before = humanoid.value ?? {};
  const follow = (offset: Pixel): void => {
    const moved = add(marker.point, offsetOnScreen(marker.point, offset));
    const onSkin = marker.name === 'chin' || isFingertip(marker.name);
    preview({ markers: withMarker(before, marker, (!onSkin && pickInside(pixelOf(moved), moved)) || moved) });
  };
  return dragMarker(modal, follow);
}

/**
 * A gesture that drags a point of a chain, which stays inside the body where it can.
 * @example beginGesture(chainGesture(shownChains.value[0], false));
 */
export function chainGesture(marker: ChainMarker, modal: boolean): Gesture {
  const before = markers.value as AnyMarkers;
  return dragMarker(modal, (offset) => {
    const moved = add(marker.point, offsetOnScreen(marker.point, offset));
    const point = pickInside(pixelOf(moved), moved) ?? moved;
    preview({ markers: withChainMarker(before, { ...marker, point }, symmetric.value) });
  });
}

/**
 * Guesses the markers, and frames a humanoid from the front and a creature from the side.
 * @example await guess();
 */
export async function guess(): Promise<void> {
  const guessed = await runTask('guessing the markers', 'guess', planValues.value.body as BodyOptions['body']);
  if (!guessed) return;
  commit('guessing the markers', { markers: guessed.markers });
  bodyFrame.value = frameOfBody(guessed.markers);
  const { body = 'humanoid' } = guessed.markers;
  viewFrom(body === 'humanoid' ? 0 : Math.PI / 2, 0);
  frameAll();
  showStatus([`Placed the markers of a ${body} body.`, ...guessed.doubts].join(' '));
}

/** Has the server run `rig`, which may move the mesh away from its markers. So they are saved first, beside its file. */
async function rebuildRig(given: AnyMarkers, binds: boolean, options: FormValues): Promise<void> {
  const moves = options.upright || options.tPose;
  if (moves && !hasMoved && hasUnsavedMarkers.value) {
    await saveMarkers();
    if (hasUnsavedMarkers.value) return;
  }
  await runRebuild(
    'rigging',
    { step: 'rig', ...options, markers: given, bind: binds, overwrite: true, meshTypes: meshTypes.value },
    { mode: binds ? 'pose' : 'tools', ...(moves && { markers: undefined }) },
  );
}

/**
 * Builds the skeleton from markers and, if `binds`, computes weights, as one undo step.
 * @example await buildRig(enoughMarkers.value, true);
 */
export async function buildRig(given: AnyMarkers, binds: boolean): Promise<void> {
  const ofMesh = { ...meshValues.value, ...(!humanoid.value && { tPose: undefined }) };
  if (Object.values(ofMesh).some(Boolean)) return rebuildRig(given, binds, { ...skeletonValues.value, ...ofMesh });
  const edit = await runTask('rigging', 'rig', given, skeletonValues.value, binds);
  if (!edit) return;
  setMode(binds ? 'pose' : 'tools');
  applyEdit('rigging', edit);
}

/**
 * Keeps `sketch` up to date while in skeleton mode. Call it once.
 * @example followMarkers();
 */
export function followMarkers(): void {
  const [worker, queue] = [newWorker(), latestOnly()];
  effect(() => {
    const [given, options] = [mode.value === 'skeleton' ? enoughMarkers.value : undefined, skeletonValues.value];
    queue(async () => {
      sketch.value =
        given &&
        (await worker
          .run(openedCharacter, settings.peek(), 'sketch', given, options)
          .catch(({ message }: Error) => message));
    });
  });
}
