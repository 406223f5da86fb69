import { describe, expect, test } from 'vitest';
import { readName } from '../../anatomy/names.ts';
import { BODY_PLANS } from '../../anatomy/plans/registry.ts';
import { boneNamed, deformingParent } from '../../anatomy/rig.ts';
import { inspect } from '../../commands/inspect.ts';
import { POSE_FILE_SCHEMA } from '../../config/config-schema.ts';
import { range } from '../../core/numbers.ts';
import {
  decompose,
  degreesOf,
  invert,
  multiply,
  rotationAbout,
  rotationMatrix,
  scaling,
  transformPoint,
} from '../../core/transform.ts';
import { distance, distanceToSegment, subtract } from '../../core/vector.ts';
import { planPoses } from '../../poses/plan.ts';
import { birdSample, snakeSample, theropodSample } from '../../samples/creatures.ts';
import { poseDigest } from '../support/pose-digest.ts';
import { rigOf, withJoints } from '../support/rigs.ts';
import { fusedHand, humanoid, limb, moved, quadruped, renamed } from '../support/shapes.ts';

const [bird, theropod, snake] = [birdSample(), theropodSample(), snakeSample()].map((sample) => () => sample);
const bone = (character, name) => rigOf(character).bones[boneNamed(character.joints, name)];
const roles = (character, names) =>
  names
    .split(' ')
    .map((name) => bone(character, name).role)
    .join(' ');
const plan = (character, options?) => planPoses(character, rigOf(character), options);
const poseOf = (character, name, options = {}) => plan(character, { ...options, poses: [name] }).sets[0].poses()[0];
const posed = (character, pose, name, end = 'tail') =>
  transformPoint(poseOf(character, pose).matrices[bone(character, name).index], bone(character, name)[end]);
/** How far a pose moves the far end of a bone. */
const shift = (character, pose, name) => subtract(posed(character, pose, name), bone(character, name).tail);
const withParents = (character, parentOf) => ({
  ...character,
  joints: character.joints.map((joint) => ({ ...joint, parent: parentOf(joint) })),
});

const dressed = withJoints(humanoid(), [
  ['jaw', 'head', [0, 1.63, 0.02]],
  ['lip.lower', 'head', [0, 1.61, 0.1]],
  ...['L', 'R'].flatMap((side, i) => [
    [`eye.${side}`, 'head', [i ? -0.03 : 0.03, 1.68, 0.08]],
    [`lid.upper.${side}`, 'head', [i ? -0.03 : 0.03, 1.69, 0.092]],
    [`breast.${side}`, 'chest', [i ? -0.08 : 0.08, 1.33, 0.06]],
  ]),
  ['cape.01', 'chest', [0, 1.42, -0.12]],
  ['cape.02', 'cape.01', [0, 1.2, -0.13]],
  ['cape.03', 'cape.02', [0, 1, -0.13]],
]);

// These digests were taken with release 0.1.0, and must never be rewritten.
test.each([
  ['humanoid', humanoid, '82744470decc4d65'],
  ['quadruped', quadruped, 'f5af1f85ce49ca91'],
  ['fusedHand', fusedHand, 'fb824dfb050e724a'],
  ['bird', bird, 'd745ec275d4fafa7'],
  ['snake', snake, '06fa54726fb80f7e'],
])('version 1 of the measures reads and poses the %s as the release did', (_, sample, digest) => {
  const rig = rigOf(sample(), { measuresVersion: 1 });
  expect(poseDigest(rig, planPoses(sample(), rig))).toBe(digest);
  expect(() => planPoses(sample(), rig, { poses: ['shrug'] })).toThrow('shrug');
});

const SAMPLES = [
  ['humanoid', () => dressed],
  ['hand', fusedHand],
  ['quadruped', quadruped],
  ['bird', bird],
  ['biped', theropod],
  ['serpent', snake],
  ['generic', () => limb()],
] as const;

test('each body plan has a sample', () => {
  expect(SAMPLES.map(([name]) => name)).toEqual(BODY_PLANS.map(({ name }) => name));
});

