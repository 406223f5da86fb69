// Runs the scripts of suites/blender, for the tests and for the picture of the panel.

import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findBlender } from '../../commands/blender/run-blender.ts';
import { humanoidSample } from '../../samples/humanoid.ts';

function runScript(folder: string, [program, ...flags]: string[], script: string, words: string[]): void {
  const shared = ['--factory-startup', '-noaudio', '--python-exit-code', '1', '--python'];
  const { status, stdout, stderr } = spawnSync(
    program,
    [...flags, ...shared, resolve('suites/blender', script), '--', ...words],
    {
      cwd: folder,
      encoding: 'utf8',
      env: { ...process.env, BLENDER_USER_SCRIPTS: folder, BLENDER_USER_CONFIG: folder, PYTHONDONTWRITEBYTECODE: '1' },
      maxBuffer: 2 ** 28,
    },
  );
  // Blender only prints what goes wrong in drawing a panel or in a handler.
  const [traceback] = /Traceback.*?\n\S.*?\n/s.exec(`${stdout}${stderr}`) ?? [];
  if (status !== 0 || traceback) throw new Error(`${script} failed.\n${traceback ?? stderr}`);
}

/** Runs a script in a folder, which also takes Blender's preferences and add-ons. It throws if the script fails. */
export function runInBlender(folder: string, script: string, ...words: string[]): void {
  runScript(folder, [findBlender() as string, '--background'], script, words);
}

/** As `runInBlender`, but in a window under Xvfb, to which the script can send events. */
export function runInWindow(folder: string, [width, height]: number[], script: string, ...words: string[]): void {
  const screen = ['xvfb-run', '--auto-servernum', '-s', `-screen 0 ${width}x${height}x24`];
  const window = ['--enable-event-simulate', '--window-geometry', '0', '0', `${width}`, `${height}`];
  runScript(folder, [...screen, findBlender() as string, ...window], script, words);
}

/** Writes the meshes of the sample for `build_sample` in support.py. */
export function writeSample(folder: string, detail: number = 0): void {
  const meshes = humanoidSample(detail).meshes.map(({ name, positions, triangles }) => ({
    name,
    positions: [...positions],
    triangles: [...triangles],
  }));
  writeFileSync(join(folder, 'sample.json'), JSON.stringify(meshes));
}
