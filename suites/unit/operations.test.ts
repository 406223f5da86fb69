import { describe, expect, test } from 'vitest';
import { transfer } from '../../commands/solve.ts';
import { bleeding, exportWeights, unweighted } from '../../commands/weights.ts';
import { sum } from '../../core/numbers.ts';
import { translation } from '../../core/transform.ts';
import { judge } from '../../metrics/judge.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { editWeights } from '../../solver/cleanup/operations.ts';
import { throughFile } from '../support/files.ts';
import { onlyMeshes, withJoints, withMesh, withoutSkeleton } from '../support/rigs.ts';
import {
  distances,
  heatHumanoid,
  humanoid,
  limb,
  maxOf,
  meanOf,
  moved,
  near,
  paint,
  paintPatch,
  renamed,
  tubeShape,
  verticesOf,
} from '../support/shapes.ts';

const ELBOW = [0.45, 1.42, 0];
const changed = (before, after) =>
  verticesOf(before).filter(
    (
      (gaps) => (_, i) =>
        gaps[i] > 0
    )(distances(before, after)),
  );
const stepped = () => paint(limb(), ([, y]) => (y > 1.01 ? { upper: 1 } : { lower: 1 }));
const spread = (options, operation = 'smart-smooth') =>
  sum(distances(stepped(), editWeights(stepped(), operation, options)));

describe('on one vertex', () => {
  const after = (weights, operation, options = {}) => {
    const [vertex] = verticesOf(
      editWeights(
        paint(onlyMeshes(humanoid(), 'Plate'), () => weights),
        operation,
        options,
      ),
    );
    return Object.fromEntries(Object.entries(vertex.weights).map(([bone, value]) => [bone, Number(value.toFixed(4))]));
  };

  test.each([
    ['normalize', {}, { hips: 1, spine: 3 }, { hips: 0.25, spine: 0.75 }],
    ['normalize', { lock: ['hips'] }, { hips: 0.5, spine: 3, chest: 1 }, { hips: 0.5, spine: 0.375, chest: 0.125 }],
    ['limit', { maxInfluences: 2 }, { hips: 0.2, spine: 0.3, chest: 0.5 }, { spine: 0.375, chest: 0.625 }],
    ['limit', { maxInfluences: 2, lock: ['hips'] }, { hips: 0.2, spine: 0.3, chest: 0.5 }, { hips: 0.2, chest: 0.8 }],
    ['limit', { maxInfluences: 1, bones: ['head'] }, { hips: 0.4, spine: 0.6 }, { hips: 0.4, spine: 0.6 }],
    ['remove-zero', {}, { hips: 0.9, spine: 0.0005 }, { hips: 0.9 }],
    ['prune', {}, { hips: 0.945, spine: 0.005, chest: 0.05 }, { hips: 0.9497, chest: 0.0503 }],
    ['prune', { threshold: 0.1 }, { hips: 0.95, chest: 0.05 }, { hips: 1 }],
    [
      'prune',
      { threshold: 0.1, bones: ['spine'] },
      { hips: 0.9, chest: 0.05, spine: 0.05 },
      { hips: 0.9474, chest: 0.0526 },
    ],
    ['clamp', { bone: 'hips', max: 0.4 }, { hips: 0.7, spine: 0.2, chest: 0.1 }, { hips: 0.4, spine: 0.4, chest: 0.2 }],
    ['clamp', { bone: 'head' }, { head: 1 }, { head: 0.8, neck: 0.2 }],
    ['attach', { bone: 'chest', mesh: ['Plate'] }, { head: 1 }, { chest: 1 }],
  ])('%s %j', (operation, options, before, expected) => {
    expect(after(before, operation, options)).toEqual(expected);
  });
});

test('smoothing goes further with more passes, a higher factor and edge flow', () => {
  for (const operation of ['smooth', 'smart-smooth']) {
    expect(spread({ passes: 4 }, operation)).toBeGreaterThan(spread({ passes: 1 }, operation));
    expect(spread({ factor: 0.6 }, operation)).toBeGreaterThan(spread({ factor: 0.2 }, operation));
  }
  expect(spread({ edgeFlow: 1 })).toBeGreaterThan(spread({ edgeFlow: 0 }));
});

test('smart-smooth stops at borders, seams and materials when asked', () => {
  const tube = paint(limb(tubeShape({ from: 0.9, to: 1.2, rings: 4 })), ([, y]) =>
    y > 1.01 ? { upper: 1 } : { lower: 1 },
  );
  const [mesh] = tube.meshes;
  const twoTone = {
    ...tube,
    meshes: [
      { ...mesh, materials: ['a', 'b'], triangleMaterials: mesh.triangleMaterials.map((_, t) => Number(t >= 48)) },
    ],
  };
  const moves = (options) => changed(twoTone, editWeights(twoTone, 'smart-smooth', options)).map(({ point }) => point);
  const heights = (options) => [...new Set(moves(options).map(([, y]) => y.toFixed(1)))].sort();
  expect(heights({})).toEqual(['0.9', '1.0', '1.1', '1.2']);
  expect(heights({ keepBorders: true })).toEqual(['1.0', '1.1']);
  expect(heights({ keepMaterials: true })).not.toContain('1.0');
  const copies = (points) => points.length - new Set(points.map(String)).size;
  expect([copies(moves({})) > 0, copies(moves({ keepSeams: true }))]).toEqual([true, 0]);
});