describe.each(SAMPLES)('the %s plan', (name, sample) => {
  test('is recognised, and inspect keeps its three kinds', async () => {
    const kind = name === 'humanoid' || name === 'hand' ? name : 'other';
    expect(await inspect(sample())).toMatchObject({ plan: name, kind });
  });

  test('turns every deforming bone against its parent, in a few dozen poses at most', () => {
    const rig = rigOf(sample());
    const poses = plan(sample(), { clips: false }).sets.flatMap((set) => set.poses());
    const turn = ({ matrices }, index) =>
      degreesOf(decompose(multiply(invert(matrices[deformingParent(rig, index)]), matrices[index])).rotation);
    const still = rig.bones.filter(
      ({ index, deforms }) =>
        deforms && deformingParent(rig, index) >= 0 && poses.every((pose) => turn(pose, index) < 5),
    );
    expect(still.map((unmoved) => unmoved.name)).toEqual([]);
    expect(poses.length).toBeLessThan(name === 'humanoid' ? 40 : 24);
  });
});

describe.each([
  ['quadruped', quadruped],
  ['bird', bird],
  ['biped', theropod],
])('a %s', (name, sample) => {
  test.each([0, 70, 180])('is read by its shape alone when turned by %d°', (degrees) => {
    const rig = rigOf(renamed(moved(sample(), rotationMatrix(rotationAbout([0, 1, 0], degrees)))));
    const labels = ({ bones }) => bones.map(({ role, side }) => `${role} ${side}`);
    expect([rig.plan, labels(rig)]).toEqual([name, labels(rigOf(sample()))]);
  });

  test('takes the mirrored poses when it is mirrored', () => {
    const mirror = scaling([-1, 1, 1]);
    const other = moved(sample(), mirror);
    for (const { name: pose } of plan(sample(), { clips: false }).sets)
      for (const { name: joint } of sample().joints)
        expect(
          distance(transformPoint(mirror, posed(sample(), pose, joint, 'head')), posed(other, pose, joint, 'head')),
        ).toBeLessThan(1e-4);
  });
});

describe('a creature', () => {
  test('has the roles of its anatomy', () => {
    expect(roles(quadruped(), 'hips spine chest neck head tail.02')).toBe('hips spine chest neck head tail');
    expect(roles(quadruped(), 'front_upper.L front_lower.L')).toBe('upper-arm forearm');
    expect(roles(quadruped(), 'hind_upper.R hind_lower.R')).toBe('thigh shin');
    expect(roles(theropod(), 'upper_arm.L forearm.L hand.L foot.R')).toBe('upper-arm forearm hand foot');
    expect(roles(bird(), 'wing.02.L thigh.L toe.R')).toBe('wing thigh toe');
    expect(roles(snake(), 'head jaw body.2 body.11')).toBe('head jaw spine tail');
  });

  test.each([
    [quadruped, 'gallop', 'front_lower.L', 2, 1],
    [quadruped, 'gallop', 'hind_lower.R', 2, -1],
    [quadruped, 'sit', 'hind_lower.L', 1, 1],
    [quadruped, 'side-split', 'hind_lower.R', 0, -1],
    [quadruped, 'head-down', 'head', 1, -1],
    [quadruped, 'head-turn', 'head', 0, 1],
    [quadruped, 'tail-swing', 'tail.02', 0, 1],
    [quadruped, 'tail-up', 'tail.02', 1, 1],
    [bird, 'wings-up', 'wing.03.R', 1, 1],
    [bird, 'wings-folded', 'wing.03.L', 0, -1],
    [bird, 'wings-folded', 'wing.03.R', 2, -1],
    [snake, 'curl-left', 'body.11', 0, 1],
    [snake, 'arch', 'body.11', 1, -1],
  ])('moves as its pose is named: %#', (sample, pose, name, axis, sign) => {
    expect(sign * shift(sample(), pose, name)[axis]).toBeGreaterThan(0.05);
  });

  test('takes along a foot that hangs from an IK control, and the control', () => {
    const rigged = withJoints(quadruped(), [['IK_paw.L', undefined, [0.1, 0.07, 0.23]]]);
    const dog = withParents(rigged, ({ name, parent }) => (name === 'front_paw.L' ? rigged.joints.length - 1 : parent));
    const { matrices } = poseOf(dog, 'gallop');
    expect(bone(dog, 'front_paw.L')).toMatchObject({ role: 'hand', parent: bone(dog, 'front_lower.L').index });
    expect(matrices.at(-1)).toEqual(matrices[bone(dog, 'front_paw.L').index]);
  });

  test("skips another plan's pose with a reason", () => {
    expect(plan(quadruped(), { poses: ['squat', 'wings-up'] }).skipped.map(({ reason }) => reason)).toEqual([
      'the rig is no humanoid',
      'the rig has no wings or fins',
    ]);
    expect(plan(humanoid(), { poses: ['gallop'] }).skipped[0].reason).toContain('for creatures');
  });
});

