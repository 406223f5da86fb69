// Files as exporters really write them, made by changing a sample with glTF-Transform.

import { NodeIO } from '@gltf-transform/core';
import { expect, test } from 'vitest';
import { unweighted } from '../../commands/weights.ts';
import { range, sum } from '../../core/numbers.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { judge } from '../../metrics/judge.ts';
import { weldMeshes } from '../../rig/surface.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { alteredGltf, jsonOfGlb, readBytesAsCharacter, validatorErrors } from '../support/files.ts';
import { onlyMeshes, rigOf, withMesh } from '../support/rigs.ts';
import {
  coarseBound,
  coarseHumanoid,
  distances,
  limb,
  maxOf,
  meanOf,
  tubeShape,
  verticesOf,
  weightFaults,
} from '../support/shapes.ts';

const HEAT = { method: 'heat', overwrite: true };
const io = new NodeIO();

async function changed(change) {
  const document = await io.readBinary(await writeGlb(await coarseBound()));
  const node = (name) =>
    document
      .getRoot()
      .listNodes()
      .find((each) => each.getName() === name);
  change({ document, node, primitive: (name) => node(name).getMesh().listPrimitives()[0] });
  return readBytesAsCharacter(await io.writeBinary(document));
}

/** Binds again and reads back, with no validator error and no vertex left out. */
async function rebound(character) {
  const bytes = await writeGlb(await bindCharacter(character, HEAT));
  const read = await readBytesAsCharacter(bytes);
  expect([await validatorErrors(bytes), unweighted(read)]).toEqual([[], []]);
  return read;
}

test.each([
  [Uint8Array, 255],
  [Uint16Array, 65535],
])('%o weights stay so, and sum to %d', async (Kind, steps) => {
  const read = await rebound(
    await changed(({ primitive }) => {
      const weights = primitive('Body').getAttribute('WEIGHTS_0');
      weights.setArray(Kind.from(weights.getArray(), (value) => Math.round(value * steps))).setNormalized(true);
    }),
  );
  const [{ joints, weights }] = read.source.origins[0].blocks[0].sets;
  expect(weights).toBeInstanceOf(Kind);
  expect(new Set(range(weights.length / 4).map((v) => sum(weights.subarray(4 * v, 4 * v + 4))))).toEqual(
    new Set([steps]),
  );
  expect(joints.every((joint, slot) => weights[slot] > 0 || joint === 0)).toBe(true);
});

test('sparse and interleaved data read as plain data does', async () => {
  const read = await changed(({ primitive }) => primitive('Body').getAttribute('WEIGHTS_0').setSparse(true));
  expect(maxOf(distances(read, await coarseBound()))).toBeLessThan(1e-6);
  expect(weightFaults(await rebound(read))).toEqual([]);
});

test.each([
  ['a strip', 5, 2],
  ['a fan', 6, 2],
  ['lines', 1, 0],
  ['points', 0, 0],
])('%s is kept and weighted', async (_, mode, triangles) => {
  const read = await rebound(
    await changed(({ primitive }) =>
      primitive('Plate')
        .setMode(mode)
        .getIndices()
        .setArray(Uint32Array.of(0, 1, 2, 3)),
    ),
  );
  expect([read.meshes[2].triangles.length / 3, read.source.file.json.meshes[2].primitives[0].mode]).toEqual([
    triangles,
    mode,
  ]);
});

test('two nodes that share a mesh each get the weights of their own place', async () => {
  const read = await rebound(
    await changed(({ document, node, primitive }) => {
      primitive('Plate').setAttribute('JOINTS_0', null).setAttribute('WEIGHTS_0', null);
      node('Plate').setSkin(null);
      document
        .getRoot()
        .listScenes()[0]
        .addChild(document.createNode('Other plate').setMesh(node('Plate').getMesh()).setScale([-1, 1, 1]));
    }),
  );
  expect(['Plate', 'Other plate'].map((name) => Object.keys(verticesOf(read, name)[0].weights))).toEqual([
    ['upper_arm.L'],
    ['upper_arm.R'],
  ]);
});

