import fc from 'fast-check';
import { expect, test } from 'vitest';
import { translationOf } from '../../core/transform.ts';
import { distance } from '../../core/vector.ts';
import { assemble, withRightSide } from '../../samples/assemble.ts';
import { runs } from '../support/arbitraries.ts';
import { onlyMeshes, rigOf } from '../support/rigs.ts';
import { coarseHumanoid, humanoid, quadruped, renamed } from '../support/shapes.ts';

/** The joints of a sample, each as its name, its parent's and its place. */
const sketchesOf = ({ joints }) =>
  joints.map(({ name, parent, bind }) => [name, joints[parent]?.name, translationOf(bind)]);

/** The rig that a sample's first mesh has on other joints. */
function rigOn({ meshes: [mesh] }, sketches, options?) {
  const built = assemble('odd', sketches, [{ name: mesh.name, shape: { points: [], faces: [] }, colour: [1, 1, 1] }]);
  return rigOf({ ...built, meshes: [{ ...mesh, node: built.meshes[0].node }] }, options);
}

const rolesOf = ({ bones }, ...names) => names.map((name) => bones.find((bone) => bone.name === name).role);

/** The sample with no toe joints, and with feet that lie behind its ankles. `kneeZ` is where its knees are, in metres. */
function onStumps(kneeZ) {
  const [mesh] = onlyMeshes(humanoid(), 'Body').meshes;
  const sketches = sketchesOf(humanoid())
    .filter(([name]) => !/^toe/.test(name))
    .map(([name, parent, [x, y, z]]) => [name, parent, [x, y, /^shin/.test(name) ? kneeZ : z]]);
  const positions = mesh.positions.map((value, i, all) => (i % 3 === 2 && all[i - 1] < 0.12 ? -value : value));
  return rigOn({ meshes: [{ ...mesh, positions }] }, sketches);
}

test('feet without toes say where a body faces, unless its names and its knees both say otherwise', () => {
  expect([0.04, -0.04].map((kneeZ) => Math.round(onStumps(kneeZ).frame.forward[2]))).toEqual([1, -1]);
});

test('thighs that hang from a root on the ground belong to the pelvis beside them', () => {
  const sketches = sketchesOf(humanoid())
    .filter(([name]) => name !== 'root')
    .map(([name, parent, at]) => [name, /^(thigh|hips)/.test(name) ? 'ground' : parent, at]);
  const { bones, humanoids } = rigOn(onlyMeshes(humanoid(), 'Body'), [['ground', undefined, [0, 0, 0]], ...sketches]);
  expect([bones[humanoids[0].hips].name, bones[0].deforms]).toEqual(['hips', false]);
  expect(bones[bones[humanoids[0].legs[0].upper].parent].name).toBe('hips');
});

test('a root on the ground does not shorten a bone that ends near it', () => {
  const tailOfBelly = (roots) => {
    const sketches = sketchesOf(quadruped()).map(([name, parent, at]) => [name, parent ?? roots[0]?.[0], at]);
    const belly = [
      ['belly', 'spine', [0, 0.6, -0.2]],
      ['belly_tip', 'belly', [0, 0.54, -0.2]],
    ];
    return rigOn(quadruped(), [...roots, ...sketches, ...belly]).bones.at(-1).tail;
  };
  expect(tailOfBelly([['root', undefined, [0, 0, 0.2]]])).toEqual(tailOfBelly([]));
});

test('a paw that leaves its leg at an angle is a foot that ends at the toes, and a joint at the toes is an end marker', () => {
  const { joints } = quadruped();
  const { bones } = rigOf(renamed(quadruped()));
  const [front, hind] = ['front_paw.L', 'hind_paw.L'].map((paw) => bones[joints.findIndex(({ name }) => name === paw)]);
  expect([front.role, hind.role]).toEqual(['hand', 'foot']);
  expect(distance(front.tail, [0.1, 0.03, 0.3])).toBeLessThan(0.04);
  expect(distance(hind.tail, [0.1, 0.03, -0.3])).toBeLessThan(0.04);
  const markers = withRightSide([['last.L', 'hind_paw.L', [0.1, 0.01, -0.285]]]);
  expect(rolesOf(rigOn(quadruped(), [...sketchesOf(quadruped()), ...markers]), 'last.L')).toEqual(['tip']);
});

