// Options described as data. Validation, the command line's flags and the studio's forms all derive from these.

import * as z from 'zod/mini';
import { suggestion } from './choices.ts';
import { inputError } from './errors.ts';
import { requireShape } from './schema.ts';

/** The values that a numeric option may take, and its default. Without a default, the operation chooses. */
export interface NumberRange {
  readonly min: number;
  readonly max: number;
  readonly initial?: number | undefined;
  readonly whole?: boolean;
}

/** One option. One with a `schema` of its own holds objects or functions, and has no flag and no field in a form. */
export type OptionSpec = { readonly about: string } & (
  | NumberRange
  | { readonly choices: readonly string[]; readonly initial?: string }
  | { readonly kind: 'name' | 'file' | 'dir' | 'names' | 'table' }
  // A switch that can be on by default says in `off` what its `--no-` flag does.
  | { readonly kind: 'switch'; readonly off?: string }
  | { readonly schema: z.ZodMiniType }
);

/**
 * The options of one operation, by key.
 * @example const specs = { passes: { about: 'passes', min: 1, max: 5, initial: 1, whole: true } } satisfies OptionSpecs;
 */
export type OptionSpecs = Readonly<Record<string, OptionSpec>>;

interface ValueOfKind {
  switch: boolean;
  name: string;
  file: string;
  dir: string;
  names: readonly string[];
  table: Readonly<Record<string, string | number | boolean>>;
}

type TypeOf<Spec> = Spec extends NumberRange
  ? number
  : Spec extends { choices: readonly (infer Choice)[] }
    ? Choice
    : Spec extends { kind: infer Kind extends keyof ValueOfKind }
      ? ValueOfKind[Kind]
      : Spec extends { schema: z.ZodMiniType<infer Value> }
        ? Value
        : never;

/** Options with their defaults filled in. */
export type Values<Specs extends OptionSpecs> = {
  readonly [Key in keyof Specs]: Specs[Key] extends { initial: number | string }
    ? TypeOf<Specs[Key]>
    : TypeOf<Specs[Key]> | undefined;
};
/** Options as a caller gives them. */
export type Given<Specs extends OptionSpecs> = { readonly [Key in keyof Specs]?: TypeOf<Specs[Key]> | undefined };

/** The schema of a plain option, and what it takes in words. */
function describeSpec(spec: Exclude<OptionSpec, { schema: unknown }>): [z.ZodMiniType, string] {
  if ('min' in spec)
    return [
      (spec.whole ? z.int() : z.number()).check(z.gte(spec.min), z.lte(spec.max)),
      `a ${spec.whole ? 'whole ' : ''}number from ${spec.min} to ${spec.max}`,
    ];
  if ('choices' in spec) return [z.enum(spec.choices), `one of ${spec.choices.join(', ')}`];
  if (spec.kind === 'switch') return [z.boolean(), 'true or false'];
  if (spec.kind === 'names') return [z.array(z.string()), 'a list of names'];
  if (spec.kind === 'table')
    return [z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])), 'a table of names and values'];
  return [z.string(), spec.kind === 'name' ? 'a name' : 'a path'];
}

const RENAMED_FLAGS: Readonly<Record<string, string>> = { meshTypes: 'mesh', sections: 'section', table: 'from' };

/**
 * The flag of the command line that sets an option.
 * @example flagOf('maxInfluences'); // '--max-influences'
 */
export function flagOf(key: string): string {
  return `--${RENAMED_FLAGS[key] ?? key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/**
 * The value of one option, or its default.
 * @example parseOption('size', { about: 'pixels', min: 32, max: 4096, initial: 768 }, undefined); // 768
 */
export function parseOption<const Spec extends OptionSpec>(
  key: string,
  spec: Spec,
  value: unknown,
): Values<{ one: Spec }>['one'] {
  type Result = Values<{ one: Spec }>['one'];
  if (value === undefined) return ('initial' in spec ? spec.initial : undefined) as Result;
  if ('schema' in spec) return requireShape(spec.schema, value, 'invalid-option', [key]) as Result;
  const [schema, expected] = describeSpec(spec);
  if (schema.safeParse(value).success) return value as Result;
  const given =
    typeof value === 'string'
      ? `"${value}"`
      : Array.isArray(value)
        ? 'that list'
        : typeof value === 'object' && value
          ? 'an object'
          : String(value);
  const hint = 'choices' in spec ? suggestion(String(value), spec.choices) : '';
  throw inputError(
    'invalid-option',
    (option) => `The value of ${option(key)} must be ${expected}, not ${given}.${hint}`,
  );
}

/**
 * The options that `specs` describes, validated and with their defaults. Other keys are passed over.
 * @example const { method, maxInfluences } = parseOptions(BIND_OPTIONS, options);
 */
export function parseOptions<Specs extends OptionSpecs>(specs: Specs, given: object): Values<Specs> {
  const entries = Object.entries(specs).map(([key, spec]) => [
    key,
    parseOption(key, spec, (given as Record<string, unknown>)[key]),
  ]);
  return Object.fromEntries(entries);
}

/**
 * Refuses a key that is not among `known`, and proposes the nearest of `likely`.
 * @example refuseUnknown({ pases: 2 }, ['passes'], 'smooth'); // throws: Did you mean "passes"?
 */
export function refuseUnknown(
  given: object,
  known: readonly string[],
  operation: string,
  likely: readonly string[] = known,
): void {
  const [unknown] = Object.entries(given).find(([key, value]) => value !== undefined && !known.includes(key)) ?? [];
  if (unknown !== undefined)
    throw inputError(
      'invalid-option',
      `There is no option of ${operation} called "${unknown}".${suggestion(unknown, likely)}`,
    );
}

/**
 * Some of an operation's options.
 * @example pickSpecs(BIND_OPTIONS, 'method', 'maxInfluences');
 */
export function pickSpecs<Specs extends OptionSpecs, Key extends keyof Specs>(
  specs: Specs,
  ...keys: Key[]
): Pick<Specs, Key> {
  return Object.fromEntries(keys.map((key) => [key, specs[key]])) as Pick<Specs, Key>;
}