test('a morph target survives a bind, and a clip plays it', async () => {
  const read = await rebound(
    await changed(({ document, node, primitive }) => {
      const accessor = (type, array) =>
        document.createAccessor('', document.getRoot().listBuffers()[0]).setType(type).setArray(array);
      const body = primitive('Body');
      body.addTarget(
        document.createPrimitiveTarget().setAttribute(
          'POSITION',
          accessor(
            'VEC3',
            body
              .getAttribute('POSITION')
              .getArray()
              .map((value) => value / 10),
          ),
        ),
      );
      const sampler = document
        .createAnimationSampler()
        .setInput(accessor('SCALAR', Float32Array.of(0, 1)))
        .setOutput(accessor('SCALAR', Float32Array.of(0, 1)));
      document
        .createAnimation('grow')
        .addSampler(sampler)
        .addChannel(
          document.createAnimationChannel().setSampler(sampler).setTargetNode(node('Body')).setTargetPath('weights'),
        );
    }),
  );
  const { analysis, measuredSets } = judge(read, { poses: ['clip:grow:1'] });
  expect(analysis.pose(measuredSets[0].poses[0])[1] + analysis.surface.bounds.centre[1]).toBeCloseTo(
    1.1 * read.meshes[0].positions[1],
    5,
  );
});

test('two characters in one file are each posed', async () => {
  const read = await changed(({ document, node }) => {
    const skin = node('Body').getSkin();
    const copies = new Map(
      skin
        .listJoints()
        .map((joint) => [joint, document.createNode(joint.getName()).setTranslation(joint.getTranslation())]),
    );
    const other = document.createSkin().setInverseBindMatrices(skin.getInverseBindMatrices());
    for (const [joint, copy] of copies) {
      other.addJoint(copy);
      (copies.get(joint.getParentNode()) ?? document.getRoot().listScenes()[0]).addChild(copy);
    }
    copies.get(node('root')).setTranslation([0, 0, 0.6]);
    document
      .getRoot()
      .listScenes()[0]
      .addChild(document.createNode('Twin').setMesh(node('Body').getMesh()).setSkin(other));
  });
  expect(rigOf(read).humanoids).toHaveLength(2);
  const bones = verticesOf(await rebound(read), 'Twin').flatMap(({ weights }) => Object.keys(weights));
  expect(bones.filter((name) => !name.endsWith('#2'))).toEqual([]);
});

test('a VRM 1.0 takes its roles from the humanoid map, and comes back the same', async () => {
  const bytes = await alteredGltf(await coarseBound(), (json) => {
    const at = (name) => ({ node: json.nodes.findIndex((node) => node.name === name) });
    json.extensionsUsed = ['VRMC_vrm'];
    json.extensions = {
      VRMC_vrm: { humanoid: { humanBones: { hips: at('hips'), head: at('neck'), leftLowerArm: at('forearm.L') } } },
    };
    for (const node of json.nodes) node.name = '骨';
  });
  const read = await readBytesAsCharacter(bytes);
  expect(rigOf(read).bones[4].role).toBe('head');
  expect(jsonOfGlb(await writeGlb(await bindCharacter(read, HEAT))).extensions).toEqual(
    JSON.parse(bytes.toString()).extensions,
  );
});

test('two meshes that meet edge to edge are one skin', async () => {
  const halves = await bindCharacter(limb(tubeShape({ to: 1.05, rings: 22 }), tubeShape({ from: 1.05, rings: 20 })), {
    bones: ['lower', 'upper'],
  });
  const seam = (mesh) =>
    Object.fromEntries(
      verticesOf(halves, mesh)
        .filter(({ point }) => Math.abs(point[1] - 1.05) < 1e-4)
        .map(({ point, weights }) => [point, weights]),
    );
  expect(weldMeshes(halves.meshes).shells).toHaveLength(1);
  expect(seam('Tube0')).toEqual(seam('Tube1'));
});

test('no weight jumps the gap to a leg that touches', async () => {
  const body = onlyMeshes(coarseHumanoid(), 'Body');
  const sock = (x) => tubeShape({ from: 0.15, to: 0.45, radius: 0.097, x, rings: 6, sides: 23 });
  const socks = await bindCharacter(withMesh(withMesh(body, 'Left sock', sock(0.098)), 'Right sock', sock(-0.098)));
  expect(meanOf(verticesOf(socks, 'Left sock').map(({ weights }) => weights['shin.R'] ?? 0))).toBeLessThan(0.005);
});