describe('a humanoid', () => {
  test.each([
    ['arms-down', 'forearm.L', 1, -1],
    ['shrug', 'shoulder.R', 1, 1],
    ['wrist-bend', 'hand.L', 1, -1],
    ['spine-bend', 'head', 2, 1],
    ['side-bend', 'head', 0, 1],
    ['look-up', 'head', 2, -1],
    ['crouch', 'thigh.R', 0, -1],
    ['side-split', 'shin.L', 0, 1],
    ['toe-roll', 'foot.L', 1, -1],
    ['swing', 'cape.02', 2, -1],
  ])('in %s moves %s the right way', (pose, name, axis, sign) => {
    expect(sign * shift(dressed, pose, name)[axis]).toBeGreaterThan(0.02);
  });

  test('shrugs without turning its arms', () => {
    expect(distance(shift(dressed, 'shrug', 'forearm.L'), shift(dressed, 'shrug', 'shoulder.L'))).toBeLessThan(1e-9);
  });

  test('opens its jaw with a lip that is not its child, and slides its lids over its eyes', () => {
    const { matrices } = poseOf(dressed, 'jaw-open');
    expect(matrices[bone(dressed, 'lip.lower').index]).toEqual(matrices[bone(dressed, 'jaw').index]);
    expect(posed(dressed, 'jaw-open', 'lip.lower', 'head')[1]).toBeLessThan(1.59);
    const [eye, lid] = ['eye.L', 'lid.upper.L'].map((name) => bone(dressed, name).head);
    const closed = posed(dressed, 'blink', 'lid.upper.L', 'head');
    expect(distance(closed, eye)).toBeCloseTo(distance(lid, eye), 9);
    expect(closed[1]).toBeLessThan(lid[1] - 0.005);
  });

  test('skips the poses of bones that it lacks', () => {
    expect(plan(humanoid()).skipped).toContainEqual({ name: 'blink', reason: 'the rig has no eyelid bones' });
  });

  test("takes a user's pose with the new parts, within the ranges", () => {
    const { poses: ownPoses } = POSE_FILE_SCHEMA.parse({
      poses: [{ name: 'yawn', jaw: 90, eyelids: 20, eyes: { bend: 5 }, swing: 10, both: { shrug: 10, toes: 10 } }],
    });
    const { matrices } = poseOf(dressed, 'yawn', { ownPoses, ranges: { jaw: 12 } });
    expect(degreesOf(decompose(matrices[bone(dressed, 'jaw').index]).rotation)).toBeCloseTo(12, 6);
  });

  test.each([
    ['humanoid', humanoid],
    ['hand', fusedHand],
  ])('lays the thumb of the %s on the middle phalanges of a fist', (_, sample) => {
    const { bones, hands } = rigOf(sample());
    const { matrices } = poseOf(sample(), 'fist');
    const at = (index, end) => transformPoint(matrices[index], bones[index][end]);
    for (const { digits } of hands) {
      const [thumb, ...fingers] = digits.map((digit) => digit.bones);
      const tip = at(thumb.at(-1), 'tail');
      const gaps = fingers
        .slice(0, 2)
        .map(([, middle]) => distanceToSegment(tip, at(middle, 'head'), at(middle, 'tail')));
      const widths = Math.min(...gaps) / distance(bones[fingers[0][0]].head, bones[fingers[1][0]].head);
      expect(widths).toBeGreaterThan(0.5);
      expect(widths).toBeLessThan(1.2);
    }
  });

  test.each([
    ['named', (character) => character],
    ['unnamed', (character) => renamed(character)],
  ])('is read the same with 600 %s hair bones', (_, rename) => {
    const hair = range(60).flatMap((strand) =>
      range(10).map((i) => {
        const [angle, radius] = [Math.PI * (1 + strand / 59), 0.08 + 0.03 * i];
        const at = [radius * Math.cos(angle), 1.77 - 0.09 * i, radius * Math.sin(angle)];
        return [`hair_${strand}_${i}`, i === 0 ? 'head' : `hair_${strand}_${i - 1}`, at];
      }),
    );
    const [bald, hairy] = [humanoid(), withJoints(humanoid(), hair)].map((character) => rigOf(rename(character)));
    expect([hairy.humanoids, hairy.hands]).toEqual([bald.humanoids, bald.hands]);
    expect(hairy.bones.slice(0, bald.bones.length)).toEqual(bald.bones);
  });
});

