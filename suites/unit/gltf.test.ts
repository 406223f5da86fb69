import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { loadInThree } from '../../bench/three-peer.ts';
import { readCharacter, writeCharacter } from '../../commands/io/character-files.ts';
import { unbind } from '../../commands/solve.ts';
import { InputError } from '../../core/errors.ts';
import { multiply, rotationAbout, rotationMatrix, scaling } from '../../core/transform.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { judge } from '../../metrics/judge.ts';
import { planPoses } from '../../poses/plan.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { editWeights } from '../../solver/cleanup/operations.ts';
import {
  alteredGltf,
  jsonOfGlb,
  readBytesAsCharacter,
  scratch,
  throughFile,
  validatorErrors,
} from '../support/files.ts';
import { withoutSkeleton } from '../support/rigs.ts';
import {
  coarseBound,
  coarseHumanoid,
  distances,
  maxOf,
  meanOf,
  moved,
  paintPatch,
  weightFaults,
} from '../support/shapes.ts';

const HEAT = { method: 'heat', overwrite: true };
const apart = (a, b) =>
  maxOf(
    a.meshes.flatMap((mesh, m) => [...mesh.positions].map((value, i) => Math.abs(value - b.meshes[m].positions[i]))),
  );
const altered = async (change) => readBytesAsCharacter(await alteredGltf(await coarseBound(), change));
const attributes = (json) => json.meshes[0].primitives[0].attributes;

test('a character comes back from its file, which is valid and does not grow when written again', async () => {
  const bound = await coarseBound();
  const bytes = await writeGlb(bound);
  const read = await readBytesAsCharacter(bytes);
  expect(await validatorErrors(bytes)).toEqual([]);
  expect(maxOf([apart(bound, read), ...distances(bound, read)])).toBeLessThan(1e-6);
  expect((await writeGlb(await bindCharacter(read, { method: 'envelope', overwrite: true }))).length).toBe(
    bytes.length,
  );
});

test('a scaled and turned armature is read in world space, and poses as in three.js', async () => {
  const placed = moved(
    await coarseBound(),
    multiply(rotationMatrix(rotationAbout([1, 1, 0], 70)), scaling([0.01, 0.01, 0.01])),
  );
  const read = await throughFile(placed);
  expect(apart(placed, read)).toBeLessThan(1e-8);
  const analysis = new Analysis(read);
  const pose = planPoses(read, analysis.rig, { poses: ['run'] }).sets[0].poses()[0];
  const three = await loadInThree(read);
  const ours = analysis.pose(pose);
  const { weldedOf, bounds } = analysis.surface;
  expect(
    maxOf(
      [...three.skin(pose, three.skinnedOf(0)[0])].map((value, i) =>
        Math.abs(value - bounds.centre[i % 3] - ours[3 * weldedOf[Math.floor(i / 3)] + (i % 3)]),
      ),
    ),
  ).toBeLessThan(1e-7);
});

test('nodes that stand in another pose do not change the bind pose, and stay as they are', async () => {
  const bytes = await alteredGltf(await coarseBound(), (json) => {
    for (const node of json.nodes.filter(({ name }) => /hips|arm|thigh/.test(name)))
      node.rotation = rotationAbout([1, 0, 1], 25);
  });
  const read = await readBytesAsCharacter(bytes);
  expect(apart(read, coarseHumanoid())).toBeLessThan(1e-6);
  const rebound = await bindCharacter(read, HEAT);
  expect(meanOf(distances(rebound, await coarseBound()))).toBeLessThan(0.002);
  expect(jsonOfGlb(await writeGlb(rebound)).nodes).toEqual(JSON.parse(bytes.toString()).nodes);
});

test('writing keeps unknown extensions, extras and a missing texture', async () => {
  const read = await altered((json) => {
    Object.assign(json, {
      extensionsUsed: ['ACME_thing'],
      extensionsRequired: ['ACME_thing'],
      extensions: { ACME_thing: { node: 3 } },
      extras: { by: 'x' },
      images: [{ uri: 'gone.png' }],
    });
  });
  const { bufferViews: _views, buffers: _buffers, ...before } = read.source.file.json;
  expect(jsonOfGlb(await writeGlb(await bindCharacter(read, { method: 'envelope', overwrite: true })))).toMatchObject(
    before,
  );
});

test('more than four influences go into a second set, which goes again when they are limited', async () => {
  const wide = await throughFile(
    paintPatch(await coarseBound(), [0, 1.08, 0.1], 0.05, {
      hips: 0.05,
      spine: 0.1,
      chest: 0.15,
      neck: 0.2,
      head: 0.22,
      root: 0.28,
    }),
  );
  expect(attributes(wide.source.file.json)).toHaveProperty('JOINTS_1');
  const bytes = await writeGlb(editWeights(wide, 'limit'));
  expect(attributes(jsonOfGlb(bytes))).not.toHaveProperty('JOINTS_1');
  expect(await validatorErrors(bytes)).toEqual([]);
});