test('smooth spares the forearm and fingers, and keeps to its region', async () => {
  const body = await heatHumanoid();
  const forearm = (character) =>
    verticesOf(character).map(({ weights }) => [weights['forearm.L'], weights['index.02.L']]);
  expect(forearm(editWeights(body, 'smooth'))).toEqual(forearm(body));
  const local = changed(body, editWeights(body, 'smart-smooth', { region: `${ELBOW},0.1` }));
  expect([local.length > 10, local.every(({ point }) => near(ELBOW, 0.1001)(point))]).toEqual([true, true]);
});

test('cleanup evens a spike, and repeating it washes nothing out', async () => {
  const spiked = paint(stepped(), (_point, _mesh, v) => (v === 40 ? { upper: 1 } : undefined));
  expect(verticesOf(editWeights(spiked, 'cleanup'))[40].weights.upper).toBeLessThan(0.2);
  const once = editWeights(await heatHumanoid(), 'cleanup');
  expect(
    meanOf(
      distances(
        once,
        [1, 2, 3, 4, 5].reduce((character) => editWeights(character, 'cleanup'), once),
      ),
    ),
  ).toBeLessThan(0.002);
});

test('smooth-twist evens the ramp and keeps the sum', async () => {
  const rigged = await bindCharacter(
    withJoints(humanoid(), [['forearm_twist_01.L', 'forearm.L', [0.57, 1.42, -0.006]]]),
    { method: 'heat' },
  );
  const hard = paint(rigged, ([x]) =>
    x > 0.47 && x < 0.66 ? { [x > 0.57 ? 'forearm_twist_01.L' : 'forearm.L']: 0.9, 'hand.L': 0.1 } : undefined,
  );
  const ramp = verticesOf(editWeights(hard, 'smooth-twist'))
    .filter(({ point: [x] }) => x > 0.49 && x < 0.59)
    .sort((a, b) => a.point[0] - b.point[0])
    .map(({ weights }) => weights);
  // The step that it was given falls too, but has only one value on each side.
  expect(ramp.filter((weights) => weights['forearm.L'] > 0.1 && weights['forearm.L'] < 0.8).length).toBeGreaterThan(5);
  expect(ramp.every((weights) => Math.abs(weights['forearm.L'] + weights['forearm_twist_01.L'] - 0.9) < 1e-6)).toBe(
    true,
  );
  expect(ramp.every((weights, i) => i === 0 || weights['forearm.L'] <= ramp[i - 1]['forearm.L'] + 0.02)).toBe(true);
});

test('mirror copies in either direction, also onto a mesh that does not match, and leaves a lone plate', async () => {
  const body = paintPatch(await heatHumanoid(), ELBOW, 0.06, { 'hand.L': 1 });
  const marked = (character, bone, x) =>
    verticesOf(character).filter(({ point, weights }) => near([x, 1.42, 0], 0.07)(point) && weights[bone] > 0.9).length;
  expect(marked(editWeights(body, 'mirror'), 'hand.R', -0.45)).toBeGreaterThan(20);
  const back = editWeights(body, 'mirror', { direction: 'right-to-left' });
  expect(marked(back, 'hand.L', 0.45)).toBe(0);
  expect(verticesOf(back, 'Plate')).toEqual(verticesOf(body, 'Plate'));
  const uneven = {
    ...body,
    meshes: body.meshes.map((mesh) => ({
      ...mesh,
      positions: mesh.positions.map((value, i) => (i % 3 === 0 && value < -0.3 ? value - 0.003 : value)),
    })),
  };
  expect(marked(editWeights(uneven, 'mirror'), 'hand.R', -0.45)).toBeGreaterThan(10);
});

test('bleeding is reported by bone, and reduced by strength and by the kind of bone', async () => {
  const bled = (bone) =>
    heatHumanoid().then((body) => paintPatch(body, [0.098, 0.3, 0.05], 0.05, { 'shin.L': 0.7, [bone]: 0.3 }));
  const left = async (bone, strength) =>
    maxOf(
      verticesOf(editWeights(await bled(bone), 'fix-bleeding', { strength }))
        .filter(({ point }) => point[1] < 0.4)
        .map(({ weights }) => weights[bone] ?? 0),
    );
  expect(bleeding(await bled('neck'), { bones: ['neck'] })).toMatchObject([
    { bone: 'neck', largest: expect.closeTo(0.3) },
  ]);
  const order = [
    await left('chest', 'light'),
    await left('chest', 'moderate'),
    await left('upper_arm.L', 'moderate'),
    await left('forearm.L', 'moderate'),
    await left('index.01.L', 'moderate'),
    await left('index.01.L', 'aggressive'),
  ];
  expect([...new Set(order)].sort((a, b) => b - a)).toEqual(order);
});

