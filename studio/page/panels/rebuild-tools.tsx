// The tools that change more than the skin, and so run on the server.

import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { INFLUENCE_CAP } from '../../../solver/cleanup/edit-scope.ts';
import { HELPER_OPTIONS } from '../../../solver/helpers/options.ts';
import { REFINE_OPTIONS, SEPARATE_OPTIONS } from '../../../solver/mesh-edits/options.ts';
import { opened } from '../opened.ts';
import { rig, selectedBone } from '../state.ts';
import { runRebuild } from '../tools.ts';
import { Check, Choice, titled } from './controls.tsx';
import { type FormValues, SettingsForm } from './settings-form.tsx';

/** `boneOption` is the option that can name the selected bone. */
const EDITS = {
  separate: {
    label: 'separating',
    about: 'Cut fused fingers and limbs apart, and close the cuts.',
    specs: SEPARATE_OPTIONS,
    boneOption: 'only',
  },
  refine: {
    label: 'refining',
    about: 'Add edge loops at joints that have too few.',
    specs: REFINE_OPTIONS,
    boneOption: 'joints',
  },
  chains: {
    label: 'adding chains',
    about: 'Add bone chains for a skirt, a coat, a cape or long hair.',
    specs: INFLUENCE_CAP,
    boneOption: undefined,
  },
  helpers: {
    label: 'adding helpers',
    about: 'Add joints that keep volume, and weight them.',
    specs: HELPER_OPTIONS,
    boneOption: undefined,
  },
};
type EditName = keyof typeof EDITS;
const NAMES = Object.keys(EDITS) as EditName[];
const [edit, onlyBone] = [signal<EditName>('refine'), signal(false)];
const values = Object.fromEntries(NAMES.map((name) => [name, signal<FormValues>({})]));

/** The form of the edits that add vertices or joints. */
export function Reshape(): JSX.Element {
  const [step, bone] = [edit.value, selectedBone.value];
  const { label, about, specs, boneOption } = EDITS[step];
  const scope = onlyBone.value && bone && boneOption ? { [boneOption]: [bone.name] } : {};
  return (
    <>
      <Choice
        label="Edit"
        values={NAMES}
        value={step}
        nameOf={titled}
        onPick={(name) => {
          edit.value = name;
        }}
      />
      <p>{about}</p>
      <SettingsForm settings={specs} values={values[step]} />
      {boneOption && bone && (
        <Check
          label="Only at the selected bone"
          checked={onlyBone.value}
          onPick={(on) => {
            onlyBone.value = on;
          }}
        />
      )}
      <button
        type="button"
        class="primary"
        onClick={() => runRebuild(label, { step, ...values[step].value, ...scope })}
      >
        Run {step}
      </button>
    </>
  );
}

const clipsFrom = signal(opened.clipFiles[0]);

/** The form that retargets the clips of another file. */
export function Clips(): JSX.Element {
  if (opened.clipFiles.length === 0)
    return <p>Put a glTF, FBX, BVH or VRMA file with clips in this folder, and reload the page.</p>;
  return (
    <>
      <p>Retarget the clips of a file in this folder, and add them to the character.</p>
      <Choice
        label="From"
        values={opened.clipFiles}
        value={clipsFrom.value}
        onPick={(name) => {
          clipsFrom.value = name;
        }}
      />
      <button
        type="button"
        class="primary"
        disabled={!rig.value}
        onClick={() => runRebuild('retargeting', { step: 'animate', clipsFrom: clipsFrom.value })}
      >
        Add the clips
      </button>
    </>
  );
}
