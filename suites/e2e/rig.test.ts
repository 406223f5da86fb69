import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { corpusFiles, shortName } from '../../bench/corpus.ts';
import { fingersOutside, jointErrors } from '../../bench/skeleton.ts';
import { boneDistance } from '../../bench/skeleton-distance.ts';
import { sum } from '../../core/numbers.ts';
import { rotationAbout, rotationMatrix } from '../../core/transform.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { check, readCharacter, rig, writeCharacter } from '../../index.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { commandLineIn } from '../support/command.ts';
import { person } from '../support/figures.ts';
import { jsonOfGlb, scratch, validatorErrors } from '../support/files.ts';
import { rigOf } from '../support/rigs.ts';
import { coarseBound, coarseHumanoid, moved, quadruped } from '../support/shapes.ts';

test('a bare mesh becomes a character that passes, and its markers give the same file again', async () => {
  const folder = scratch();
  const [skinproof, read] = [commandLineIn(folder), (name) => readFileSync(join(folder, name))];
  await writeCharacter(join(folder, 'mesh.glb'), meshOnly(coarseHumanoid()));
  const first = await skinproof('rig mesh.glb -o hero.glb --json');
  expect([first.status, JSON.parse(first.stdout)]).toMatchObject([
    0,
    { ok: true, markerFile: 'hero.markers.json', picture: 'hero.markers.png', report: { ok: true } },
  ]);
  expect(await validatorErrors(read('hero.glb'))).toEqual([]);

  const edited = `// corrected\n${read('hero.markers.json')}`.replaceAll('\n', '\r\n');
  writeFileSync(join(folder, 'hero.markers.json'), `\ufeff${edited}`, 'utf16le');
  expect((await skinproof('rig mesh.glb --markers hero.markers.json -o again.glb')).status).toBe(0);
  expect(read('again.glb').equals(read('hero.glb'))).toBe(true);

  expect((await skinproof('rig mesh.glb --no-bind -o hero.glb')).stdout).toContain('hero.markers.guess.json');
  expect(read('hero.markers.json').toString('utf16le')).toContain('corrected');
  const skeleton = await readCharacter(join(folder, 'hero.glb'));
  expect([skeleton.joints.length, skeleton.meshes.some(({ weights }) => weights)]).toEqual([52, false]);
  expect(await validatorErrors(read('hero.glb'))).toEqual([]);
  expect((await skinproof('bind hero.glb -o bound.glb')).status).toBe(0);
  expect((await skinproof('check bound.glb')).status).toBe(0);
});

test('a skeleton is replaced only with --overwrite, and then leaves nothing behind', async () => {
  const folder = scratch();
  await writeCharacter(join(folder, 'old.glb'), await coarseBound());
  expect(await commandLineIn(folder)('rig old.glb -o new.glb')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--overwrite'),
  });
  expect((await commandLineIn(folder)('rig old.glb --overwrite --names unreal -o new.glb')).status).toBe(0);
  const bytes = readFileSync(join(folder, 'new.glb'));
  expect(jsonOfGlb(bytes).nodes).toHaveLength(53 + 1 + coarseHumanoid().meshes.length);
  expect(await validatorErrors(bytes)).toEqual([]);
});

test('a creature is told its plan, and its markers give the same file again', async () => {
  const folder = scratch();
  const [skinproof, read] = [commandLineIn(folder), (name) => readFileSync(join(folder, name))];
  await writeCharacter(join(folder, 'dog.glb'), meshOnly(quadruped()));
  expect(await skinproof('rig dog.glb -o out.glb')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/Body plan: quadruped \(confidence \d+%\)/),
  });
  expect(await validatorErrors(read('out.glb'))).toEqual([]);
  expect((await skinproof('rig dog.glb --markers out.markers.json -o again.glb')).status).toBe(0);
  expect(read('again.glb').equals(read('out.glb'))).toBe(true);
});

test('a mesh that lies on its back becomes an upright VRM 1.0 with its humanoid map', async () => {
  const folder = scratch();
  const lying = moved(person('stride').mesh, rotationMatrix(rotationAbout([1, 0, 0], -90)));
  await writeCharacter(join(folder, 'mesh.glb'), lying);
  expect((await commandLineIn(folder)('rig mesh.glb --upright --separate --t-pose -o hero.vrm')).status).toBe(0);
  const bytes = readFileSync(join(folder, 'hero.vrm'));
  const { nodes, extensions } = jsonOfGlb(bytes);
  const { specVersion, humanoid: map } = extensions.VRMC_vrm;
  expect([
    specVersion,
    ...['hips', 'leftHand', 'rightFoot'].map((bone) => nodes[map.humanBones[bone].node].name),
  ]).toEqual(['1.0', 'mixamorig:Hips', 'mixamorig:LeftHand', 'mixamorig:RightFoot']);
  expect(await validatorErrors(bytes)).toEqual([]);
  const { meshes } = await readCharacter(join(folder, 'hero.vrm'));
  const { low, high } = boundsOf(meshes[0].positions);
  expect([low[1], high[1], high[0]]).toEqual([0, 1.8, 0.88].map((x) => expect.closeTo(x, 0.9)));
});

test('a creature as a VRM, or a wrong marker file, gets a message and no file', async () => {
  const folder = scratch();
  await writeCharacter(join(folder, 'dog.glb'), meshOnly(quadruped()));
  writeFileSync(
    join(folder, 'typo.json'),
    '{ "chin": [0,1,0], "neck": [0,1,0], "spineRoot": [0,0,0], "left": { "sholder": [1,1,1] } }',
  );
  expect(await commandLineIn(folder)('rig dog.glb --no-bind -o out.vrm')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('A VRM must be a humanoid'),
  });
  expect(await commandLineIn(folder)('rig dog.glb --markers typo.json -o out.glb')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/typo.json: .*left.sholder.*"shoulder"/),
  });
  expect(readdirSync(folder).sort()).toEqual(['dog.glb', 'typo.json']);
});

describe.skipIf(corpusFiles().length === 0)('on the corpus', () => {
  test('humanoids get their joints near the authored ones, and creatures their bones', async () => {
    const errors = [];
    for (const file of corpusFiles()) {
      const authored = await readCharacter(file);
      const { plan } = rigOf(authored);
      if (plan === 'hand') continue;
      const built = await rig(authored, { overwrite: true, bind: false });
      expect(built.body, file).toBe(plan);
      if (plan === 'humanoid') {
        errors.push(...jointErrors(authored, built));
        expect.soft(Math.max(...errors.slice(-12)), file).toBeLessThan(0.06);
        expect.soft(fingersOutside(built), file).toEqual([]);
      } else expect(boneDistance(authored, built), file).toBeLessThan(0.03);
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
