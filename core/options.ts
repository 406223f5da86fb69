// Options described as data, so that the library, the command line and recipes check them in one way.

import { type NumberRange, requireChoice, requireNumber, unknownName } from './choices.ts';
import { inputError } from './errors.ts';

export type OptionSpec = { readonly about: string } & (
  | NumberRange
  | { readonly choices: readonly string[]; readonly initial?: string }
  | { readonly kind: 'switch' | 'name' | 'names' | 'table' }
);

export type OptionSpecs = Readonly<Record<string, OptionSpec>>;

type ValueOf<One> = One extends NumberRange
  ? number
  : One extends { choices: readonly (infer Choice)[]; initial: string }
    ? Choice
    : One extends { choices: readonly (infer Choice)[] }
      ? Choice | undefined
      : One extends { kind: 'switch' }
        ? boolean | undefined
        : One extends { kind: 'name' }
          ? string | undefined
          : One extends { kind: 'names' }
            ? readonly string[] | undefined
            : Readonly<Record<string, string | number | boolean>> | undefined;

/** The options with their defaults filled in, and as a caller gives them. */
export type Values<All extends OptionSpecs> = { readonly [Key in keyof All]: ValueOf<All[Key]> };
export type Given<All extends OptionSpecs> = { readonly [Key in keyof All]?: ValueOf<All[Key]> | undefined };

const KINDS: Record<string, [string, (value: unknown) => boolean]> = {
  switch: ['true or false', (value) => typeof value === 'boolean'],
  name: ['a name', (value) => typeof value === 'string'],
  names: ['a list of names', (value) => Array.isArray(value) && value.every((item) => typeof item === 'string')],
  table: [
    'a table of names and values',
    (value) => typeof value === 'object' && value !== null && !Array.isArray(value),
  ],
};

const RENAMED_FLAGS: Readonly<Record<string, string>> = { meshTypes: 'mesh', sections: 'section', table: 'from' };

/**
 * The flag of the command line that sets an option.
 * @example flagOf('maxInfluences'); // '--max-influences'
 */
export function flagOf(key: string): string {
  return `--${RENAMED_FLAGS[key] ?? key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function parseOptions<All extends OptionSpecs>(settings: All, given: object): Values<All> {
  const entries = Object.entries(settings).map(([key, setting]) => {
    const value = (given as Record<string, unknown>)[key];
    if ('min' in setting) return [key, requireNumber(flagOf(key).slice(2), value as number | undefined, setting)];
    if ('choices' in setting)
      return [
        key,
        value === undefined ? setting.initial : requireChoice(flagOf(key).slice(2), String(value), setting.choices),
      ];
    if (value !== undefined && !KINDS[setting.kind][1](value))
      throw inputError('invalid-option', `${flagOf(key).slice(2)} must be ${KINDS[setting.kind][0]}.`);
    return [key, value];
  });
  return Object.fromEntries(entries);
}

export function refuseUnknown(given: object, known: readonly string[], of: string): void {
  const stranger = Object.entries(given).find(([key, value]) => value !== undefined && !known.includes(key));
  if (stranger) throw unknownName(`option of ${of} called`, stranger[0], known);
}