test('a paw that hangs from no leg belongs to the leg whose skin reaches it, however short the last bone of that is', () => {
  const sketches = sketchesOf(quadruped()).map(([name, parent, [x, y, z]]) => [
    name,
    /paw/.test(name) ? undefined : parent,
    /front_lower/.test(name) ? [x, 0.4, 0.225] : [x, y, z],
  ]);
  const rig = rigOn(quadruped(), sketches);
  expect([rig.plan, ...rolesOf(rig, 'front_paw.L', 'front_paw.R')]).toEqual(['quadruped', 'hand', 'hand']);
});

test('ears that hang from the neck beside the head are no arms', () => {
  const ears = withRightSide([
    ['a.L', 'neck', [0.045, 0.82, 0.43]],
    ['b.L', 'a.L', [0.053, 0.85, 0.42]],
    ['c.L', 'b.L', [0.06, 0.87, 0.425]],
  ]);
  const rig = rigOn(quadruped(), [...sketchesOf(quadruped()).filter(([name]) => !/^front/.test(name)), ...ears]);
  expect([rig.plan, ...rolesOf(rig, 'a.L', 'b.L')]).toEqual(['biped', 'other', 'other']);
});

test('a short bone that runs across to a leg is its girdle, however far from the midline it starts', () => {
  const sketches = sketchesOf(quadruped()).flatMap(([name, parent, [x, y, z]]) =>
    /upper/.test(name)
      ? [
          [`across_${name}`, parent, [0.7 * x, y, z]],
          [name, `across_${name}`, [x, y, z]],
        ]
      : [[name, parent, [x, y, z]]],
  );
  const names = ['across_front_upper.L', 'front_upper.L', 'across_hind_upper.L', 'hind_upper.L'];
  expect(rolesOf(rigOn(quadruped(), sketches), ...names)).toEqual(['clavicle', 'upper-arm', 'hips', 'thigh']);
});

test.each(['L', 'R'])('a dog that holds up its front paw %s is still a quadruped', (side) => {
  const lifted = { [`front_lower.${side}`]: [0.36, 0.4], [`front_paw.${side}`]: [0.3, 0.6] };
  const sketches = sketchesOf(quadruped()).map(([name, parent, [x, y, z]]) => [
    name,
    parent,
    [x, ...(lifted[name] ?? [y, z])],
  ]);
  expect(rigOn(quadruped(), sketches).plan).toBe('quadruped');
});

test('a dog in mid-stride faces along its trunk, and stands level', () => {
  const swing = (name, y) => (/upper|lower|paw/.test(name) ? (name.endsWith('.L') ? 0.2 : -0.2) * (0.55 - y) : 0);
  const sketches = sketchesOf(quadruped()).map(([name, parent, [x, y, z]]) => [
    name,
    parent,
    [x, y + 0.3 * swing(name, y), z + swing(name, y)],
  ]);
  const { plan, frame } = rigOn(quadruped(), sketches);
  expect(plan).toBe('quadruped');
  expect(distance(frame.forward, [0, 0, 1]) + distance(frame.up, [0, 1, 0])).toBeLessThan(0.02);
});

test("Blender's leaf bones are no head, hand or foot, and a lone bone in the air holds no skin", () => {
  const sketches = sketchesOf(humanoid()).filter(
    ([name]) => !/^(head|toe|thumb|index|middle|ring|pinky|hand)/.test(name),
  );
  const leaves = withRightSide([
    ['neck_end', 'neck', [0, 1.6, 0]],
    ['forearm.L_end', 'forearm.L', [0.69, 1.42, 0]],
    ['forearm.R_end', 'forearm.R', [-0.69, 1.42, 0]],
    ['knee.L', undefined, [0.1, 0.5, 0.6]],
  ]);
  const unnamed = (name) => name?.replace(/neck|forearm|upper_arm|knee/, (word) => [...word].reverse().join(''));
  const all = [...sketches, ...leaves].map(([name, parent, at]) => [unnamed(name), unnamed(parent), at]);
  const { plan, bones } = rigOn(onlyMeshes(humanoid(), 'Body'), all);
  expect([plan, bones.slice(sketches.length).filter(({ deforms }) => deforms)]).toEqual(['humanoid', []]);
  expect(bones.find(({ name }) => name === unnamed('forearm.L')).tail).toEqual([0.69, 1.42, 0]);
});

