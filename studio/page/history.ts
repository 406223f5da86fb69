// Undo and redo. All editable state is one immutable value, so an undo step is a snapshot of it.
import { batch, computed, type ReadonlySignal, signal } from '@preact/signals';
import type { CreatureMarkers } from '../../anatomy/chain-markers.ts';
import type { Markers } from '../../anatomy/markers.ts';
import type { MeshType } from '../../anatomy/parts.ts';
import type { Rig } from '../../anatomy/rig.ts';
import type { Turns } from '../../poses/adjust.ts';
import type { Character } from '../../rig/character.ts';
import { firstCharacter, markerFile, resumed, survey } from './opened.ts';

/** The pose in the viewport: a library pose or a clip, and the user's rotations on top of it. */
export interface Stance {
  /** A pose or a clip, as the check names it. */
  readonly name: string;
  /** From 0 to 1: the blend from rest to the pose, or the time as a fraction of the clip's duration. */
  readonly amount: number;
  readonly turns: Turns;
  /** The `amount` at which the turns were made. Below it they fade out with the pose. The default is 1. */
  readonly turnedAt?: number;
}

/** Everything that undo restores. */
export interface State {
  readonly character: Character;
  /** The character before its weights last changed. */
  readonly earlier: Character | undefined;
  /** Absent for a character with no skeleton. */
  readonly rig: Rig | undefined;
  readonly stance: Stance;
  readonly meshTypes: Readonly<Record<string, MeshType>>;
  /** Meshes that the tools and the brush leave alone. */
  readonly excluded: readonly number[];
  /** The indices of the bones whose weights may not change. */
  readonly locked: readonly number[];
  /** The markers placed so far. */
  readonly markers: Partial<Markers> | CreatureMarkers;
}

interface Step {
  readonly label: string;
  readonly state: State;
}

/** The rest pose, with no rotations by the user. */
export const AT_REST: Stance = { name: 'rest', amount: 1, turns: {} };
/** The undo depth. It shrinks for large meshes, because each step may hold all of the weights. */
const MAX_STEPS = Math.max(10, Math.min(500, Math.floor(2e7 / survey.surface.vertexCount)));

const bonesFit = `${resumed?.bones}` === `${firstCharacter.joints.map(({ name }) => name)}`;
let committed: State = {
  character: firstCharacter,
  earlier: undefined,
  rig: survey.rig,
  stance: resumed && bonesFit ? resumed.stance : AT_REST,
  meshTypes: resumed?.meshTypes ?? {},
  excluded: resumed?.excluded ?? [],
  locked: resumed && bonesFit ? resumed.locked : [],
  markers: resumed?.markers ?? markerFile?.markers ?? {},
};
const state = signal(committed);
/** The undo stack, newest last. */
export const past = signal<readonly Step[]>([]);
/** The redo stack, next step last. */
export const future = signal<readonly Step[]>([]);

/**
 * A signal of one field of the state, which does not fire when other fields change.
 * @example const locked = part('locked');
 */
export function part<Key extends keyof State>(key: Key): ReadonlySignal<State[Key]> {
  return computed(() => state.value[key]);
}

/**
 * Shows a change in progress without adding an undo step.
 * @example preview({ stance: { ...stance.value, amount: 0.5 } });
 */
export function preview(changes: Partial<State>): void {
  state.value = { ...state.value, ...changes };
}

/**
 * Discards what was previewed since the last commit.
 * @example dropPreview();
 */
export function dropPreview(): void {
  state.value = committed;
}

/**
 * Adds one undo step for `changes` and whatever was previewed, unless nothing changed.
 * @example commit('a lock', { locked: [3] });
 */
export function commit(label: string, changes: Partial<State> = {}): void {
  const next = { ...state.value, ...changes };
  const isSame = (key: keyof State): boolean =>
    next[key] === committed[key] || (key === 'stance' && JSON.stringify(next[key]) === JSON.stringify(committed[key]));
  if ((Object.keys(next) as (keyof State)[]).every(isSame)) return;
  batch(() => {
    past.value = [...past.value, { label, state: committed }].slice(-MAX_STEPS);
    future.value = [];
    committed = { ...state.value, ...(changes.character && { earlier: committed.character }), ...changes };
    state.value = committed;
  });
}

/**
 * Moves the time of a clip that plays, which is no undo step.
 * @example drift({ amount: 0.5 });
 */
export function drift(changes: Pick<Stance, 'amount'>): void {
  committed = { ...committed, stance: { ...committed.stance, ...changes } };
  preview({ stance: { ...state.value.stance, ...changes } });
}

function travel(from: typeof past, to: typeof past): string | undefined {
  const step = from.value.at(-1);
  if (!step) return undefined;
  batch(() => {
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, { label: step.label, state: committed }];
    committed = step.state;
    state.value = committed;
  });
  return step.label;
}

/**
 * Undoes one step and returns its label, or undefined if there is none.
 * @example const label = stepBack();
 */
export const stepBack = (): string | undefined => travel(past, future);
/**
 * Redoes one step and returns its label, or undefined if there is none.
 * @example const label = stepForward();
 */
export const stepForward = (): string | undefined => travel(future, past);
