import { join } from 'node:path';
import { requireOptions } from '../config/operation-options.ts';
import type { Report } from '../gate/report.ts';
import { meshOnly } from '../samples/assemble.ts';
import { humanoidSample } from '../samples/humanoid.ts';
import { check } from './check.ts';
import { writeCharacter } from './io/character-files.ts';
import type { RunOptions } from './io/pool.ts';
import { bind } from './solve.ts';

/**
 * Builds a sample character, binds it and checks it. It writes `mesh.glb` (no skeleton), `unbound.glb`, `bound.glb` and
 * the report to the folder.
 * @example const report = await demo('demo');
 */
export async function demo(folder: string = 'skinproof-demo', options: RunOptions = {}): Promise<Report> {
  requireOptions('demo', options);
  const sample = humanoidSample();
  await writeCharacter(join(folder, 'mesh.glb'), meshOnly(sample));
  await writeCharacter(join(folder, 'unbound.glb'), sample);
  await writeCharacter(join(folder, 'bound.glb'), await bind(sample, options));
  return check(join(folder, 'bound.glb'), { ...options, report: folder });
}
