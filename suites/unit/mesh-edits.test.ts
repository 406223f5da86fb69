import { beforeAll, describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { findLining } from '../../anatomy/lining.ts';
import { carriedBy } from '../../anatomy/rig.ts';
import { range } from '../../core/numbers.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { KdTree } from '../../geometry/kd-tree.ts';
import { voxelise } from '../../geometry/voxels.ts';
import { rig as autorig, bind, refine, separate } from '../../index.ts';
import { measureFingerBleed } from '../../metrics/findings/fingers.ts';
import { judge } from '../../metrics/judge.ts';
import { morphTarget, vertexAttribute } from '../../rig/attributes.ts';
import type { Character } from '../../rig/character.ts';
import { sameEntries, weightDistance, weightOf } from '../../rig/weights.ts';
import { assemble, meshOnly } from '../../samples/assemble.ts';
import { surfaceNets } from '../../samples/blobs.ts';
import { coarseLegsSample } from '../../samples/coarse-legs.ts';
import { fusedBodySample } from '../../samples/fused-body.ts';
import { fusedHandSample } from '../../samples/fused-hand.ts';
import { person } from '../support/figures.ts';
import { readBytesAsCharacter, validatorErrors } from '../support/files.ts';
import { onlyMeshes, withJoints, withMesh } from '../support/rigs.ts';
import { humanoid, LIMB_BONES, limb, meanOf, paint, tubeShape, weightFaults } from '../support/shapes.ts';
import { unmatchedEdges } from '../support/solids.ts';

const HEAT = { method: 'heat', threads: 1 } as const;
const body = (options) => fusedBodySample({ cell: 0.022, ...options });
const codesOf = ({ findings }) => findings.map(({ code }) => code);
const tornIn = ({ measuredSets }) =>
  measuredSets.flatMap(({ results }) => results).reduce((total, { metrics }) => total + metrics.tornEdges, 0);
const limbsOf = ({ cuts }) => [...new Set(cuts.map((cut) => cut.limb.replace(/^(left|right) leg/, 'leg')))].sort();

describe('separate', () => {
  const poses = ['overhead', 'side-split'];
  let fused: Character;
  let parted: Character;
  beforeAll(async () => {
    fused = await bind(body({}), HEAT);
    parted = await separate(fused, { threads: 1 });
  });

  test('mends what the check names fused-limb', () => {
    const [before, after] = [fused, parted].map((character) => judge(character, { poses }));
    expect(codesOf(before)).toContain('fused-limb');
    expect(tornIn(before)).toBeGreaterThan(50);
    expect(limbsOf(parted)).toEqual(['left arm', 'leg', 'right arm']);
    expect(codesOf(after)).not.toContain('fused-limb');
    expect(tornIn(after)).toBeLessThan(tornIn(before) / 25);
    expect(weightFaults(parted)).toEqual([]);
  });

  test('leaves the weights far from the cuts bit for bit', () => {
    const [{ positions, weights }] = fused.meshes;
    const onHead = range(positions.length / 3).filter((v) => positions[3 * v + 1] > 1.62);
    expect(onHead.length).toBeGreaterThan(50);
    expect(onHead.every((v) => sameEntries(weights, parted.meshes[0].weights, v))).toBe(true);
  });

  test('cuts nothing the second time', async () => {
    const again = await separate(parted, { threads: 1 });
    expect(again.cuts).toEqual([]);
    expect(again.meshes[0].positions).toBe(parted.meshes[0].positions);
  });

  test.each([
    [{ arms: 'akimbo', legs: 'apart' }, undefined, ['left arm', 'right arm']],
    [{ arms: 'clear', legs: 'apart' }, undefined, []],
    [{ arms: 'clear', legs: 'robed' }, undefined, []],
    [{}, ['legs'], ['leg']],
    [{}, ['upper_arm.L'], ['left arm']],
  ])('of a body with %j and only %j frees %j', async (options, only, limbs) => {
    expect(limbsOf(await separate(body(options), { only }))).toEqual(limbs);
  });

  test('writes a valid file where a seam crosses edges with four triangles, as voxel remeshers leave them', async () => {
    const { solid, strides, centreOf } = voxelise(new Analysis(person('arms down').mesh).surface, 80);
    const isPit = (i: number): boolean => (i * 2654435761) % 7 === 0 && !(solid[i - 1] && solid[i + 1]);
    const field = Float32Array.from(solid, (inside, i) => (inside && !isPit(i) ? -1 : 1));
    const shape = surfaceNets(field, strides, centreOf);
    const mesh = assemble('rough', [], [{ name: 'Body', shape, colour: [1, 1, 1] }]);
    expect(Math.max(...new Analysis(mesh).surface.topology.edgeUses)).toBe(4);
    const cut = await separate(mesh, { threads: 1 });
    expect(cut.cuts.length).toBeGreaterThan(0);
    expect(await validatorErrors(await writeGlb(cut))).toEqual([]);
  });

  test('frees hands that are pushed into the hips', async () => {
    const { cuts } = await separate(person('hands on hips').mesh, { only: ['arms'], threads: 1 });
    expect(limbsOf({ cuts })).toEqual(['left arm', 'right arm']);
  });

  test('refuses a limb that the character lacks', async () => {
    await expect(separate(body({}), { only: ['arm'] })).rejects.toThrow(/arms/);
  });

  test('parts fingers so that no hand pose tears', async () => {
    const hand = await separate(await bind(fusedHandSample(0.004), HEAT), { threads: 1 });
    const judged = judge(hand);
    expect(hand.cuts.length).toBeGreaterThanOrEqual(3);
    expect(tornIn(judged)).toBe(0);
    expect(measureFingerBleed(judged.analysis)).toBeLessThan(0.02);
  });

  test('carries UVs, colours and morph targets onto the cuts, and into a valid file', async () => {
    const plain = body({ legs: 'apart' });
    const [{ positions }] = plain.meshes;
    const points = range(positions.length / 3).map((v) => pointAt(positions, v));
    const field = (size, valuesAt) => vertexAttribute(Float32Array.from(points.flatMap(valuesAt)), size);
    const attributes = {
      TEXCOORD_0: field(2, ([x, y]) => [x + 0.5, y / 2]),
      COLOR_0: field(3, ([, y]) => [y / 2, 0, 1]),
    };
    const morphs = [morphTarget(() => positions.map((value) => 0.1 * value), { targetName: 'grow' })];
    const cut = await separate({ ...plain, meshes: [{ ...plain.meshes[0], attributes, morphs }] });
    const bytes = await writeGlb(cut);
    expect(await validatorErrors(bytes)).toEqual([]);
    const [mesh] = (await readBytesAsCharacter(bytes)).meshes;
    const [uvs, colours, offsets] = [
      mesh.attributes.TEXCOORD_0.read(),
      mesh.attributes.COLOR_0.read(),
      mesh.morphs[0](),
    ];
    const errors = range(mesh.positions.length / 3).map((v) => {
      const [x, y, z] = pointAt(mesh.positions, v);
      return Math.max(
        Math.hypot(uvs[2 * v] - x - 0.5, uvs[2 * v + 1] - y / 2),
        Math.abs(colours[mesh.attributes.COLOR_0.size * v] - y / 2),
        distance(pointAt(offsets, v), [0.1 * x, 0.1 * y, 0.1 * z]),
      );
    });
    expect(mesh.morphs[0].targetName).toBe('grow');
    expect(errors.length).toBeGreaterThan(points.length);
    expect(Math.max(...errors.slice(0, points.length))).toBeLessThan(1e-5);
    expect(Math.max(...errors)).toBeLessThan(0.1);
  });
});

test('rig with separate gives a bare, fused mesh weights that pass the check', async () => {
  const rigged = await autorig(meshOnly(body({ arms: 'akimbo', legs: 'apart', cell: 0.026 })), {
    separate: true,
    threads: 1,
  });
  const judged = judge(rigged, { poses: ['overhead', 'stride'] });
  expect(rigged.notes.filter((note) => note.startsWith('Cut the')).length).toBeGreaterThanOrEqual(2);
  expect(judged.findings.filter(({ severity }) => severity === 'error').map(({ message }) => message)).toEqual([]);
  expect(tornIn(judged)).toBe(0);
});

test('a staff that is one shell with a hand moves with that hand alone', async () => {
  const rigged = await autorig(person('staff').mesh, { threads: 1, verify: false });
  const { positions, weights } = rigged.meshes[0];
  const hand = rigged.joints.findIndex(({ name }) => name.endsWith('RightHand'));
  const ends = range(positions.length / 3).filter(
    (v) => positions[3 * v] < -0.5 && Math.abs(positions[3 * v + 1] - 1) > 0.45,
  );
  expect(ends.length).toBeGreaterThan(50);
  expect(Math.min(...ends.map((v) => weightOf(weights, v, hand)))).toBeGreaterThan(0.999);
});

describe('refine', () => {
  const coarse = () => paint(limb(tubeShape({ rings: 4, sides: 8 })), ([, y]) => (y < 1 ? { lower: 1 } : { upper: 1 }));

  test('adds loops where the check finds too few, and nowhere once it has', async () => {
    const given = await bind(coarseLegsSample(), HEAT);
    const fine = await refine(given);
    const [before, after] = [given, fine].map((character) => codesOf(judge(character, { poses: [] })));
    expect(before).toContain('too-few-loops');
    expect(fine.refined).toEqual(['shin.L', 'shin.R']);
    expect(after).not.toContain('too-few-loops');
    expect((await refine(fine)).growth).toEqual([]);
  });

  test('weights the loops so that the bend lies at the joint', async () => {
    const fine = await refine(coarse(), { ...LIMB_BONES, joints: ['upper'] });
    expect(fine.growth[0].addedVertices).toBeGreaterThanOrEqual(3 * 8);
    expect(weightFaults(fine)).toEqual([]);
    const [{ positions, weights }] = fine.meshes;
    const upperAt = (v) => weightDistance(weights, v, weights, 0) / 2;
    for (const v of range(positions.length / 3)) {
      const y = positions[3 * v + 1];
      if (Math.abs(y - 1) < 1e-6) expect(upperAt(v)).toBeCloseTo(0.5, 1);
      else expect(Math.abs(upperAt(v) - Number(y > 1))).toBeLessThan(0.1);
    }
  });

  test('refuses a root and an unknown joint', async () => {
    await expect(refine(coarse(), { ...LIMB_BONES, joints: ['lower'] })).rejects.toThrow(/nothing bends/);
    await expect(refine(coarse(), { ...LIMB_BONES, joints: ['uper'] })).rejects.toThrow(/upper/);
  });
});

describe('a hollow mesh', () => {
  const hollow = body({ arms: 'clear', legs: 'apart', hollow: true });

  test('has its inner wall found, which a solid one lacks', () => {
    const { surface, rig } = new Analysis(hollow);
    const lining = findLining(surface, rig);
    const firstInner = lining.indexOf(1);
    expect(surface.shells).toHaveLength(1);
    expect(firstInner).toBeGreaterThan(0.4 * surface.vertexCount);
    const wrong = range(surface.vertexCount).filter((v) => v > firstInner && !lining[v]);
    expect(wrong.length).toBeLessThan(0.02 * surface.vertexCount);
    const solid = new Analysis(humanoid());
    expect(findLining(solid.surface, solid.rig)).toBeUndefined();
  });

  test('is bound so that its lining follows the outer wall', async () => {
    const { surface, rig, weights } = new Analysis(await bind(hollow, HEAT));
    const lining = findLining(surface, rig);
    const wall = new KdTree(
      surface.positions,
      range(surface.vertexCount).filter((v) => !lining[v]),
    );
    const gaps = range(surface.vertexCount)
      .filter((v) => lining[v])
      .map((v) => weightDistance(weights, v, weights, wall.nearest(pointAt(surface.positions, v), 1)[0].index));
    expect(meanOf(gaps)).toBeLessThan(0.06);
  });

  test('stays closed when it is cut', async () => {
    const parted = await separate(body({ hollow: true }));
    expect(parted.cuts.length).toBeGreaterThan(0);
    expect(unmatchedEdges(parted)).toBe(0);
  });
});

describe('the skin of an arm', () => {
  const ownedBy = ({ rig, segmentation, surface }, bones) =>
    range(surface.vertexCount)
      .filter((v) => carriedBy(rig, ...bones)[segmentation.owner[v]])
      .map((v) => pointAt(surface.positions, v));

  test('does not include a hip that a finger points into', () => {
    const fingers = [
      ['index.01.L', 'hand.L', [0.6, 1.01, 0.02]],
      ['index.02.L', 'index.01.L', [0.3, 0.9, 0]],
      ['index.03.L', 'index.02.L', [0.16, 0.88, 0]],
    ];
    const analysis = new Analysis(withJoints(body({ arms: 'clear', legs: 'apart' }), fingers));
    const skin = ownedBy(analysis, [analysis.rig.humanoids[0].arms.find(({ side }) => side === 'left').upper]);
    expect(skin.length).toBeGreaterThan(100);
    expect(skin.filter(([x, y]) => x < 0.25 && y < 1.1)).toEqual([]);
  });

  test('includes the inside of a cuff', () => {
    const rings = [
      [0.2, 0.075],
      [0.3, 0.075],
      [0.42, 0.075],
      [0.42, 0.06],
      [0.36, 0.055],
      [0.3, 0.05],
    ];
    const { faces } = tubeShape({ rings: rings.length, sides: 12 });
    const points = rings.flatMap(([x, radius]) =>
      range(12).map((i) => [x, 1.42 + radius * Math.cos((i * Math.PI) / 6), radius * Math.sin((i * Math.PI) / 6)]),
    );
    const analysis = new Analysis(withMesh(onlyMeshes(humanoid(), 'Body'), 'Sleeve', { points, faces }));
    const { surface, rig, segmentation } = analysis;
    const cuff = range(surface.vertexCount).filter((v) => surface.meshOf[v] === 1 && surface.positions[3 * v] > 0.35);
    expect(cuff.map((v) => rig.bones[segmentation.owner[v]].role).filter((role) => !/arm/.test(role))).toEqual([]);
  });
});
