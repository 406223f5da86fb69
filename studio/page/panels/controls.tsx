import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';

/**
 * Turns an identifier into a label.
 * @example titled('blur'); // 'Blur'
 */
export const titled = (text: string): string =>
  text
    .replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replaceAll('-', ' ')
    .replace(/^./, (letter) => letter.toUpperCase());

/** A segmented control: a row of choices, of which one is selected. */
export function Segments<Value extends string>(props: {
  label: string;
  values: readonly Value[];
  value: Value;
  onPick: (value: Value) => void;
}): JSX.Element {
  return (
    <fieldset class="segments" aria-label={props.label}>
      {props.values.map((value) => (
        <button key={value} type="button" aria-pressed={value === props.value} onClick={() => props.onPick(value)}>
          {titled(value)}
        </button>
      ))}
    </fieldset>
  );
}

/** A button that is on or off. */
export function Toggle({
  label,
  hint,
  flag,
  disabled,
}: {
  label: string;
  hint: string;
  flag: { value: boolean };
  disabled?: boolean;
}): JSX.Element {
  return (
    <button
      type="button"
      title={hint}
      disabled={disabled}
      aria-pressed={flag.value}
      onClick={() => {
        flag.value = !flag.value;
      }}
    >
      {label}
    </button>
  );
}

interface SliderProps {
  label: string;
  value: number;
  min: number;
  max: number;
  step?: number;
  shown: string;
  disabled?: boolean;
  onInput: (value: number) => void;
  onDone?: () => void;
}

/** A labelled slider. `onInput` fires during a drag, and `onDone` at its end. */
export function Slider({ label, value, min, max, step, shown, disabled, onInput, onDone }: SliderProps): JSX.Element {
  const placeOf = (at: number): string => `${(100 * (at - min)) / (max - min)}%`;
  return (
    <label class="slider" style={{ '--from': placeOf(Math.min(0, value)), '--to': placeOf(Math.max(0, value)) }}>
      <input
        type="range"
        aria-label={label}
        aria-valuetext={shown}
        {...{ min, max, value, disabled }}
        step={step ?? (max - min) / 100}
        onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
        onChange={onDone}
      />
      <span>{label}</span>
      <output>{shown}</output>
    </label>
  );
}

/** A labelled drop-down list. */
export function Choice<Value extends string>(props: {
  label: string;
  hint?: string;
  values: readonly Value[];
  value: Value;
  nameOf?: (value: Value) => string;
  onPick: (value: Value) => void;
}): JSX.Element {
  return (
    <label class="field" title={props.hint}>
      <span>{props.label}</span>
      <select value={props.value} onChange={(event) => props.onPick(event.currentTarget.value as Value)}>
        {props.values.map((value) => (
          <option key={value} value={value}>
            {props.nameOf?.(value) ?? value}
          </option>
        ))}
      </select>
    </label>
  );
}

/** A labelled checkbox. */
export function Check(props: {
  label: string;
  hint?: string;
  checked: boolean;
  onPick: (checked: boolean) => void;
}): JSX.Element {
  return (
    <label class="check" title={props.hint}>
      <input type="checkbox" checked={props.checked} onChange={(event) => props.onPick(event.currentTarget.checked)} />
      {props.label}
    </label>
  );
}

const ICONS = {
  eye: 'M1.5 8s2.4-4.5 6.5-4.5S14.5 8 14.5 8 12.1 12.5 8 12.5 1.5 8 1.5 8zM8 6.2a1.8 1.8 0 100 3.6 1.8 1.8 0 000-3.6z',
  shut: 'M1.5 6.5S4 10 8 10s6.5-3.5 6.5-3.5M8 10v2.3M4.3 9L3 11M11.7 9L13 11',
  locked: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 015 0v2.5',
  open: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 014.8-1',
  undo: 'M6 3L2.5 6.5 6 10M2.5 6.5H10a3.25 3.25 0 010 6.5H7',
  redo: 'M10 3l3.5 3.5L10 10M13.5 6.5H6a3.25 3.25 0 000 6.5h3',
  rename: 'M2.5 13.5l.8-3.2 7.9-7.9 2.4 2.4-7.9 7.9zM9.7 3.9l2.4 2.4',
  delete: 'M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.6 9h6.8l.6-9',
  play: 'M5 3l8 5-8 5z',
  pause: 'M5.5 3v10M10.5 3v10',
};

/** A button that shows only an icon. */
export function IconButton({
  icon,
  label,
  ...rest
}: {
  icon: keyof typeof ICONS;
  label: string;
  disabled?: boolean;
  tabIndex?: number;
  onClick: () => void;
}): JSX.Element {
  return (
    <button type="button" class={`icon ${icon}`} title={label} aria-label={label} {...rest}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/** A modal dialog with a title. */
export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => element.current?.showModal(), []);
  return (
    <dialog ref={element} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}
