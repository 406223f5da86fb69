import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { completeMarkers } from '../../anatomy/markers.ts';
import { boneDistance } from '../../bench/skeleton-distance.ts';
import { rig } from '../../commands/rig.ts';
import { rotationAbout, rotationMatrix, transformPoint, translationOf } from '../../core/transform.ts';
import { add, degreesBetween, direction, distance } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { meshOnly } from '../../samples/assemble.ts';
import { birdSample, theropodSample } from '../../samples/creatures.ts';
import { fusedBodySample } from '../../samples/fused-body.ts';
import { STANDING } from '../../solver/autorig/bind-pose.ts';
import { fitHumanoid } from '../../solver/autorig/fit-humanoid.ts';
import { guessBody } from '../../solver/autorig/guess.ts';
import { guessHumanoid } from '../../solver/autorig/guess-humanoid.ts';
import { RigTarget } from '../../solver/autorig/rig-target.ts';
import { ShapeView } from '../../solver/autorig/shape.ts';
import { animal, PERSON_KINDS, person } from '../support/figures.ts';
import { rigOf } from '../support/rigs.ts';
import { moved } from '../support/shapes.ts';

const guess = (mesh) => guessBody(new RigTarget(new Analysis(mesh)), 'auto');
const jointsOfMarkers = (markers) =>
  ['left', 'right'].flatMap((side) =>
    ['shoulder', 'elbow', 'wrist', 'hip', 'knee', 'ankle'].map((name) => completeMarkers(markers)[side][name]),
  );
const kindsOf = ({ chains = {} }) => [...new Set(Object.keys(chains).map((name) => name.replace(/\.[LR]$/, '')))];

describe('a person', () => {
  test.each(PERSON_KINDS)('gets each limb joint within 5 cm: %s', (kind) => {
    const { mesh, joints } = person(kind);
    const { markers, confidence } = guess(mesh);
    for (const [i, joint] of jointsOfMarkers(markers).entries())
      expect(distance(joint, joints[i]), `joint ${i}`).toBeLessThan(0.05);
    expect(kindsOf(markers)).toEqual({ tail: ['tail'], wings: ['wing'] }[kind] ?? []);
    // The hands are plain paddles, and the skin of the hips must not pass for fingers.
    if (kind === 'hands on hips') expect([markers.left.index, markers.right?.index]).toEqual([undefined, undefined]);
    expect(confidence).toBeGreaterThan(0.6);
  });

  test('whose hands are both sunk into the thighs has the wrists above them, however the grid falls', () => {
    const { mesh, joints } = person('arms down');
    const lying = rotationMatrix(rotationAbout([1, 0, 0], -90));
    for (const [i, joint] of jointsOfMarkers(guess(moved(mesh, lying)).markers).entries())
      expect(distance(joint, transformPoint(lying, joints[i])), `joint ${i}`).toBeLessThan(0.05);
  });

  test('with stumps for feet is not turned round by pads on the shins', () => {
    const { mesh } = person({
      legs: [
        [
          [0.05, -1, 0],
          [0.05, -1, 0],
          [0, -1, 0],
        ],
      ],
      leg: { lengths: [0.42, 0.41, 0.04], radii: [0.085, 0.06, 0.055, 0.055] },
      more: () => [0.125, -0.125].map((x) => [[x, 0.3, 0.05], [x, 0.2, 0.05], 0.06, 0.06]),
    });
    const { markers, doubts } = guess(mesh);
    expect(markers.forward).toEqual([0, 0, 1]);
    expect(doubts).toEqual([expect.stringContaining('which way it faces')]);
  });

  test('has the ankles low, though the shins swell above stumps', () => {
    const straight = [
      [0.05, -1, 0],
      [0.05, -1, 0],
      [0, -1, 0],
    ];
    const { mesh, joints } = person({
      legs: [straight],
      leg: { lengths: [0.42, 0.41, 0.04], radii: [0.085, 0.05, 0.055, 0.055] },
      more: () => [0.125, -0.125].map((x) => [[x, 0.26, 0.01], [x, 0.14, 0.01], 0.07, 0.07]),
    });
    expect(distance(guess(mesh).markers.left.ankle, joints[5])).toBeLessThan(0.04);
  });

  test('with a prop in each hand has arms that end at the grips', () => {
    const { mesh, joints } = person({
      more: ([left, right]) => [
        [add(left, [0.05, -0.05, 0]), add(left, [0.1, -0.2, 0.7]), 0.02, 0.02],
        [[right[0] - 0.06, 0.03, 0.05], [right[0] - 0.06, 1.8, 0.05], 0.02, 0.02],
      ],
    });
    for (const [i, joint] of jointsOfMarkers(guess(mesh).markers).entries())
      expect(distance(joint, joints[i]), `joint ${i}`).toBeLessThan(0.06);
  });

  test.each(['arms down', 'hands on hips'])('whose arms make no branches gets them from their bulges: %s', (kind) => {
    const { mesh, joints } = person(kind);
    const fit = fitHumanoid(new ShapeView(new RigTarget(new Analysis(mesh)).shape, STANDING));
    const { shoulder, elbow, wrist } = guessHumanoid({ ...fit, arms: undefined }).left;
    for (const [i, joint] of [shoulder, elbow, wrist].entries())
      expect(distance(joint, joints[i]), `joint ${i}`).toBeLessThan(0.07);
  });

  test('whose upper arms are merged with the ribs has the shoulders at their top', () => {
    const { left } = guess(meshOnly(fusedBodySample({ cell: 0.026 }))).markers;
    expect(distance(left.shoulder, [0.19, 1.41, 0])).toBeLessThan(0.05);
    expect(distance(left.elbow, [0.19, 1.13, -0.01])).toBeLessThan(0.05);
  });

  test('whose arms are not found gets them at the shoulders, though the knees touch', () => {
    const { mesh, joints } = person('baggy knees');
    const fit = fitHumanoid(new ShapeView(new RigTarget(new Analysis(mesh)).shape, STANDING));
    expect(distance(guessHumanoid({ ...fit, arms: undefined }).left.shoulder, joints[0])).toBeLessThan(0.06);
  });

  test('does not get the fingertips of one hand on another that is held elsewhere', () => {
    const left = { shoulder: [0.2, 1.4, 0], wrist: [0.7, 1.4, 0], ankle: [0.1, 0.1, 0], index: [0.88, 1.4, 0] };
    const markers = { chin: [0, 1.6, 0.1], neck: [0, 1.5, 0], spineRoot: [0, 1, 0], left };
    expect(completeMarkers({ ...markers, right: { wrist: [-0.68, 1.4, 0] } }).right.index).toEqual([-0.88, 1.4, 0]);
    expect(completeMarkers({ ...markers, right: { wrist: [-0.25, 0.9, 0] } }).right.index).toBeUndefined();
  });

  test('who lies in mid-stride is stood on the origin in a T-pose, skin and all', async () => {
    const lying = moved(person('stride').mesh, rotationMatrix(rotationAbout([1, 0, 0], 90)));
    const { joints, meshes, notes } = await rig(lying, { upright: true, tPose: true, method: 'heat', threads: 1 });
    const at = (name) => translationOf(joints.find((joint) => joint.name === `mixamorig:${name}`).bind);
    for (const [from, to, way] of [
      ['LeftArm', 'LeftHand', [1, 0, 0]],
      ['RightArm', 'RightHand', [-1, 0, 0]],
      ['LeftUpLeg', 'LeftFoot', [0, -1, 0]],
      ['RightUpLeg', 'RightFoot', [0, -1, 0]],
    ])
      expect(degreesBetween(direction(at(from), at(to)), way), from).toBeLessThan(1);
    expect(at('LeftToeBase')[2]).toBeGreaterThan(at('LeftFoot')[2] + 0.05);
    const { low, high } = boundsOf(meshes[0].positions);
    expect([low[0], high[0], low[1], high[1]]).toEqual([-0.88, 0.88, 0, 1.8].map((x) => expect.closeTo(x, 0.9)));
    expect(notes.join()).not.toContain('lying down');
  });
});

