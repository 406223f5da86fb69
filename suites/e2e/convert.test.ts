import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CORPUS } from '../../bench/corpus.ts';
import { measureReading, REFERENCES } from '../../bench/fbx-reading.ts';
import { measureWriting, swayOf } from '../../bench/fbx-writing.ts';
import { findBlender } from '../../commands/blender/run-blender.ts';
import { convert } from '../../commands/convert.ts';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { run } from '../../commands/recipe.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { vertexNormals } from '../../geometry/normals.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { commandLineIn } from '../support/command.ts';
import { AsciiFbx } from '../support/fbx.ts';
import { jsonOfGlb, scratch, testWith, validatorErrors } from '../support/files.ts';
import { quadruped } from '../support/shapes.ts';

const withBlender = testWith('Blender', findBlender());
const dog = () => bindCharacter(quadruped(), { method: 'envelope' });

test('convert writes FBX from glTF and glTF from that, and refuses an unknown format', async () => {
  const folder = scratch();
  const command = commandLineIn(folder);
  const { meshes, joints, clips } = await dog();
  await writeCharacter(join(folder, 'dog.glb'), await dog());
  const counts = { ok: true, meshes: meshes.length, joints: joints.length, clips: clips.length, notes: [] };
  expect(JSON.parse((await command('convert dog.glb -o dog.FBX --json')).stdout)).toMatchObject(counts);
  expect(JSON.parse((await command('convert dog.FBX -o again.gltf --json')).stdout)).toMatchObject(counts);
  expect([(await command('convert dog.glb -o dog.usd')).status, existsSync(join(folder, 'dog.usd'))]).toEqual([
    2,
    false,
  ]);
});

test('a recipe writes the character as it stands at its convert step', async () => {
  const output = join(scratch(), 'dog.fbx');
  const { joints } = await run(await dog(), [{ step: 'convert', output }]);
  expect((await readCharacter(output)).joints).toHaveLength(joints.length);
});

test.each([
  [{}, 'needs an "output"'],
  [{ output: 'dog.usd' }, 'which format'],
])('a convert step with %j is refused before an earlier step writes', async (given, message) => {
  const output = join(scratch(), 'dog.fbx');
  const steps = [
    { step: 'convert', output },
    { step: 'convert', ...given },
  ];
  await expect(run(quadruped(), steps)).rejects.toThrow(message);
  expect(existsSync(output)).toBe(false);
});

test('vertices of an FBX that have no weight stay still in valid glTF', async () => {
  const file = new AsciiFbx();
  file.skin(file.square(file.model('Square', 'Mesh')), [[file.model('bone', 'LimbNode'), [1, 1, 1]]]);
  const [input, output] = ['half.fbx', 'half.glb'].map((name) => join(scratch(), name));
  writeFileSync(input, file.bytes);
  expect((await convert(input, output)).notes).toEqual([expect.stringContaining('"neutral_bone" holds 1 such vertex')]);
  expect(await validatorErrors(readFileSync(output))).toEqual([]);
});

withBlender('Blender, three.js and assimp read the FBX of a sample, and pose it as we do', async () => {
  const bound = await dog();
  const [mesh, ...others] = bound.meshes;
  const morphs = [() => mesh.positions.map((value) => value / 4)];
  const swelling = { ...bound, meshes: [{ ...mesh, morphs }, ...others] };
  const character = { ...swelling, clips: [...bound.clips, swayOf(swelling)] };
  const [{ blender, three, shapes, assimpReads }] = await measureWriting([character], ({ clips }) => clips);
  expect(Math.max(blender, three)).toBeLessThan(0.005);
  expect(shapes).toBe(1);
  // It is undefined where assimp is not installed, which only a run that allows skips may pass over.
  expect(assimpReads ?? !process.env.SKINPROOF_NO_SKIP).toBe(true);
});

describe.runIf(CORPUS)('the FBX files of the corpus', () => {
  test.each(REFERENCES)('$obj is posed as its maker showed it', async (reference) => {
    const { ours, adapted } = await measureReading(reference);
    expect(Math.max(ours, adapted)).toBeLessThan(0.005);
  });

  test('a mirrored mesh faces outward as GLB, and shapes, UV sets and colours are kept', async () => {
    const output = join(scratch(), 'mirrored.glb');
    await convert(join(CORPUS, 'cases/blender-mirrored-shapes.fbx'), output);
    const { meshes } = await readCharacter(output);
    const [body, plate] = ['Body', 'Plate'].map((name) => meshes.find((mesh) => mesh.name === name));
    expect(Object.keys(body.attributes)).toEqual(expect.arrayContaining(['TEXCOORD_1', 'COLOR_0']));
    expect(body.morphs.map(({ targetName }) => targetName)).toEqual(['Smile']);
    const [stored, byWinding] = [plate.attributes.NORMAL.read(), vertexNormals(plate)];
    expect(stored.reduce((total, value, i) => total + value * byWinding[i], 0) / (stored.length / 3)).toBeGreaterThan(
      0.5,
    );
  });

  test('Rocketbox is not black as GLB', async () => {
    const { materials } = jsonOfGlb(await writeGlb(await readCharacter(join(CORPUS, 'characters/rocketbox-male.fbx'))));
    expect(new Set(materials.flatMap((material) => material.pbrMetallicRoughness.baseColorFactor))).toEqual(
      new Set([1]),
    );
  });
});
