import { describe, expect, test } from 'vitest';
import { readName } from '../../anatomy/names.ts';
import { segmentSkin } from '../../anatomy/segmentation.ts';
import { sum } from '../../core/numbers.ts';
import { rotationAbout, rotationMatrix } from '../../core/transform.ts';
import { add } from '../../core/vector.ts';
import { weldMeshes } from '../../rig/surface.ts';
import { fitForFile, Influences } from '../../rig/weights.ts';
import { rigOf, withJoints } from '../support/rigs.ts';
import { fusedHand, humanoid, limb, moved, quadruped, renamed, tubeShape } from '../support/shapes.ts';

const labels = (character) => rigOf(character).bones.map(({ role, side, deforms }) => `${role} ${side} ${deforms}`);
const bone = (character, name, options?) => rigOf(character, options).bones.find((each) => each.name === name);

test.each([
  ['mixamorig:LeftForeArm', 'forearm', 'left'],
  ['mixamorig:RightUpLeg', 'thigh', 'right'],
  ['LeftHandMiddle2', 'middle', 'left'],
  ['DEF-upper_arm.L', 'upper-arm', 'left'],
  ['ORG-thigh.R', 'helper', 'right'],
  ['lowerarm_twist_01_l', 'twist', 'left'],
  ['calf_r', 'shin', 'right'],
  ['Bip01 L Finger0', 'thumb', 'left'],
  ['J_Bip_R_LowerLeg', 'shin', 'right'],
  ['CC_Base_L_Upperarm', 'upper-arm', 'left'],
  ['forearm_stretch.l', 'forearm', 'left'],
  ['pinky-finger-phalanx-distal', 'little', undefined],
  ['kneeIK.l', 'helper', 'left'],
  ['DEF-shin.L_025', 'shin', 'left'],
])('the name %s says %s, %s', (name, role, side) => {
  expect(readName(name)).toMatchObject({ role, side });
});

describe('a humanoid', () => {
  test('has its roles, and a root that does not deform', () => {
    expect(
      ['root', 'hips', 'shoulder.R', 'forearm.L', 'pinky.02.R', 'toe.L'].map(
        (name) => labels(humanoid())[bone(humanoid(), name).index],
      ),
    ).toEqual([
      'root undefined false',
      'hips undefined true',
      'clavicle right true',
      'forearm left true',
      'little right true',
      'toe left true',
    ]);
  });

  test('is understood from its shape alone, whichever way it faces', () => {
    expect(labels(renamed(moved(humanoid(), rotationMatrix(rotationAbout([0, 1, 0], 130)))))).toEqual(
      labels(humanoid()),
    );
  });

  test('has hips that run to the spine, and leaves that reach as far as the mesh', () => {
    expect(bone(humanoid(), 'hips').tail).toEqual(bone(humanoid(), 'spine').head);
    expect(bone(humanoid(), 'head').tail[1]).toBeCloseTo(1.78, 1);
    expect(bone(humanoid(), 'middle.03.L').tail[0]).toBeCloseTo(0.87, 1);
  });

  test('judges a leaf by the mesh beyond it, not by its name', () => {
    const character = withJoints(humanoid(), [
      ['crown', 'head', [0, 1.785, 0]],
      ['foot.L_end', 'toe.L', [0.098, 0.024, 0.125]],
      ['handIK.L', 'root', [0.69, 1.42, 0]],
    ]);
    expect(['crown', 'foot.L_end', 'handIK.L'].map((name) => bone(character, name).deforms)).toEqual([
      false,
      true,
      false,
    ]);
  });

  test('with the thighs under the spine and the clavicles under the neck gets the right parents', () => {
    const parentOf = (name) => (name.startsWith('thigh') ? 'spine' : name.startsWith('shoulder') ? 'neck' : undefined);
    const { joints } = humanoid();
    const biped = {
      ...humanoid(),
      joints: joints.map((joint) =>
        parentOf(joint.name)
          ? { ...joint, parent: joints.findIndex(({ name }) => name === parentOf(joint.name)) }
          : joint,
      ),
    };
    expect(['thigh.L', 'shoulder.R'].map((name) => joints[bone(biped, name).parent].name)).toEqual(['hips', 'chest']);
  });

  test('obeys given roles and bones', () => {
    expect(bone(humanoid(), 'toe.L', { roles: { 'toe.L': 'helper' } }).deforms).toBe(false);
    expect(
      rigOf(humanoid(), { bones: ['root', 'head'] })
        .bones.filter(({ deforms }) => deforms)
        .map(({ name }) => name),
    ).toEqual(['root', 'head']);
    expect(() => rigOf(humanoid(), { bones: ['haed'] })).toThrow('Did you mean "head"');
  });
});

test('a quadruped is no humanoid, but has sides', () => {
  const rig = rigOf(renamed(quadruped()));
  expect(rig.humanoids).toEqual([]);
  expect(rig.bones.map(({ side }) => side)).toEqual(rigOf(quadruped()).bones.map(({ side }) => side));
});

test('a hand with no hierarchy gets its chains from the names', () => {
  const flat = { ...fusedHand(), joints: fusedHand().joints.map((joint) => ({ ...joint, parent: -1 })) };
  expect(rigOf(flat).hands).toEqual(rigOf(fusedHand()).hands);
  expect(rigOf(flat).hands[0].palm[1]).toBeLessThan(-0.9);
});

test.each([255, 65535])('weights for a file sum to exactly %d', (steps) => {
  const row = fitForFile(new Influences().add(0, 1).add(1, 1).add(2, 1).add(3, 0.7).add(4, 0.1), 4, steps);
  expect(row.joints.slice(0, row.count)).toEqual([0, 1, 2, 3]);
  expect(sum(row.values.slice(0, row.count).map((value) => Math.round(value * steps)))).toBe(steps);
});

test('a piece of a jointed finger stays with that finger where it pokes into the next', () => {
  const [index, middle] = ['index.02.L', 'middle.02.L'].map((name) => bone(humanoid(), name));
  const { points, faces } = tubeShape({ from: 0, to: 0.02, radius: 0.008, rings: 5, sides: 8 });
  const placed = points.map(([x, y, z], v) =>
    v === 18 ? add(middle.head, [0.01, 0.002, 0.006]) : add(index.head, [y, -x, z]),
  );
  const piece = { ...limb({ points: placed, faces }).meshes[0], name: 'Piece' };
  const character = { ...humanoid(), meshes: [piece] };
  const { owner } = segmentSkin(weldMeshes(character.meshes), rigOf(humanoid()));
  expect(new Set([...owner].map((joint) => rigOf(humanoid()).bones[joint].role))).toEqual(new Set(['index']));
});
