import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { fingersOutside, jointErrors, withoutSkeleton } from '../../bench/skeleton.ts';
import {
  axisOf,
  determinant,
  multiply,
  rotationAbout,
  rotationMatrix,
  scaling,
  transformDirection,
  transformPoint,
  translation,
} from '../../core/transform.ts';
import { add, direction, distance, dot, pointAt } from '../../core/vector.ts';
import { planPoses } from '../../poses/plan.ts';
import { Skinner } from '../../rig/skinning.ts';
import { weldMeshes } from '../../rig/surface.ts';
import { guessMarkers } from '../../solver/autorig/guess.ts';
import { NAME_STYLES } from '../../solver/autorig/naming.ts';
import { RigTarget } from '../../solver/autorig/rig-target.ts';
import { buildSkeleton } from '../../solver/autorig/skeleton.ts';
import { rigOf } from '../support/rigs.ts';
import { fusedHand, heatHumanoid, humanoid, limb, moved, quadruped, tubeShape } from '../support/shapes.ts';

const bare = withoutSkeleton(humanoid());
const target = new RigTarget(new Analysis(bare));
const { markers } = guessMarkers(bare, target);
const build = (given, options) => buildSkeleton(bare, given, options, target);
const built = build(markers);
const headOf = (character, name) =>
  pointAt(character.joints.find((joint) => joint.name === `mixamorig:${name}`).bind, 4);

describe('guessing', () => {
  test('finds the joints that the sample was modelled round, and all its fingers', () => {
    expect(Math.max(...jointErrors(humanoid(), built))).toBeLessThan(0.03);
    expect(rigOf(built).hands.map(({ digits }) => digits.length)).toEqual([5, 5]);
    expect(fingersOutside(built)).toEqual([]);
  });

  test('does not care which axis is up, where it faces and stands, or how large it is', () =>
    fc.assert(
      fc.property(
        fc.constantFrom([1, 0, 0], [0, 0, 1]),
        fc.nat(3),
        fc.oneof(
          fc.nat(3).map((quarters) => 90 * quarters),
          fc.nat(359),
        ),
        fc.constantFrom(0.01, 1, 100),
        (axis, quarters, yaw, size) => {
          const matrix = multiply(
            scaling([size, size, size]),
            translation([3, -1, 2]),
            rotationMatrix(rotationAbout(axis, 90 * quarters)),
            rotationMatrix(rotationAbout([0, 1, 0], yaw)),
          );
          const guessed = guessMarkers(moved(bare, matrix)).markers;
          expect(dot(guessed.forward, transformDirection(matrix, [0, 0, 1])) / size).toBeGreaterThan(0.999);
          for (const name of ['shoulder', 'wrist', 'ankle', 'index'])
            expect(distance(guessed.left[name], transformPoint(matrix, markers.left[name])) / size, name).toBeLessThan(
              0.025,
            );
        },
      ),
      { seed: 9, numRuns: 3, endOnFailure: true },
    ));

  test.each([30, 65])('finds an arm that hangs at %i degrees from the body', async (raise) => {
    const { character, rig } = new Analysis(await heatHumanoid());
    const [{ matrices }] = planPoses(character, rig, {
      poses: ['a'],
      ownPoses: [{ name: 'a', both: { arm: { raise } } }],
    }).sets[0].poses();
    const meshes = character.meshes.map((mesh) => ({
      ...mesh,
      positions: Float64Array.from(new Skinner(mesh.positions, mesh.weights, matrices.length).pose(matrices)),
    }));
    const posed = {
      ...character,
      meshes,
      joints: character.joints.map((joint, index) => ({ ...joint, bind: multiply(matrices[index], joint.bind) })),
    };
    const rigged = buildSkeleton(withoutSkeleton(posed), guessMarkers(withoutSkeleton(posed)).markers);
    expect(Math.max(...jointErrors(posed, rigged))).toBeLessThan(0.04);
    expect(rigOf(rigged).hands.map(({ digits }) => digits.length)).toEqual([5, 5]);
  });

  test('gives fingers that are swollen into one slab a lane each', () => {
    const { normals, weldedOf } = weldMeshes(bare.meshes);
    const [body, ...others] = bare.meshes;
    const positions = body.positions.map(
      (value, i) =>
        value +
        (Math.abs(body.positions[i - (i % 3)]) > 0.79 ? 0.008 * normals[3 * weldedOf[Math.floor(i / 3)] + (i % 3)] : 0),
    );
    const swollen = { ...bare, meshes: [{ ...body, positions }, ...others] };
    const rigged = buildSkeleton(swollen, guessMarkers(swollen).markers);
    const lanes = ['Index', 'Middle', 'Ring', 'Pinky'].map((name) => headOf(rigged, `LeftHand${name}2`)[2]);
    expect(lanes).toEqual([0.039, 0.013, -0.013, -0.039].map((z) => expect.closeTo(z, 1.8)));
    expect(fingersOutside(rigged)).toEqual([]);
  });

  test.each([
    ['a tunic', 0.5, 1, []],
    ['a long skirt', 0.02, 1, []],
    ['a hooded robe', 0.02, 1.7, [expect.stringContaining('legs cannot be told apart')]],
  ])('finds the legs under %s', (_, from, to, doubts) => {
    const { points, faces } = tubeShape({ from, to, radius: 0.2 });
    const cloth = limb({ points: points.map(([x, y, z]) => (y > 1.05 ? [0.3 * x, y, 0.3 * z] : [x, y, z])), faces })
      .meshes[0];
    const dressed = { ...bare, meshes: [...bare.meshes, cloth] };
    const guess = guessMarkers(dressed);
    expect(guess.doubts.slice(0, 1)).toEqual(doubts);
    expect(Math.max(...jointErrors(humanoid(), buildSkeleton(dressed, guess.markers)))).toBeLessThan(0.04);
  });

  test.each([
    ['a quadruped', quadruped],
    ['a hand', fusedHand],
    ['a tube', limb],
  ])('refuses %s, and points to bind --skeleton', (_, sample) => {
    expect(() => guessMarkers(withoutSkeleton(sample()))).toThrow(/not look like a humanoid.*bind --skeleton/);
  });
});

