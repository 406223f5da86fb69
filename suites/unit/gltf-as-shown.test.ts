// A glTF file is read as a viewer shows it, and as the first release read it for a baseline of that release.
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { asFirstRead } from '../../formats/source.ts';
import { poseAt } from '../../poses/clips.ts';
import { adoptSkeleton } from '../../rig/adopt-skeleton.ts';
import { morphTarget } from '../../rig/attributes.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { alteredGltf, jsonOfGlb, readBytesAsCharacter, throughFile, validatorErrors } from '../support/files.ts';
import { LIMB_BONES, limb, tubeShape } from '../support/shapes.ts';

const tube = () => bindCharacter(limb(tubeShape({ rings: 9, sides: 8 })), { ...LIMB_BONES, method: 'envelope' });
const read = async (character, change) => readBytesAsCharacter(await alteredGltf(character, change));
const namesOf = ({ meshes }) => meshes.map(({ name }) => name);

function addExtra(json, fields = {}) {
  const { primitives } = json.meshes[0];
  const { POSITION } = primitives[0].attributes;
  const mesh = json.meshes.push({ primitives: [{ attributes: { POSITION }, indices: primitives[0].indices }] }) - 1;
  json.extensionsUsed = fields.extensions && Object.keys(fields.extensions);
  return json.nodes.push({ name: 'Extra', mesh, ...fields }) - 1;
}

const INVISIBLE = { extensions: { KHR_node_visibility: { visible: false } } };

test.each([
  ['invisible', (json) => json.scenes[0].nodes.push(addExtra(json, INVISIBLE))],
  [
    'under an invisible node',
    (json) => {
      const children = [addExtra(json)];
      json.scenes[0].nodes.push(json.nodes.push({ children, ...INVISIBLE }) - 1);
      json.extensionsUsed = ['KHR_node_visibility'];
    },
  ],
  ['in another scene', (json) => json.scenes.push({ nodes: [addExtra(json)] })],
  ['in no scene', (json) => addExtra(json)],
  [
    'drawn by GPU instancing',
    (json) => {
      const attributes = { TRANSLATION: json.meshes[0].primitives[0].attributes.POSITION };
      json.scenes[0].nodes.push(addExtra(json, { extensions: { EXT_mesh_gpu_instancing: { attributes } } }));
    },
  ],
])('a mesh that is %s is no part of the character, and stays in the file', async (_, change) => {
  const plain = await tube();
  const character = await read(plain, change);
  expect(namesOf(character)).toEqual(namesOf(plain));
  expect(character.notes.join()).toContain('Extra');
  expect(namesOf(asFirstRead(character))).toEqual([...namesOf(plain), 'Extra']);
  const bytes = await writeGlb(await bindCharacter(character, { ...LIMB_BONES, method: 'heat', overwrite: true }));
  expect(await validatorErrors(bytes)).toEqual([]);
  expect(jsonOfGlb(bytes).nodes.find(({ name }) => name === 'Extra')).toMatchObject({ mesh: 1 });
});

test('a hidden mesh loses its skin with the skeleton, and the file stays valid', async () => {
  const character = await read(await tube(), (json) => {
    json.scenes.push({ nodes: [json.nodes.push({ name: 'Spare', mesh: 0, skin: 0 }) - 1] });
  });
  expect(await validatorErrors(await writeGlb(adoptSkeleton(character, character)))).toEqual([]);
});

test('a level of detail is in no scene, and is read', async () => {
  const { meshes } = await read(await tube(), (json) => {
    json.nodes.find(({ mesh }) => mesh === 0).extensions = { MSFT_lod: { ids: [addExtra(json)] } };
  });
  expect(meshes.map(({ lod }) => lod)).toEqual([undefined, { level: 1, of: meshes[0].node }]);
});

async function withMorphs(...defaultWeights) {
  const plain = await tube();
  const [mesh] = plain.meshes;
  const taller = () => mesh.positions.map((value, i) => (i % 3 === 1 ? value : 0));
  const morphs = defaultWeights.map((defaultWeight) => morphTarget(taller, { defaultWeight }));
  return { ...plain, meshes: [{ ...mesh, morphs }] };
}

test('the default weights of morph targets apply, and a clip replaces them', async () => {
  const character = await throughFile(await withMorphs(0.5));
  const analysis = new Analysis(character, LIMB_BONES);
  expect(analysis.surface.size).toBeCloseTo(3);
  expect(new Analysis(character, { ...LIMB_BONES, measuresVersion: 1 }, analysis).surface.size).toBeCloseTo(2);
  const rest = poseAt(character, analysis.rig, undefined, 0);
  const heights = analysis
    .pose({ ...rest, morphWeights: new Map([[character.meshes[0].node, [1]]]) })
    .filter((_, i) => i % 3 === 1);
  expect(Math.max(...heights) - Math.min(...heights)).toBeCloseTo(4);
});

const keys = (node, path, ...values) => ({
  node,
  path,
  interpolation: 'LINEAR',
  times: Float32Array.of(0, 1),
  values: Float32Array.from(values),
});

function point(json, pointer) {
  json.extensionsUsed = ['KHR_animation_pointer'];
  json.animations[0].channels[0].target = { path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } };
}

test('KHR_animation_pointer drives a joint', async () => {
  const plain = await tube();
  const track = keys(plain.joints[1].node, 'rotation', 0, 0, 0, 1, 1, 0, 0, 0);
  const character = await read({ ...plain, clips: [{ name: 'bend', duration: 1, tracks: [track] }] }, (json) =>
    point(json, `/nodes/${track.node}/rotation`),
  );
  expect(character.clips[0].tracks).toEqual([track]);
  expect(asFirstRead(character).clips[0].tracks).toEqual([]);
});

test('KHR_animation_pointer drives one morph target, and the others keep their defaults', async () => {
  const plain = await withMorphs(0.25, 0);
  const { node } = plain.meshes[0];
  const clips = [{ name: 'grow', duration: 1, tracks: [keys(node, 'weights', 0, 0, 1, 1)] }];
  const character = await read({ ...plain, clips }, (json) => {
    point(json, `/nodes/${node}/weights/1`);
    const [sampler] = json.animations[0].samplers;
    sampler.output = sampler.input;
  });
  expect(character.clips[0].tracks).toEqual([keys(node, 'weights', 0.25, 0, 0.25, 1)]);
});

test('a bone of a VRM humanoid map is a joint though no skin lists it, and VRM 0.x faces −Z', async () => {
  const plain = await tube();
  const character = await read(plain, (json) => {
    const node = json.nodes.push({ name: 'Tip', translation: [0, 1, 0] }) - 1;
    json.nodes[plain.joints[1].node].children = [node];
    json.extensions = { VRM: { humanoid: { humanBones: [{ bone: 'head', node }] } } };
  });
  expect(character.joints.at(-1)).toMatchObject({ name: 'Tip', parent: 1, humanoidName: 'head' });
  expect(character.expectedForward).toEqual([0, 0, -1]);
  expect(asFirstRead(character).joints).toHaveLength(plain.joints.length);
});
