// Characters that were edited through the library, written, and read again by us, three.js and the Khronos validator.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from '@gltf-transform/extensions';
import draco from 'draco3dgltf';
import { MeshoptDecoder, MeshoptEncoder } from 'meshoptimizer';
import { PNG } from 'pngjs';
import { AnimationMixer, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { describe, expect, test } from 'vitest';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { range } from '../../core/numbers.ts';
import { decompose, IDENTITY, multiply, rotationAbout, translation } from '../../core/transform.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { morphTarget, vertexAttribute } from '../../rig/attributes.ts';
import { selectVertices } from '../../rig/select-vertices.ts';
import { buildWeights } from '../../rig/weights.ts';
import { alteredGltf, jsonOfGlb, readBytesAsCharacter, scratch, validatorErrors } from '../support/files.ts';
import { coarseBound, coarseHumanoid, distances, maxOf } from '../support/shapes.ts';

const PICTURE = new Uint8Array(PNG.sync.write(new PNG({ width: 2, height: 2 })));
const gap = (a, b) => (a.length === b.length ? maxOf([0, ...Array.from(a, (x, i) => Math.abs(x - b[i]))]) : Infinity);
const named = (character, name) => character.meshes.find((mesh) => mesh.name === name);
const edit = (character, name, change) => ({
  ...character,
  meshes: character.meshes.map((mesh) => (mesh.name === name ? { ...mesh, ...change(mesh) } : mesh)),
});
const widened = ({ positions }) => ({ positions: positions.map((value, i) => (i % 3 ? value : 1.25 * value + 0.01)) });
const track = (node, path, values) => ({
  node,
  path,
  interpolation: 'LINEAR',
  times: Float32Array.of(0, 1),
  values: Float32Array.from(values),
});

/** The first half of a mesh's triangles, with only their vertices. */
function halved(mesh) {
  const count = Math.floor(mesh.triangles.length / 6);
  const used = [...new Set(mesh.triangles.subarray(0, 3 * count))];
  const triangles = mesh.triangles.slice(0, 3 * count).map((vertex) => used.indexOf(vertex));
  return { ...selectVertices(mesh, used), triangles, triangleMaterials: mesh.triangleMaterials.slice(0, count) };
}

const io = new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
  'draco3d.encoder': await draco.createEncoderModule(),
  'meshopt.encoder': MeshoptEncoder,
  'meshopt.decoder': MeshoptDecoder,
});
await MeshoptEncoder.ready;

/** A bound sample whose shirt has every kind of attribute, two morph targets and a texture. */
async function dressed(change = () => {}, base = undefined) {
  const document = await io.readBinary(await writeGlb(base ?? (await coarseBound())));
  const root = document.getRoot();
  const node = (name) => root.listNodes().find((each) => each.getName() === name);
  const mesh = node('Shirt').getMesh();
  const [primitive] = mesh.listPrimitives();
  const count = primitive.getAttribute('POSITION').getCount();
  const filled = (type, value, Kind = Float32Array) =>
    document
      .createAccessor('', root.listBuffers()[0])
      .setType(type)
      .setArray(Kind.from(range(count).flatMap(() => value)));
  primitive
    .setAttribute('TANGENT', filled('VEC4', [1, 0, 0, 1]))
    .setAttribute('TEXCOORD_1', filled('VEC2', [0.25, 0.5]))
    .setAttribute('COLOR_0', filled('VEC4', [255, 0, 51, 255], Uint8Array).setNormalized(true))
    .setAttribute('_WEAR', filled('SCALAR', [7]));
  for (const [name, offset] of Object.entries({ up: [0, 0.1, 0], forward: [0, 0, 0.2] }))
    primitive.addTarget(
      document
        .createPrimitiveTarget(name)
        .setAttribute('POSITION', filled('VEC3', offset))
        .setAttribute('NORMAL', filled('VEC3', [0.5, 0, 0])),
    );
  mesh.setWeights([0, 0.5]);
  primitive
    .getMaterial()
    .setBaseColorTexture(document.createTexture('cloth').setImage(PICTURE).setMimeType('image/png'));
  change({ document, node, primitive, filled });
  return readBytesAsCharacter(await io.writeBinary(document));
}

