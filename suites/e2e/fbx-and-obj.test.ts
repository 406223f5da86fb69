import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { runBlender } from '../../bench/blender.ts';
import { CORPUS, corpusFiles } from '../../bench/corpus.ts';
import { swayOf } from '../../bench/fbx-writing.ts';
import { findBlender } from '../../commands/blender/run-blender.ts';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { unbind } from '../../commands/solve.ts';
import { InputError } from '../../core/errors.ts';
import { range, seededRandom, sum } from '../../core/numbers.ts';
import { asFirstConverted } from '../../formats/conversion.ts';
import { decodeCharacter } from '../../formats/decode.ts';
import { writeFbx } from '../../formats/fbx/write.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { KdTree } from '../../geometry/kd-tree.ts';
import { judge } from '../../metrics/judge.ts';
import { poseAt } from '../../poses/clips.ts';
import { weldMeshes } from '../../rig/surface.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { editWeights } from '../../solver/cleanup/operations.ts';
import { AsciiFbx } from '../support/fbx.ts';
import { readBytesAsCharacter, scratch, testWith, validatorErrors } from '../support/files.ts';
import { humanoid, LIMB_BONES, limb, maxOf, quadruped, tubeShape, verticesOf } from '../support/shapes.ts';

const withBlender = testWith('Blender', findBlender());

function converted(path, ending) {
  const target = join(scratch(), `converted.${ending}`);
  runBlender('convert_fbx.py', path, target);
  return target;
}

async function throughBlender(character, from, to) {
  const path = join(scratch(), `source.${from}`);
  await writeCharacter(path, character);
  return converted(path, to);
}

/** The largest distance, and the largest difference of a weight, between each vertex and the best match in another character. */
function mismatch(a, b) {
  const theirs = verticesOf(b);
  const tree = new KdTree(Float64Array.from(theirs.flatMap(({ point }) => point)), range(theirs.length));
  const gaps = verticesOf(a).map(({ point, weights }) =>
    Math.min(
      ...tree
        .nearest(point, 8)
        .map(
          ({ index, distance }) =>
            100 * distance +
            Math.max(
              ...Object.entries(weights).map(([bone, value]) => Math.abs(value - (theirs[index].weights[bone] ?? 0))),
            ),
        ),
    ),
  );
  return maxOf(gaps);
}

/** Seeded damage may be read or refused, but may not crash. */
async function fuzz(bytes, read = readBytesAsCharacter) {
  for (const seed of range(Number(process.env.SKINPROOF_FUZZ ?? 60))) {
    const random = seededRandom(seed);
    const copy = Buffer.from(bytes).subarray(0, seed % 5 === 0 ? Math.floor(random() * bytes.length) : undefined);
    for (const _ of range(1 + (seed % 4)))
      copy[Math.floor(random() ** 2 * copy.length)] =
        seed % 2 ? 48 + Math.floor(10 * random()) : Math.floor(256 * random());
    await read(copy).catch((error) => expect(error, `seed ${seed}`).toBeInstanceOf(InputError));
  }
}

const OBJ = [
  '# a concave face, then a triangle',
  'o Wall',
  'v 0 0 0',
  'v 2 0 0',
  'v 2 2 0',
  'v 1 0.5 0',
  'v 0 2 0',
  'vt 0 0.25',
  'usemtl stone',
  'f 3/1 4/1 5/1 1/1 2/1',
  'g Roof',
  'v 0 0 1',
  'f -1 -5 -6',
].join('\r\n');

test('a damaged MTL file is read as far as it goes, and converts', async () => {
  const mtl =
    'newmtl stone\nKd 0.5 0.25 1\nd 0.5\nmap_Kd -s 1 2 1 -clamp on stone.png\nnewmtl roof\nKd 1\nd -halo 0.5\n';
  const obj = Buffer.from(`mtllib wall.mtl\n${OBJ}`);
  await fuzz(mtl, async (copy) => {
    const character = await decodeCharacter('wall.obj', obj, async () => copy);
    expect(character.materials.flatMap(({ baseColor = [] }) => baseColor).every((v) => v >= 0 && v <= 1)).toBe(true);
    await writeGlb(character);
    await writeFbx(character);
  });
});

test('a damaged binary FBX is refused or converted, though its values are decoded late', async () => {
  const tube = await bindCharacter(limb(tubeShape({ rings: 5, sides: 6 })), { ...LIMB_BONES, method: 'envelope' });
  await fuzz(await writeFbx({ ...tube, clips: [swayOf(tube)] }), async (copy) => {
    const character = await readBytesAsCharacter(copy);
    await writeGlb(character);
    await writeFbx(character);
  });
});

