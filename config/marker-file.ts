import * as z from 'zod/mini';
import { type Markers, SIDE_MARKERS } from '../anatomy/markers.ts';
import { requireShape } from '../core/schema.ts';

const VERSION = 1;
const point = z.tuple([z.number(), z.number(), z.number()], 'It must be three numbers: x, y and z');
const side = z.strictObject(Object.fromEntries(SIDE_MARKERS.map((name) => [name, z.optional(point)])));

/** The schema of a marker file: the landmarks from which `rig` builds a skeleton. */
export const MARKER_FILE_SCHEMA = z.strictObject({
  $schema: z.optional(z.string()),
  version: z.optional(z.literal(VERSION)),
  up: z.optional(point),
  forward: z.optional(point),
  chin: point,
  neck: point,
  spineRoot: point,
  left: z.optional(side),
  right: z.optional(side),
});

/**
 * Validates the content of a marker file and returns its markers, or throws an `InputError`.
 * @example const markers = requireMarkers(parseUserJson(bytes));
 */
export function requireMarkers(value: unknown): Markers {
  const { $schema, version, ...markers } = requireShape(MARKER_FILE_SCHEMA, value);
  return markers;
}

/**
 * The text of a marker file, with one marker on each line so that it is easy to edit.
 * @example await writeFile('hero.markers.json', markerFileOf(markers));
 */
export function markerFileOf(markers: Markers): string {
  return `${JSON.stringify({ version: VERSION, ...markers }, null, 2).replace(/\[[^\]]*\]/g, (list) => `[${JSON.parse(list).join(', ')}]`)}\n`;
}