test('a leaf bone is an end marker however much skin lies beyond it, unless the config gives it a role', () => {
  const sketches = [...sketchesOf(quadruped()), ['tail.02_end', 'tail.02', [0, 0.66, -0.57]]];
  expect(rolesOf(rigOn(quadruped(), sketches), 'tail.02_end')).toEqual(['tip']);
  expect(rigOn(quadruped(), sketches, { roles: { 'tail.02_end': 'tail' } }).bones.at(-1).deforms).toBe(true);
});

const body = () => onlyMeshes(coarseHumanoid(), 'Body');
const parentsOf = ({ bones }, ...names) =>
  names.map((name) => bones[bones.find((bone) => bone.name === name).parent]?.name);
const withParents = (sketches, parents) =>
  sketches.map(([name, parent, at]) => [name, Object.hasOwn(parents, name) ? parents[name] : parent, at]);
const without = (pattern) => sketchesOf(body()).filter(([name]) => !pattern.test(name));
const FINGERS = /^(thumb|index|middle|ring|pinky)/;
const backwards = (name) => name && [...name.replace('.L', '1').replace('.R', '2')].reverse().join('');
const nameless = (sketches) => sketches.map(([name, parent, at]) => [backwards(name), backwards(parent), at]);

test('legs that are trees of their own hang from the pelvis that they start in', () => {
  const roots = { hips: undefined, 'thigh.L': undefined, 'thigh.R': undefined };
  const rig = rigOn(body(), withParents(without(/^root/), roots));
  expect([rig.plan, ...parentsOf(rig, 'thigh.L', 'thigh.R')]).toEqual(['humanoid', 'hips', 'hips']);
});

test('the two halves of an animal are one body, where its spine is two trees', () => {
  const rig = rigOn(quadruped(), withParents(sketchesOf(quadruped()), { spine: undefined }));
  expect([rig.plan, ...rolesOf(rig, 'front_upper.L', 'hind_upper.L')]).toEqual(['quadruped', 'upper-arm', 'thigh']);
});

test.each([
  ['in the same place', 0],
  ['beside it', 0.6],
])('a second skeleton %s stays a tree of its own', (_, aside) => {
  const sketches = sketchesOf(quadruped());
  const copy = sketches.map(([name, parent, [x, y, z]]) => [`b:${name}`, parent && `b:${parent}`, [x + aside, y, z]]);
  expect(rigOn(quadruped(), [...sketches, ...copy]).bones.filter(({ parent }) => parent < 0)).toHaveLength(2);
});

test('arms with no names are a pair although one of them goes on into a prop', () => {
  const rig = rigOn(body(), [
    ...nameless(
      withParents(without(/^(shoulder|thumb|index|middle|ring|pinky)/), {
        'upper_arm.L': 'chest',
        'upper_arm.R': 'chest',
      }),
    ),
    ['x', backwards('hand.L'), [0.78, 1.42, 0]],
  ]);
  expect([rig.plan, ...rolesOf(rig, backwards('hand.L'), backwards('hand.R'))]).toEqual(['humanoid', 'hand', 'hand']);
});

test('a bone that starts on the midline is no upper arm, even where that leaves the arm without a hand', () => {
  const sketches = without(/^(hand|thumb|index|middle|ring|pinky)/).map(([name, parent, [x, y, z]]) => [
    name,
    parent,
    [/^shoulder/.test(name) ? 0 : x, y, z],
  ]);
  const names = ['shoulder.L', 'upper_arm.L', 'forearm.L'].map(backwards);
  expect(rolesOf(rigOn(body(), nameless(sketches)), ...names)).toEqual(['clavicle', 'upper-arm', 'forearm']);
});

test('a body is upright although its root is a handle behind its back', () => {
  const sketches = withParents(without(FINGERS), { 'thigh.L': 'root', 'thigh.R': 'root' }).map(([name, parent, at]) => [
    name,
    parent,
    name === 'root' ? [0, 1.4, -0.5] : at,
  ]);
  expect(rigOn(body(), sketches).plan).toBe('humanoid');
});