const ASCII = `; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "Integer", "",2
  P: "FrontAxis", "int", "Integer", "",1
  P: "FrontAxisSign", "int", "Integer", "",-1
  P: "UnitScaleFactor", "double", "Number", "",10 } }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" { Vertices: *12 { a: 0,0,0, 1,0,0, 1,1,0, 0,1,0 } PolygonVertexIndex: *4 { a: 0,1,2,-4 } }
  Model: 2, "Model::Quad", "Mesh" { Properties70: {
    P: "PreRotation", "Vector3D", "Vector", "",0,0,90
    P: "RotationPivot", "Vector3D", "Vector", "",1,0,0
    P: "GeometricTranslation", "Vector3D", "Vector", "",0,0,5 } } }
Connections: { C: "OO",2,0 C: "OO",1,2 }`;

test('OBJ: groups, a concave n-gon, negative indices and CRLF', async () => {
  const character = await readBytesAsCharacter(Buffer.from(OBJ));
  expect(character.meshes.map(({ name, triangles, materials }) => [name, triangles.length / 3, ...materials])).toEqual([
    ['Wall', 3, 'stone'],
    ['Roof', 1, 'stone'],
  ]);
  expect(weldMeshes(character.meshes).totalArea).toBeCloseTo(2.5 + 1);
  expect(character.meshes[0].look.uvs[1]).toBe(0.75);
  expect(
    await validatorErrors(await writeGlb(await bindCharacter(character, { method: 'heat', skeleton: humanoid() }))),
  ).toEqual([]);
});

test('ASCII FBX: units, the up axis, a pivot, a pre-rotation and a geometric transform', async () => {
  const { low, high } = boundsOf((await readBytesAsCharacter(Buffer.from(ASCII))).meshes[0].positions);
  expect([...low, ...high].map((value) => Math.round(10 * value) + 0)).toEqual([0, 5, 0, 1, 5, 1]);
  await expect(readBytesAsCharacter(Buffer.from(ASCII.replace('7400', '6100')))).rejects.toThrow('version 6.1');
});

test('FBX: further UV sets and colours are read by corner, and reach glTF with their seams', async () => {
  const layer = (kind, index, data) =>
    `LayerElement${kind}: ${index} { MappingInformationType: "ByPolygonVertex" ReferenceInformationType: "Direct" ${data} }`;
  const layers = [
    'PolygonVertexIndex: *6 { a: 0,1,-3, 0,2,-4 }',
    layer('UV', 0, 'UV: *12 { a: 0,0, 1,0, 1,1, 0,0, 1,1, 0,1 }'),
    layer('UV', 1, 'UV: *12 { a: 0,0, 0,0, 0,0, 1,1, 1,1, 1,1 }'),
    layer('Color', 0, `Colors: *24 { a: ${range(6).map(() => '1,0,0,1')} }`),
  ];
  const quad = await readBytesAsCharacter(Buffer.from(ASCII.replace(/PolygonVertexIndex: .*?\}/, layers.join(' '))));
  expect(quad.meshes[0].positions.length / 3).toBe(4);
  const plain = await readBytesAsCharacter(await writeGlb(asFirstConverted(quad)));
  expect(Object.keys(plain.meshes[0].attributes)).toEqual(['NORMAL', 'TEXCOORD_0']);
  const bytes = await writeGlb(quad);
  const [{ attributes, triangles }] = (await readBytesAsCharacter(bytes)).meshes;
  expect(await validatorErrors(bytes)).toEqual([]);
  expect(Array.from(triangles, (v) => attributes.TEXCOORD_1.read()[2 * v])).toEqual([0, 0, 0, 1, 1, 1]);
  expect([...attributes.COLOR_0.read().subarray(0, 4)]).toEqual([1, 0, 0, 1]);
});

test('a binary FBX is copied for an edit of its weights, and written anew for any other', async () => {
  const file = new AsciiFbx();
  file.square(file.model('Square', 'Mesh'));
  const quad = await readBytesAsCharacter(file.asBinary());
  const [mesh] = quad.meshes;
  expect(await writeFbx({ ...quad, meshes: [{ ...mesh, positions: mesh.positions.slice() }] })).toEqual(
    file.asBinary(),
  );
  const written = async (change) => readBytesAsCharacter(await writeFbx({ ...quad, ...change }));
  const doubled = await written({ meshes: [{ ...mesh, positions: mesh.positions.map((value) => 2 * value) }] });
  expect(boundsOf(doubled.meshes[0].positions).size).toBeCloseTo(2);
  expect((await written({ meshes: [{ ...mesh, morphs: [() => mesh.positions] }] })).meshes[0].morphs).toHaveLength(1);
  expect((await written({ meshes: [] })).meshes).toEqual([]);
});

test('damaged glTF, ASCII FBX and OBJ never crash', async () => {
  for (const bytes of [await writeGlb(await bindCharacter(quadruped(), { method: 'envelope' })), ASCII, OBJ])
    await fuzz(bytes);
});

