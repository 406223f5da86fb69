import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { loadFbxInThree, swayOf } from '../../bench/fbx-writing.ts';
import { farthestApart, ourVertices, threeVertices } from '../../bench/posed-vertices.ts';
import { range } from '../../core/numbers.ts';
import {
  conjugate,
  decompose,
  degreesOf,
  multiply,
  multiplyRotations,
  rotationAbout,
  rotationMatrix,
  scaling,
  transformPoints,
} from '../../core/transform.ts';
import { fromEuler, toEuler } from '../../formats/fbx/transforms.ts';
import { writeFbx } from '../../formats/fbx/write.ts';
import { vertexNormals } from '../../geometry/normals.ts';
import { encodePng } from '../../renders/png.ts';
import { adoptSkeleton } from '../../rig/adopt-skeleton.ts';
import { morphTarget, vertexAttribute } from '../../rig/attributes.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { AsciiFbx } from '../support/fbx.ts';
import { alteredGltf, readBytesAsCharacter } from '../support/files.ts';
import { LIMB_BONES, limb, maxOf, tubeShape } from '../support/shapes.ts';

const tube = () => bindCharacter(limb(tubeShape({ rings: 9, sides: 8 })), { ...LIMB_BONES, method: 'envelope' });
const throughFbx = async (character, notes = []) =>
  readBytesAsCharacter(await writeFbx(character, (note) => notes.push(note)));

/** The farthest that three.js, or our own reader, poses a vertex of the written file from where it was, in metres. */
async function strayOf(character, times = [0, 0.3, 0.49, 0.51, 0.9]) {
  const bytes = await writeFbx(character);
  const [given, read] = [character, await readBytesAsCharacter(bytes)].map((each) => new Analysis(each, LIMB_BONES));
  const scene = loadFbxInThree(bytes);
  return maxOf(
    times.flatMap((time) => {
      const [ours, again] = [given, read].map((each) => ourVertices(each, each.character.clips[0], time));
      return [again, threeVertices(scene, 0, time, 0.01)].map((theirs) => farthestApart(ours, theirs));
    }),
  );
}