/** Writes a valid file and reads it again. */
async function written(character) {
  const bytes = await writeGlb(character);
  expect(await validatorErrors(bytes)).toEqual([]);
  return { bytes, json: jsonOfGlb(bytes), read: await readBytesAsCharacter(bytes) };
}

async function inThree(bytes) {
  const gltf = await new GLTFLoader()
    .setMeshoptDecoder(MeshoptDecoder)
    .register(() => ({ name: 'no-textures', loadTexture: async () => null }))
    .parseAsync(Uint8Array.from(bytes).buffer, '');
  const shown = (name, weights = []) => {
    const mesh = gltf.scene.getObjectByName(name);
    gltf.scene.updateMatrixWorld(true);
    if (weights) mesh.morphTargetInfluences &&= mesh.morphTargetInfluences.map((_, i) => weights[i] ?? 0);
    return range(mesh.geometry.attributes.position.count).flatMap((v) =>
      mesh.getVertexPosition(v, new Vector3()).applyMatrix4(mesh.matrixWorld).toArray(),
    );
  };
  return { ...gltf, shown };
}

function expectSameMesh(read, mesh) {
  expect(gap(read.positions, mesh.positions)).toBeLessThan(1e-6);
  expect(read.triangles).toEqual(mesh.triangles);
  expect(Object.keys(read.attributes).sort()).toEqual(Object.keys(mesh.attributes).sort());
  for (const [name, attribute] of Object.entries(mesh.attributes))
    expect(gap(read.attributes[name].read(), attribute.read()), name).toBeLessThan(1e-5);
  const labels = ({ morphs }) => morphs.map(({ targetName, defaultWeight }) => [targetName, defaultWeight]);
  expect(labels(read)).toEqual(labels(mesh));
  for (const [i, target] of mesh.morphs.entries()) expect(gap(read.morphs[i](), target())).toBeLessThan(1e-6);
}

describe('reading', () => {
  test('a mesh has its attributes and named morph targets in world space, and the character its materials', async () => {
    const read = await dressed(
      ({ node }) =>
        node('Shirt')
          .setRotation(rotationAbout([0, 0, 1], 90))
          .setScale([2, 2, -2]),
      coarseHumanoid(),
    );
    const { attributes, morphs } = named(read, 'Shirt');
    const first = ({ size, read: values }) => [...values().subarray(0, size)];
    expect(gap(first(attributes.TANGENT), [0, 1, 0, -1])).toBeLessThan(1e-6);
    expect(Math.hypot(...first(attributes.NORMAL))).toBeCloseTo(1, 5);
    expect(gap(first(attributes.COLOR_0), [1, 0, 0.2, 1])).toBeLessThan(1e-6);
    expect([first(attributes.TEXCOORD_1), first(attributes._WEAR)]).toEqual([[0.25, 0.5], [7]]);
    expect(morphs.map(({ targetName, defaultWeight }) => `${targetName} ${defaultWeight}`)).toEqual([
      'up 0',
      'forward 0.5',
    ]);
    expect(gap(morphs[0]().subarray(0, 3), [-0.2, 0, 0])).toBeLessThan(1e-6);
    expect(gap(first(morphs[0].attributes.NORMAL), [0, 0.5, 0])).toBeLessThan(1e-6);
    const { texture } = read.materials.find(({ name }) => name === 'shirt').textures.baseColor;
    expect([texture.name, [...texture.bytes]]).toEqual(['cloth', [...PICTURE]]);
  });

  test('normals stay perpendicular under a non-uniform scale', async () => {
    const read = await dressed(({ node, primitive, filled }) => {
      primitive.setAttribute('NORMAL', filled('VEC3', [0.6, 0.8, 0]));
      node('Shirt').setScale([3, 4, 1]);
    }, coarseHumanoid());
    const normal = named(read, 'Shirt').attributes.NORMAL.read().subarray(0, 3);
    expect(gap(normal, [Math.SQRT1_2, Math.SQRT1_2, 0])).toBeLessThan(1e-6);
  });

  test('an OBJ brings its vertex colours, its material file and its texture into glTF', async () => {
    const folder = scratch();
    const faces = 'vt 0 0\nusemtl red\nf 1/1 2/1 3/1';
    writeFileSync(join(folder, 'a.obj'), `mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\n${faces}`);
    writeFileSync(join(folder, 'a.mtl'), 'newmtl red\nKd 1 0 0\nd 0.5\nmap_Kd -s 1 1 1 red cloth.png\n');
    writeFileSync(join(folder, 'red cloth.png'), PICTURE);
    const { read } = await written({ ...(await readCharacter(join(folder, 'a.obj'))), source: undefined });
    expect(read.materials).toMatchObject([{ name: 'red', baseColor: [1, 0, 0, 0.5], alphaMode: 'BLEND' }]);
    expect([...read.materials[0].textures.baseColor.texture.bytes]).toEqual([...PICTURE]);
    expect([...read.meshes[0].attributes.COLOR_0.read()].sort()).toEqual([0, 0, 0, 0, 0, 0, 1, 1, 1]);
  });
});

