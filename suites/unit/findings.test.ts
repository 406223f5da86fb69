import { expect, test } from 'vitest';

import { inspect } from '../../commands/inspect.ts';
import { fix } from '../../commands/solve.ts';
import { clamp, sum } from '../../core/numbers.ts';
import { multiply, rotationAbout, rotationMatrix, scaling, translation } from '../../core/transform.ts';
import { judge } from '../../metrics/judge.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { withMesh, withoutSkeleton } from '../support/rigs.ts';
import {
  fitHumanoid,
  forearmOnThigh,
  fusedHand,
  humanoid,
  LIMB_BONES,
  limb,
  moved,
  once,
  paint,
  paintPatch,
  tubeShape,
  verticesOf,
} from '../support/shapes.ts';

const POSES = {
  poses: ['overhead', 'arms-across', 'elbow-curl', 'forearm-twist', 'squat', 'head-turn', 'point-middle'],
};
const codes = (character, options = {}) => judge(character, { ...POSES, ...options }).findings.map(({ code }) => code);
const errors = (findings) =>
  findings.filter(({ severity, accepted }) => severity === 'error' && !accepted).map(({ code }) => code);
const shifted = (character, name, by) => ({
  ...character,
  joints: character.joints.map((joint) =>
    joint.name === name ? { ...joint, bind: multiply(translation(by), joint.bind) } : joint,
  ),
});
const blend = (from, to, share) => ({ [from]: 1 - clamp(share, 0, 1), [to]: clamp(share, 0, 1) });
const onMesh = (name, weigh) => (character) =>
  paint(character, (point, mesh) => (mesh === name ? weigh(point) : undefined));

test('the default bind of the sample has no error', async () => {
  expect(errors(judge(await fitHumanoid()).findings)).toEqual([]);
});

const reported = (character) => judge(character, POSES).verdicts.map((verdict) => verdict.code);
const reportedWhenSound = once(async () => reported(await fitHumanoid()));

test.each([
  ['neck-drag', (body) => paintPatch(body, [0.05, 1.56, 0], 0.04, { 'upper_arm.L': 1 })],
  ['collar-drag', (body) => paintPatch(body, [0, 1.38, 0.11], 0.09, { head: 1 })],
  [
    'too-many-influences',
    (body) =>
      paintPatch(body, [0, 1.08, 0.1], 0.03, { hips: 0.3, spine: 0.5, chest: 0.1, 'thigh.L': 0.05, 'thigh.R': 0.05 }),
  ],
  ['asymmetry', onMesh('Body', ([x, y]) => (x > 0 && y < 0.7 && y > 0.5 ? { 'shin.L': 1 } : undefined))],
  [
    'broken-chain',
    onMesh('Body', ([x]) => (x > 0.3 && x < 0.74 ? blend('upper_arm.L', 'hand.L', (x - 0.45) / 0.25) : undefined)),
  ],
  ['rigid-bend', onMesh('Plate', ([x]) => blend('chest', 'upper_arm.L', (x - 0.17) / 0.12))],
  ['shell-gap', onMesh('Shirt', () => ({ chest: 1 }))],
  ['poke-through', onMesh('Shirt', () => ({ chest: 1 }))],
  ['volume-loss', onMesh('Body', ([x]) => (x > 0.3 && x < 0.6 ? blend('upper_arm.L', 'forearm.L', 0.5) : undefined))],
  [
    'armpit-collapse',
    (body) =>
      paint(body, ([x, y]) => (x > 0.08 && x < 0.34 && y > 1.25 ? blend('chest', 'upper_arm.L', 0.5) : undefined)),
  ],
  [
    'tear',
    onMesh('Body', ([x, y]) =>
      Math.abs(x) < 0.3 && y < 0.75 && y > 0.2
        ? { [`${y > 0.5 ? 'thigh' : 'foot'}.${x > 0 ? 'L' : 'R'}`]: 1 }
        : undefined,
    ),
  ],
  ['joint-misplaced', (body) => shifted(body, 'forearm.L', [0, 0.05, 0])],
])('%s is found where it is made, and not before', async (code, spoil) => {
  expect(await reportedWhenSound()).not.toContain(code);
  expect(reported(spoil(await fitHumanoid()))).toContain(code);
});

test('a plain limb shows twist collapse, a crease and self-intersection', () => {
  const ramp = (width) =>
    paint(limb(tubeShape({ rings: 201 })), ([, y]) => blend('lower', 'upper', (y - 1) / width + 0.5));
  const options = { ...LIMB_BONES, poses: ['joints'], ranges: { otherBend: 130, otherTwist: 150 } };
  expect(codes(ramp(1), options)).toContain('twist-collapse');
  expect(
    codes(ramp(0.01), { ...options, limits: { crease: { warning: 1 }, 'self-intersection': { warning: 0.04 } } }),
  ).toEqual(expect.arrayContaining(['crease', 'self-intersection']));
});

