import { describe, expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { IDENTITY, translation } from '../../core/transform.ts';
import { judge } from '../../metrics/judge.ts';
import { alteredGltf, readBytesAsCharacter, throughFile } from '../support/files.ts';
import {
  grow,
  reparented,
  shift,
  turn,
  turnAtOrigin,
  withBindChanged,
  withNodeChanged,
} from '../support/rest-faults.ts';
import { coarseBound, LIMB_BONES, limb, paint, tubeShape } from '../support/shapes.ts';

const [X, Y, Z] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const mismatches = (character, options = {}) =>
  judge(character, { poses: [], ...options }).verdicts.filter(({ code }) => code === 'bind-pose-mismatch');
const blamed = (character, options = {}) =>
  mismatches(character, options)
    .map(({ bones, severity }) => character.joints[bones[0]].name + (severity === 'error' ? '' : ' (warning)'))
    .sort();
const node = (names, change) => (character) =>
  [names].flat().reduce((changed, name) => withNodeChanged(changed, name, change), character);
const bind = (name, change, subtree?) => (character) => withBindChanged(character, name, change, subtree);
const all =
  (...changes) =>
  (character) =>
    changes.reduce((changed, change) => change(changed), character);
const ikFeet = (root) => (character) => reparented(reparented(character, 'foot.L', root), 'foot.R', root);
const pose = all(
  node('spine', turn(Y, 30)),
  node(['upper_arm.L', 'forearm.L', 'head'], turn(Z, -50)),
  node('thigh.R', turn(X, 60)),
);

describe.each([
  ['in memory', (character) => character],
  ['in a file', throughFile],
])('%s', (_, stored) => {
  test.each([
    ['a joint scaled by 100', node('forearm.L', grow(100)), ['forearm.L']],
    ['a joint scaled to nothing', node('forearm.L', grow(0)), ['forearm.L']],
    ['a joint moved by a metre', node('forearm.L', shift(Z)), ['forearm.L']],
    ['a leaf moved', node('toe.L', shift(Z)), ['toe.L']],
    ['most of the body scaled', node('spine', grow(100)), ['spine']],
    ['both thighs moved alike', node(['thigh.L', 'thigh.R'], shift(Z)), ['thigh.L', 'thigh.R']],
    ['both IK feet moved alike', all(ikFeet('root'), node(['foot.L', 'foot.R'], shift(Z))), ['foot.L', 'foot.R']],
    ['a joint moved in a pose', all(pose, node('hand.L', shift(Z))), ['hand.L']],
    ['a matrix turned about its joint', bind('forearm.L', turn(Z, 30)), ['forearm.L']],
    ['a matrix turned about its bone', bind('forearm.L', turn(X, 90)), ['forearm.L']],
    ['a matrix turned in a pose', all(pose, bind('shin.L', turn(X, 90))), ['shin.L']],
    ['the matrices of a limb turned', bind('upper_arm.L', turn(Z, 90), true), ['upper_arm.L']],
    ['the matrix of a leaf turned', bind('toe.L', turn(Y, 90)), ['toe.L']],
    ['a matrix turned about the origin', bind('head', turnAtOrigin(X, 90)), ['head']],
    ['the matrix of the hips turned', bind('hips', turn(X, 90)), ['hips']],
    ['a matrix scaled', bind('forearm.L', grow(2)), ['forearm.L']],
  ])('%s is an error at that bone', async (_name, change, bones) => {
    expect(blamed(await stored(change(await coarseBound())))).toEqual(bones);
  });

  test.each([
    ['a pose', pose],
    ['a twist', node('forearm.L', turn(X, 90))],
    ['a turned leaf', node('toe.L', turn(Y, 90))],
    [
      'a root that is moved, turned and scaled',
      all(node('root', shift([5, 0, 0])), node('root', turn(X, 90)), node('root', grow(100))),
    ],
    ['a crouch', all(pose, node('hips', shift([0, -0.7, 0])))],
    ['IK feet a step from the root', all(ikFeet('root'), node('foot.L', shift([0, 0, 0.3])))],
    ['IK feet a step from the hips', all(ikFeet('hips'), node('foot.L', shift([0, 0, 0.3])))],
    ['squash and stretch', all(node('spine', grow(1.3)), node('shin.L', shift([0, -0.1, 0])))],
  ])('%s is no mismatch', async (_name, change) => {
    expect(blamed(await stored(change(await coarseBound())))).toEqual([]);
  });
});

test("the root's only child may not leave it by a metre", async () => {
  const character = node('hips', shift(Z))(await coarseBound());
  expect(blamed(character)).toEqual(['hips']);
  expect(mismatches(character)[0].displacement).toBeCloseTo(1 / new Analysis(character).surface.size);
});

test('a joint that holds no skin and carries none does not matter', () => {
  expect(blamed(node('upper', grow(100))(paint(limb(), () => ({ lower: 1 }))), LIMB_BONES)).toEqual([]);
});

const tubes = () =>
  paint(limb(tubeShape(), tubeShape({ radius: 0.2 })), ([, y]) => (y < 1 ? { lower: 1 } : { upper: 1 }));

test.each([0, 1])('a matrix of zero in slot %i is named, and the mesh is read whole', async (slot) => {
  const bytes = await alteredGltf(tubes(), ({ skins }, floats) =>
    floats(skins[0].inverseBindMatrices).fill(0, 16 * slot, 16 * slot + 16),
  );
  const read = await readBytesAsCharacter(bytes);
  expect(blamed(read, LIMB_BONES)).toEqual([['lower', 'upper'][slot]]);
  expect(new Analysis(read).surface.size).toBeCloseTo(2);
});

test('a bind matrix of zero in memory is named', async () => {
  const character = await coarseBound();
  const joints = character.joints.map((joint) =>
    joint.name === 'hand.L' ? { ...joint, bind: IDENTITY.map(() => 0) } : joint,
  );
  expect(blamed({ ...character, joints })).toEqual(['hand.L']);
});

test('a wrong matrix in the second of two skins is named', async () => {
  const bytes = await alteredGltf(tubes(), (json) => {
    const data = Buffer.from(Float32Array.from([...IDENTITY, ...translation([1, -1, 0])]).buffer);
    const uri = `data:application/octet-stream;base64,${data.toString('base64')}`;
    const buffer = json.buffers.push({ byteLength: 128, uri }) - 1;
    const bufferView = json.bufferViews.push({ buffer, byteLength: 128 }) - 1;
    const inverseBindMatrices = json.accessors.push({ bufferView, componentType: 5126, count: 2, type: 'MAT4' }) - 1;
    json.nodes.findLast(({ skin }) => skin === 0).skin = json.skins.push({ ...json.skins[0], inverseBindMatrices }) - 1;
  });
  expect(blamed(await readBytesAsCharacter(bytes), LIMB_BONES)).toEqual(['upper']);
});

function fbx({ scale = 1, transform = translation([0, -100, 0]) }) {
  const array = (name, values) => `${name}: *${values.length} { a: ${values} }`;
  const cluster = (id, points, inverse, link) =>
    `Deformer: ${id}, "SubDeformer::", "Cluster" { ${array('Indexes', points)} ${array(
      'Weights',
      points.map(() => 1),
    )}
      ${array('Transform', inverse)} ${array('TransformLink', link)} }`;
  return Buffer.from(`; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    ${array(
      'Vertices',
      [0, 90, 110, 200].flatMap((y) => [-10, y, 0, 10, y, 0]),
    )}
    ${array(
      'PolygonVertexIndex',
      [0, 2, 4].flatMap((v) => [v, v + 1, v + 3, ~(v + 2)]),
    )} }
  Model: 2, "Model::Strip", "Mesh" { }
  Model: 3, "Model::lower", "LimbNode" { }
  Model: 4, "Model::upper", "LimbNode" { Properties70: {
    P: "Lcl Translation", "Lcl Translation", "", "A",0,100,0
    P: "Lcl Scaling", "Lcl Scaling", "", "A",${scale},${scale},${scale} } }
  Deformer: 5, "Deformer::", "Skin" { }
  ${cluster(6, [4, 5, 6, 7], transform, translation([0, 100, 0]))}
  ${cluster(7, [0, 1, 2, 3], IDENTITY, IDENTITY)} }
Connections: { C: "OO",2,0 C: "OO",1,2 C: "OO",3,0 C: "OO",4,3 C: "OO",5,1 C: "OO",6,5 C: "OO",7,5 C: "OO",4,6 C: "OO",3,7 }`);
}

test.each([
  ['nothing wrong', {}, []],
  ['a scaled joint', { scale: 100 }, ['upper']],
  ['a matrix of zero', { transform: IDENTITY.map(() => 0) }, ['upper']],
  ['a moved matrix', { transform: translation([100, -100, 0]) }, ['upper']],
])('FBX with %s', async (_, fault, bones) => {
  expect(blamed(await readBytesAsCharacter(fbx(fault)), LIMB_BONES)).toEqual(bones);
});
