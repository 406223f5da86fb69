import * as z from 'zod/mini';
import { ROLES } from '../anatomy/names.ts';
import { MESH_TYPES } from '../anatomy/parts.ts';
import { kindOf, MEASURED_CODES } from '../metrics/findings/kinds.ts';
import { DEFAULT_RANGES } from '../poses/ranges.ts';
import { SKINNINGS } from '../rig/character.ts';

const optional = <Shape extends z.core.$ZodLooseShape>(shape: Shape) => z.partial(z.strictObject(shape));
const each = <Key extends string, Value extends z.ZodMiniType>(
  keys: readonly Key[],
  value: (key: Key) => Value,
): Record<Key, Value> => Object.fromEntries(keys.map((key) => [key, value(key)])) as Record<Key, Value>;
const described = <Schema extends z.ZodMiniType>(schema: Schema, about: string): Schema =>
  schema.check(z.describe(about));
const between = (min: number, max: number): z.ZodMiniNumber<number> => z.number().check(z.gte(min), z.lte(max));

/** The schemas of poses and joint ranges, with angles limited to `maxDegrees` either way. */
function angleSchemas(maxDegrees: number) {
  const degrees = between(-maxDegrees, maxDegrees);
  const range = between(0, maxDegrees);
  const threeAngles = z.tuple([degrees, degrees, degrees]);
  const side = optional({
    arm: z.strictObject({ raise: range, toward: z.optional(degrees), twist: z.optional(degrees) }),
    leg: optional({ forward: degrees, out: degrees, twist: degrees }),
    ...each(['elbow', 'forearmTwist', 'wrist', 'knee', 'ankle', 'shrug', 'toes'], () => degrees),
    ...each(['fingers', 'index', 'middle', 'ring', 'little'], () => threeAngles),
    thumb: z.enum(['flat', 'opposed', 'across']),
    ...each(['forelimb', 'hindlimb'], () => optional({ forward: degrees, out: degrees, fold: degrees })),
    wing: optional({ raise: degrees, forward: degrees, fold: degrees }),
  });
  const trunk = optional({ turn: degrees, bend: degrees, lean: degrees });
  const parts = optional({
    ...each(['both', 'left', 'right'], () => side),
    spine: trunk,
    neck: trunk,
    ...each(['tail', 'eyes'], () => optional({ turn: degrees, bend: degrees })),
    body: optional({ turn: degrees, bend: degrees, wave: degrees }),
    ...each(['jaw', 'eyelids', 'swing'], () => degrees),
    clip: z.strictObject({ name: z.string(), time: z.number().check(z.gte(0)) }),
    file: described(z.string(), 'A path or pattern of the characters that it is for.'),
    bones: z.record(z.string(), z.strictObject({ axis: z.tuple([z.number(), z.number(), z.number()]), degrees })),
  });
  return {
    pose: z.extend(parts, { name: z.string().check(z.minLength(1)) }),
    ranges: optional({
      ...each(Object.keys(DEFAULT_RANGES) as (keyof typeof DEFAULT_RANGES)[], () => range),
      bones: z.record(z.string(), optional({ bend: range, twist: range })),
    }),
  };
}

const { pose, ranges } = angleSchemas(180);
const nonNegative = z.number().check(z.gte(0));

function limitsOf<Value extends z.ZodMiniType>(value: Value) {
  const level = z.nullable(value);
  const limit = z.union(
    [value, optional({ warning: level, error: level })],
    'It must be a number, or have "warning" and "error"',
  );
  return optional(each(MEASURED_CODES, (code) => described(limit, kindOf(code).measures)));
}

const limits = limitsOf(nonNegative);
const scope = {
  file: described(z.string(), 'A path or pattern, from the folder of the config.'),
  pose: z.string(),
  bone: z.string(),
  mesh: z.string(),
};
const count = z.int().check(z.gte(1));
const ofCharacter = {
  roles: described(z.record(z.string(), z.enum(ROLES)), 'Roles by bone name, over what is guessed.'),
  meshTypes: described(z.record(z.string(), z.enum(MESH_TYPES)), 'Types by the name of a mesh, material or shell.'),
  variants: described(
    z.union([z.array(z.array(z.string())), z.literal(false)], 'It must be lists of mesh names, or false'),
    'Lists of meshes that stand in for the first in each, over what is guessed. False means that there are none.',
  ),
  ranges,
  skinning: z.enum(SKINNINGS),
  budgets: optional({ influences: count, bonesPerMesh: count }),
};
const accepted = z.array(
  z.extend(optional(scope), {
    code: z.enum(MEASURED_CODES),
    reason: z.string().check(z.trim(), z.minLength(1)),
    max: z.optional(described(nonNegative, 'The largest value that is accepted.')),
    place: z.optional(
      described(
        z.strictObject({ centre: z.tuple([z.number(), z.number(), z.number()]), radius: nonNegative }),
        'Where it is accepted, in metres, as the JSON report gives it.',
      ),
    ),
  }),
);

/** The schema of `skinproof.config.json`. */
export const CONFIG_SCHEMA = optional({
  $schema: z.string(),
  version: z.literal(1),
  files: described(z.array(z.string()), 'Paths or globs of the characters to check.'),
  golden: described(z.string(), 'The folder of baselines and golden images.'),
  tolerance: described(between(0, 1), 'The fraction by which a figure may differ from its baseline.'),
  failOn: z.enum(['error', 'warning']),
  failOnOrphans: described(z.boolean(), 'Whether a baseline whose file is gone fails the run.'),
  clips: z.boolean(),
  poses: described(z.array(pose), 'Your own poses, which run beside the library.'),
  poseFile: described(z.string(), 'A file with more of your own poses.'),
  limits,
  ...ofCharacter,
  overrides: described(
    z.array(optional({ ...scope, limits, ...ofCharacter })),
    'Settings for some files, and limits for some poses, bones or meshes.',
  ),
  accepted: described(accepted, 'Known findings that do not fail the check.'),
  recipes: described(
    z.record(z.string(), z.array(z.looseObject({ step: z.string() }))),
    'Named lists of steps for "skinproof run".',
  ),
});

/** The schema of a pose file. Angles are in degrees. */
export const POSE_FILE_SCHEMA = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.optional(z.literal(1)),
  poses: z.array(pose),
});

/** The content of `skinproof.config.json`, which the `config` option also takes as an object. Angles are in degrees. */
export type Config = z.infer<typeof CONFIG_SCHEMA>;

const anyAngles = angleSchemas(Infinity);
const anyLimits = limitsOf(z.union([nonNegative, z.literal(Infinity)], 'It must be a number that is not negative'));

/** The schemas of config settings when given as library options, which allow any angle and infinite limits. */
export const SETTING_SCHEMAS = {
  roles: ofCharacter.roles,
  budgets: ofCharacter.budgets,
  variants: ofCharacter.variants,
  ranges: anyAngles.ranges,
  ownPoses: z.array(anyAngles.pose),
  limits: anyLimits,
  overrides: z.array(z.extend(optional({ ...scope, ...ofCharacter }), { limits: anyLimits })),
  accepted,
};