test('fused fingers and missing loops are said to be beyond weights', async () => {
  const { findings } = judge(await bindCharacter(fusedHand(), { method: 'heat' }), { poses: ['fist'] });
  expect(findings.find(({ code }) => code === 'fused-digits').remedy).toMatch(/^Weights cannot/);
  const stick = (x) => tubeShape({ from: 0.1, to: 0.9, radius: 0.06, rings: 2, x });
  const coarse = withMesh(
    withMesh({ ...humanoid(), meshes: humanoid().meshes.slice(1) }, 'Left', stick(0.1)),
    'Right',
    stick(-0.1),
  );
  expect(codes(await bindCharacter(coarse, { method: 'envelope' }))).toContain('too-few-loops');
});

test('one cause is one finding, which says where, why and what to run', async () => {
  const found = judge({ ...forearmOnThigh(await fitHumanoid()), name: 'my hero.glb' }).findings.filter(
    ({ severity }) => severity === 'error',
  );
  expect(found).toMatchObject([
    {
      code: 'stray-influence',
      mesh: 'Body',
      bones: ['thigh.L', 'forearm.L'],
      symptoms: expect.arrayContaining(['tear']),
      remedy: "skinproof fix 'my hero.glb' -o 'my hero.glb'",
    },
  ]);
  expect(found[0].place.centre[0]).toBeCloseTo(0.56, 1);
});

test('limits, overrides, budgets and accepted findings change the verdict', async () => {
  const faulty = forearmOnThigh(await fitHumanoid());
  const loose = { 'stray-influence': 1, tear: 1 };
  const failing = (options) => errors(judge(faulty, { ...POSES, ...options }).findings);
  expect(failing({ limits: loose })).toEqual([]);
  expect(failing({ overrides: [{ bone: 'thigh.*', limits: loose }] })).toEqual([]);
  expect(failing({ overrides: [{ bone: 'head', limits: loose }] })).toEqual(['stray-influence']);
  expect(
    failing({ limits: { tear: 1 }, accepted: [{ code: 'stray-influence', bone: 'thigh.L', reason: 'a tether' }] }),
  ).toEqual([]);
  expect(new Set(failing({ limits: loose, budgets: { influences: 2, bonesPerMesh: 20 } }))).toEqual(
    new Set(['too-many-influences', 'over-budget']),
  );
});

test('fix mends a warning only when asked', async () => {
  const bent = onMesh('Plate', ([x]) => blend('shoulder.L', 'upper_arm.L', (x - 0.1) / 0.12))(await fitHumanoid());
  expect((await fix(bent, POSES)).changes).toEqual([]);
  const fixed = await fix(bent, { poses: ['overhead'], warnings: true });
  expect(sum(verticesOf(fixed, 'Plate').map(({ weights }) => Object.keys(weights).length - 1))).toBe(0);
});

const issues = async (character) => (await inspect(character)).issues.map((issue) => issue.code);
const issuesOfSample = once(() => issues(humanoid()));

test.each([
  ['unlikely-scale', () => moved(humanoid(), scaling([100, 100, 100]))],
  ['unapplied-scale', () => moved(humanoid(), scaling([1.5, 1.5, 1.5]))],
  ['uneven-scale', () => moved(humanoid(), scaling([1, 1.2, 1]))],
  ['facing', () => moved(humanoid(), rotationMatrix(rotationAbout([0, 1, 0], 180)))],
  ['unpaired-sides', () => shifted(humanoid(), 'shin.R', [0, 0.05, 0])],
  ['rest-pose', () => shifted(humanoid(), 'shin.R', [0, 0.05, 0])],
  ['joint-misplaced', () => shifted(humanoid(), 'shin.R', [0, 0, 0.1])],
  [
    'non-manifold',
    () =>
      withMesh(humanoid(), 'Fin', {
        points: [
          [0, 1, 0.2],
          [0, 1.1, 0.2],
          [0.1, 1, 0.2],
          [-0.1, 1, 0.2],
          [0, 1, 0.3],
        ],
        faces: [
          [0, 1, 2],
          [0, 1, 3],
          [0, 1, 4],
        ],
      }),
  ],
  ['no-skeleton', () => withoutSkeleton(humanoid())],
])('inspect reports %s', async (code, make) => {
  expect(await issuesOfSample()).toEqual(['bone-axes', 'open-borders', 'inner-faces', 'overlapping-shells']);
  expect(await issues(make())).toContain(code);
});