describe('the skeleton', () => {
  const {
    chin,
    neck,
    spineRoot,
    left: { shoulder, wrist, ankle },
  } = markers;
  const few = { chin, neck, spineRoot, left: { shoulder, wrist, ankle } };

  test('comes whole from the six markers that are needed, even if they are on the skin', () => {
    const onSkin = {
      ...few,
      neck: add(neck, [0, 0, 0.06]),
      left: { shoulder, wrist: add(wrist, [0, 0, 0.03]), ankle: add(ankle, [0, 0, -0.04]) },
    };
    const rigged = build(onSkin);
    expect(rigged.joints.map(({ name }) => name)).toEqual(built.joints.map(({ name }) => name));
    expect(Math.max(...jointErrors(humanoid(), rigged))).toBeLessThan(0.035);
    expect(Math.abs(headOf(rigged, 'LeftHand')[2])).toBeLessThan(0.01);
  });

  test('mirrors a marker unless both sides are given', () => {
    const [x, y, z] = headOf(built, 'LeftForeArm');
    expect(distance(headOf(built, 'RightForeArm'), [-x, y, z])).toBeLessThan(1e-9);
    const own = [-wrist[0] + 0.05, wrist[1], wrist[2]];
    expect(distance(headOf(build({ ...few, right: { wrist: own } }), 'RightHand'), own)).toBeLessThan(1e-9);
  });

  test('keeps each knee in its own leg where the legs touch', () => {
    const meshes = bare.meshes.map((mesh) => ({
      ...mesh,
      positions: mesh.positions.map((value, i) =>
        i % 3 === 0 && mesh.positions[i + 1] < 0.7 ? value - 0.05 * Math.sign(value) : value,
      ),
    }));
    const rigged = buildSkeleton(
      { ...bare, meshes },
      { ...few, left: { shoulder, wrist, ankle: add(ankle, [-0.05, 0, 0]) } },
    );
    expect(headOf(rigged, 'LeftLeg')[0]).toBeCloseTo(0.052, 1.7);
  });

  test('is read back upright and facing forward though its sides differ', () => {
    const right = { hip: [-0.08, 0.8, 0], knee: [-0.08, 0.42, 0], shoulder: [-0.17, 1.45, 0] };
    const { frame } = rigOf(build({ ...markers, right }));
    expect(Math.min(frame.up[1], frame.forward[2], frame.left[0])).toBeGreaterThan(0.99);
  });

  test('has elbows that point back and knees that point forward, and in the rigify style Y along each bone, which bends about X', () => {
    const offLine = (...names) =>
      names.map((name) => headOf(built, name)[2]).reduce((total, z, i) => total + (i === 1 ? z : -z / 2), 0);
    expect(offLine('LeftArm', 'LeftForeArm', 'LeftHand')).toBeLessThan(-0.004);
    expect(offLine('LeftUpLeg', 'LeftLeg', 'LeftFoot')).toBeGreaterThan(0.004);
    for (const bone of rigOf(built).bones.filter(({ next }) => next >= 0)) {
      expect(dot(axisOf(built.joints[bone.index].bind, 1), direction(bone.head, bone.tail))).toBeCloseTo(1, 6);
      expect(determinant(built.joints[bone.index].bind)).toBeCloseTo(1, 6);
    }
    const rigify = build(markers, { names: 'rigify' });
    const bendOf = (name) =>
      axisOf(rigify.joints[built.joints.findIndex((joint) => joint.name === `mixamorig:${name}`)].bind, 2);
    for (const side of ['Left', 'Right'])
      expect(
        [bendOf(`${side}ForeArm`)[2], -bendOf(`${side}Leg`)[2], -bendOf(`${side}HandIndex2`)[1]].every(
          (share) => share > 0.9,
        ),
      ).toBe(true);
  });

  test.each(NAME_STYLES)('is read back as a whole humanoid with its twist bones in the %s style', (names) => {
    const { bones, humanoids, hands } = rigOf(build(markers, { names, twist: true }));
    const count = (role) => bones.filter((bone) => bone.role === role && bone.deforms).length;
    expect([
      humanoids.length,
      hands.length,
      count('twist'),
      count('clavicle'),
      count('toe'),
      count('head'),
      count('thumb'),
    ]).toEqual([1, 2, 8, 2, 2, 1, 6]);
    expect(bones.map(({ name }) => name)).toContain(
      { mixamo: 'mixamorig:RightHandPinky3', unreal: 'pinky_03_r', rigify: 'DEF-f_pinky.03.R' }[names],
    );
  });

  test.each([
    [{ ...few, left: { shoulder, wrist } }, '"ankle" is missing'],
    [{ ...few, left: { ...few.left, knee: ankle, ankle: markers.left.knee } }, 'knee must be between'],
    [{ ...few, left: { ...few.left, elbow: [0.45, 1.42, 0.3] } }, '"left.elbow" is far from the mesh'],
    [{ ...few, left: undefined, right: few.left }, 'may be swapped'],
    [{ ...few, up: [0, 1, 0], neck: spineRoot, spineRoot: neck }, 'neck must be above'],
    [{ ...few, up: [0, 1, 0], forward: [0, 1, 0] }, 'two different directions'],
    [{ ...few, left: { ...few.left, wrist: [69, 142, 0] } }, '"left.wrist" is far from the mesh'],
  ])('refuses markers that make no body: %#', (given, message) => {
    expect(() => build(given)).toThrow(message);
  });
});
