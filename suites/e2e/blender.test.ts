import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { strFromU8, unzipSync } from 'fflate';
import { afterAll, expect, test } from 'vitest';
import { findBlender } from '../../commands/blender/run-blender.ts';
import { readCharacter } from '../../index.ts';
import manifest from '../../package.json' with { type: 'json' };
import { decodePng } from '../../renders/png.ts';
import { weightOf } from '../../rig/weights.ts';
import { runInBlender, runInWindow, writeSample } from '../support/blender.ts';
import { commandsOf } from '../support/docs.ts';
import { commandIn, scratch, testWith } from '../support/files.ts';

const OK = { status: 0, stderr: '' };
const CORPUS = join(process.env.SKINPROOF_CORPUS ?? '', 'blender');
const withBlender = testWith('Blender', findBlender());
const withWindow = testWith('Blender or Xvfb', findBlender() && !spawnSync('xvfb-run', ['--help']).error);

// The tests share a folder, since the zip and the skeleton are the same for all.
const folder = mkdtempSync(join(tmpdir(), 'skinproof-test-'));
const command = commandIn(folder);
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function needZip() {
  const zip = join(folder, 'skinproof-blender.zip');
  if (!existsSync(zip)) expect(command('blender-addon')).toMatchObject(OK);
  return zip;
}

function needSkeleton() {
  if (existsSync(join(folder, 'skeleton.blend'))) return;
  needZip();
  writeSample(folder);
  runInBlender(folder, 'from_bare_mesh.py');
}

test('the zip is an add-on and an extension, of the version of the package', () => {
  const files = unzipSync(readFileSync(needZip()));
  expect(strFromU8(files['skinproof/blender_manifest.toml'])).toContain(`\nversion = "${manifest.version}"\n`);
  expect(strFromU8(files['skinproof/__init__.py'])).toContain(`(${manifest.version.replaceAll('.', ', ')})`);
});

withBlender("a bare mesh gets a Rigify rig, and is bound, checked and fixed with the command's weights", async () => {
  needSkeleton();
  runInBlender(folder, 'control_rig.py');

  expect(command('bind before.blend --overwrite -o bound.glb')).toMatchObject(OK);
  const { meshes, joints } = await readCharacter(join(folder, 'bound.glb'));
  const inBlender = JSON.parse(readFileSync(join(folder, 'bound.json'), 'utf8'));
  const gaps = meshes.flatMap(({ name, weights }) =>
    inBlender[name].flatMap((row, v) =>
      joints
        .map((joint, index) => Math.abs((row[joint.name] ?? 0) - weightOf(weights, v, index)))
        .filter((gap) => gap > 1e-5),
    ),
  );
  expect(meshes.map(({ name }) => name).sort()).toEqual(Object.keys(inBlender).sort());
  expect(gaps).toEqual([]);
});

withBlender('helper joints get constraints, whether the add-on adds them or a file brings them', () => {
  needSkeleton();
  expect(command('helpers skeleton.blend -o helped.glb')).toMatchObject(OK);
  runInBlender(folder, 'helper_joints.py');
});

withBlender('a half mesh is bound beside a linked one, and the command line gates it with its script off', () => {
  needSkeleton();
  runInBlender(folder, 'half_mesh.py');
  const gate = '--golden golden --poses elbow-curl';
  expect(command('inspect scripted.blend')).toMatchObject({ ...OK, stdout: expect.stringContaining('Shirt') });
  expect(command('render scripted.blend --size 64 -o view.png')).toMatchObject(OK);
  expect(decodePng(readFileSync(join(folder, 'view.png'))).width).toBe(64);
  expect(command(`update scripted.blend ${gate}`)).toMatchObject(OK);
  expect(command(`check scripted.blend ${gate}`)).toMatchObject(OK);
  expect(command('weights attach scripted.blend --mesh Body --bone DEF-spine -o scripted.blend')).toMatchObject(OK);
  expect(command(`check scripted.blend ${gate}`).status).toBe(1);
  expect(existsSync(join(folder, 'script-ran'))).toBe(false);
});

withBlender('the commands on a .blend in the docs run as they are written', () => {
  needSkeleton();
  const own = scratch();
  copyFileSync(join(folder, 'skeleton.blend'), join(own, 'hero.blend'));
  const lines = commandsOf('blender.md').filter((line) => line.includes('.blend'));
  expect(lines).not.toEqual([]);
  for (const line of lines) expect(commandIn(own)(line), line).toMatchObject(OK);
});

withBlender('without Blender, a .blend gets a message that says what to set', () => {
  needSkeleton();
  const { status, stderr } = commandIn(folder, { SKINPROOF_BLENDER: 'missing' })('check skeleton.blend');
  expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining('SKINPROOF_BLENDER') });
});

withWindow('the panel draws, shows progress, and can be cancelled and undone', () => {
  needSkeleton();
  runInWindow(folder, [480, 400], 'panel.py');
});

for (const [name, control, hand] of [
  ['puppet', 'IK.hand.L', 'hand.L'],
  ['rigify-joe', 'hand_ik.L', 'DEF-hand.L'],
])
  (existsSync(CORPUS) ? withBlender : test.skip)(`${name}.blend is bound alike by the add-on and the command`, () => {
    const path = join(CORPUS, `${name}.blend`);
    needZip();
    expect(command('bind --overwrite -o bound.blend', path)).toMatchObject(OK);
    runInBlender(folder, 'artists_rig.py', path, control, hand);
  });
