// Kinds of shape that generators often make, and that once misled the rigger.

import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { completeMarkers } from '../../anatomy/markers.ts';
import { rig } from '../../commands/rig.ts';
import { range } from '../../core/numbers.ts';
import { rotationAbout, rotationMatrix, transformPoint } from '../../core/transform.ts';
import { distance } from '../../core/vector.ts';
import { decodeCharacter } from '../../formats/decode.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { judge } from '../../metrics/judge.ts';
import { applyPose } from '../../metrics/posed.ts';
import { measureStretch } from '../../metrics/stretch.ts';
import { weldMeshes } from '../../rig/surface.ts';
import { weightOfSet } from '../../rig/weights.ts';
import { assemble } from '../../samples/assemble.ts';
import { meltCapsules } from '../../samples/blobs.ts';
import { guessBody } from '../../solver/autorig/guess.ts';
import { RigTarget } from '../../solver/autorig/rig-target.ts';
import { person } from '../support/figures.ts';
import { validatorErrors } from '../support/files.ts';
import { rigOf } from '../support/rigs.ts';
import { moved } from '../support/shapes.ts';

const guess = (mesh) => guessBody(new RigTarget(new Analysis(mesh)), 'auto');
const melted = (capsules) =>
  assemble('figure', [], [{ name: 'Body', shape: meltCapsules(capsules, 0.025, 0.022), colour: [0.6, 0.6, 0.6] }]);
/** Capsules through points, each given as x, y, z and a radius. */
const tube = (...points) =>
  points.slice(1).map((to, i) => [points[i].slice(0, 3), to.slice(0, 3), points[i][3], to[3]]);
const mirrored = ([x, y, z]) => [-x, y, z];
const bothSides = (capsules) =>
  capsules.flatMap((each) => [each, [mirrored(each[0]), mirrored(each[1]), ...each.slice(2)]]);
/** A level plate of rods, from `-half` to `half` each way. */
const plate = (y, half, radius) =>
  range(41).map((i) => [[half * (i / 20 - 1), y, -half], [half * (i / 20 - 1), y, half], radius, radius]);
const worstError = (markers, joints) =>
  Math.max(
    ...['left', 'right']
      .flatMap((side) =>
        ['shoulder', 'elbow', 'wrist', 'hip', 'knee', 'ankle'].map((name) => completeMarkers(markers)[side][name]),
      )
      .map((joint, i) => distance(joint, joints[i])),
  );
const roundTrip = async (character) => decodeCharacter('figure.glb', await writeGlb(character), () => Promise.reject());

describe('a figure on a base', () => {
  const { mesh, joints } = person({ more: () => plate(-0.015, 0.35, 0.04) });

  test('gets the joints that it would get without, whichever way it stands', () => {
    const turn = rotationMatrix(rotationAbout([0, 1, 1], 180));
    const turned = joints.map((joint) => transformPoint(turn, joint));
    expect(worstError(guess(moved(mesh, turn)).markers, turned)).toBeLessThan(0.05);
  });

  test('is taken off it by `separate`, and both are closed', async () => {
    const options = { separate: true, upright: true, method: 'heat', threads: 1 } as const;
    const rigged = await rig(await roundTrip(mesh), options);
    expect(rigged.notes).toContain('Took it off its base, which is left unbound as "Base".');
    expect(await validatorErrors(await writeGlb(rigged))).toEqual([]);
    const { meshes } = await roundTrip(rigged);
    expect(meshes.map(({ name, weights }) => [name, weights !== undefined])).toEqual([
      ['Body', true],
      ['Base', false],
    ]);
    for (const each of meshes) expect(new Set(weldMeshes([each]).topology.edgeUses)).toEqual(new Set([2]));
    const [figure, base] = meshes.map(({ positions }) => boundsOf(positions));
    expect([figure.low[1], base.high[1], base.high[0]]).toEqual([0, 0, 0.4].map((x) => expect.closeTo(x, 1)));
  });

  test('keeps it, and is told so, without `separate`', async () => {
    const { meshes, notes } = await rig(mesh, { bind: false });
    expect([meshes.length, meshes[0].triangles]).toEqual([1, mesh.meshes[0].triangles]);
    expect(notes.join()).toContain('stands on a base');
  });

  test('is not one with a flat hat, upside down', () => {
    expect(new RigTarget(new Analysis(person({ more: () => plate(1.8, 0.25, 0.02) }).mesh)).base).toBeUndefined();
  });
});