withBlender(
  "Blender's FBX of a sample reads as the sample, and Blender reads the weights that we write into it",
  async () => {
    const dog = await bindCharacter(quadruped(), { method: 'heat' });
    const path = await throughBlender(dog, 'glb', 'fbx');
    const read = await readCharacter(path);
    expect(mismatch(dog, read)).toBeLessThan(1e-3);
    const stretch = (character) =>
      maxOf(judge(character, { poses: ['clips'] }).measuredSets.map(({ results }) => results[0].metrics.stretchRms));
    expect(stretch(read) / stretch(dog)).toBeCloseTo(1, 1);
    expect(await validatorErrors(await writeGlb(read))).toEqual([]);
    const bare = await readBytesAsCharacter(await writeFbx(unbind(read, read.meshes[0].name)));
    const rebound = await bindCharacter(bare, { method: 'envelope', maxInfluences: 6 });
    expect(mismatch(rebound, await readCharacter(await throughBlender(rebound, 'fbx', 'glb')))).toBeLessThan(1e-3);
    const reskeletoned = await bindCharacter(bare, { method: 'envelope', skeleton: dog });
    expect(mismatch(reskeletoned, await readCharacter(await throughBlender(reskeletoned, 'fbx', 'glb')))).toBeLessThan(
      1e-3,
    );
    await fuzz(readFileSync(path));
  },
);

describe.runIf(CORPUS)('the FBX files of the corpus', () => {
  test.each(corpusFiles('conformance/*_ascii*.fbx').filter((file) => !file.includes('6100')))(
    '%s reads as its binary twin',
    async (file) => {
      const [ascii, binary] = await Promise.all(
        [file, file.replace('ascii', 'binary')].map((path) => readCharacter(path)),
      );
      const posed = (character) => {
        const analysis = new Analysis(character);
        return [...analysis.pose(poseAt(character, analysis.rig, character.clips[0], 0.3))];
      };
      expect(mismatch(ascii, binary)).toBeLessThan(1e-4);
      expect(maxOf(posed(ascii).map((value, i) => Math.abs(value - posed(binary)[i])))).toBeLessThan(1e-4);
    },
  );

  test.each(corpusFiles('**/{rocketbox*,*_binary*}.fbx'))(
    '%s is written back whole, and converts to valid glTF',
    async (file) => {
      const character = await readCharacter(file);
      const original = readFileSync(file);
      expect(
        Buffer.compare(
          (await writeFbx(character)).subarray(0, original.length - 200),
          original.subarray(0, original.length - 200),
        ),
      ).toBe(0);
      const bound = await bindCharacter(character, { method: 'heat', overwrite: true });
      const written = verticesOf(await readBytesAsCharacter(await writeFbx(bound)));
      const gaps = verticesOf(bound).flatMap(({ weights }, v) =>
        Object.keys({ ...weights, ...written[v].weights }).map((bone) =>
          Math.abs((weights[bone] ?? 0) - (written[v].weights[bone] ?? 0)),
        ),
      );
      expect(gaps.length).toBeGreaterThan(0);
      expect(maxOf(gaps)).toBeLessThan(1e-5);
      expect(await validatorErrors(await writeGlb(editWeights(bound, 'normalize')))).toEqual([]);
    },
  );

  for (const file of corpusFiles('characters/*.fbx')) {
    withBlender(`${file} checks as its Blender conversion does, and its default bind passes`, async () => {
      const character = await readCharacter(file);
      const figures = (one) =>
        ['stretchRms', 'collapse', 'crease', 'volumeLoss'].map((key) =>
          sum(judge(one).measuredSets.map(({ results }) => results[0].metrics[key])),
        );
      const theirs = figures(await readCharacter(converted(file, 'glb')));
      expect(maxOf(figures(character).map((value, i) => Math.abs(value / theirs[i] - 1)))).toBeLessThan(0.02);
      const bound = await bindCharacter(character, { overwrite: true });
      expect(judge(bound).findings.filter(({ severity }) => severity === 'error')).toEqual([]);
      expect(mismatch(bound, await readCharacter(await throughBlender(bound, 'fbx', 'glb')))).toBeLessThan(2e-3);
    });
  }

  test.each(corpusFiles('conformance/maya_game*binary*.fbx'))('three.js loads what we write into %s', async (file) => {
    const bytes = await writeFbx(await bindCharacter(await readCharacter(file), { method: 'blank', overwrite: true }));
    const [mesh] = new FBXLoader().parse(Uint8Array.from(bytes).buffer, '').getObjectsByProperty('isSkinnedMesh', true);
    expect(new Set(mesh.geometry.attributes.skinWeight.array)).toEqual(new Set([0, 1]));
  });
});
