import { expect, test } from 'vitest';
import { farthestApart, loadInThree, threeVertices } from '../../bench/posed-vertices.ts';
import { InputError } from '../../core/errors.ts';
import { range, seededRandom } from '../../core/numbers.ts';
import { axisOf, translationOf } from '../../core/transform.ts';
import { decodeCharacter } from '../../formats/decode.ts';
import { KEY_FLAGS } from '../../formats/fbx/curves.ts';
import { writeFbx } from '../../formats/fbx/write.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { asFirstRead } from '../../formats/source.ts';
import { vertexNormals } from '../../geometry/normals.ts';
import { nodesAt, sampleTrack } from '../../poses/clips.ts';
import { worldMatrices } from '../../rig/character.ts';
import { AsciiFbx, properties, ticks } from '../support/fbx.ts';
import { readBytesAsCharacter, throughFile, validatorErrors } from '../support/files.ts';

function read(build) {
  const file = new AsciiFbx();
  build(file);
  return readBytesAsCharacter(file.bytes);
}

const rounded = (values) => Array.from(values, (value) => Math.round(1000 * value) / 1000 + 0);
const worldAt = ({ nodes, clips }, name, time = 0) =>
  worldMatrices(nodesAt(nodes, clips[0], time))[nodes.findIndex((node) => node.name === name)];

const { constant, constantNext, cubic, userTangent, clampProgressive, timeIndependent, weightedRight } = KEY_FLAGS;
const user = cubic | userTangent;
const auto = cubic | 0x100 | timeIndependent;

// biome-ignore format: a table
test.each([
  ['linear', [[0, 0], [1, 1]], { 0.25: 0.25 }],
  ['stepped', [[0, 0, constant], [1, 1, constant], [2, 5]], { 0.99: 0, 1: 1, 1.99: 1, 2: 5 }],
  ['stepped to the next key', [[0, 0, constant | constantNext], [1, 1]], { 0: 0, 0.01: 1 }],
  // t³ has the slopes 0 and 3.
  ['cubic', [[0, 0, user, [0, 3]], [1, 1, user]], { 0.5: 0.125, 0.8: 0.512 }],
  // At the parameter 0.5 its time is 3/8 · 0.8 + 3/8 · 2/3 + 1/8.
  ['weighted', [[0, 0, user | weightedRight, [0, 0, 8000]], [1, 1, user]], { 0.675: 0.5 }],
  ['automatic', [[0, 0, auto], [1, 1, auto], [2, 4, auto]], { 0.5: 0.375 }],
  ['clamped', [0, 1, 1].map((value, time) => [time, value, auto | clampProgressive]), { 0.2: 0.104, 1.5: 1 }],
])('%s keys play as they were set', async (_, keys, expected) => {
  const character = await read((file) =>
    file.curve(file.stack('move'), file.model('bone', 'LimbNode'), 'Lcl Translation', 'X', keys),
  );
  for (const [time, value] of Object.entries(expected))
    expect(worldAt(character, 'bone', Number(time))[12], `at ${time} s`).toBeCloseTo(value, 2);
});

test('a clip is the part of the timeline that its stack names', async () => {
  const character = await read((file) => {
    const layer = file.stack('middle', { LocalStart: ticks(2), LocalStop: ticks(3) });
    file.curve(layer, file.model('bone', 'LimbNode'), 'Lcl Translation', 'X', [
      [0, 0],
      [10, 10],
    ]);
  });
  expect(character.clips[0].duration).toBeCloseTo(1);
  expect(worldAt(character, 'bone', 0.5)[12]).toBeCloseTo(2.5);
  expect(asFirstRead(character).clips[0].duration).toBeCloseTo(10);
});

test.each([
  [1, [0, 1, 0]],
  [0, [1, 0, 0]],
])('with RotationActive %i, a pre-rotation turns X to %j', async (RotationActive, expected) => {
  const character = await read((file) => file.model('bone', 'LimbNode', { RotationActive, PreRotation: [0, 0, 90] }));
  expect(rounded(axisOf(worldAt(character, 'bone'), 0))).toEqual(expected);
  expect(rounded(axisOf(worldAt(asFirstRead(character), 'bone'), 0))).toEqual([0, 1, 0]);
});