test('a bone on a control follows the joint that the control lies on in the bind pose', () => {
  const sketches = [
    ...without(FINGERS),
    ['hand_ctrl.L', 'root', [0.69, 1.42, -0.003]],
    ['shield', 'hand_ctrl.L', [0.72, 1.42, 0]],
  ];
  const built = assemble('odd', sketches, [{ name: 'Body', shape: { points: [], faces: [] }, colour: [1, 1, 1] }]);
  const nodes = built.nodes.map((node) =>
    node.name === 'hand_ctrl.L' ? { ...node, translation: [0.4, 1, 0.3] } : node,
  );
  const rig = rigOf({ ...built, nodes, meshes: [{ ...body().meshes[0], node: built.meshes[0].node }] });
  expect(parentsOf(rig, 'shield')).toEqual(['hand.L']);
});

test('however its joints are linked and named, a skeleton is read as a forest', () => {
  const sketches = without(FINGERS);
  const names = [...sketches.map(([name]) => name), 'hand_ik.L', 'hand_ik.R', 'ctrl', 'a', 'b'];
  const joint = fc.nat(sketches.length - 1);
  const edits = fc.array(
    fc.record({ joint, parent: fc.nat(), name: fc.option(fc.constantFrom(...names), { freq: 2 }) }),
    {
      maxLength: 8,
    },
  );
  fc.assert(
    fc.property(edits, (changes) => {
      const joints = sketches.map(([name, parent, at]) => ({ name, parent: names.indexOf(parent), at }));
      for (const { joint, parent, name } of changes)
        Object.assign(joints[joint], name ? { name } : { parent: (parent % (joint + 1)) - 1 });
      const nameOf = (index) => (index < 0 ? undefined : `${index}:${joints[index].name}`);
      const { order } = rigOn(
        body(),
        joints.map(({ parent, at }, index) => [nameOf(index), nameOf(parent), at]),
      );
      expect(order).toHaveLength(joints.length);
    }),
    runs(200),
  );
});

test('hands that hang from controls on the spine do not make an arm of the trunk', () => {
  const goals = withRightSide([
    ['arm_ik.L', 'spine', [0.69, 1.42, 0]],
    ['hand_goal.L', 'arm_ik.L', [0.69, 1.42, 0]],
    ['finger.L', 'hand_goal.L', [0.78, 1.42, 0]],
  ]);
  const { humanoids, bones } = rigOn(body(), [...without(FINGERS), ...goals]);
  expect(humanoids[0].arms.map(({ upper }) => bones[upper].name)).toEqual(['upper_arm.L', 'upper_arm.R']);
});

const tailOf = ({ bones }, name) => bones.find((bone) => bone.name === name).tail;

test('a hand ends at its knuckles and a toe at its tip, whatever else hangs from them', () => {
  const extras = [
    ['shield', 'hand.L', [0.72, 1.4, -0.25]],
    ['handle', 'toe.L', [0.098, 0.085, -0.012]],
  ];
  const [plain, laden] = [[], extras].map((more) => rigOn(body(), [...sketchesOf(body()), ...more]));
  expect(tailOf(laden, 'hand.L')).toEqual(tailOf(plain, 'hand.L'));
  expect(distance(tailOf(laden, 'toe.L'), tailOf(plain, 'toe.L'))).toBeLessThan(0.03);
});

test('a head whose joint lies below the shoulder bones reaches the crown', () => {
  const places = { head: [0, 1.38, 0], 'shoulder.L': [0, 1.38, 0], 'shoulder.R': [0, 1.38, 0] };
  const sketches = withParents(without(/^neck/), { head: 'chest' }).map(([name, parent, at]) => [
    name,
    parent,
    places[name] ?? at,
  ]);
  expect(tailOf(rigOn(body(), sketches), 'head')[1]).toBeGreaterThan(1.75);
});

test('a last bone that points into the body is no end marker, however little skin is nearest to it', () => {
  const inner = [
    ['a', 'hips', [0, 1.1, 0]],
    ['b', 'a', [0, 1.18, 0]],
  ];
  const { bones } = rigOn(body(), [...sketchesOf(body()), ...inner]);
  expect(bones.at(-1).deforms).toBe(true);
  expect(distance(bones.at(-1).tail, bones.at(-1).head)).toBeCloseTo(0.08);
});

test("an animal's head runs on to its snout, and does not end at its jaw", () => {
  const rig = rigOn(quadruped(), [...sketchesOf(quadruped()), ['jaw', 'head', [0, 0.75, 0.49]]]);
  for (const name of ['head', 'jaw']) expect(tailOf(rig, name)[2]).toBeGreaterThan(0.62);
});

