import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Role } from '../../../anatomy/names.ts';
import { MESH_TYPES, type MeshType } from '../../../anatomy/parts.ts';
import type { Bone } from '../../../anatomy/rig.ts';
import { listed } from '../../../core/wording.ts';
import { childrenOf } from '../../../rig/character.ts';
import { arrowOf, focusViewport } from '../gestures.ts';
import { commit } from '../history.ts';
import { survey } from '../opened.ts';
import {
  character,
  excluded,
  hidden,
  locked,
  meshTypes,
  rig,
  selectBone,
  selected,
  shownBones,
  toggled,
  wear,
  worn,
} from '../state.ts';
import { Choice, IconButton } from './controls.tsx';

const nameOfSet = (set: string): string =>
  set === '0'
    ? 'default'
    : listed(
        survey.wornSets[Number(set)].added.map((mesh) => character.value.meshes[mesh].name),
        2,
      );

/** The outliner's list of meshes. */
export function Meshes(): JSX.Element {
  return (
    <section class="meshes" aria-label="Meshes">
      <h2>Meshes</h2>
      {survey.wornSets.length > 1 && (
        <Choice
          label="Variant"
          hint="The levels of detail and outfits that are shown and measured together"
          values={survey.wornSets.map((_, set) => String(set))}
          value={String(worn.value)}
          nameOf={nameOfSet}
          onPick={(set) => wear(Number(set))}
        />
      )}
      <ul>
        {character.value.meshes.map(({ name, weights, parentJoint }, index) => {
          const [isHidden, bound] = [
            hidden.value.includes(index),
            weights ? 'bound' : parentJoint === undefined ? 'unbound' : 'carried',
          ];
          return (
            <li key={name}>
              <input
                type="checkbox"
                title="Tools and brushes work on this mesh"
                aria-label={`Include ${name}`}
                checked={!excluded.value.includes(index)}
                onChange={() => commit('including a mesh', { excluded: toggled(excluded.value, index) })}
              />
              <span class="name" title={name}>
                {name}
                <small class={bound}>{bound}</small>
              </span>
              <select
                aria-label={`Type of ${name}`}
                value={meshTypes.value[name] ?? survey.types[index]}
                onChange={({ currentTarget }) =>
                  commit('the type of a mesh', {
                    meshTypes: { ...meshTypes.value, [name]: currentTarget.value as MeshType },
                  })
                }
              >
                {MESH_TYPES.map((type) => (
                  <option key={type}>{type}</option>
                ))}
              </select>
              <IconButton
                icon={isHidden ? 'shut' : 'eye'}
                label={`${isHidden ? 'Show' : 'Hide'} ${name}`}
                onClick={() => {
                  hidden.value = toggled(hidden.value, index);
                }}
              />
            </li>
          );
        })}
      </ul>
    </section>
  );
}

/** Each bone after its parent, indented once for each fork above it, so that a long chain stays readable. */
function asTree(bones: readonly Bone[]): { bone: Bone; depth: number }[] {
  const children = childrenOf(bones.map(({ parent }) => parent));
  const waiting = bones
    .filter(({ parent }) => parent < 0)
    .map((bone) => ({ bone, depth: 0 }))
    .reverse();
  const listed = [];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const { bone, depth } = next;
    listed.push(next);
    const below = children[bone.index];
    waiting.push(
      ...below.toReversed().map((child) => ({ bone: bones[child], depth: depth + Number(below.length > 1) })),
    );
  }
  return listed;
}

/** What riggers also call a bone, above all the joint at its head. */
const ALSO_CALLED: Partial<Record<Role, string>> = {
  hips: 'pelvis',
  clavicle: 'collar',
  'upper-arm': 'shoulder',
  forearm: 'elbow',
  hand: 'wrist',
  thigh: 'hip leg',
  shin: 'knee calf leg',
  foot: 'ankle',
  toe: 'ball',
  index: 'finger',
  middle: 'finger',
  ring: 'finger',
  little: 'finger pinky',
};

/** A helper joint is never posed by hand, but its weights can be seen and painted. */
function isDriven({ index }: Bone): boolean {
  const { nodes, joints } = character.peek();
  return nodes[joints[index]?.node]?.constraint !== undefined;
}

/** The outliner's searchable tree of bones. */
export function Bones(): JSX.Element {
  const [query, list] = [useSignal(''), useRef<HTMLUListElement>(null)];
  const words = query.value.toLowerCase().split(/\s+/);
  const rows = asTree(rig.value?.bones ?? []).filter(
    ({ bone }) =>
      (bone.deforms || isDriven(bone) || shownBones.value === 'all' || bone.index === selected.value) &&
      words.every((word) =>
        `${bone.name} ${bone.role} ${ALSO_CALLED[bone.role] ?? ''} ${bone.side ?? ''}`.toLowerCase().includes(word),
      ),
  );
  const place = rows.findIndex(({ bone }) => bone.index === selected.value);
  useEffect(() => {
    const current = list.current?.querySelector<HTMLElement>('[aria-current=true]');
    current?.scrollIntoView({ block: 'nearest' });
    if (list.current?.contains(document.activeElement) && !current?.parentElement?.contains(document.activeElement))
      current?.focus();
  });
  const step = (event: KeyboardEvent): void => {
    const down = arrowOf(event.key)?.[1];
    const next = down ? rows[place + down] : undefined;
    if (!next) return;
    selectBone(next.bone.index);
    event.preventDefault();
  };
  const onSearchKey = (event: KeyboardEvent): void => {
    step(event);
    if (event.key !== 'Enter' && event.key !== 'Escape') return;
    if (event.key === 'Enter' && place < 0 && rows[0]) selectBone(rows[0].bone.index);
    if (event.key === 'Enter' && rows.length === 0) return;
    query.value = '';
    focusViewport();
  };
  return (
    <section class="bones" aria-label="Bones">
      <h2>
        Bones <small>{rows.length}</small>
      </h2>
      <input
        id="bone-search"
        type="search"
        placeholder="Search  /"
        aria-label="Search the bones"
        value={query}
        onInput={({ currentTarget }) => {
          query.value = currentTarget.value;
        }}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onKeyDown={onSearchKey}
      />
      <ul ref={list} onKeyDown={step}>
        {rows.map(({ bone: { index, name, role, deforms }, depth }, row) => {
          const [isLocked, tabIndex] = [locked.value.includes(index), row === Math.max(0, place) ? 0 : -1];
          return (
            <li key={index} class={deforms ? '' : 'idle'}>
              <button
                type="button"
                class="name"
                title={`${name} (${role})`}
                tabIndex={tabIndex}
                aria-current={row === place}
                style={{ paddingLeft: `${8 + 9 * (query.value ? 0 : depth)}px` }}
                onClick={() => selectBone(index)}
              >
                {name}
              </button>
              <IconButton
                icon={isLocked ? 'locked' : 'open'}
                label={`${isLocked ? 'Unlock' : 'Lock'} ${name}`}
                tabIndex={tabIndex}
                onClick={() => commit('a lock', { locked: toggled(locked.value, index) })}
              />
            </li>
          );
        })}
        {rows.length === 0 && query.value && <li class="empty">No bone has such a name or role.</li>}
      </ul>
    </section>
  );
}