describe('a Rigify export', () => {
  const spine = ['hips', 'spine', 'chest', 'neck', 'head'];
  const face = withJoints(humanoid(), [
    ['jaw', 'head', [0, 1.59, 0.06]],
    ['brow.T.L', 'head', [0.03, 1.7, 0.1]],
    ['brow.T.R', 'head', [-0.03, 1.7, 0.1]],
  ]);
  const deform = renamed(face, (name) =>
    name === 'root' ? name : `DEF-${spine.includes(name) ? `spine.00${spine.indexOf(name)}` : name}`,
  );
  const reading = (character) =>
    rigOf(character)
      .bones.slice(1, face.joints.length)
      .map(({ role, parent, deforms }) => [role, Math.max(0, parent), deforms]);

  test.each([-1, 0])('whose deform bones all have the parent %d is linked again', (root) => {
    expect(reading(withParents(deform, ({ name }) => (name === 'root' ? -1 : root)))).toEqual(reading(face));
  });

  test('deforms with its DEF- bones and what was hung from them, and with no control', () => {
    const whole = withJoints(deform, [
      ['ORG-spine', 'root', [0, 0.95, 0]],
      ['jaw', 'ORG-spine', [0, 1.59, 0.06]],
      ['eyes', 'ORG-spine', [0, 1.68, 0.3]],
      ['hair', 'DEF-spine.004', [0, 1.7, -0.05]],
    ]);
    expect(['jaw', 'eyes', 'hair'].map((name) => bone(whole, name).deforms)).toEqual([false, false, true]);
  });
});

test.each([
  ['jaw', 'c_jawbone.x CC_Base_JawRoot lowerJaw DEF-jaw mandible'],
  ['eye', 'c_eye.l CC_Base_R_Eye lEye'],
  ['tongue', 'tong_01.x CC_Base_Tongue02 tongue04 DEF-tongue.001'],
  ['teeth', 'c_teeth_bot.x CC_Base_Teeth01 lowerTeeth'],
  ['face', 'c_eyelid_top_01.l c_eye_offset.r c_lips_roll_top.x c_skull_01.x CC_Base_UpperJaw CC_Base_FacialBone'],
  ['face', 'lNasolabialMiddle rJawClench lSquintInner BelowJaw orbicularis03.L oris01 levator06.R DEF-lid.T.L.001'],
  ['helper', 'c_eye_target.x LeftEye_end_end'],
])('these names are read as %s: %s', (role, names) => {
  expect(names.split(' ').filter((name) => readName(name).role !== role)).toEqual([]);
});