test('a solid robe to the calves does not tear between the legs', async () => {
  const rods = [0, 0.3, 0.6, 0.85, 1].flatMap((out) =>
    range(Math.ceil(1 + 36 * out)).map((i, _, all) => {
      const [x, z] = [Math.cos, Math.sin].map((wave) => out * wave((2 * Math.PI * i) / all.length));
      return [[0.1 * x, 1, 0.06 * z], [0.24 * x, 0.26, 0.19 * z], 0.035, 0.035];
    }),
  );
  const { analysis, measuredSets, findings } = judge(
    await rig(person({ more: () => rods }).mesh, { separate: true, threads: 1 }),
  );
  const poses = measuredSets.flatMap((set) => set.poses);
  expect(poses.map(({ name }) => name)).toContain('side-split');
  expect(poses.flatMap((pose) => [...measureStretch(applyPose(analysis, pose)).torn])).toEqual([]);
  expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
});

const HANGING = [
  [0.3, -1, 0],
  [0.15, -1, 0.2],
  [0.1, -1, 0.2],
];

test.each([
  [
    'an ape, whose arms are no legs',
    {
      arm: { lengths: [0.42, 0.4, 0.2], radii: [0.1, 0.08, 0.055, 0.07, 0.035] },
      arms: [
        [
          [0.4, -1, 0.1],
          [0.1, -1, 0.2],
          [0, -1, 0.1],
        ],
      ],
      leg: { lengths: [0.28, 0.26, 0.18], radii: [0.11, 0.08, 0.055, 0.045] },
      hips: 0.12,
      more: () => tube([0, 1.05, 0, 0.17], [0, 1.28, 0, 0.2]),
    },
  ],
  [
    'a hiker, whose pack is thicker than the trunk',
    { arms: [HANGING], more: () => bothSides(tube([0.07, 1.1, -0.2, 0.13], [0.07, 1.5, -0.2, 0.13])) },
  ],
  ['a hand half as long as its arm', { arm: { lengths: [0.26, 0.23, 0.44], radii: [0.05, 0.042, 0.035, 0.07, 0.03] } }],
])('each limb joint is within 6 cm on %s', (_, build) => {
  const { mesh, joints } = person(build);
  expect(worstError(guess(mesh).markers, joints)).toBeLessThan(0.06);
});

test('a figure whose robe hides both its arms and its legs is a humanoid by its neck', () => {
  const robe = bothSides(tube([0.1, 1.38, 0, 0.1], [0.12, 0.9, 0, 0.13], [0.08, 0.2, 0, 0.2]));
  const { markers, doubts } = guess(
    melted([...robe, ...tube([0, 1.4, 0, 0.06], [0, 1.55, 0, 0.05], [0, 1.68, 0, 0.11])]),
  );
  expect(markers).toMatchObject({
    up: [0, 1, 0],
    forward: [0, 0, 1],
    neck: [0, expect.closeTo(1.5, 0.7), expect.any(Number)],
  });
  expect(doubts.join()).toContain('legs cannot be told apart');
});

test('plaits that are one shell with the head get chains, and no weight from the arms beside them', async () => {
  const plait = tube(
    [0.14, 1.82, -0.04, 0.04],
    [0.3, 1.7, -0.1, 0.06],
    [0.34, 1.2, -0.16, 0.05],
    [0.3, 0.85, -0.18, 0.02],
  );
  const {
    joints,
    meshes: [{ positions, weights }],
  } = await rig(person({ head: 0.16, more: () => bothSides(plait) }).mesh, { method: 'heat', threads: 1 });
  const behind = range(positions.length / 3).filter((v) => positions[3 * v + 2] < -0.12 && positions[3 * v + 1] < 1.4);
  const isHair = joints.map(({ name }) => name.includes('Hair'));
  expect(behind.length).toBeGreaterThan(100);
  expect(Math.min(...behind.map((v) => weightOfSet(weights, v, isHair)))).toBeGreaterThan(0.95);
});

test('a staff in a hand gets no finger bones', async () => {
  const { mesh } = person({
    more: ([[x, y, z]]) => tube([x + 0.06, y - 0.06, z - 0.7, 0.02], [x + 0.06, y - 0.06, z + 0.7, 0.02]),
  });
  expect((await rig(mesh, { bind: false })).joints.filter(({ name }) => /Hand./.test(name))).toEqual([]);
});

