import { describe, expect, test, vi } from 'vitest';
import { fingers } from '../../commands/solve.ts';
import { range, seededRandom, sum } from '../../core/numbers.ts';
import { translation } from '../../core/transform.ts';
import * as cholesky from '../../geometry/cholesky.ts';
import { selectTriangles } from '../../geometry/welded-mesh.ts';
import { OutOfMemoryError } from '../../kernels/host.ts';
import { judge } from '../../metrics/judge.ts';
import { weightDistance } from '../../rig/weights.ts';
import { meltCapsules } from '../../samples/blobs.ts';
import { keepFaces } from '../../samples/cage.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { throughFile } from '../support/files.ts';
import { onlyMeshes, withJoints, withMesh } from '../support/rigs.ts';
import {
  coarseBound,
  coarseHumanoid,
  distances,
  fitHumanoid,
  fusedHand,
  heatHumanoid,
  humanoid,
  limb,
  maxOf,
  meanOf,
  moved,
  near,
  paint,
  quadruped,
  tubeShape,
  verticesOf,
  weightFaults,
} from '../support/shapes.ts';

const bound = (options, character = coarseHumanoid()) => bindCharacter(character, { method: 'heat', ...options });
const bonesOf = (character, mesh?) =>
  [...new Set(verticesOf(character, mesh).flatMap(({ weights }) => Object.keys(weights)))].sort();
/** How much of the skin is blended: zero when every vertex has one bone. */
const softness = (character) =>
  meanOf(verticesOf(character, 'Body').map(({ weights }) => 1 - Math.max(...Object.values(weights))));
const heldBy = (character, bone) => sum(verticesOf(character).map(({ weights }) => weights[bone] ?? 0));
/** Checks a character once, and gives the sum of any metric over its poses. */
function figuresOf(character, options = {}) {
  const results = judge(character, options).measuredSets.flatMap((set) => set.results);
  return (metric) => sum(results.map(({ metrics }) => metrics[metric]));
}
const figure = (character, metric, options = {}) => figuresOf(character, options)(metric);
const ball = (centre, radius) => meltCapsules([[centre, centre, radius, radius]], radius / 10, radius / 2);

