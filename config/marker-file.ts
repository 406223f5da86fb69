import * as z from 'zod/mini';
import { CREATURE_BODIES } from '../anatomy/chain-markers.ts';
import { type AnyMarkers, SIDE_MARKERS } from '../anatomy/markers.ts';
import { inputError } from '../core/errors.ts';
import { requireShape } from '../core/schema.ts';

const VERSION = 1;
const [MOST_CHAINS, MOST_POINTS] = [100, 100];
const point = z.tuple([z.number(), z.number(), z.number()], 'It must be three numbers: x, y and z');
const side = z.strictObject(Object.fromEntries(SIDE_MARKERS.map((name) => [name, z.optional(point)])));

const chains = z.record(z.string().check(z.regex(/^\w/)), z.array(point).check(z.maxLength(MOST_POINTS)));
const common = {
  $schema: z.optional(z.string()),
  version: z.optional(z.literal(VERSION)),
  up: z.optional(point),
  forward: z.optional(point),
};
const HUMANOID_SCHEMA = z.strictObject({
  ...common,
  body: z.optional(z.enum(['humanoid', ...CREATURE_BODIES])),
  chin: point,
  neck: point,
  spineRoot: point,
  left: z.optional(side),
  right: z.optional(side),
  chains: z.optional(chains),
});
const CREATURE_SCHEMA = z.strictObject({ ...common, body: z.enum(CREATURE_BODIES), chains });

/** The schema of a marker file: the landmarks from which `rig` builds a skeleton. */
export const MARKER_FILE_SCHEMA = z.union([HUMANOID_SCHEMA, CREATURE_SCHEMA]);

/**
 * Validates the content of a marker file and returns its markers, or throws an `InputError`.
 * @example const markers = requireMarkers(parseUserJson(bytes));
 */
export function requireMarkers(value: unknown): AnyMarkers {
  const isCreature = CREATURE_BODIES.some((body) => body === (value as { body?: unknown } | null)?.body);
  const { $schema, version, ...markers } = isCreature
    ? requireShape(CREATURE_SCHEMA, value)
    : requireShape(HUMANOID_SCHEMA, value);
  if (Object.keys(markers.chains ?? {}).length > MOST_CHAINS)
    throw inputError('invalid-file', `It has more than ${MOST_CHAINS} chains.`);
  return markers as AnyMarkers;
}

/**
 * The text of a marker file, with one marker on each line so that it is easy to edit.
 * @example await writeFile('hero.markers.json', markerFileOf(markers));
 */
export function markerFileOf(markers: AnyMarkers): string {
  return `${JSON.stringify({ version: VERSION, ...markers }, null, 2).replace(/\[[^[\]"]*\]/g, (list) => `[${JSON.parse(list).join(', ')}]`)}\n`;
}
