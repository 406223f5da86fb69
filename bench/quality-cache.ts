// Blender's weights take most of the benchmark's time, and depend only on what Blender is given.

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { blenderWeights } from './blender.ts';

const FOLDER = join('bench', 'out', 'blender');

/** `blenderWeights`, kept on disk under a hash of the mesh, the bones and the scale. */
export const cachedBlenderWeights: typeof blenderWeights = (patch, bones, bounds, size) => {
  const hash = createHash('sha256').update(patch.positions).update(patch.triangles);
  hash.update(JSON.stringify([bones.map(({ index, head, tail }) => [index, head, tail]), bounds, size]));
  const file = join(FOLDER, hash.digest('hex').slice(0, 24));
  if (existsSync(file)) return deserialize(readFileSync(file));
  const result = blenderWeights(patch, bones, bounds, size);
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${file}.part`, serialize(result));
  renameSync(`${file}.part`, file);
  return result;
};
