// The options of every public operation, in one registry.

import * as z from 'zod/mini';
import { inputError } from '../core/errors.ts';
import type { OptionSpecs, Values } from '../core/options.ts';
import { parseOptions, pickSpecs, refuseUnknown } from '../core/options.ts';
import { SHOWS } from '../renders/paints.ts';
import { RENDERERS } from '../renders/shots.ts';
import { SKINNINGS } from '../rig/character.ts';
import { BODY_OPTIONS, SKELETON_OPTIONS } from '../solver/autorig/options.ts';
import { BIND_OPTIONS } from '../solver/bind/options.ts';
import { INFLUENCE_CAP, SCOPE_OPTIONS } from '../solver/cleanup/edit-scope.ts';
import type { OperationName } from '../solver/cleanup/operations.ts';
import { OPERATIONS, operationNamed } from '../solver/cleanup/operations.ts';
import { HELPER_OPTIONS } from '../solver/helpers/options.ts';
import { REFINE_OPTIONS, RIG_EDIT_OPTIONS, SEPARATE_OPTIONS } from '../solver/mesh-edits/options.ts';
import { TRANSFER_OPTIONS } from '../solver/transfer/transfer.ts';
import { SETTING_SCHEMAS } from './config-schema.ts';

const anything = z.unknown();
const callback = z.custom((value) => typeof value === 'function', 'It must be a function');
const signal = z.custom(
  (value) => typeof (value as AbortSignal | null)?.throwIfAborted === 'function',
  'It must be an AbortSignal',
);

/** The options that commands have in common: config, threads, file access, abort and progress. */
export const COMMON_OPTIONS = {
  config: {
    about: 'the path of a config, or a config',
    schema: z.union([z.string(), z.looseObject({})], 'It must be a path or a config'),
  },
  threads: { about: 'threads to use; by default one for each core, up to 8', min: 1, max: 256, whole: true },
  allowOutside: { about: "read buffers and pictures outside the model's folder", kind: 'switch' },
  signal: { about: 'stops the work', schema: signal },
  onProgress: { about: 'is told of each stage', schema: callback },
} as const satisfies OptionSpecs;

/** Options that override what the file says, or what is inferred, about a character. */
const ANALYSIS_OPTIONS = {
  ...COMMON_OPTIONS,
  ...pickSpecs(BIND_OPTIONS, 'bones', 'meshTypes'),
  poseFile: { about: 'a file of your own poses', kind: 'file' },
  skinning: { about: 'how the skin is posed', choices: SKINNINGS },
  roles: { about: 'roles by bone name', schema: SETTING_SCHEMAS.roles },
  ranges: { about: 'how far joints move, in degrees', schema: SETTING_SCHEMAS.ranges },
  variants: { about: 'lists of meshes that stand in for each other', schema: SETTING_SCHEMAS.variants },
  budgets: { about: 'what the engine can take', schema: SETTING_SCHEMAS.budgets },
} as const satisfies OptionSpecs;

const JUDGE_OPTIONS = {
  ...ANALYSIS_OPTIONS,
  poses: { about: 'only these poses; also joints, joint:BONE, clips and clip:NAME', kind: 'names' },
  clips: {
    about: "play the file's own clips too (the default for a rig of no known body plan)",
    off: "do not play the file's own clips",
    kind: 'switch',
  },
  ownPoses: { about: 'your own poses', schema: SETTING_SCHEMAS.ownPoses },
  borrowedClips: { about: 'more clips to play', schema: z.array(z.looseObject({ name: z.string() })) },
  limits: { about: 'limits by finding code', schema: SETTING_SCHEMAS.limits },
  overrides: { about: 'limits for some poses, bones or meshes', schema: SETTING_SCHEMAS.overrides },
  accepted: { about: 'findings that do not fail', schema: SETTING_SCHEMAS.accepted },
} as const satisfies OptionSpecs;

const RENDERER = {
  renderer: { about: 'what draws the shaded pictures', choices: RENDERERS, initial: 'raster' },
} as const;
const shard = z
  .strictObject({ index: z.int(), count: z.int() })
  .check(
    z.refine(
      ({ index, count }) => index >= 1 && index <= count,
      'A shard is written I/N with I from 1 to N, such as 2/4',
    ),
  );

const GATE_OPTIONS = {
  ...JUDGE_OPTIONS,
  ...RENDERER,
  clipsFrom: { about: 'retarget and play the clips of a glTF, FBX, BVH or VRMA file', kind: 'file' },
  golden: {
    about: 'the folder of baselines and golden images',
    schema: z.union([z.string(), z.literal(false)], 'It must be a path, or false'),
  },
  report: { about: 'write the HTML, JSON and JUnit reports with their pictures', kind: 'dir' },
  shard: { about: 'take only this part of the files', schema: shard },
  failOn: { about: 'the least severity that fails; by default error', choices: ['error', 'warning'] },
  tolerance: {
    about: 'the fraction by which a figure may differ from its baseline',
    schema: z.number().check(z.gte(0)),
  },
} as const satisfies OptionSpecs;

