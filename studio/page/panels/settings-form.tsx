import type { JSX } from 'preact';
import type { OptionSpec, OptionSpecs } from '../../../core/options.ts';
import { Choice, titled } from './controls.tsx';

/** The values of a form, by option key. */
export type FormValues = Readonly<Record<string, string | number | boolean | undefined>>;
const SWITCH: Readonly<Record<string, boolean | undefined>> = { default: undefined, on: true, off: false };

function Field({
  name,
  setting,
  value,
  onPick,
}: {
  name: string;
  setting: OptionSpec;
  value: FormValues[string];
  onPick: (value: FormValues[string]) => void;
}): JSX.Element | null {
  const [label, hint] = [titled(name), setting.about];
  if ('choices' in setting)
    return (
      <Choice
        {...{ label, hint }}
        values={setting.initial ? setting.choices : ['', ...setting.choices]}
        value={String(value ?? setting.initial ?? '')}
        nameOf={(choice) => choice || 'none'}
        onPick={(choice) => onPick(choice || undefined)}
      />
    );
  if ('min' in setting)
    return (
      <label class="field" title={hint}>
        <span>{label}</span>
        <input
          type="number"
          min={setting.min}
          max={setting.max}
          step={setting.whole ? 1 : 'any'}
          value={value as number}
          placeholder={String(setting.initial ?? 'automatic')}
          onChange={({ currentTarget }) => onPick(currentTarget.value === '' ? undefined : currentTarget.valueAsNumber)}
        />
      </label>
    );
  if ('schema' in setting || setting.kind !== 'switch') return null;
  return (
    <Choice
      {...{ label, hint }}
      values={Object.keys(SWITCH)}
      value={value === undefined ? 'default' : value ? 'on' : 'off'}
      onPick={(choice) => onPick(SWITCH[choice])}
    />
  );
}

/** A form generated from the same option specs as a command's flags. Bone and mesh names come from the outliner. */
export function SettingsForm({
  settings,
  values,
  only,
}: {
  settings: OptionSpecs;
  values: { value: FormValues };
  only?: (name: string) => boolean;
}): JSX.Element {
  return (
    <>
      {Object.entries(settings)
        .filter(([name]) => only?.(name) ?? true)
        .map(([name, setting]) => (
          <Field
            key={name}
            {...{ name, setting }}
            value={values.value[name]}
            onPick={(value) => {
              values.value = { ...values.value, [name]: value };
            }}
          />
        ))}
    </>
  );
}