test('invalid weights are reported as they are, and cleanup repairs them', async () => {
  const read = await altered((json, floats) =>
    floats(attributes(json).WEIGHTS_0).set([Number.NaN, 0, 0, 0, -0.5, 1.5, 0, 0, 0, 0, 0, 0, 0.3, 0, 0, 0]),
  );
  const messages = judge(read, { poses: ['rest'] })
    .findings.map(({ message }) => message)
    .join(' ');
  for (const part of ['not a number', 'negative', 'no weight', 'sum that is not one']) expect(messages).toContain(part);
  const cleaned = await throughFile(editWeights(read, 'cleanup'));
  expect(weightFaults(cleaned)).toEqual([]);
});

test('a mesh stays where it was when it loses or gains its skin', async () => {
  const read = await altered((json) =>
    Object.assign(
      json.nodes.find(({ name }) => name === 'Plate'),
      { translation: [5, 0, 0] },
    ),
  );
  const loose = await throughFile(unbind(read, 'Plate'));
  expect(loose.meshes[2].weights).toBeUndefined();
  expect(apart(loose, read)).toBeLessThan(1e-6);
  const lifted = await readBytesAsCharacter(
    await alteredGltf(coarseHumanoid(), (json) =>
      Object.assign(
        json.nodes.find(({ name }) => name === 'Plate'),
        { translation: [0, 0.01, 0], scale: [1.1, 1, 1] },
      ),
    ),
  );
  expect(apart(await throughFile(await bindCharacter(lifted, HEAT)), lifted)).toBeLessThan(1e-6);
});

test('a mesh on a bone is left so, and moves with it', async () => {
  const body = coarseHumanoid();
  const read = await throughFile(
    await bindCharacter(
      { ...body, meshes: body.meshes.map((mesh) => (mesh.name === 'Plate' ? { ...mesh, parentJoint: 7 } : mesh)) },
      HEAT,
    ),
  );
  expect(read.meshes[2]).toMatchObject({ weights: undefined, parentJoint: 7 });
  const { weights, surface } = new Analysis(read);
  expect(weights.joints[weights.offsets[surface.weldedOf[surface.meshStart[2]]]]).toBe(7);
});

test('a mesh takes a skeleton from another file, with a warning if they do not overlap', async () => {
  const bare = await throughFile(withoutSkeleton(coarseHumanoid()));
  const bytes = await writeGlb(
    await bindCharacter(bare, { ...HEAT, skeleton: await throughFile({ ...coarseHumanoid(), meshes: [] }) }),
  );
  expect(await validatorErrors(bytes)).toEqual([]);
  expect(meanOf(distances(await readBytesAsCharacter(bytes), await coarseBound()))).toBeLessThan(0.002);
  expect(
    (await bindCharacter(bare, { ...HEAT, skeleton: moved(coarseHumanoid(), scaling([-1, -1, 1])) })).notes.join(),
  ).toContain('do not overlap');
});

test('a .gltf written over itself never replaces the buffer of the old one', async () => {
  const path = join(scratch(), 'a b.gltf');
  await writeCharacter(path, await coarseBound());
  const first = readFileSync(path.replace('.gltf', '.bin'));
  for (const method of ['envelope', 'blank'])
    await writeCharacter(path, await bindCharacter(await readCharacter(path), { method, overwrite: true }));
  expect(readFileSync(path.replace('.gltf', '.bin')).equals(first)).toBe(true);
  expect(readdirSync(join(path, '..'))).toHaveLength(3);
  expect(new Set((await readCharacter(path)).meshes[0].weights.joints).size).toBe(1);
});

describe('bad input names its cause', () => {
  test.each([
    ['cycle', (json) => json.nodes[5].children.push(0)],
    ['more than the file holds', (json) => Object.assign(json.accessors[0], { count: 2 ** 31 })],
    ['not a number', (json, floats) => floats(attributes(json).POSITION).fill(Number.NaN, 0, 1)],
    ['does not have', (json) => json.skins[0].joints.push(9999)],
    ['version 1.0', (json) => Object.assign(json.asset, { version: '1.0' })],
    ['not valid glTF', (json) => Object.assign(json, { meshes: [{}, {}, {}, {}] })],
  ])('%s', async (cause, change) => {
    const error = await alteredGltf(await coarseBound(), (json, floats) => {
      json.nodes[5].children ??= [];
      change(json, floats);
    })
      .then(readBytesAsCharacter)
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toContain(cause);
  });

  test('a buffer at a URL or outside the folder is not read, unless that is allowed', async () => {
    const folder = scratch();
    await writeCharacter(join(folder, 'a.gltf'), coarseHumanoid());
    mkdirSync(join(folder, 'inner'));
    const withUri = (uri) => {
      writeFileSync(join(folder, 'inner/b.gltf'), readFileSync(join(folder, 'a.gltf'), 'utf8').replace('a.bin', uri));
      return join(folder, 'inner/b.gltf');
    };
    await expect(readCharacter(withUri('https://example.invalid/a.bin'), { allowOutside: true })).rejects.toThrow(
      'nothing is ever fetched',
    );
    await expect(readCharacter(withUri('../a.bin'))).rejects.toThrow('allowOutside');
    expect((await readCharacter(withUri('../a.bin'), { allowOutside: true })).meshes).toHaveLength(4);
  });
});
