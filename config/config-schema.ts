import { z } from 'zod';
import { ROLES } from '../anatomy/names.ts';
import { MESH_TYPES } from '../anatomy/parts.ts';
import { CODE_ORDER, MEASURED_CODES } from '../metrics/findings/codes.ts';
import { DEFAULT_RANGES } from '../poses/ranges.ts';
import { SKINNINGS } from '../rig/character.ts';

const optional = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).partial();
const each = <Key extends string, Value extends z.ZodType>(
  keys: readonly Key[],
  value: (key: Key) => Value,
): Record<Key, Value> => Object.fromEntries(keys.map((key) => [key, value(key)])) as Record<Key, Value>;

const degrees = z.number().min(-180).max(180);
const span = z.number().min(0).max(180);
const three = z.tuple([degrees, degrees, degrees]);
const side = optional({
  arm: z.strictObject({ raise: span, toward: degrees.optional(), twist: degrees.optional() }),
  leg: optional({ forward: degrees, out: degrees, twist: degrees }),
  ...each(['elbow', 'forearmTwist', 'wrist', 'knee', 'ankle'], () => degrees),
  ...each(['fingers', 'index', 'middle', 'ring', 'little'], () => three),
  thumb: z.enum(['flat', 'opposed', 'across']),
});
const trunk = optional({ turn: degrees, bend: degrees, lean: degrees });
const pose = optional({
  ...each(['both', 'left', 'right'], () => side),
  spine: trunk,
  neck: trunk,
  bones: z.record(z.string(), z.strictObject({ axis: z.tuple([z.number(), z.number(), z.number()]), degrees })),
}).extend({ name: z.string().min(1) });

const level = z.number().min(0).nullable();
const limits = optional(
  each(CODE_ORDER, (code) =>
    z
      .union(
        [z.number().min(0), optional({ warning: level, error: level })],
        'It must be a number, or have "warning" and "error"',
      )
      .describe(MEASURED_CODES[code].measures),
  ),
);
const scope = {
  file: z.string().describe('A path or pattern, from the folder of the config.'),
  pose: z.string(),
  bone: z.string(),
  mesh: z.string(),
};
const ofCharacter = {
  roles: z.record(z.string(), z.enum(ROLES)).describe('Roles by bone name, over what is guessed.'),
  meshTypes: z.record(z.string(), z.enum(MESH_TYPES)).describe('Types by the name of a mesh, material or shell.'),
  ranges: optional({
    ...each(Object.keys(DEFAULT_RANGES) as (keyof typeof DEFAULT_RANGES)[], () => span),
    bones: z.record(z.string(), optional({ bend: span, twist: span })),
  }),
  skinning: z.enum(SKINNINGS),
  budgets: optional({ influences: z.int().min(1), bonesPerMesh: z.int().min(1) }),
};

export const CONFIG_SCHEMA = optional({
  $schema: z.string(),
  version: z.literal(1),
  files: z.array(z.string()).describe('Paths or globs of the characters to check.'),
  golden: z.string().describe('The folder of baselines and golden images.'),
  tolerance: z.number().min(0).max(1).describe('The share by which a figure may differ from its baseline.'),
  failOn: z.enum(['error', 'warning']),
  clips: z.boolean(),
  poses: z.array(pose).describe('Your own poses, which run beside the library.'),
  poseFile: z.string().describe('A file with more of your own poses.'),
  limits,
  ...ofCharacter,
  overrides: z
    .array(optional({ ...scope, limits, ...ofCharacter }))
    .describe('Settings for some files, and limits for some poses, bones or meshes.'),
  accepted: z
    .array(optional(scope).extend({ code: z.enum(CODE_ORDER), reason: z.string().trim().min(1) }))
    .describe('Known findings that do not fail the check.'),
  recipes: z
    .record(z.string(), z.array(z.looseObject({ step: z.string() })))
    .describe('Named lists of steps for "skinproof run".'),
});

export const POSE_FILE_SCHEMA = z.strictObject({
  $schema: z.string().optional(),
  version: z.literal(1).optional(),
  poses: z.array(pose),
});

export type Config = z.infer<typeof CONFIG_SCHEMA>;
