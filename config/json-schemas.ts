import * as z from 'zod/mini';
import { CONFIG_SCHEMA, POSE_FILE_SCHEMA } from './config-schema.ts';
import { MARKER_FILE_SCHEMA } from './marker-file.ts';

/** The JSON Schema of each file that users edit, by name. The build writes them to `dist/` for editors. */
export const JSON_SCHEMAS: Record<string, object> = Object.fromEntries(
  Object.entries({ config: CONFIG_SCHEMA, poses: POSE_FILE_SCHEMA, markers: MARKER_FILE_SCHEMA }).map(
    ([name, schema]) => [name, z.toJSONSchema(schema, { io: 'input', target: 'draft-7', reused: 'ref' })],
  ),
);