const COMPARISON = {
  report: { about: 'write pictures of the poses that differ, before and after', kind: 'dir' },
} as const;
const BIND = { ...ANALYSIS_OPTIONS, ...BIND_OPTIONS } as const;
const SCOPE = { ...SCOPE_OPTIONS, ...pickSpecs(ANALYSIS_OPTIONS, 'roles') } as const;

/** The options of each operation of the library. Those of `weights` also depend on its operation. */
export const OPERATION_OPTIONS = {
  readCharacter: pickSpecs(COMMON_OPTIONS, 'allowOutside'),
  writeCharacter: { onNote: { about: 'is told of what the file could not hold', schema: callback } },
  bind: { ...BIND, skeleton: { about: 'bind to the skeleton of this character', schema: anything } },
  rig: {
    ...BIND,
    ...SKELETON_OPTIONS,
    ...BODY_OPTIONS,
    ...RIG_EDIT_OPTIONS,
    overwrite: { about: 'replace a skeleton that the file has', kind: 'switch' },
    markers: { about: 'build from these markers instead of guessing them', schema: anything },
    bind: { about: 'bind to the new skeleton (the default)', off: 'stop at the skeleton', kind: 'switch' },
  },
  separate: { ...ANALYSIS_OPTIONS, ...SEPARATE_OPTIONS },
  refine: { ...ANALYSIS_OPTIONS, ...REFINE_OPTIONS },
  chains: { ...ANALYSIS_OPTIONS, ...INFLUENCE_CAP },
  fingers: { ...ANALYSIS_OPTIONS, ...INFLUENCE_CAP },
  fix: { ...JUDGE_OPTIONS, ...COMPARISON, warnings: { about: 'mend warnings too, not only errors', kind: 'switch' } },
  animate: {
    ...COMMON_OPTIONS,
    ...pickSpecs(ANALYSIS_OPTIONS, 'roles'),
    clipsFrom: { about: 'the glTF, FBX, BVH or VRMA files whose clips to take', schema: anything },
    only: { about: 'take only the clips with these names', kind: 'names' },
  },
  helpers: { ...ANALYSIS_OPTIONS, ...HELPER_OPTIONS },
  weights: SCOPE,
  transfer: TRANSFER_OPTIONS,
  run: COMMON_OPTIONS,
  convert: COMMON_OPTIONS,
  check: { ...GATE_OPTIONS, cache: { about: 'where passing results are remembered', kind: 'dir' } },
  update: {
    ...GATE_OPTIONS,
    images: {
      about: 'write the golden images as well as the figures (the default)',
      off: 'write the figures alone',
      kind: 'switch',
    },
  },
  compare: { ...JUDGE_OPTIONS, ...COMPARISON },
  inspect: ANALYSIS_OPTIONS,
  render: {
    ...ANALYSIS_OPTIONS,
    ...pickSpecs(JUDGE_OPTIONS, 'ownPoses'),
    ...RENDERER,
    pose: { about: 'the pose; by default rest', kind: 'name' },
    show: { about: 'what to show; by default shaded, or weights if a bone is named', choices: SHOWS },
    bone: { about: 'whose weights to show', kind: 'name' },
    view: { about: 'the camera', choices: ['front', 'back', 'side', 'top', 'close-up'], initial: 'front' },
    azimuth: { about: "turn the camera from the character's front toward its left, in degrees", min: -360, max: 360 },
    elevation: { about: 'raise the camera above the level, in degrees', min: -90, max: 90 },
    size: { about: 'width and height in pixels', min: 32, max: 4096, initial: 768, whole: true },
  },
  demo: COMMON_OPTIONS,
  studio: {
    ...COMMON_OPTIONS,
    port: { about: 'the port on 127.0.0.1; by default any that is free', min: 0, max: 65535, whole: true },
  },
} as const satisfies Record<string, OptionSpecs>;

type Registry = typeof OPERATION_OPTIONS;

const KNOWN_KEYS: readonly string[] = [
  ...Object.values(OPERATION_OPTIONS),
  ...Object.values(OPERATIONS).map(({ settings }) => settings),
].flatMap(Object.keys);

/**
 * Validates the options of a public operation, and returns them with their defaults. A key that belongs to another
 * operation is ignored, so that one object can serve many calls. A key that belongs to none is an error.
 * @example const { size } = requireOptions('render', options);
 */
export function requireOptions<Name extends keyof Registry>(
  operation: Name,
  given: unknown,
  more: OptionSpecs = {},
): Values<Registry[Name]> {
  if (typeof given !== 'object' || given === null || Array.isArray(given) || given instanceof Promise)
    throw inputError('invalid-option', `The options of ${operation} must be an object.`);
  const specs = { ...OPERATION_OPTIONS[operation], ...more };
  refuseUnknown(given, [...KNOWN_KEYS, ...Object.keys(more)], operation, Object.keys(specs));
  return parseOptions(specs, given) as Values<Registry[Name]>;
}

/**
 * Validates the options of one operation of `weights`.
 * @example requireWeightOptions('smooth', { passes: 2 });
 */
export function requireWeightOptions(name: OperationName, given: unknown): void {
  requireOptions('weights', given, operationNamed(name).settings);
}
