import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCharacter } from '../../index.ts';
import { weightOf } from '../../rig/weights.ts';
import { runInBlender, withBlender, writeSample } from '../support/blender.ts';
import { commandIn, scratch } from '../support/files.ts';

const OK = { status: 0, stderr: '' };
const CORPUS = join(process.env.SKINPROOF_CORPUS ?? '', 'blender');

withBlender(
  "the add-on rigs a bare mesh with Rigify, and binds, checks and fixes it with the command's weights",
  async () => {
    const folder = scratch();
    const command = commandIn(folder);
    expect(command('blender-addon')).toMatchObject(OK);
    writeSample(folder);
    runInBlender(folder, 'from_bare_mesh.py');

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
  },
);

for (const [name, control, hand] of [
  ['puppet', 'IK.hand.L', 'hand.L'],
  ['rigify-joe', 'hand_ik.L', 'DEF-hand.L'],
])
  (existsSync(CORPUS) ? withBlender : test.skip)(`${name}.blend is bound alike by the add-on and the command`, () => {
    const [folder, path] = [scratch(), join(CORPUS, `${name}.blend`)];
    const command = commandIn(folder);
    expect(command('blender-addon')).toMatchObject(OK);
    expect(command('bind --overwrite -o bound.blend', path)).toMatchObject(OK);
    runInBlender(folder, 'artists_rig.py', path, control, hand);
  });
