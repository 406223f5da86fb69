// All that an edit can change, as one value, so that any edit can be undone.
import { batch, computed, type ReadonlySignal, signal } from '@preact/signals';
import type { Markers } from '../../anatomy/markers.ts';
import type { MeshType } from '../../anatomy/parts.ts';
import type { Rig } from '../../anatomy/rig.ts';
import type { Turns } from '../../poses/adjust.ts';
import type { Character } from '../../rig/character.ts';
import { openedCharacter, openedMarkers, survey } from './opened.ts';

export interface Stance {
  /** A pose or a clip, as the check names it. */
  readonly name: string;
  /** How far from rest, or how far into the clip, from 0 to 1. */
  readonly amount: number;
  readonly turns: Turns;
}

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
  readonly locked: readonly number[];
  /** As many as have been placed. */
  readonly markers: Partial<Markers>;
}

interface Step {
  readonly label: string;
  readonly state: State;
}

export const AT_REST: Stance = { name: 'rest', amount: 1, turns: {} };
/** Each step may hold the weights of the whole character. */
const MOST_STEPS = Math.max(10, Math.min(500, Math.floor(2e7 / survey.surface.vertexCount)));

let settled: State = {
  character: openedCharacter,
  earlier: undefined,
  rig: survey.rig,
  stance: AT_REST,
  meshTypes: {},
  excluded: [],
  locked: [],
  markers: openedMarkers ?? {},
};
const state = signal(settled);
export const past = signal<readonly Step[]>([]);
export const future = signal<readonly Step[]>([]);

/** One part of the state, which is quiet while other parts change. */
export function part<Key extends keyof State>(key: Key): ReadonlySignal<State[Key]> {
  return computed(() => state.value[key]);
}

/** Shows a change that is still being made. */
export function preview(changes: Partial<State>): void {
  state.value = { ...state.value, ...changes };
}

export function dropPreview(): void {
  state.value = settled;
}

/** Makes one step of a change, together with what was previewed. */
export function commit(label: string, changes: Partial<State> = {}): void {
  const next = { ...state.value, ...changes };
  const isSame = (key: keyof State): boolean =>
    next[key] === settled[key] || (key === 'stance' && JSON.stringify(next[key]) === JSON.stringify(settled[key]));
  if ((Object.keys(next) as (keyof State)[]).every(isSame)) return;
  batch(() => {
    past.value = [...past.value, { label, state: settled }].slice(-MOST_STEPS);
    future.value = [];
    settled = { ...state.value, ...(changes.character && { earlier: settled.character }), ...changes };
    state.value = settled;
  });
}

/** Keeps what was previewed without making a step of it. */
export function settle(): void {
  settled = state.value;
}

function travel(from: typeof past, to: typeof past): string | undefined {
  const step = from.value.at(-1);
  if (!step) return undefined;
  batch(() => {
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, { label: step.label, state: settled }];
    settled = step.state;
    state.value = settled;
  });
  return step.label;
}

export const stepBack = (): string | undefined => travel(past, future);
export const stepForward = (): string | undefined => travel(future, past);