const compress =
  (Extension) =>
  ({ document }) =>
    document.createExtension(Extension).setRequired(true);

function quantise({ document, node, primitive }) {
  document
    .createExtension(ALL_EXTENSIONS.find((kind) => kind.EXTENSION_NAME === 'KHR_mesh_quantization'))
    .setRequired(true);
  const positions = primitive.getAttribute('POSITION');
  positions
    .setArray(Int16Array.from(positions.getArray(), (value) => Math.round((value / 2) * 32767)))
    .setNormalized(true);
  const skin = node('Shirt').getSkin().clone();
  const matrices = skin.getInverseBindMatrices().clone();
  matrices.setArray(matrices.getArray().map((value, i) => (i % 16 < 12 ? 2 * value : value)));
  node('Shirt').setSkin(skin.setInverseBindMatrices(matrices));
}

function instance({ document, node }) {
  const twin = document.createNode('Twin').setMesh(node('Shirt').getMesh()).setSkin(node('Shirt').getSkin());
  document.getRoot().listScenes()[0].addChild(twin);
}

describe.each([
  ['plain', undefined],
  ['Draco', compress(KHRDracoMeshCompression)],
  ['meshopt', compress(EXTMeshoptCompression)],
  ['quantised', quantise],
  ['instanced', instance],
])('a %s mesh', (kind, prepare) => {
  test.each([
    ['positions', widened],
    ['vertex count', halved],
    [
      'morph targets',
      ({ morphs, positions }) => ({
        morphs: [
          morphs[1],
          morphTarget(() => positions.map((x) => x / 10), { targetName: 'grow', defaultWeight: 0.25 }),
        ],
      }),
    ],
    [
      'attributes',
      ({ attributes: { _WEAR, ...kept }, positions }) => ({
        attributes: { ...kept, _AGE: vertexAttribute(new Float32Array(positions.length / 3).fill(3), 1) },
      }),
    ],
  ])('is written with its edited %s', async (_, change) => {
    const source = await dressed(prepare);
    const edited = edit(source, 'Shirt', change);
    const { bytes, read } = await written(edited);
    for (const mesh of edited.meshes) expectSameMesh(named(read, mesh.name), mesh);
    expect(maxOf(distances(read, edited))).toBeLessThan(1e-3);
    // three.js decodes Draco only in a browser, so there it is given the edited mesh alone.
    const alone = { ...edited, meshes: [named(edited, 'Shirt')] };
    const three = await inThree(kind === 'Draco' ? await writeGlb(alone) : bytes);
    const { positions, morphs } = named(edited, 'Shirt');
    const offsets = morphs[1]();
    expect(
      gap(
        three.shown('Shirt', [0, 1]),
        positions.map((x, i) => x + offsets[i]),
      ),
    ).toBeLessThan(1e-3);
  });
});

