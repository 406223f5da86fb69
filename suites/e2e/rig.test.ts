import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { corpusFiles, shortName } from '../../bench/corpus.ts';
import { fingersOutside, jointErrors } from '../../bench/skeleton.ts';
import { sum } from '../../core/numbers.ts';
import { check, readCharacter, rig, writeCharacter } from '../../index.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { commandIn, jsonOfGlb, scratch, validatorErrors } from '../support/files.ts';
import { rigOf } from '../support/rigs.ts';
import { heatHumanoid, humanoid, quadruped } from '../support/shapes.ts';

test('a bare mesh becomes a character that passes, and its markers give the same file again', async () => {
  const folder = scratch();
  const [skinproof, read] = [commandIn(folder), (name) => readFileSync(join(folder, name))];
  await writeCharacter(join(folder, 'mesh.glb'), meshOnly(humanoid()));
  const first = skinproof('rig mesh.glb -o hero.glb --json');
  expect([first.status, JSON.parse(first.stdout)]).toMatchObject([
    0,
    { ok: true, markerFile: 'hero.markers.json', picture: 'hero.markers.png', report: { ok: true } },
  ]);
  expect(await validatorErrors(read('hero.glb'))).toEqual([]);

  const edited = `// corrected\n${read('hero.markers.json')}`.replaceAll('\n', '\r\n');
  writeFileSync(join(folder, 'hero.markers.json'), `\ufeff${edited}`, 'utf16le');
  expect(skinproof('rig mesh.glb --markers hero.markers.json -o again.glb').status).toBe(0);
  expect(read('again.glb').equals(read('hero.glb'))).toBe(true);

  expect(skinproof('rig mesh.glb --no-bind -o hero.glb').stdout).toContain('hero.markers.guess.json');
  expect(read('hero.markers.json').toString('utf16le')).toContain('corrected');
  const skeleton = await readCharacter(join(folder, 'hero.glb'));
  expect([skeleton.joints.length, skeleton.meshes.some(({ weights }) => weights)]).toEqual([52, false]);
  expect(await validatorErrors(read('hero.glb'))).toEqual([]);
  expect(skinproof('bind hero.glb -o bound.glb').status).toBe(0);
  expect(skinproof('check bound.glb').status).toBe(0);
});

test('a skeleton is replaced only with --overwrite, and then leaves nothing behind', async () => {
  const folder = scratch();
  await writeCharacter(join(folder, 'old.glb'), await heatHumanoid());
  expect(commandIn(folder)('rig old.glb -o new.glb')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--overwrite'),
  });
  expect(commandIn(folder)('rig old.glb --overwrite --names unreal -o new.glb').status).toBe(0);
  const bytes = readFileSync(join(folder, 'new.glb'));
  expect(jsonOfGlb(bytes).nodes).toHaveLength(53 + 1 + humanoid().meshes.length);
  expect(await validatorErrors(bytes)).toEqual([]);
});

test('no humanoid, or a wrong marker file, gets a message and no file', async () => {
  const folder = scratch();
  await writeCharacter(join(folder, 'dog.glb'), meshOnly(quadruped()));
  writeFileSync(
    join(folder, 'typo.json'),
    '{ "chin": [0,1,0], "neck": [0,1,0], "spineRoot": [0,0,0], "left": { "sholder": [1,1,1] } }',
  );
  expect(commandIn(folder)('rig dog.glb -o out.glb')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/dog.glb: .*humanoid.*bind --skeleton/),
  });
  expect(commandIn(folder)('rig dog.glb --markers typo.json -o out.glb')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/typo.json: .*left.sholder.*"shoulder"/),
  });
  expect(existsSync(join(folder, 'out.glb'))).toBe(false);
});

describe.skipIf(corpusFiles().length === 0)('on the corpus', () => {
  test('humanoids get their joints near the authored ones, and the others are refused', async () => {
    const errors = [];
    for (const file of corpusFiles()) {
      const authored = await readCharacter(file);
      const rigging = rig(authored, { overwrite: true, bind: false });
      if (rigOf(authored).humanoids.length === 0)
        await expect(rigging, file).rejects.toThrow('not look like a humanoid');
      else {
        errors.push(...jointErrors(authored, await rigging));
        expect(Math.max(...errors), file).toBeLessThan(0.06);
        expect(fingersOutside(await rigging), file).toEqual([]);
      }
    }
    expect(sum(errors) / errors.length).toBeLessThan(0.03);
  });

  test.each(corpusFiles('unrigged/human{,-a-pose}.glb').map((file) => [shortName(file), file]))(
    '%s passes, fist included',
    async (_, file) => {
      const { ok, characters } = await check(await rig(await readCharacter(file)));
      expect([ok, characters[0].coverage.still, characters[0].poses.some(({ name }) => name === 'fist')]).toEqual([
        true,
        [],
        true,
      ]);
    },
  );
});
