import { computed, signal } from '@preact/signals';
import type { JSX } from 'preact';
import { listed } from '../../../core/wording.ts';
import { BIND_OPTIONS } from '../../../solver/bind/options.ts';
import { OPERATIONS, type OperationName } from '../../../solver/cleanup/operations.ts';
import { TRANSFER_OPTIONS } from '../../../solver/transfer/transfer.ts';
import { opened } from '../opened.ts';
import { ask } from '../server-link.ts';
import { character, excluded, locked, rig, selectedBone, showError, showsEarlier } from '../state.ts';
import { running, runTool } from '../tools.ts';
import { Check, Choice, Segments, titled } from './controls.tsx';
import { Clips, Reshape } from './rebuild-tools.tsx';
import { type FormValues, SettingsForm } from './settings-form.tsx';

const namesOf = (meshes: readonly { name: string }[]): string[] => meshes.map(({ name }) => name);
const included = (): string[] => namesOf(character.value.meshes.filter((_, index) => !excluded.value.includes(index)));
/**
 * The names of the included meshes, or undefined if none is excluded. As in the commands' default, a mesh that a bone
 * carries is left alone, unless only such meshes are ticked.
 */
function scope(): string[] | undefined {
  if (excluded.value.length === 0) return undefined;
  const free = namesOf(character.value.meshes.filter(({ parentJoint }) => parentJoint === undefined));
  const ticked = included().filter((name) => free.includes(name));
  return ticked.length > 0 ? ticked : included();
}
const lock = (): string[] => locked.value.map((bone) => character.value.joints[bone].name);

const bindValues = signal<FormValues>({});
const isBasic = (name: string): boolean => name === 'method' || name === 'maxInfluences';

function Bind(): JSX.Element {
  const bound = namesOf(character.value.meshes.filter(({ name, weights }) => weights && included().includes(name)));
  return (
    <>
      <SettingsForm settings={BIND_OPTIONS} values={bindValues} only={isBasic} />
      <details>
        <summary>More options</summary>
        <SettingsForm
          settings={BIND_OPTIONS}
          values={bindValues}
          only={(name) => !isBasic(name) && name !== 'overwrite'}
        />
      </details>
      <div class="row">
        <button
          type="button"
          class="primary"
          disabled={!rig.value}
          onClick={() => runTool('binding', 'bind', { ...bindValues.value, overwrite: true, include: scope() })}
        >
          Bind
        </button>
        <button type="button" disabled={bound.length === 0} onClick={() => runTool('unbinding', 'unbind', bound)}>
          Unbind
        </button>
      </div>
    </>
  );
}

const CLEANING = (Object.keys(OPERATIONS) as OperationName[]).filter(
  (name) => !['import', 'attach', 'mirror'].includes(name),
);
const [cleaning, onlyBone] = [signal<OperationName>('cleanup'), signal(false)];
const operationValues = Object.fromEntries(Object.keys(OPERATIONS).map((name) => [name, signal<FormValues>({})]));

function Operation({ name }: { name: OperationName }): JSX.Element {
  const bone = selectedBone.value?.name;
  const options = {
    ...operationValues[name].value,
    bone,
    bones: onlyBone.value && name !== 'mirror' ? [bone] : undefined,
    mesh: scope(),
    lock: lock(),
  };
  return (
    <>
      <p>
        {titled(OPERATIONS[name].about.slice(0, 1))}
        {OPERATIONS[name].about.slice(1)}.
      </p>
      <SettingsForm settings={OPERATIONS[name].settings} values={operationValues[name]} />
      {name !== 'mirror' && (
        <Check
          label="Only the selected bone"
          checked={onlyBone.value}
          onPick={(on) => {
            onlyBone.value = on;
          }}
        />
      )}
      <button type="button" class="primary" onClick={() => runTool(name, 'weights', name, options)}>
        Run {name}
      </button>
    </>
  );
}

function Clean(): JSX.Element {
  return (
    <>
      <Choice
        label="Operation"
        values={CLEANING}
        value={cleaning.value}
        nameOf={titled}
        onPick={(name) => {
          cleaning.value = name;
        }}
      />
      <Operation name={cleaning.value} />
    </>
  );
}

const chosenMesh = signal('');

function Attach(): JSX.Element {
  const bone = selectedBone.value?.name;
  const mesh = included().find((name) => name === chosenMesh.value) ?? included()[0];
  return (
    <>
      <p>Give a ticked mesh wholly to the selected bone.</p>
      <Choice
        label="Mesh"
        values={included()}
        value={mesh}
        onPick={(name) => {
          chosenMesh.value = name;
        }}
      />
      <button
        type="button"
        class="primary"
        disabled={!bone}
        onClick={() => runTool('attaching', 'weights', 'attach', { bone, mesh: [mesh] })}
      >
        Attach to {bone}
      </button>
    </>
  );
}

const [chosenSource, transferValues] = [signal(''), signal<FormValues>({})];
/** The ticked meshes are the targets, so an unticked one is offered first. */
const sources = computed(() => [
  ...character.value.meshes
    .filter(({ weights }) => weights && character.value.meshes.length > 1)
    .sort((a, b) => Number(included().includes(a.name)) - Number(included().includes(b.name)))
    .map(({ name }) => `mesh:${name}`),
  ...opened.neighbours.map((name) => `file:${name}`),
]);
const source = computed(() => sources.value.find((known) => known === chosenSource.value) ?? sources.value[0]);

async function transferWeights(): Promise<void> {
  const [isMesh, name] = [source.value.startsWith('mesh:'), source.value.slice(5)];
  const to = scope()?.filter((mesh) => !isMesh || mesh !== name);
  await runTool('transferring', 'transfer', isMesh ? undefined : await ask('neighbour', name), {
    ...transferValues.value,
    from: isMesh ? [name] : undefined,
    to,
  });
}

function Transfer(): JSX.Element {
  if (sources.value.length === 0) return <p>No other mesh has weights, and the folder holds no other character.</p>;
  return (
    <>
      <p>
        Copy weights to{' '}
        {listed(
          included().filter((name) => `mesh:${name}` !== source.value),
          3,
        ) || 'the ticked meshes'}
        , from a mesh or from a file in this folder.
      </p>
      <Choice
        label="From"
        values={sources.value}
        value={source.value}
        nameOf={(value) => `${value.slice(5)} (${value.slice(0, 4)})`}
        onPick={(value) => {
          chosenSource.value = value;
        }}
      />
      <SettingsForm settings={TRANSFER_OPTIONS} values={transferValues} />
      <button type="button" class="primary" onClick={() => transferWeights().catch(showError)}>
        Transfer weights
      </button>
    </>
  );
}

const TOOLS = {
  bind: Bind,
  clean: Clean,
  mirror: (): JSX.Element => <Operation name="mirror" />,
  attach: Attach,
  transfer: Transfer,
  mesh: Reshape,
  clips: Clips,
};
const tool = signal<keyof typeof TOOLS>('bind');

/** The panel of tools mode: the chosen tool and its options. */
export function ToolsPanel(): JSX.Element {
  const Tool = TOOLS[tool.value];
  return (
    <>
      <h2>Toolbox</h2>
      <Segments
        label="Tool"
        values={Object.keys(TOOLS) as (keyof typeof TOOLS)[]}
        value={tool.value}
        onPick={(name) => {
          tool.value = name;
        }}
      />
      <fieldset
        class="stack"
        aria-label={tool.value}
        disabled={running.value !== undefined || showsEarlier.value !== undefined || included().length === 0}
      >
        <Tool />
      </fieldset>
    </>
  );
}