test('Euler angles give their rotation back, also in gimbal lock, and stay near the last', () => {
  const angle = fc.oneof(fc.constantFrom(0, 90, -90, 180), fc.integer({ min: -720, max: 720 }));
  const property = fc.property(fc.tuple(angle, angle, angle), (degrees) => {
    const rotation = fromEuler(degrees);
    expect(degreesOf(multiplyRotations(fromEuler(toEuler(rotation)), conjugate(rotation)))).toBeLessThan(1e-5);
    expect(maxOf(toEuler(rotation, degrees).map((value, axis) => Math.abs(value - degrees[axis])))).toBeLessThan(1e-4);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

const turns = (...degrees) => degrees.flatMap((each) => rotationAbout([0.1, 1, 0.3], each));
const cubic = (values, size) =>
  [0, 1, 2].flatMap((key) =>
    [range(size).fill(1), values.slice(size * key, size * (key + 1)), range(size).fill(-1)].flat(),
  );

test.each([
  ['rotation', 'LINEAR', turns(0, 170, 340)],
  ['rotation', 'STEP', turns(0, 100, 200)],
  ['rotation', 'CUBICSPLINE', cubic(turns(0, 60, 20), 4)],
  ['translation', 'CUBICSPLINE', cubic([0, 1, 0, 1, 1, 0, 0, 2, 0], 3)],
  ['scale', 'LINEAR', [1, 1, 1, 2, 1, 0.5, 0, 0, 0]],
])('a %s track with %s keys plays as it did', async (path, interpolation, values) => {
  const plain = await tube();
  const track = {
    node: plain.joints[1].node,
    path,
    interpolation,
    times: Float32Array.of(0, 0.5, 1),
    values: Float32Array.from(values),
  };
  expect(await strayOf({ ...plain, clips: [{ name: 'move', duration: 1, tracks: [track] }] })).toBeLessThan(2e-3);
});

test.each([
  ['scaled by 100', scaling([100, 100, 100])],
  ['mirrored and turned', multiply(rotationMatrix(rotationAbout([1, 2, 3], 70)), scaling([-0.5, 0.5, 0.5]))],
])('an armature that is %s gives joints in centimetres with no scale', async (_, matrix) => {
  const plain = await tube();
  const character = {
    ...plain,
    nodes: [
      ...plain.nodes.map((node) => (node.parent < 0 ? { ...node, parent: plain.nodes.length } : node)),
      { name: 'Armature', parent: -1, ...decompose(matrix) },
    ],
    joints: plain.joints.map((joint) => ({ ...joint, bind: multiply(matrix, joint.bind) })),
    meshes: plain.meshes.map((mesh) => ({ ...mesh, positions: transformPoints(matrix, mesh.positions) })),
  };
  const size = Math.abs(decompose(matrix).scale[0]);
  expect((await strayOf({ ...character, clips: [swayOf(character)] })) / size).toBeLessThan(2e-3);
  const upper = loadFbxInThree(await writeFbx(character)).getObjectByName('upper');
  for (const node of [upper, upper.parent, upper.parent.parent])
    expect(node.scale.toArray()).toEqual(range(3).map(() => expect.closeTo(1)));
  expect(upper.position.length()).toBeCloseTo(100 * size);
});

test('the uneven scale of a last joint goes into its bind pose', async () => {
  const plain = await tube();
  const [lower, upper] = plain.joints;
  const character = {
    ...plain,
    joints: [lower, { ...upper, bind: multiply(upper.bind, scaling([1, 2, 3])) }],
    nodes: plain.nodes.with(upper.node, { ...plain.nodes[upper.node], scale: [1, 2, 3] }),
  };
  expect(await strayOf({ ...character, clips: [swayOf(character)] })).toBeLessThan(2e-3);
  expect(decompose((await throughFbx(character)).joints[1].bind).scale).toEqual(
    range(3).map(() => expect.closeTo(0.01, 6)),
  );
});

test('a clip holds at rest the joints and morph targets that only another clip moves', async () => {
  const plain = await tube();
  const morphs = [morphTarget(() => plain.meshes[0].positions, { defaultWeight: 0.25 })];
  const character = { ...plain, meshes: [{ ...plain.meshes[0], morphs }] };
  const { tracks } = swayOf(character);
  const clips = [tracks, tracks.slice(0, 1)].map((own, i) => ({ name: `clip${i}`, duration: 1, tracks: own }));
  const [all, one] = loadFbxInThree(await writeFbx({ ...character, clips })).animations;
  expect(one.tracks.map(({ name }) => name)).toEqual(all.tracks.map(({ name }) => name));
  expect([...one.tracks.find(({ name }) => name.includes('morph')).values]).toEqual([0.25]);
});

const PNG = encodePng({ width: 1, height: 1, data: Uint8Array.of(255, 0, 0, 255) });

test('attributes, morph targets, materials and images come back, and what cannot is noted', async () => {
  const plain = await tube();
  const [mesh] = plain.meshes;
  const count = mesh.positions.length / 3;
  const ramp = (size, shift) =>
    vertexAttribute(
      new Float32Array(size * count).map((_, i) => ((i + shift) % 7) / 7),
      size,
    );
  const attributes = {
    NORMAL: vertexAttribute(vertexNormals(mesh), 3),
    TANGENT: vertexAttribute(
      new Float32Array(4 * count).map((_, i) => [0, 1, 0, i % 8 > 3 ? 1 : -1][i % 4]),
      4,
    ),
    TEXCOORD_0: ramp(2, 0),
    TEXCOORD_1: ramp(2, 1),
    COLOR_0: ramp(4, 2),
  };
  const texture = { name: '../../skin.png', bytes: PNG };
  const map = { texture, uvSet: 1, transform: { offset: [0.25, 0.5], scale: [2, 4] } };
  const materials = [
    {
      name: 'skin',
      baseColor: [1, 1, 1, 1],
      textures: { baseColor: map, normal: { texture: { ...texture } }, occlusion: map },
    },
    {
      name: 'glass',
      baseColor: [0, 0.5, 1, 0.25],
      alphaMode: 'BLEND',
      metallic: 1,
      roughness: 0.5,
      emissive: [1, 0, 0],
    },
  ];
  const morphs = [
    morphTarget(() => mesh.positions.map((value) => value / 2), { targetName: 'swell', defaultWeight: 0.5 }),
  ];
  const triangleMaterials = mesh.triangleMaterials.map((_, t) => t % 2);
  const dressed = {
    ...mesh,
    look: undefined,
    attributes: { ...attributes, _WIND: ramp(1, 0) },
    morphs,
    materials: ['skin', 'glass'],
    triangleMaterials,
  };
  const character = { ...plain, meshes: [dressed], materials, skinning: 'dual-quaternion' };
  const notes = [];
  const read = await throughFbx(character, notes);
  const [again] = read.meshes;
  const byCorner = ({ triangles }, { size, domain, read: values }) => {
    const all = values();
    return domain === 'corner' ? [...all] : [...triangles].flatMap((v) => [...all.subarray(size * v, size * (v + 1))]);
  };
  const pairs = [
    ...Object.keys(attributes).map((semantic) => [attributes[semantic], again.attributes[semantic]]),
    [morphs[0], again.morphs[0]].map((target) => ({ size: 3, read: target })),
  ];
  for (const [before, after] of pairs) {
    const expected = byCorner(mesh, before);
    expect(maxOf(byCorner(again, after).map((value, i) => Math.abs(value - expected[i])))).toBeLessThan(1e-5);
  }
  expect([again.morphs[0].targetName, again.morphs[0].defaultWeight, read.skinning]).toEqual([
    'swell',
    0.5,
    'dual-quaternion',
  ]);
  expect(again.triangleMaterials).toEqual(triangleMaterials);
  expect(read.materials).toMatchObject([
    {
      textures: {
        baseColor: { ...map, texture: { name: 'skin.png', bytes: Buffer.from(PNG) } },
        normal: { texture: { name: 'skin_2.png' } },
      },
    },
    materials[1],
  ]);
  expect(notes).toEqual([expect.stringContaining('_WIND'), expect.stringMatching(/occlusion.* skin\./)]);
  expect(await writeFbx(character)).toEqual(await writeFbx(character));
  expect(await strayOf({ ...character, skinning: undefined, clips: [swayOf(character)] })).toBeLessThan(4e-3);
});

test('a mesh under a mirrored glTF node faces outward', async () => {
  const plain = limb(tubeShape({ rings: 3, sides: 8 }));
  const mirrored = await readBytesAsCharacter(
    await alteredGltf(plain, (json) =>
      Object.assign(
        json.nodes.find(({ mesh }) => mesh === 0),
        { scale: [-1, 1, 1] },
      ),
    ),
  );
  const outwardness = ({ meshes: [mesh] }) =>
    Math.sign(vertexNormals(mesh).reduce((total, value, i) => total + value * mesh.positions[i], 0));
  expect(outwardness(await throughFbx(mirrored))).toBe(outwardness(plain));
});

test('a replaced skeleton is left out with its clips, and no two nodes share a name', async () => {
  const plain = await tube();
  const renamed = { ...plain, clips: [swayOf(plain)], meshes: [{ ...plain.meshes[0], name: 'upper' }] };
  const read = await throughFbx(adoptSkeleton(renamed, plain));
  expect([read.nodes.map(({ name }) => name).sort(), read.clips]).toEqual([
    ['Armature', 'Scene', 'lower', 'upper', 'upper#2'],
    [],
  ]);
});

test('a file that is written again and again gains no nodes', async () => {
  const once = await throughFbx(await tube());
  const notes = [];
  const twice = await throughFbx({ ...once, clips: [swayOf(once)] }, notes);
  expect(twice.nodes).toHaveLength(once.nodes.length);
  expect(notes).toEqual([expect.stringContaining('written anew')]);
});

test('instances of one geometry get skins of their own, and the kind of skinning is patched', async () => {
  const file = new AsciiFbx();
  const geometry = file.square(file.model('Left', 'Mesh'));
  file.link(geometry, file.model('Right', 'Mesh', { 'Lcl Translation': [2, 0, 0] }));
  file.channel(geometry, 'lift', 0, [100, 1]);
  for (const name of ['a', 'b']) file.model(name, 'LimbNode');
  const shared = await readBytesAsCharacter(file.asBinary());
  const onJoint = (joint) => ({
    offsets: Uint32Array.from(range(5)),
    joints: new Uint16Array(4).fill(joint),
    values: new Float32Array(4).fill(1),
  });
  const notes = [];
  const read = await throughFbx(
    { ...shared, meshes: shared.meshes.map((mesh, joint) => ({ ...mesh, weights: onJoint(joint) })) },
    notes,
  );
  expect(
    read.meshes.map(({ weights, positions, morphs }) => [
      read.joints[weights.joints[0]].name,
      positions[0],
      morphs.length,
    ]),
  ).toEqual([
    ['a', 0, 1],
    ['b', 2, 1],
  ]);
  const dual = await throughFbx({ ...read, skinning: 'dual-quaternion' }, notes);
  expect([dual.skinning, notes]).toEqual(['dual-quaternion', []]);
});
