import { NodeIO } from '@gltf-transform/core';
import { build } from 'esbuild';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { expect, test } from 'vitest';
import * as transforms from '../../adapters/gltf-transform.ts';
import * as three from '../../adapters/three.ts';
import '../../adapters/vitest.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { ROOT, readBytesAsCharacter, scratch, validatorErrors } from '../support/files.ts';
import {
  coarseBound,
  coarseHumanoid,
  distances,
  forearmOnThigh,
  maxOf,
  meanOf,
  paintPatch,
  weightFaults,
} from '../support/shapes.ts';

test('document.transform binds and cleans', async () => {
  const io = new NodeIO();
  const document = await io.readBinary(await writeGlb(coarseHumanoid()));
  await document.transform(transforms.bind({ method: 'heat' }), transforms.cleanup({ maxInfluences: 3 }));
  const bytes = await io.writeBinary(document);
  const read = await readBytesAsCharacter(bytes);
  expect(await validatorErrors(bytes)).toEqual([]);
  expect(weightFaults(read, 3)).toEqual([]);
  expect(meanOf(distances(read, await coarseBound()))).toBeLessThan(0.03);
  expect(document.getRoot().listSkins()).toHaveLength(1);
});

test('a SkinnedMesh is checked, bound and cleaned in place', async () => {
  const { scene } = await new GLTFLoader().parseAsync(
    Uint8Array.from(await writeGlb(forearmOnThigh(await coarseBound()))).buffer,
    '',
  );
  const meshes = scene.getObjectsByProperty('isSkinnedMesh', true);
  expect(three.check(meshes, { poses: ['squat'] }).ok).toBe(false);
  await three.bind(meshes, { overwrite: true });
  expect(three.check(meshes, { poses: ['squat'] }).ok).toBe(true);
  expect(three.check(meshes, { poses: [] }).ok, 'no pose ran').toBe(false);
  expect(() => three.check([])).toThrow('empty');
  await three.cleanup(meshes[0], { maxInfluences: 2 });
  expect(maxOf([...meshes[0].geometry.attributes.skinWeight.array].filter((_, i) => i % 4 > 1))).toBe(0);
});

test('the three.js entry point bundles for a browser', async () => {
  const { outputFiles } = await build({
    entryPoints: [`${ROOT}/dist/three.js`],
    bundle: true,
    write: false,
    format: 'esm',
    platform: 'browser',
    external: ['three'],
  });
  expect(outputFiles[0].text).not.toContain('"node:');
});

test('the matchers fail with the finding', async () => {
  const body = await coarseBound();
  await expect(expect(forearmOnThigh(body)).toPassPoseTests({ poses: ['squat'] })).rejects.toThrow('stray-influence');
  expect(() => expect(body).toHaveValidWeights({ maxInfluences: 2 })).toThrow('too-many-influences');
  expect(paintPatch(body, [0, 1, 0.1], 0.05, {})).not.toHaveValidWeights();
  await expect(body).not.toMatchGoldenPoses(scratch(), { poses: ['squat'] });
});