describe('a creature', () => {
  test.each([
    ['trotting dog', 'quadruped', ['tail', 'hindleg', 'foreleg']],
    ['elephant', 'quadruped', ['tail', 'hindleg', 'foreleg', 'trunk']],
    ['long-armed dinosaur', 'biped', ['tail', 'hindleg', 'arm']],
    ['fish', 'serpent', ['tail', 'fin']],
    ['winding snake', 'serpent', ['tail']],
    ['spider', 'generic', ['limb1', 'limb2', 'limb3', 'limb4', 'limb5', 'limb6', 'limb7', 'limb8']],
  ])('gets its plan and its chains: %s', async (kind, body, chains) => {
    const rigged = await rig(animal(kind), { bind: false });
    expect([rigged.body, rigOf(rigged).plan]).toEqual([body, body]);
    expect(kindsOf(rigged.markers).filter((name) => !['spine', 'neck', 'head'].includes(name))).toEqual(chains);
    expect(rigged.markers.up).toEqual([0, 1, 0]);
    if (body !== 'generic') expect(rigged.markers.chains.head[0][2]).toBeGreaterThan(0.3);
  });

  test.each([
    ['bird', birdSample],
    ['biped', theropodSample],
  ])('gets bones near those that it was modelled round: %s', async (body, sample) => {
    const authored = sample();
    const rigged = await rig(meshOnly(authored), { bind: false });
    expect([rigged.body, rigOf(rigged).plan]).toEqual([body, body]);
    expect(boneDistance(authored, rigged)).toBeLessThan(0.03);
  });

  test('takes the plan that is asked for, unless it cannot be found', () => {
    const target = new RigTarget(new Analysis(animal('winding snake')));
    expect(guessBody(target, 'generic').markers.body).toBe('generic');
    expect(() => guessBody(target, 'quadruped')).toThrow(/No quadruped can be found.*serpent/);
  });

  test('is built from corrected markers, and refuses those that make no body', async () => {
    const mesh = animal('fish');
    const chains = {
      spine: [
        [0, 0.3, 0],
        [0, 0.3, 0.5],
      ],
      'fin.L': [
        [0.1, 0.24, 0.3],
        [0.33, 0.15, 0.15],
      ],
    };
    const build = (markers, options) =>
      rig(mesh, { markers: { body: 'serpent', ...markers }, bind: false, ...options });
    const { joints, confidence } = await build({ chains });
    expect(joints.map(({ name, parent }) => [name, parent])).toEqual([
      ['hips', -1],
      ['fin.01.L', 0],
      ['fin.01.R', 0],
    ]);
    expect([translationOf(joints[2].bind)[0], confidence]).toEqual([expect.closeTo(-0.1), undefined]);
    await expect(build({ chains: {} })).rejects.toThrow('"spine" is missing');
    await expect(build({ chains: { ...chains, tail: [[0, 0.3, 0]] } })).rejects.toThrow('two points');
    await expect(build({ chains }, { body: 'bird' })).rejects.toThrow('those of a serpent body');
    await expect(build({ chains }, { bind: true, tPose: true })).rejects.toThrow('Only a humanoid');
  });
});