test('what was not edited keeps its JSON, and editing again does not grow the file', async () => {
  const source = await dressed();
  const before = jsonOfGlb(await writeGlb(source));
  const once = await written(edit(source, 'Shirt', widened));
  for (const key of ['nodes', 'skins', 'materials', 'images']) expect(once.json[key], key).toEqual(before[key]);
  const withoutPositions = ({ meshes }) =>
    JSON.parse(JSON.stringify(meshes), (key, value) => (key === 'POSITION' ? 0 : value));
  expect(withoutPositions(once.json)).toEqual(withoutPositions(before));
  const twice = await written(edit(once.read, 'Shirt', widened));
  expect(twice.json.buffers).toEqual(once.json.buffers);
  const copied = edit(source, 'Shirt', ({ positions }) => ({ positions: positions.slice() }));
  expect(Buffer.compare(await writeGlb(copied), await writeGlb(source))).toBe(0);
});

test('an unskinned mesh under a mirrored, scaled node is edited in world space', async () => {
  const source = await dressed(
    ({ node }) => node('Shirt').setScale([-2, 1, 3]).setTranslation([1, 2, 3]),
    coarseHumanoid(),
  );
  const edited = edit(source, 'Shirt', (mesh) => halved({ ...mesh, ...widened(mesh) }));
  const { bytes, read } = await written(edited);
  expectSameMesh(named(read, 'Shirt'), named(edited, 'Shirt'));
  expect(gap((await inThree(bytes)).shown('Shirt'), named(edited, 'Shirt').positions)).toBeLessThan(1e-6);
});

test('a removed mesh takes its data and its morph tracks with it, and the others keep their indices', async () => {
  const source = await dressed();
  const clip = { name: 'puff', duration: 1, tracks: [track(named(source, 'Shirt').node, 'weights', [0, 0, 1, 1])] };
  const before = await written({ ...source, clips: [clip] });
  const { bytes, json, read } = await written({
    ...before.read,
    meshes: before.read.meshes.filter(({ name }) => name !== 'Shirt'),
  });
  expect([read.meshes.map(({ name }) => name), read.clips]).toEqual([['Body', 'Plate', 'Eyes'], []]);
  expect(json.meshes[2]).toEqual(before.json.meshes[2]);
  expect(bytes.length).toBeLessThan(before.bytes.length - 4 * named(source, 'Shirt').positions.length);
  expect((await inThree(bytes)).scene.getObjectByName('Shirt').isMesh).toBeUndefined();
});

test('meshes are added, skinned or on a bone, with a material of the file or a new one', async () => {
  const source = await dressed();
  const shirt = named(source, 'Shirt');
  const coat = { ...shirt, ...widened(shirt), name: 'Coat' };
  const badge = { ...named(source, 'Plate'), name: 'Badge', weights: undefined, parentJoint: 7, materials: ['gold'] };
  const gold = {
    name: 'gold',
    baseColor: [1, 0.75, 0, 1],
    metallic: 1,
    textures: { emissive: { texture: { name: 'glow', bytes: PICTURE } } },
  };
  const { bytes, read } = await written({
    ...source,
    meshes: [coat, ...source.meshes, badge],
    materials: [...source.materials, gold],
  });
  const three = await inThree(bytes);
  for (const mesh of [shirt, coat, badge]) {
    expectSameMesh(named(read, mesh.name), mesh);
    expect(gap(three.shown(mesh.name), mesh.positions)).toBeLessThan(1e-6);
  }
  expect([named(read, 'Badge').parentJoint, named(read, 'Coat').materials]).toEqual([7, ['shirt']]);
  expect(read.materials.at(-1)).toMatchObject({ name: 'gold', baseColor: gold.baseColor, metallic: 1 });
});

test('a mesh is renamed and moved to a bone, and a material is recoloured', async () => {
  const source = await dressed();
  const edited = edit(source, 'Plate', () => ({ name: 'Badge', weights: undefined, parentJoint: 7 }));
  const materials = source.materials.map((material) => ({ ...material, baseColor: [0, 1, 0, 1] }));
  const { json, read } = await written({ ...edited, materials });
  expect(named(read, 'Badge').parentJoint).toBe(7);
  expectSameMesh(named(read, 'Badge'), named(source, 'Plate'));
  expect([read.materials.map(({ baseColor }) => baseColor[1]), json.images.length]).toEqual([[1, 1, 1, 1], 1]);
});

