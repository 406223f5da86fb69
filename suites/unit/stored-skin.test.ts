import { describe, expect, test } from 'vitest';
import { fix } from '../../commands/solve.ts';
import { writeGlb } from '../../formats/gltf/write.ts';
import { judge } from '../../metrics/judge.ts';
import { editWeights } from '../../solver/cleanup/operations.ts';
import { alteredGltf, readBytesAsCharacter, validatorErrors } from '../support/files.ts';
import { withJoints } from '../support/rigs.ts';
import { distances, LIMB_BONES, limb, maxOf, paint } from '../support/shapes.ts';

const OPTIONS = { ...LIMB_BONES, poses: ['rest'] };
const tube = () => paint(limb(), ([, y]) => ({ lower: 1 - y / 2, upper: y / 2 }));
const found = (character, wanted, options = {}) =>
  judge(character, { ...OPTIONS, ...options })
    .findings.filter(({ code }) => code === wanted)
    .map(({ severity }) => severity);
const attributesOf = (json) => json.meshes[0].primitives[0].attributes;

function withSecondSet(json, firstIsEmpty) {
  const attributes = attributesOf(json);
  for (const kind of ['JOINTS', 'WEIGHTS']) {
    const full = attributes[`${kind}_0`];
    const empty = json.accessors.push({ ...json.accessors[full], bufferView: undefined, byteOffset: undefined }) - 1;
    [attributes[`${kind}_0`], attributes[`${kind}_1`]] = firstIsEmpty ? [empty, full] : [full, empty];
  }
}

/** The tube, with a spare joint in the last slot of its skin. */
const altered = (change) => alteredGltf(withJoints(tube(), [['spare', 'upper', [0, 2, 0]]]), change);

describe.each([
  ['the strongest influences in the second set', 'error', (json) => withSecondSet(json, true)],
  ['a joint listed twice', 'error', ({ skins: [{ joints }] }) => joints.splice(2, 1, joints[0])],
  [
    'joints without their weights',
    'error',
    (json) => Object.assign(attributesOf(json), { JOINTS_1: attributesOf(json).JOINTS_0 }),
  ],
  ['a projective matrix', 'error', ({ skins }, floats) => floats(skins[0].inverseBindMatrices).fill(0.5, 19, 20)],
  [
    'joints outside the scene',
    'warning',
    ({ scenes, nodes }) => Object.assign(scenes[0], { nodes: [nodes.findIndex(({ skin }) => skin === 0)] }),
  ],
  ['a skeleton below its joints', 'warning', ({ skins }) => Object.assign(skins[0], { skeleton: skins[0].joints[1] })],
  [
    'no common root',
    'warning',
    ({ skins: [{ joints }], nodes, scenes }) => {
      nodes[joints[1]].children = undefined;
      scenes[0].nodes.push(joints[2]);
    },
  ],
])('a skin with %s', (_, severity, change) => {
  test(`is an invalid-skin ${severity}`, async () => {
    expect(found(await readBytesAsCharacter(await altered(change)), 'invalid-skin')).toEqual([severity]);
  });

  test.each([
    [
      'fix',
      (character) =>
        fix(character, {
          poses: ['rest'],
          warnings: true,
          limits: { 'stray-influence': { warning: null, error: null } },
        }),
    ],
    ['cleanup', (character) => editWeights(character, 'cleanup', {})],
    ['limit', (character) => editWeights(character, 'limit', {})],
  ])('is mended by %s', async (_name, mend) => {
    const character = await readBytesAsCharacter(await altered(change));
    const bytes = await writeGlb(await mend(character));
    const mended = await readBytesAsCharacter(bytes);
    expect(await validatorErrors(bytes)).toEqual([]);
    expect(found(mended, 'invalid-skin')).toEqual([]);
    expect(maxOf(distances(character, mended))).toBeLessThan(1e-6);
  });
});

test('an empty second set is no fault', async () => {
  expect(
    found(await readBytesAsCharacter(await altered((json) => withSecondSet(json, false))), 'invalid-skin'),
  ).toEqual([]);
});

describe('sums', () => {
  const offBy = (...errors) =>
    alteredGltf(tube(), (json, floats) => {
      for (const [i, error] of errors.entries()) floats(attributesOf(json).WEIGHTS_0)[4 * (100 + 50 * i)] += error;
    });

  test.each([0, 1e-7, 3e-7, 5e-7, 1e-6, 0.009])(
    'that miss one by %f warn where the validator objects',
    async (error) => {
      const bytes = await offBy(error);
      const objections = (await validatorErrors(bytes)).map(() => 'warning');
      expect(found(await readBytesAsCharacter(bytes), 'weight-sum')).toEqual(objections);
    },
  );

  test('count vertices against a limit', async () => {
    const character = await readBytesAsCharacter(await offBy(0.001, 0.001));
    expect([1, 2].map((limit) => found(character, 'weight-sum', { limits: { 'weight-sum': limit } }))).toEqual([
      ['warning'],
      [],
    ]);
  });

  test.each([
    ['fix', (character) => fix(character, { poses: ['rest'] })],
    ['normalize', (character) => editWeights(character, 'normalize', {})],
  ])('are all valid after %s', async (_, mend) => {
    const character = await readBytesAsCharacter(await offBy(0.2, 0.009, 1e-5, 5e-7));
    expect(found(character, 'weight-sum')).toEqual(['error', 'warning']);
    expect(await validatorErrors(await writeGlb(await mend(character)))).toEqual([]);
  });
});