test('the brim of a pointed hat is not taken for the shoulders of a figure with no arms to see', () => {
  const { markers } = guess(
    melted([
      ...bothSides([
        [[0.1, 0.3, 0], [0.11, 0.06, 0], 0.07, 0.06],
        [[0.11, 0.05, 0], [0.11, 0.05, 0.1], 0.05, 0.05],
        [[0.06, 0.38, 0], [0.08, 0.58, 0], 0.13, 0.13],
      ]),
      [[0, 0.6, 0], [0, 0.8, 0], 0.11, 0.11],
      [[0, 0.94, 0], [0, 1.05, 0], 0.23, 0.24],
      [[0, 1.1, 0], [0, 1.55, 0], 0.22, 0.04],
      ...range(60).map((i) => [[0, 1.14, 0], [0.48 * Math.cos(i / 9.5), 1.06, 0.48 * Math.sin(i / 9.5)], 0.1, 0.02]),
    ]),
  );
  expect(Math.abs(markers.left.shoulder[1] - 0.62)).toBeLessThan(0.08);
});

describe('an animal', () => {
  const legAt = (z) => tube([0.12, 0.6, z, 0.06], [0.13, 0.04, z, 0.04], [0.13, 0.035, z + 0.08, 0.035]);
  const ANIMALS = {
    'a dog whose bushy tail is higher than its head': [
      ...tube([0, 1.05, -0.65, 0.1], [0, 0.68, -0.4, 0.06]),
      ...tube([0, 0.62, -0.3, 0.15], [0, 0.62, 0.3, 0.15]),
      ...tube([0, 0.65, 0.35, 0.08], [0, 0.7, 0.6, 0.09], [0, 0.62, 0.8, 0.04]),
      ...bothSides([...legAt(0.3), ...legAt(-0.3)]),
    ],
    'a pig with no tail and no toes': [
      ...tube([0, 0.36, -0.2, 0.25], [0, 0.36, 0.15, 0.25], [0, 0.42, 0.4, 0.19], [0, 0.37, 0.6, 0.07]),
      ...bothSides([0.2, -0.25].flatMap((z) => tube([0.14, 0.2, z, 0.08], [0.14, 0.05, z, 0.055]))),
    ],
    'a cat that sits': [
      ...tube(
        [0, 0.2, -0.15, 0.2],
        [0, 0.5, 0.08, 0.14],
        [0, 0.66, 0.14, 0.09],
        [0, 0.78, 0.18, 0.14],
        [0, 0.75, 0.31, 0.05],
      ),
      ...tube([0, 0.08, -0.32, 0.04], [0.1, 0.15, -0.72, 0.03]),
      ...bothSides([
        ...tube([0.08, 0.48, 0.14, 0.055], [0.07, 0.04, 0.2, 0.038], [0.07, 0.035, 0.27, 0.036]),
        ...tube([0.18, 0.2, 0, 0.08], [0.15, 0.17, -0.15, 0.12], [0.18, 0.04, -0.15, 0.04], [0.18, 0.04, 0.1, 0.04]),
      ]),
    ],
  };

  test.each(Object.keys(ANIMALS))('is a quadruped that faces forward: %s', async (kind) => {
    const rigged = await rig(melted(ANIMALS[kind]), { bind: false });
    expect([rigged.body, rigOf(rigged).plan, rigged.markers.forward[2]]).toEqual([
      'quadruped',
      'quadruped',
      expect.closeTo(1),
    ]);
  });

  test('with eight arms under a head is no humanoid', () => {
    const arms = range(8).flatMap((i) =>
      tube(
        ...[
          [0.1, 0.22, 0.06],
          [0.3, 0.07, 0.045],
          [0.7, 0.15, 0.02],
        ].map(([out, y, radius]) => [out * Math.cos(0.785 * i + 0.39), y, out * Math.sin(0.785 * i + 0.39), radius]),
      ),
    );
    expect(guess(melted([...tube([0, 0.3, 0, 0.15], [0, 0.6, 0, 0.21]), ...arms])).markers.body).toBe('generic');
  });

  test('with a deep body has its head at the nose, and not in the fin on its back', () => {
    const fin = range(10).flatMap((i) =>
      tube([0, 0.52, 0.15 - 0.025 * i, 0.016], [0, 0.76 - 0.015 * i, -0.02 * i, 0.016]),
    );
    const body = [-0.1, 0, 0.1].flatMap((y) =>
      tube([0, 0.4 + y / 2, 0.3, 0.07], [0, 0.4 + y, 0.1, 0.11], [0, 0.4, -0.5, 0.03]),
    );
    const { body: plan, chains } = guess(melted([...body, ...fin])).markers;
    expect(plan).toBe('serpent');
    expect(distance(chains.head[1], [0, 0.4, 0.37])).toBeLessThan(0.12);
  });
});
