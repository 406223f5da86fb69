import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rotationAbout } from '../../core/transform.ts';
import { editWeights } from '../../solver/cleanup/operations.ts';
import {
  assertInfluenceLimit,
  assertRigidMotion,
  assertSeamsClosed,
  assertSymmetric,
  assertValidWeights,
  buildCharacter,
  characters,
  fromBytes,
  influences,
  invalidInfluences,
  poses,
  skeletons,
  skin,
  toGlb,
} from '../../testing/index.ts';
import { runs } from '../support/arbitraries.ts';
import { heatHumanoid, maxOf, paintPatch } from '../support/shapes.ts';

const JOINTS = [
  { name: 'a', parent: -1, position: [0, 0, 0] },
  { name: 'b', parent: 0, position: [0, 1, 0] },
];
const triangle = (rows, positions = [0, 2, 0, 1, 1, 0, 0, 0, 0]) =>
  buildCharacter({ joints: JOINTS, positions, triangles: [0, 1, 2], influences: rows });

test('valid characters keep every invariant, and invalid ones do not', () => {
  fc.assert(
    fc.property(characters({ maxInfluences: 3 }), (character) => {
      for (const holds of [assertValidWeights, assertSeamsClosed, assertRigidMotion]) holds(character);
      assertInfluenceLimit(character, 3);
    }),
    runs(50),
  );
  fc.assert(
    fc.property(characters({ valid: false }), (character) => {
      expect(() => assertValidWeights(character)).toThrow(/^Vertex/);
    }),
    runs(50),
  );
  fc.assert(
    fc.property(influences(2), invalidInfluences(2), (good, bad) => {
      expect(() => assertValidWeights(triangle([good, bad, good]))).toThrow(/^Vertex 1 /);
    }),
    runs(50),
  );
  fc.assert(
    fc.property(skeletons(), (joints) =>
      joints.every(({ parent }, index) => parent < index && parent >= 0 === index > 0),
    ),
    runs(20),
  );
});

test('each invariant names the vertex that breaks it', async () => {
  const [a, b, both] = [
    [[0, 1]],
    [[1, 1]],
    [
      [0, 0.5],
      [1, 0.5],
    ],
  ];
  expect(() => assertInfluenceLimit(triangle([a, both, a]), 1)).toThrow(/^Vertex 1 /);
  expect(() => assertRigidMotion(triangle([a, a, [[0, 0.99]]]))).toThrow(/^Vertex 2 /);
  expect(() => assertSeamsClosed(triangle([a, a, b], [0, 2, 0, 1, 1, 0, 0, 2, 0]))).toThrow(/^Vertex 0 /);
  expect(() => assertValidWeights(triangle(undefined))).toThrow(/no bound mesh/);
  const body = editWeights(await heatHumanoid(), 'mirror', {});
  assertSymmetric(body, 0.02);
  expect(() => assertSymmetric(paintPatch(body, [0.56, 1.42, 0.04], 0.035, { head: 1 }), 0.02)).toThrow(/mirror image/);
});

test('skin turns each joint about its own position, and carries its children', () => {
  const quarter = rotationAbout([0, 0, 1], 90);
  const posed = (pose) =>
    [...skin(triangle([[[1, 1]], [[1, 1]], [[0, 1]]]), pose)[0]].map((value) => Math.round(1e4 * value) / 1e4 + 0);
  expect(posed([[0, 0, 0, 1], quarter])).toEqual([-1, 1, 0, 0, 2, 0, 0, 0, 0]);
  expect(posed([quarter, quarter])).toEqual([-1, -1, 0, -2, 0, 0, 0, 0, 0]);
});

test('a character poses the same after a GLB round trip', () =>
  fc.assert(
    fc.asyncProperty(characters({ maxInfluences: 8 }), poses(), async (character, pose) => {
      const again = await fromBytes(await toGlb(character));
      const ofName = again.joints.map(({ name }) => pose[character.joints.findIndex((joint) => joint.name === name)]);
      const [[before], [after]] = [skin(character, pose), skin(again, ofName)];
      expect(maxOf([...before].map((value, i) => Math.abs(value - after[i])))).toBeLessThan(1e-4);
    }),
    runs(20),
  ));

test('cleanup and limit leave valid weights, whatever they are given', () => {
  fc.assert(
    fc.property(characters({ valid: false }), (character) => {
      const clean = editWeights(editWeights(character, 'cleanup', {}), 'limit', { maxInfluences: 2 });
      for (const holds of [assertValidWeights, assertSeamsClosed]) holds(clean);
      assertInfluenceLimit(clean, 2);
    }),
    runs(30),
  );
});

test('a count of influences that is missing or zero is named as the fault, and no vertex is', () => {
  expect(() => assertInfluenceLimit(fc.sample(characters(), 1)[0])).toThrow('"limit" must be a whole number');
  expect(() => characters({ maxInfluences: 0 })).toThrow('"maxInfluences" must be a whole number');
});
