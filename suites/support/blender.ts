import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { findBlender } from '../../commands/blender/run-blender.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { ROOT, testWith } from './files.ts';

export const withBlender = testWith('Blender', findBlender());

/** Runs a script of suites/blender in a folder, which also takes Blender's preferences and add-ons. */
export function runInBlender(folder, script, ...words) {
  const flags = ['--background', '--factory-startup', '-noaudio', '--python-exit-code', '1', '--python'];
  const { status, stdout, stderr } = spawnSync(
    findBlender(),
    [...flags, join(ROOT, 'suites/blender', script), '--', ...words],
    {
      cwd: folder,
      encoding: 'utf8',
      env: { ...process.env, BLENDER_USER_SCRIPTS: folder, BLENDER_USER_CONFIG: folder, PYTHONDONTWRITEBYTECODE: '1' },
      maxBuffer: 2 ** 28,
    },
  );
  // Blender only prints what goes wrong in drawing a panel or in a handler.
  const [traceback] = /Traceback.*?\n\S.*?\n/s.exec(`${stdout}${stderr}`) ?? [];
  expect({ status, traceback }).toEqual({ status: 0, traceback: undefined });
}

/** Writes the meshes of the sample for `build_sample` in support.py. */
export function writeSample(folder, detail = 0) {
  const meshes = humanoidSample(detail).meshes.map(({ name, positions, triangles }) => ({
    name,
    positions: [...positions],
    triangles: [...triangles],
  }));
  writeFileSync(join(folder, 'sample.json'), JSON.stringify(meshes));
}