test.each([true, false])(
  'a joint is added to the skeleton (weighted: %s), and a new clip moves it',
  async (weighted) => {
    const source = await dressed();
    const [parent, node, joint] = [source.joints[7], source.nodes.length, source.joints.length];
    const offset = translation([0, 0.1, 0]);
    const plate = named(source, 'Plate');
    const weights = weighted ? buildWeights(plate.positions.length / 3, (row) => row.set(joint, 1)) : plate.weights;
    const { bytes, json, read } = await written({
      ...edit(source, 'Plate', () => ({ weights })),
      nodes: [...source.nodes, { name: 'helper', parent: parent.node, ...decompose(offset) }],
      joints: [...source.joints, { name: 'helper', parent: 7, node, bind: multiply(parent.bind, offset) }],
      clips: [{ name: 'lift', duration: 1, tracks: [track(node, 'translation', [0, 0.1, 0, 0, 1.1, 0])] }],
    });
    expect([read.joints.at(-1), json.skins.length]).toMatchObject([{ name: 'helper', parent: 7 }, 1]);
    expect(gap(read.joints.at(-1).bind, multiply(parent.bind, offset))).toBeLessThan(1e-6);
    expect(json.meshes[0]).toEqual(source.source.file.json.meshes[0]);
    const three = await inThree(bytes);
    const mixer = new AnimationMixer(three.scene);
    mixer.clipAction(three.animations[0]).play();
    mixer.update(0.5);
    const lifted = plate.positions.map((value, i) => value + (weighted && i % 3 === 1 ? 0.5 : 0));
    expect(gap(three.shown('Plate'), lifted)).toBeLessThan(1e-5);
    expect((await written({ ...read, clips: [] })).json.animations).toBeUndefined();
  },
);

test('a whole character that is moved is written where it now stands', async () => {
  const source = (await written(edit(await dressed(), 'Plate', () => ({ weights: undefined, parentJoint: 7 })))).read;
  const shift = translation([1, 0, 0]);
  const meshes = source.meshes.map((mesh) => ({
    ...mesh,
    positions: mesh.positions.map((x, i) => (i % 3 ? x : x + 1)),
  }));
  const { bytes } = await written({
    ...source,
    meshes,
    joints: source.joints.map((joint) => ({ ...joint, bind: multiply(shift, joint.bind) })),
    nodes: [
      ...source.nodes.map((node) => (node.parent < 0 ? { ...node, parent: source.nodes.length } : node)),
      { name: 'world', parent: -1, ...decompose(multiply(shift, IDENTITY)) },
    ],
  });
  const three = await inThree(bytes);
  for (const { name, positions } of meshes) expect(gap(three.shown(name), positions), name).toBeLessThan(1e-5);
});

test('VRM expressions follow their morph targets, and go with their mesh', async () => {
  const source = await dressed();
  const { node } = named(source, 'Shirt');
  const binds = (owner) => [0, 1].map((index) => ({ ...owner, index, weight: 1 }));
  const vrm = await readBytesAsCharacter(
    await alteredGltf(source, (json) => {
      json.extensionsUsed = ['VRM', 'VRMC_vrm'];
      json.extensions = {
        VRM: { blendShapeMaster: { blendShapeGroups: [{ binds: binds({ mesh: 1 }) }] } },
        VRMC_vrm: { expressions: { preset: { happy: { morphTargetBinds: binds({ node }) } } } },
      };
    }),
  );
  const bound = async (character) => {
    const { VRM, VRMC_vrm } = (await written(character)).json.extensions;
    return [VRM.blendShapeMaster.blendShapeGroups[0].binds, VRMC_vrm.expressions.preset.happy.morphTargetBinds];
  };
  expect(await bound(edit(vrm, 'Shirt', ({ morphs }) => ({ morphs: [morphs[1]] })))).toEqual([
    [{ mesh: 1, index: 0, weight: 1 }],
    [{ node, index: 0, weight: 1 }],
  ]);
  expect(await bound({ ...vrm, meshes: [vrm.meshes[0]] })).toEqual([[], undefined]);
});

