import { expect, test } from 'vitest';
import { translationOf } from '../../core/transform.ts';
import { assemble } from '../../samples/assemble.ts';
import { onlyMeshes, rigOf } from '../support/rigs.ts';
import { humanoid, quadruped } from '../support/shapes.ts';

/** The sample with no toe joints, and with feet that lie behind its ankles. `kneeZ` is where its knees are, in metres. */
function onStumps(kneeZ) {
  const { joints, meshes } = onlyMeshes(humanoid(), 'Body');
  const sketches = joints
    .filter(({ name }) => !/^toe/.test(name))
    .map(({ name, parent, bind }) => {
      const [x, y, z] = translationOf(bind);
      return [name, joints[parent]?.name, [x, y, /^shin/.test(name) ? kneeZ : z]];
    });
  const built = assemble('stumps', sketches, [{ name: 'Body', shape: { points: [], faces: [] }, colour: [1, 1, 1] }]);
  const positions = meshes[0].positions.map((value, i, all) => (i % 3 === 2 && all[i - 1] < 0.12 ? -value : value));
  return { ...built, meshes: [{ ...meshes[0], positions, node: built.meshes[0].node }] };
}

test('feet without toes say where a body faces, unless its names and its knees both say otherwise', () => {
  expect([0.04, -0.04].map((kneeZ) => Math.round(rigOf(onStumps(kneeZ)).frame.forward[2]))).toEqual([1, -1]);
});

test('thighs that hang from a root on the ground belong to the pelvis beside them', () => {
  const { joints, meshes } = onlyMeshes(humanoid(), 'Body');
  const sketches = joints.map(({ name, parent, bind }) => [
    name,
    /^(thigh|hips)/.test(name) ? 'ground' : joints[parent]?.name,
    translationOf(bind),
  ]);
  const shape = { points: [], faces: [] };
  const kept = sketches.filter(([name]) => name !== 'root');
  const built = assemble(
    'split',
    [['ground', undefined, [0, 0, 0]], ...kept],
    [{ name: 'Body', shape, colour: [1, 1, 1] }],
  );
  const { bones, humanoids } = rigOf({ ...built, meshes: [{ ...meshes[0], node: built.meshes[0].node }] });
  expect([bones[humanoids[0].hips].name, bones[0].deforms]).toEqual(['hips', false]);
  expect(bones[bones[humanoids[0].legs[0].upper].parent].name).toBe('hips');
});

test('a root on the ground does not shorten a bone that ends near it', () => {
  const { joints, meshes } = quadruped();
  const tailOfBelly = (roots) => {
    const sketches = joints.map(({ name, parent, bind }) => [
      name,
      joints[parent]?.name ?? roots[0]?.[0],
      translationOf(bind),
    ]);
    const belly = [
      ['belly', 'spine', [0, 0.6, -0.2]],
      ['belly_tip', 'belly', [0, 0.54, -0.2]],
    ];
    const shape = { points: [], faces: [] };
    const built = assemble('dog', [...roots, ...sketches, ...belly], [{ name: 'Body', shape, colour: [1, 1, 1] }]);
    return rigOf({ ...built, meshes: [{ ...meshes[0], node: built.meshes[0].node }] }).bones.at(-1).tail;
  };
  expect(tailOfBelly([['root', undefined, [0, 0, 0.2]]])).toEqual(tailOfBelly([]));
});