test('a lone control in the chest and a socket on the head hold no skin', () => {
  const extras = [
    ['torso', 'root', [0, 1.3, 0.02]],
    ['hat', 'head', [0, 1.59, 0]],
  ];
  const { bones } = rigOn(body(), [...sketchesOf(body()), ...extras]);
  expect(bones.slice(-2).map(({ deforms }) => deforms)).toEqual([false, false]);
});

test('bones that are named as controls deform where they are all the body has', () => {
  const prefixed = (name) => (name === 'root' ? name : name && `CTRL_${name}`);
  const sketches = without(FINGERS).map(([name, parent, at]) => [prefixed(name), prefixed(parent), at]);
  const rig = rigOn(body(), [...sketches, ['eye.L', 'CTRL_head', [0.03, 1.68, 0.08]]]);
  expect([rig.plan, ...rolesOf(rig, 'CTRL_forearm.L')]).toEqual(['humanoid', 'forearm']);
});

test('legs with no parent join a body that hangs from a root', () => {
  const rig = rigOn(body(), withParents(sketchesOf(body()), { 'thigh.L': undefined, 'thigh.R': undefined }));
  expect([rig.plan, ...parentsOf(rig, 'thigh.L')]).toEqual(['humanoid', 'hips']);
});

test('paws that hang from a root on the ground belong to their legs, whatever that root is called', () => {
  const sketches = sketchesOf(quadruped()).map(([name, parent, at]) => [
    name,
    /paw|hips/.test(name) ? 'Bone' : parent,
    at,
  ]);
  const rig = rigOn(quadruped(), nameless([['Bone', undefined, [0, 0, 0]], ...sketches]));
  expect([rig.plan, ...parentsOf(rig, backwards('hind_paw.L'))]).toEqual(['quadruped', backwards('hind_lower.L')]);
});

test('a spine is not taken for the twin of a leg that happens to be built like it', () => {
  const places = {
    spine: [0, 1.053, 0],
    chest: [0, 1.255, 0],
    'upper_arm.L': [0.15, 1.39, 0],
    'upper_arm.R': [-0.15, 1.39, 0],
    'forearm.L': [0.36, 1.42, 0],
    'forearm.R': [-0.36, 1.42, 0],
    'hand.L': [0.78, 1.42, 0],
    'hand.R': [-0.78, 1.42, 0],
  };
  const halves = withRightSide([
    ['thigh2.L', 'thigh.L', [0.0965, 0.705, 0.007]],
    ['shin2.L', 'shin.L', [0.098, 0.2925, 0.001]],
  ]);
  const parents = {
    'shin.L': 'thigh2.L',
    'shin.R': 'thigh2.R',
    'foot.L': 'shin2.L',
    'foot.R': 'shin2.R',
    'upper_arm.L': 'chest',
    'upper_arm.R': 'chest',
  };
  const sketches = withParents(without(/^(shoulder|thumb|index|middle|ring|pinky)/), parents).map(
    ([name, parent, at]) => [name, parent, places[name] ?? at],
  );
  expect(rigOn(body(), nameless([...sketches, ...halves])).plan).toBe('humanoid');
});

test('of two chains that are both named as thumbs, one is a finger', () => {
  const second = (name) => name?.replace('index', 'thumb_b');
  const sketches = without(/^(middle|ring|pinky)/).map(([name, parent, at]) => [second(name), second(parent), at]);
  expect(rigOn(body(), sketches).hands[0].digits.map(({ name }) => name)).toEqual(['thumb', 'index']);
});

test('four tall legs and a tail that hang from a short back are no hand', () => {
  const leg = (name, parent, z) =>
    [0.5, 0.28, 0.06].map((y, i) => [`${name}${i}.L`, i ? `${name}${i - 1}.L` : parent, [0.1, y, z]]);
  const sketches = withRightSide([
    ['pelvis', undefined, [0, 0.8, -0.1]],
    ['back', 'pelvis', [0, 0.8, 0.1]],
    ['skull', 'back', [0, 0.8, 0.4]],
    ...[0.7, 0.55, 0.4].map((y, i) => [`tail${i}`, i ? `tail${i - 1}` : 'pelvis', [0, y, -0.45]]),
    ...leg('fore', 'back', 0.23),
    ...leg('hind', 'pelvis', -0.35),
  ]);
  const { hands, plan } = rigOn(quadruped(), sketches);
  expect([hands.length, plan]).toEqual([0, 'quadruped']);
});