describe('options', () => {
  test('blank puts everything on the first deforming bone', async () => {
    expect(bonesOf(await bound({ method: 'blank' }))).toEqual(['hips']);
  });

  test('bones, and max influences', async () => {
    expect(bonesOf(await bound({ bones: ['hips', 'chest'] }))).toEqual(['chest', 'hips']);
    for (const maxInfluences of [1, 2, 5]) {
      expect(maxOf(verticesOf(await bound({ maxInfluences })).map(({ weights }) => Object.keys(weights).length))).toBe(
        maxInfluences,
      );
    }
    await expect(bound({ maxInfluences: 9 })).rejects.toThrow('from 1 to 8');
  });

  test('weights are never overwritten unasked, nor read', async () => {
    await expect(bound({}, await coarseBound())).rejects.toThrow('the option "overwrite"');
    const partly = await bound({ include: ['Shirt'], method: 'blank' });
    const rest = await bound({}, partly);
    expect(rest.outcomes.map(({ outcome }) => outcome)).toEqual(['bound', 'kept', 'bound', 'bound']);
    expect(rest.meshes[1]).toBe(partly.meshes[1]);
    expect(maxOf(distances(await bound({ overwrite: true }, partly), await coarseBound()))).toBe(0);
  });

  test('mesh types are guessed, and overridden by mesh, material or shell', async () => {
    expect((await coarseBound()).outcomes.map(({ type }) => type)).toEqual(['body', 'clothing', 'rigid', 'eyes']);
    expect(bonesOf(await coarseBound(), 'Plate')).toHaveLength(1);
    const typed = await bound({
      meshTypes: { Plate: 'clothing', shirt: 'hair', 'Eyes/shell-1': 'skip', 'Eyes/shell-2': 'skip' },
    });
    expect(bonesOf(typed, 'Plate').length).toBeGreaterThan(1);
    expect(bonesOf(typed, 'Shirt')).toEqual(['head']);
    expect(typed.meshes[3].weights).toBeUndefined();
    await expect(bound({ meshTypes: { Shrit: 'hair' } })).rejects.toThrow('Did you mean "Shirt"');
  });

  test('eyes, teeth and the tongue go to their bones, and clothes to no face bone', async () => {
    const face = withJoints(coarseHumanoid(), [
      ['eye.L', 'head', [0.033, 1.685, 0.086]],
      ['eye.R', 'head', [-0.033, 1.685, 0.086]],
      ['jaw', 'head', [0, 1.6, 0.06]],
    ]);
    const parts = [
      ['Teeth', [0, 1.63, 0.07]],
      ['Lower teeth', [0, 1.61, 0.07]],
      ['Tongue', [0, 1.62, 0.04]],
      ['Cloth mask', [0, 1.6, 0.1]],
    ];
    const result = await bound(
      {},
      parts.reduce((character, [name, centre]) => withMesh(character, name, ball(centre, 0.012)), face),
    );
    expect(['Eyes', ...parts.map(([name]) => name)].map((mesh) => bonesOf(result, mesh))).toEqual([
      ['eye.L', 'eye.R'],
      ['head'],
      ['jaw'],
      ['jaw'],
      ['head'],
    ]);
    const jaw = async (options) =>
      heldBy(await bound({ method: 'heat-map', smoothPasses: 10, maxInfluences: 8, ...options }, face), 'jaw');
    expect(await jaw({})).toBeCloseTo(await jaw({ method: 'heat' }), 3);
    expect(await jaw({ protectFace: false })).not.toBeCloseTo(await jaw({}), 1);
  });

  test('tightening sharpens by its preset and its sections', async () => {
    const [none, gentle, usual, aggressive] = await Promise.all(
      [{}, { preset: 'gentle' }, { tighten: true }, { preset: 'aggressive' }].map((options) =>
        bound(options).then(softness),
      ),
    );
    expect([none > gentle, gentle > usual, usual > aggressive]).toEqual([true, true, true]);
    const sections = {
      fingers: 'fingers',
      forearms: 'forearm.L',
      'upper-arms': 'upper_arm.L',
      shins: 'shin.L',
      thighs: 'thigh.L',
      shoulders: 'shoulder.L',
      spine: 'spine',
      neck: 'neck',
    };
    const off = Object.fromEntries(Object.keys(sections).map((name) => [name, 'off']));
    expect(maxOf(distances(await bound({ sections: { ...off, thighs: 2 } }), await coarseBound()))).toBeLessThan(1e-6);
    for (const [section, bone] of Object.entries({ ...sections, fingers: 'middle.01.L' })) {
      expect(heldBy(await bound({ sections: { ...off, [section]: 0.1 } }), bone)).toBeLessThan(
        heldBy(await coarseBound(), bone),
      );
    }
  });

  test('smoothing softens by its passes and its factor', async () => {
    const [none, usual, longer, stronger] = await Promise.all(
      [{ smooth: false }, {}, { smoothPasses: 9 }, { smoothFactor: 0.8 }].map((options) =>
        bound({ method: 'heat-map', ...options }).then(softness),
      ),
    );
    expect([none < usual, usual < longer, usual < stronger]).toEqual([true, true, true]);
  });

  test('with split parts, a shirt is bound as if it were alone', async () => {
    const options = { bones: ['hips', 'spine', 'chest', 'upper_arm.L', 'upper_arm.R'] };
    const alone = await bound(options, onlyMeshes(coarseHumanoid(), 'Shirt'));
    const gap = async (splitParts) =>
      meanOf(distances(onlyMeshes(await bound({ ...options, splitParts }), 'Shirt'), alone));
    expect(await gap(true)).toBeLessThan(0.02);
    const inside = withMesh(coarseHumanoid(), 'Lining', tubeShape({ from: 1, to: 1.3, radius: 0.3 }));
    expect(
      maxOf(
        distances(await bound({ splitParts: true, method: 'fit' }, inside), await bound({ method: 'fit' }, inside)),
      ),
    ).toBeGreaterThan(0.1);
  });

  test('a proxy gives other weights, but nearly the same', async () => {
    const gap = meanOf(distances(await bound({ proxy: true }, fusedHand()), await bound({}, fusedHand())));
    expect(gap).toBeGreaterThan(0.001);
    expect(gap).toBeLessThan(0.15);
  });

  test('coarse voxels and a low falloff blend more', async () => {
    const voxel = (options) => bound({ method: 'voxel', voxelResolution: 96, ...options }, quadruped()).then(softness);
    expect(await voxel({ voxelResolution: 16 })).toBeGreaterThan(await voxel({}));
    expect(await voxel({ voxelFalloff: 1 })).toBeLessThan(await voxel({ voxelFalloff: 0 }));
  });

  test('preserve volume is kept in the file, and chooses the skinning of the check', async () => {
    const result = await bound({ preserveVolume: true });
    expect(result.notes.join()).toContain('extras');
    expect(judge(await throughFile(result), { poses: ['rest'] }).analysis.skinning).toBe('dual-quaternion');
  });

  test('any other error, such as a stack overflow, is not taken for a failed solve', async () => {
    const spy = vi.spyOn(cholesky, 'solveSparse').mockImplementation(() => {
      throw new RangeError('Maximum call stack size exceeded');
    });
    await expect(bound({}).finally(() => spy.mockRestore())).rejects.toThrow('call stack');
  });

  test('a method that fails falls back to the envelope, and says so', async () => {
    const spy = vi.spyOn(cholesky, 'solveSparse').mockImplementation(() => {
      throw new OutOfMemoryError('out of memory');
    });
    const result = await bound({}).finally(() => spy.mockRestore());
    expect(result.outcomes[0].method).toBe('envelope');
    expect(result.notes[0]).toContain('out of memory');
    expect(weightFaults(result)).toEqual([]);
  });

  test('a signal stops it', async () => {
    const controller = new AbortController();
    await expect(
      bindCharacter(
        coarseHumanoid(),
        {},
        { signal: controller.signal, onProgress: (stage) => stage === 'fitting' && controller.abort() },
      ),
    ).rejects.toThrow('aborted');
  });
});

