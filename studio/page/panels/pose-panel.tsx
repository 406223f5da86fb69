import { useSignal } from '@preact/signals';
import type { JSX } from 'preact';
import { Euler, Quaternion } from 'three';
import type { Bone, Rig } from '../../../anatomy/rig.ts';
import { radians, toDegrees } from '../../../core/numbers.ts';
import { conjugate, decompose, fromAxes, multiplyRotations, NO_ROTATION } from '../../../core/transform.ts';
import { ORIGIN } from '../../../core/vector.ts';
import { SKINNINGS } from '../../../rig/character.ts';
import { focusViewport } from '../gestures.ts';
import { AT_REST, commit, preview } from '../history.ts';
import { openedCharacter } from '../opened.ts';
import {
  applyPose,
  axesOf,
  clearTurn,
  clip,
  playing,
  poseNames,
  previewTurns,
  shownTurns,
  togglePlaying,
} from '../posing.ts';
import { renamePose, savePose } from '../saved-poses.ts';
import { fileSettings, mirror, mode, ownPoses, rig, selectedBone, showError, skinning, stance } from '../state.ts';
import { IconButton, Segments, Slider, Toggle } from './controls.tsx';

/** The pose selector and its slider. It is shown in every mode, because painting switches between poses often. */
export function PoseBar(): JSX.Element {
  const { name, amount, turns } = stance.value;
  const seconds = clip.value?.duration;
  return (
    <fieldset class="pose-bar" aria-label="Pose" disabled={!rig.value || mode.value === 'skeleton'}>
      <select
        aria-label="Pose or clip"
        title={clip.value?.name ?? name}
        value={name}
        onChange={({ currentTarget }) => applyPose(currentTarget.value)}
      >
        <optgroup label="Poses">
          {[...new Set([...poseNames.value, ...(clip.value ? [] : [name])])].map((known) => (
            <option key={known} value={known}>
              {known}
            </option>
          ))}
        </optgroup>
        {openedCharacter.clips.length > 0 && (
          <optgroup label="Clips">
            {openedCharacter.clips.map((known) => (
              <option key={known.name} value={`clip:${known.name}`}>
                {known.name}
              </option>
            ))}
          </optgroup>
        )}
      </select>
      {seconds !== undefined && (
        <IconButton
          icon={playing.value ? 'pause' : 'play'}
          label={playing.value ? 'Pause' : 'Play'}
          onClick={togglePlaying}
        />
      )}
      <Slider
        label={seconds === undefined ? 'From rest' : 'Time'}
        value={amount}
        min={0}
        max={1}
        step={seconds ? 1 / Math.ceil(60 * seconds) : 0.01}
        disabled={name === 'rest' && amount === 1 && Object.keys(turns).length === 0}
        shown={seconds === undefined ? `${Math.round(100 * amount)}%` : `${(amount * seconds).toFixed(2)} s`}
        onInput={(value) => preview({ stance: { ...stance.value, amount: value } })}
        onDone={() => commit('the pose')}
      />
      <Toggle label="X-mirror" hint="Pose and paint both sides  X" flag={mirror} />
      <Segments
        label="Skinning"
        values={SKINNINGS}
        value={skinning.value}
        onPick={(value) => {
          skinning.value = value;
        }}
      />
    </fieldset>
  );
}

function Angles({ bones, bone }: { bones: Rig; bone: Bone }): JSX.Element {
  const [x, y, z] = axesOf(bones, bone);
  const own = decompose(fromAxes(x, y, z, ORIGIN)).rotation;
  const turn = multiplyRotations(conjugate(own), shownTurns.value[bone.index] ?? NO_ROTATION, own);
  const euler = new Euler().setFromQuaternion(new Quaternion().fromArray(turn), 'XZY');
  const set = (axis: 'x' | 'y' | 'z', degrees: number): void => {
    const next = new Quaternion().setFromEuler(Object.assign(euler.clone(), { [axis]: radians(degrees) })).toArray();
    previewTurns({ ...shownTurns.value, [bone.index]: multiplyRotations(own, next, conjugate(own)) }, [bone.index]);
  };
  return (
    <>
      {(
        [
          ['x', 'Bend (X)', 179],
          ['y', 'Twist (Y)', 179],
          ['z', 'Swing (Z)', 89],
        ] as const
      ).map(([axis, label, most]) => {
        const degrees = Math.round(toDegrees(euler[axis])) + 0;
        return (
          <Slider
            key={axis}
            label={label}
            value={degrees}
            min={-most}
            max={most}
            step={1}
            shown={`${degrees}°`}
            onInput={(value) => set(axis, value)}
            onDone={() => commit(`turning ${bone.name}`)}
          />
        );
      })}
    </>
  );
}

function SavedPose({ name, isShared }: { name: string; isShared: boolean }): JSX.Element {
  const forAll = isShared ? ' Other characters use it too.' : '';
  const rename = (): unknown => {
    const to = prompt(`A new name for the pose "${name}".${forAll}`, name)?.trim();
    return to && to !== name && renamePose(name, to).catch(showError);
  };
  const remove = (): unknown =>
    confirm(`Delete the pose "${name}" from the pose file?${forAll}`) && renamePose(name).catch(showError);
  return (
    <div class="row saved-pose">
      <button type="button" class="name" title={name} onClick={() => applyPose(name)}>
        {name} {isShared && <small>shared</small>}
      </button>
      <IconButton icon="rename" label={`Rename ${name}`} onClick={rename} />
      <IconButton icon="delete" label={`Delete ${name}`} onClick={remove} />
    </div>
  );
}

/** The panel of pose mode: rotates the selected bone, and saves the pose. */
export function PosePanel(): JSX.Element {
  const [name, bone] = [useSignal(''), selectedBone.value];
  if (!rig.value || !bone) return <p class="empty">There is no skeleton to pose.</p>;
  return (
    <>
      <h2>
        Joint <small>{bone.name}</small>
      </h2>
      <Angles bones={rig.value} bone={bone} />
      <div class="row">
        <button type="button" title="Alt R" onClick={() => clearTurn(bone.index)}>
          Clear joint
        </button>
        <button type="button" onClick={() => commit('the pose', { stance: AT_REST })}>
          Back to rest
        </button>
      </div>
      <h2>Keep this pose</h2>
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault();
          savePose(name.value.trim()).then(() => {
            name.value = '';
            focusViewport();
          }, showError);
        }}
      >
        <input
          type="text"
          aria-label="Name of the pose"
          placeholder="Name"
          value={name}
          onInput={({ currentTarget }) => {
            name.value = currentTarget.value;
          }}
        />
        <button type="submit" disabled={name.value.trim() === ''}>
          {ownPoses.value.some((known) => known.name === name.value.trim()) ? 'Replace pose' : 'Save pose'}
        </button>
      </form>
      {fileSettings.value.savedPoses.map((saved) => (
        <SavedPose key={saved.name} {...saved} />
      ))}
    </>
  );
}