test('without its source, a character is written whole from the model', async () => {
  const source = await dressed();
  const { read } = await written({ ...source, source: undefined });
  expectSameMesh(named(read, 'Shirt'), named(source, 'Shirt'));
  expect([...read.materials[1].textures.baseColor.texture.bytes]).toEqual([...PICTURE]);
});

test('`look` and `attributes` both edit a mesh that has the two', async () => {
  const uvsAfter = async (change) =>
    (await written(edit(coarseHumanoid(), 'Plate', change))).read.meshes[2].attributes.TEXCOORD_0?.read()[0];
  const halves = ({ look }) => look.uvs.map(() => 0.5);
  expect(await uvsAfter((mesh) => ({ look: { ...mesh.look, uvs: halves(mesh) } }))).toBe(0.5);
  expect(await uvsAfter((mesh) => ({ attributes: { TEXCOORD_0: vertexAttribute(halves(mesh), 2) } }))).toBe(0.5);
  expect(await uvsAfter(() => ({ look: undefined }))).toBeUndefined();
  expect(await uvsAfter(() => ({ attributes: {} }))).toBeUndefined();
});

test('a texture that cannot be put into a new file is noted', async () => {
  const notes = [];
  const materials = [{ name: 'body', textures: { baseColor: { texture: { name: 'skin.tga' } } } }];
  await writeCharacter(
    join(scratch(), 'a.glb'),
    { ...coarseHumanoid(), materials },
    { onNote: (note) => notes.push(note) },
  );
  expect(notes).toEqual([expect.stringContaining('skin.tga')]);
});

test.each([
  ['attribute NORMAL', (mesh) => ({ ...halved(mesh), attributes: mesh.attributes })],
  ['morph target "up"', (mesh) => ({ ...halved(mesh), morphs: mesh.morphs })],
  ['weights', (mesh) => ({ ...halved(mesh), weights: mesh.weights })],
  [
    'triangles name vertex',
    (mesh) => ({ ...halved(mesh), triangles: mesh.triangles, triangleMaterials: mesh.triangleMaterials }),
  ],
  ['triangleMaterials', ({ triangles }) => ({ triangles: triangles.slice(3) })],
  ['NaN at vertex', ({ positions }) => ({ positions: positions.with(4, Number.NaN) })],
  ['underscore', ({ attributes }) => ({ attributes: { ...attributes, wear: attributes._WEAR } })],
  ['TEXCOORD_0', () => ({ attributes: {} })],
])('a mesh that does not fit together is refused: %s', async (words, change) => {
  await expect(writeGlb(edit(await dressed(), 'Shirt', change))).rejects.toMatchObject({
    code: 'invalid-character',
    message: expect.stringMatching(new RegExp(`"Shirt".*${words}`)),
  });
});

test('tracks, joints and nodes that do not fit are refused', async () => {
  const source = await dressed();
  const clips = (...tracks) => ({ clips: [{ name: 'c', duration: 1, tracks }] });
  const animated = (await written({ ...source, ...clips(track(named(source, 'Shirt').node, 'weights', [0, 0, 1, 1])) }))
    .read;
  for (const wrong of [
    { ...source, ...clips(track(999, 'scale', [1, 1, 1, 2, 2, 2])) },
    { ...source, ...clips(track(0, 'rotation', [1, 1, 1])) },
    edit(animated, 'Shirt', ({ morphs }) => ({ morphs: morphs.slice(1) })),
    { ...source, nodes: source.nodes.slice(1) },
    { ...source, joints: [...source.joints, { name: 'loose', parent: 0, node: 999, bind: IDENTITY }] },
  ])
    await expect(writeGlb(wrong)).rejects.toMatchObject({ code: 'invalid-character' });
});