describe.each(['heat', 'fit'])('%s on awkward meshes', (method) => {
  const body = onlyMeshes(coarseHumanoid(), 'Body');
  const [mesh] = body.meshes;
  const random = seededRandom(1);
  const withTriangles = (corners) => ({
    ...body,
    meshes: [{ ...mesh, triangles: Uint32Array.from(corners), triangleMaterials: new Uint16Array(corners.length / 3) }],
  });
  const faces = range(mesh.triangles.length / 3).map((t) => [...mesh.triangles.subarray(3 * t, 3 * t + 3)]);
  const clean = bindCharacter(body, { method });

  test.each([
    [
      'inverted and mixed winding',
      () => withTriangles(faces.flatMap((face) => (random() < 0.8 ? [...face].reverse() : face))),
    ],
    ['5% of the triangles missing', () => withTriangles(faces.filter(() => random() > 0.05).flat())],
    ['doubled and empty triangles', () => withTriangles([...faces, ...faces.slice(0, 300), [0, 0, 1]].flat())],
    ['a speck inside', () => withMesh(body, 'Speck', ball([0.1, 1.2, 0.03], 0.001))],
    ['a place far from the origin', () => moved(body, translation([5000, 0, -3000]))],
  ])('%s', async (_, make) => {
    const result = await bindCharacter(make(), { method });
    expect(weightFaults(result)).toEqual([]);
    expect(meanOf(distances(await clean, result))).toBeLessThan(0.1);
  });

  test('triangle soup', async () => {
    const soup = {
      ...withTriangles(range(mesh.triangles.length)).meshes[0],
      positions: Float64Array.from([...mesh.triangles].flatMap((v) => [...mesh.positions.subarray(3 * v, 3 * v + 3)])),
    };
    const [{ weights }] = (await bindCharacter({ ...body, meshes: [soup] }, { method })).meshes;
    const expected = (await clean).meshes[0].weights;
    expect(meanOf([...mesh.triangles].map((v, corner) => weightDistance(weights, corner, expected, v)))).toBeLessThan(
      0.02,
    );
  });
});

