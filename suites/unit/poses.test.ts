import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import {
  decompose,
  degreesOf,
  multiply,
  rotationAbout,
  rotationMatrix,
  scaling,
  transformDirection,
  transformPoint,
} from '../../core/transform.ts';
import { degreesBetween, direction, distance } from '../../core/vector.ts';
import { borrowClips, poseAt } from '../../poses/clips.ts';
import { planPoses } from '../../poses/plan.ts';
import { rigOf } from '../support/rigs.ts';
import { fusedHand, heatHumanoid, humanoid, moved, quadruped, renamed } from '../support/shapes.ts';

const poseOf = (character, name, options = {}) =>
  planPoses(character, rigOf(character), { ...options, poses: [name] }).sets[0].poses()[0];

function course(character, pose, name) {
  const { head, tail, index } = rigOf(character).bones[boneNamed(humanoid().joints, name)];
  return transformDirection(pose.matrices[index], direction(head, tail));
}

const DOWN = [0, -1, 0];

describe('angles count from anatomical neutral', () => {
  test.each([
    ['overhead', 'upper_arm.L', DOWN, 160],
    ['arms-forward', 'upper_arm.R', [0, 0, 1], 0],
    ['arms-back', 'upper_arm.L', DOWN, 45],
    ['arms-across', 'upper_arm.L', [-1, 0, 0], 50],
    ['elbow-curl', 'forearm.R', 'upper_arm.R', 140],
    ['squat', 'thigh.L', DOWN, 110],
    ['squat', 'shin.L', 'thigh.L', 130],
    ['stride', 'thigh.L', [0, 0, 1], 30],
    ['stride', 'thigh.R', [0, 0, -1], 60],
    ['kick', 'shin.R', 'thigh.R', 0],
    ['fist', 'middle.02.L', 'middle.01.L', 95],
    ['point', 'index.02.R', 'index.01.R', 0],
  ])('%s: %s against %s is %d°', (name, bone, other, degrees) => {
    const pose = poseOf(humanoid(), name);
    expect(
      Math.abs(
        degreesBetween(
          course(humanoid(), pose, bone),
          typeof other === 'string' ? course(humanoid(), pose, other) : other,
        ) - degrees,
      ),
    ).toBeLessThan(1);
  });

  test('elbows fold forward, knees backward and fingers toward the palm', () => {
    expect(course(humanoid(), poseOf(humanoid(), 'elbow-curl'), 'forearm.L')[2]).toBeGreaterThan(0.5);
    expect(course(humanoid(), poseOf(humanoid(), 'squat'), 'shin.R')[1]).toBeLessThan(-0.9);
    expect(course(humanoid(), poseOf(humanoid(), 'fist'), 'index.01.R')[1]).toBeLessThan(-0.9);
  });

  test('a range in the config caps a pose', () => {
    const pose = poseOf(humanoid(), 'elbow-curl', { ranges: { elbow: 90 } });
    expect(degreesBetween(course(humanoid(), pose, 'forearm.L'), course(humanoid(), pose, 'upper_arm.L'))).toBeCloseTo(
      90,
      0,
    );
  });
});

test('an A-pose rig with other bone rolls takes the same poses', async () => {
  const bound = await heatHumanoid();
  const lowered = poseOf(bound, 'a', { ownPoses: [{ name: 'a', both: { arm: { raise: 45 } } }] });
  const analysis = new Analysis(bound);
  const points = analysis.pose(lowered);
  const { weldedOf, meshStart, bounds } = analysis.surface;
  const aPose = {
    ...bound,
    joints: bound.joints.map((joint, j) => ({
      ...joint,
      bind: multiply(lowered.matrices[j], joint.bind, rotationMatrix(rotationAbout([1, 2, j], 37 * j))),
    })),
    meshes: bound.meshes.map((mesh, m) => ({
      ...mesh,
      positions: mesh.positions.map(
        (_, i) => points[3 * weldedOf[meshStart[m] + Math.floor(i / 3)] + (i % 3)] + bounds.centre[i % 3],
      ),
    })),
  };
  for (const name of ['overhead', 'arms-across', 'run']) {
    expect(
      degreesBetween(course(aPose, poseOf(aPose, name), 'forearm.L'), course(bound, poseOf(bound, name), 'forearm.L')),
    ).toBeLessThan(3);
  }
});

test.each([
  ['turned', rotationMatrix(rotationAbout([0, 1, 0], 100))],
  ['Z up', rotationMatrix(rotationAbout([1, 0, 0], 90))],
  ['mirrored', scaling([-1, 1, 1])],
])('a %s rig takes the same poses', (_, matrix) => {
  const other = moved(humanoid(), matrix);
  for (const name of ['run', 'fist', 'reach-twist', 'forearm-twist']) {
    const [own, theirs] = [poseOf(humanoid(), name), poseOf(other, name)];
    for (const { index, head } of rigOf(humanoid()).bones) {
      expect(
        distance(
          transformPoint(multiply(matrix, own.matrices[index]), head),
          transformPoint(multiply(theirs.matrices[index], matrix), head),
        ),
      ).toBeLessThan(1e-6);
    }
  }
});

describe('the plan', () => {
  const plan = (character, options?) => planPoses(character, rigOf(character), options);

  test('of a hand has the hand poses, and skips the rest with a reason', () => {
    expect(plan(fusedHand()).sets.map(({ name }) => name)).toEqual([
      'rest',
      'fist',
      'grip',
      'flat-hand',
      'point',
      'point-middle',
      'point-little',
    ]);
    expect(plan(fusedHand()).skipped).toContainEqual({ name: 'squat', reason: 'the rig is no humanoid' });
  });

  test('of a quadruped plays its clips, and bends each joint on request', () => {
    expect(plan(quadruped()).sets.map(({ name }) => name)).toContain('clip:trot');
    expect(
      plan(quadruped(), { poses: ['joints', 'clips'] })
        .sets.flatMap((set) => set.poses())
        .map(({ name }) => name),
    ).toEqual(expect.arrayContaining(['joint:neck:left', 'joint:hind_lower.R:twist', 'clip:trot:0.25s']));
  });

  test('names the nearest pose', () => {
    expect(() => plan(humanoid(), { poses: ['sqaut'] })).toThrow('Did you mean "squat"');
  });
});

test('a clip is interpolated, and can be lent to a rig with the same bones', () => {
  const dog = quadruped();
  const [lent] = borrowClips({ ...dog, clips: [] }, dog);
  const turn = (time) =>
    degreesOf(decompose(poseAt(dog, rigOf(dog), lent, time).matrices[boneNamed(dog.joints, 'front_upper.L')]).rotation);
  expect([0, 0.0625, 0.125].map((time) => Math.round(turn(time)))).toEqual([30, 15, 0]);
  expect(() => borrowClips(renamed(humanoid()), dog)).toThrow('same names');
});