// The child's X lies along its parent's Y.
test.each([
  [0, [2, 3, 1], 2],
  [1, [2, 3, 1], 3],
  [2, [2, 3, 1], 1],
  [0, [2, 2, 2], 2],
  [2, [2, 2, 2], 1],
])('with InheritType %i under a scale of %j, a child is %d long', async (InheritType, scale, length) => {
  const child = { InheritType, 'Lcl Translation': [1, 0, 0], 'Lcl Rotation': [0, 0, 90] };
  const still = await read((file) =>
    file.model('child', 'LimbNode', child, file.model('top', 'LimbNode', { 'Lcl Scaling': scale })),
  );
  const growing = await read((file) => {
    const [layer, top] = [file.stack('grow'), file.model('top', 'LimbNode')];
    file.model('child', 'LimbNode', child, top);
    for (const [axis, factor] of scale.entries())
      file.curve(layer, top, 'Lcl Scaling', 'XYZ'[axis], [
        [0, 1],
        [1, factor],
      ]);
  });
  for (const character of [still, growing, await throughFile(growing)]) {
    const world = worldAt(character, 'child', 1);
    expect(rounded([...translationOf(world), ...axisOf(world, 0)])).toEqual([2, 0, 0, 0, length, 0]);
  }
});

function skinned(file, body = '', values = {}) {
  const geometry = file.square(file.model('Square', 'Mesh', values));
  const bones = ['a', 'b'].map((name) => file.model(name, 'LimbNode'));
  file.skin(
    geometry,
    [
      [bones[0], [1, 0.1, 0.5, -1]],
      [bones[1], [3, 0.1, 0.5, 3]],
    ],
    body,
  );
  return geometry;
}

test('weights count relative to their sum, unless one is negative', async () => {
  const character = await read(skinned);
  expect([...character.meshes[0].weights.values]).toEqual([0.25, 0.75, 0.5, 0.5, 0.5, 0.5, -1, 3]);
  expect([...asFirstRead(character).meshes[0].weights.values.subarray(0, 2)]).toEqual([1, 3]);
});

test.each([
  ['SkinningType: "Linear"', undefined, 0],
  ['SkinningType: "DualQuaternion"', 'dual-quaternion', 0],
  ['SkinningType: "Blend" BlendWeights: *4 { a: 0,0,0,0 }', undefined, 0],
  ['SkinningType: "Blend" BlendWeights: *4 { a: 1,1,1,0 }', 'dual-quaternion', 1],
])('%s is read as %s', async (body, skinning, notes) => {
  const character = await read((file) => skinned(file, body));
  expect([character.skinning, character.notes.length]).toEqual([skinning, notes]);
});

function smiling(file) {
  const channel = file.channel(skinned(file), 'smile', 25, [50, 1], [100, 3]);
  file.curve(file.stack('grin'), channel, 'DeformPercent', 'DeformPercent', [
    [0, 0],
    [1, 100],
  ]);
}

test('a blend shape with an in-between becomes two morph targets, which its curve passes through', async () => {
  const character = await read(smiling);
  for (const { meshes, clips } of [character, await throughFile(character)]) {
    expect(meshes[0].morphs.map((target) => [target.targetName, target.defaultWeight, target()[2]])).toEqual([
      ['smile_50', 0.5, 1],
      ['smile', 0, 3],
    ]);
    expect(rounded([0.5, 0.75].flatMap((time) => sampleTrack(clips[0].tracks[0], time)))).toEqual([1, 0, 0.5, 0.5]);
  }
});

test('a hidden mesh or group is no part of the character, and a conversion says so', async () => {
  const character = await read((file) => {
    file.square(file.model('Hidden', 'Mesh', { Visibility: 0 }));
    file.square(file.model('Grouped', 'Mesh', {}, file.model('group', 'Null', { Visibility: 0 })));
    file.square(file.model('Sword', 'Mesh', {}, file.model('hand', 'LimbNode', { Visibility: 0 })));
    file.model('eye', 'Camera');
  });
  const notes = [];
  await writeGlb(character, (note) => notes.push(note));
  expect(character.meshes.map(({ name }) => name)).toEqual(['Sword']);
  expect(notes).toEqual([expect.stringMatching(/\(Hidden, Grouped\); 1 camera/)]);
  expect(asFirstRead(character).meshes).toHaveLength(3);
});

test.each(['Lcl Scaling', 'GeometricScaling'])('a mesh that %s mirrors still faces outward', async (name) => {
  const character = await read((file) => file.square(file.model('Square', 'Mesh', { [name]: [-1, 1, 1] })));
  for (const { meshes } of [character, await throughFile(character)]) expect(vertexNormals(meshes[0])[2]).toBe(1);
});