describe('fit', () => {
  test('deforms better than heat on poses that it never saw', async () => {
    const [ofFit, ofHeat] = [figuresOf(await fitHumanoid()), figuresOf(await heatHumanoid())];
    expect(ofFit('stretchRms')).toBeLessThan(0.95 * ofHeat('stretchRms'));
    expect(ofFit('collapse')).toBeLessThan(0.8 * ofHeat('collapse'));
    const slip = async (method) => figure(await bound({ method }, onlyMeshes(humanoid(), 'Body', 'Shirt')), 'slip');
    expect(await slip('fit')).toBeLessThan(await slip('heat'));
  });

  test('gives a symmetric mesh symmetric weights', async () => {
    const vertices = verticesOf(await fitHumanoid(), 'Body');
    const key = (point) => point.map((value) => Math.round(value * 1e4 + 0.3)).join();
    const byPlace = new Map(vertices.map(({ point, weights }) => [key(point), weights]));
    const gaps = vertices.flatMap(({ point: [x, y, z], weights }) =>
      Object.entries(weights).map(([bone, value]) =>
        Math.abs(
          value - byPlace.get(key([-x, y, z]))[bone.replace(/\.[LR]$/, (side) => (side === '.L' ? '.R' : '.L'))],
        ),
      ),
    );
    expect(maxOf(gaps)).toBeLessThan(1e-6);
  });

  test('keeps a belt off the legs, hair on the head, and a skirt in one piece', async () => {
    const pieces = [
      ['A', tubeShape({ from: 0.95, to: 0.99, radius: 0.19, rings: 3 })],
      ['B', tubeShape({ from: 1.45, to: 1.8, radius: 0.11, rings: 8 })],
      ['C', tubeShape({ from: 0.5, to: 0.92, radius: 0.21, rings: 12 })],
    ];
    const dressed = await bindCharacter(
      pieces.reduce((character, [name, shape]) => withMesh(character, name, shape), humanoid()),
    );
    expect(bonesOf(dressed, 'A').filter((bone) => bone.startsWith('thigh'))).toEqual([]);
    expect(bonesOf(dressed, 'B')).toEqual(['head']);
    expect(figure(dressed, 'tornEdges', { poses: ['stride'] })).toBe(0);
  });

  test('does not take a small separate hand for a rigid piece', async () => {
    const [body] = humanoid().meshes;
    const inHand = (t) =>
      [0, 1, 2].every(
        (corner) =>
          body.positions[3 * body.triangles[3 * t + corner]] > 0.745 &&
          body.positions[3 * body.triangles[3 * t + corner]] < 0.84,
      );
    const faces = range(body.triangles.length / 3)
      .filter(inHand)
      .map((t) => [...body.triangles.subarray(3 * t, 3 * t + 3)]);
    const glove = keepFaces({ points: verticesOf(humanoid(), 'Body').map(({ point }) => point), faces });
    const arm = { ...humanoid(), meshes: [{ ...body, triangles: selectTriangles(body.triangles, (t) => !inHand(t)) }] };
    const lifted = { ...glove, points: glove.points.map(([x, y, z]) => [x, y + 0.0005, z]) };
    expect(bonesOf(await bindCharacter(withMesh(arm, 'A', lifted)), 'A')).toEqual(
      expect.arrayContaining(['hand.L', 'index.01.L', 'ring.01.L']),
    );
  });

  test('gives twist bones a ramp', async () => {
    const result = await bindCharacter(
      withJoints(humanoid(), [
        ['forearm_twist.L', 'forearm.L', [0.57, 1.42, -0.006]],
        ['forearm_twist.R', 'forearm.R', [-0.57, 1.42, -0.006]],
      ]),
    );
    const [first, middle, last] = [0.48, 0.55, 0.63].map((at) =>
      meanOf(
        verticesOf(result)
          .filter(({ point }) => Math.abs(point[0] - at) < 0.02)
          .map(({ weights }) => weights['forearm_twist.L'] ?? 0),
      ),
    );
    expect([first < middle, middle < last, last > 0.5]).toEqual([true, true, true]);
  });

  test('fits to clips and to dual quaternions when asked', async () => {
    const dog = quadruped();
    const usual = await bindCharacter(dog);
    const trot = (character) => figure(character, 'stretchRms', { poses: ['clips'] });
    expect(trot(await bindCharacter(dog, { fitClips: true }))).toBeLessThan(trot(usual));
    const dual = (character) => figure(character, 'stretchRms', { skinning: 'dual-quaternion' });
    expect(dual(await bindCharacter(dog, { preserveVolume: true }))).toBeLessThan(dual(usual));
  });
});

describe('fingers', () => {
  test('grades the webs of a fused hand, and leaves the wrist alone', async () => {
    const hard = await bound({ maxInfluences: 1 }, fusedHand());
    const graded = await fingers(hard);
    expect(graded.after.tornEdges).toBeLessThan(0.55 * graded.before.tornEdges);
    expect(figure(graded, 'tornEdges', { poses: ['fist', 'flat-hand'] })).toBe(0);
    expect(graded.notes.join()).toContain('fused');
    const wrist = (character) => verticesOf(character).filter(({ point }) => near([-0.03, 0, 0], 0.025)(point));
    expect(wrist(graded)).toEqual(wrist(hard));
  });

  test('does no harm to separate fingers, and takes mixed ones apart', async () => {
    const { before, after } = await fingers(await fitHumanoid());
    expect([after.tornEdges <= before.tornEdges, after.stretch <= 1.03 * before.stretch]).toEqual([true, true]);
    const mixed = paint(await fitHumanoid(), ([x, , z]) =>
      x > 0.8 && z > 0.026 && z < 0.06 ? { 'middle.02.L': 1 } : undefined,
    );
    expect((await fingers(mixed)).after.fingerBleed).toBeLessThan(0.03);
  });
});

test('a staff goes with the hand that holds it, though most of it is nearer to other bones', async () => {
  const staff = {
    ...limb(tubeShape({ from: 0, to: 1.9, radius: 0.015, rings: 12, sides: 8, x: 0.75 })).meshes[0],
    name: 'Cylinder',
  };
  const { meshes, joints } = await bindCharacter(
    { ...humanoid(), meshes: [...humanoid().meshes, staff] },
    { meshTypes: { Cylinder: 'rigid' } },
  );
  expect([...new Set(meshes.at(-1).weights.joints)].map((joint) => joints[joint].name)).toEqual(['hand.L']);
});