test('remove-unused drops joints from the skin and keeps their nodes', async () => {
  const read = await throughFile(editWeights(await throughFile(await heatHumanoid()), 'remove-unused'));
  expect(read.joints.map(({ name }) => name)).not.toContain('root');
  expect(read.nodes.map(({ name }) => name)).toContain('root');
  expect(verticesOf(read)[100].weights).toEqual(verticesOf(await throughFile(await heatHumanoid()))[100].weights);
});

test('unweighted lists vertices, and exported weights import again', async () => {
  const body = await heatHumanoid();
  expect(unweighted(paint(body, (_point, mesh, v) => (mesh === 'Shirt' && v < 2 ? {} : undefined)))).toEqual([
    { mesh: 'Shirt', vertices: [0, 1] },
  ]);
  const table = JSON.parse(JSON.stringify(exportWeights(body)));
  expect(maxOf(distances(body, editWeights(humanoid(), 'import', { table })))).toBeLessThan(1e-6);
  expect(() => editWeights(humanoidSample(0), 'import', { table })).toThrow('skinproof transfer');
});

describe('transfer', () => {
  const coarse = bindCharacter(onlyMeshes(humanoid(), 'Body'), { method: 'heat' });

  test('onto a dense remesh stretches at least 10% less by inpainting than from the nearest vertex', async () => {
    const dense = withoutSkeleton(onlyMeshes(humanoidSample(2), 'Body'));
    const stretch = async (method) =>
      sum(
        judge(transfer(await coarse, dense, { method }), {
          poses: ['overhead', 'squat', 'elbow-curl'],
        }).measuredSets.map(({ results }) => results[0].metrics.stretchRms),
      );
    expect(await stretch('inpaint')).toBeLessThan(0.9 * (await stretch('nearest')));
  });

  test('carries a linear ramp exactly to vertices that lie between those of the source', () => {
    const ramp = paint(limb(tubeShape({ rings: 5, sides: 12 })), ([, y]) => ({ lower: 1 - y / 2, upper: y / 2 }));
    const sleeve = limb(tubeShape({ from: 0.1, to: 1.9, radius: 0.105, rings: 8, sides: 7 }));
    const misses = verticesOf(transfer(ramp, sleeve)).map(({ point: [, y], weights }) =>
      Math.abs(weights.upper - y / 2),
    );
    expect(maxOf(misses)).toBeLessThan(1e-5);
  });

  test('gives wide trousers nothing of the other leg below the thigh', async () => {
    const dressed = withMesh(await coarse, 'Trouser', tubeShape({ from: 0.15, to: 0.8, radius: 0.12, x: 0.098 }));
    const otherLeg = (method) =>
      maxOf(
        verticesOf(transfer(dressed, dressed, { from: ['Body'], method }), 'Trouser')
          .filter(({ point }) => point[1] < 0.5)
          .map(({ weights }) => (weights['shin.R'] ?? 0) + (weights['thigh.R'] ?? 0)),
      );
    expect([otherLeg('inpaint'), otherLeg('nearest') > 0.5]).toEqual([0, true]);
  });

  test('matches bones by role where the names differ, and no old weight survives', async () => {
    const target = renamed(paint(onlyMeshes(humanoid(), 'Body'), () => ({ head: 1 })));
    expect(maxOf(distances(transfer(await coarse, target), await coarse))).toBeLessThan(1e-5);
  });

  test('blends more with more samples or a larger radius', async () => {
    const bones = async (options) =>
      sum(
        verticesOf(transfer(await coarse, onlyMeshes(humanoid(), 'Shirt'), { maxInfluences: 0, ...options })).map(
          ({ weights }) => Object.keys(weights).length,
        ),
      );
    expect(await bones({ method: 'nearest', samples: 8 })).toBeGreaterThan(await bones({ method: 'nearest' }));
    expect(await bones({ method: 'projection' })).toBeGreaterThan(await bones({ method: 'projection', radius: 0.02 }));
    expect(await bones({ method: 'volume', samples: 12 })).toBeGreaterThan(
      await bones({ method: 'volume', samples: 2 }),
    );
    expect(await bones({ method: 'volume', radius: 0.3 })).toBeGreaterThan(
      await bones({ method: 'volume', radius: 0.01 }),
    );
    await expect(bones({ method: 'nearest', samples: 11 })).rejects.toThrow('from 1 to 10');
  });

  test('warns of a target that is elsewhere and of a source that is invalid', async () => {
    const { notes } = transfer(
      paintPatch(await coarse, ELBOW, 0.06, { head: 3 }),
      moved(onlyMeshes(humanoid(), 'Plate'), translation([9, 0, 0])),
    );
    expect(notes).toEqual([expect.stringContaining('do not overlap'), expect.stringContaining('invalid weights')]);
  });
});