test('a mesh goes on moving with animated nodes that are no joints, in glTF and in FBX', async () => {
  const character = await read((file) => {
    const [layer, cart] = [file.stack('roll'), file.model('cart', 'Null')];
    const wheel = file.model('Wheel', 'Mesh', { 'Lcl Scaling': [-2, 2, 2] }, cart);
    file.square(wheel);
    file.curve(layer, cart, 'Lcl Translation', 'X', [
      [0, 0],
      [1, 5],
    ]);
    file.curve(layer, wheel, 'Lcl Rotation', 'Z', [
      [0, 0],
      [1, 90],
    ]);
  });
  for (const each of [character, await readBytesAsCharacter(await writeFbx(character))]) {
    const bytes = await writeGlb(each);
    const expected = Float64Array.of(5, 0, 0, 5, -2, 0, 3, -2, 0, 3, 0, 0);
    expect(farthestApart(threeVertices(await loadInThree(bytes), 0, 1), expected)).toBeLessThan(1e-5);
    expect(await validatorErrors(bytes)).toEqual([]);
  }
});

test('a diffuse map takes the place of its colour, and is found beside the model', async () => {
  const file = new AsciiFbx();
  const model = file.model('Square', 'Mesh');
  file.square(model);
  const material = file.add('Material', 'skin', '', properties({ DiffuseColor: [0, 0, 0] }), model);
  file.add('Texture', '', '', 'RelativeFilename: "..\\..\\maps\\skin.png"', material, 'DiffuseColor');
  const beside = async (path) => (path === 'skin.png' ? Uint8Array.of(1) : Promise.reject(new Error('missing')));
  const character = await decodeCharacter('hero.fbx', file.bytes, beside);
  const [{ baseColor, textures }] = character.materials;
  expect([baseColor, await textures.baseColor.texture.load()]).toEqual([[1, 1, 1, 1], Uint8Array.of(1)]);
  expect(asFirstRead(character).materials[0].baseColor).toEqual([0, 0, 0, 1]);
});

test('instances and blend shapes are limited before they are unpacked', async () => {
  const crowd = read((file) => {
    const geometry = file.add('Geometry', '', 'Mesh', `Vertices: *30000 { a: ${'0,'.repeat(30_000)} }`);
    for (const _ of range(1001)) file.link(geometry, file.model('', 'Mesh'));
  });
  await expect(crowd).rejects.toThrow('10010000 vertices');
  const faces = read((file) => file.channel(skinned(file), 'all', 0, ...range(4097).map((stop) => [stop, 1])));
  await expect(faces).rejects.toThrow('4097 morph targets');
});

test('damaged curves, shapes and skins are refused or converted, and never crash', async () => {
  const file = new AsciiFbx();
  smiling(file);
  const top = file.model('top', 'LimbNode', { InheritType: 0, RotationOrder: 2 });
  file.model('child', 'LimbNode', { InheritType: 2 }, top);
  file.curve(file.stack('grow', { LocalStop: ticks(1) }), top, 'Lcl Scaling', 'X', [
    [0, 1, auto],
    [0.2, 2, user | weightedRight, [1, 2, 5000]],
    [0.4, 1],
  ]);
  const numbers = [...file.bytes.toString().matchAll(/-?[\d.]+/g)];
  const odd = ['0', '-1', '7', '0.5', '1e300', '-1e12', 'nan', '4294967295', '"text"', ''];
  let converted = 0;
  for (const seed of range(Number(process.env.SKINPROOF_FUZZ ?? 150))) {
    const random = seededRandom(seed);
    const chosen = new Set(range(1 + (seed % 4)).map(() => numbers[Math.floor(random() * numbers.length)].index));
    const text = file.bytes
      .toString()
      .replace(/-?[\d.]+/g, (old, at) => (chosen.has(at) ? odd[Math.floor(random() * odd.length)] : old));
    try {
      const character = await readBytesAsCharacter(Buffer.from(text));
      await writeGlb(character);
      await writeFbx(character);
      converted++;
    } catch (error) {
      expect(error, `seed ${seed}: ${error.stack}`).toBeInstanceOf(InputError);
    }
  }
  expect(converted).toBeGreaterThan(20);
});
