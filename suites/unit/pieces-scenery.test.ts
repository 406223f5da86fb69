import { expect, test } from 'vitest';
import { findScenery } from '../../anatomy/scenery.ts';
import { check } from '../../commands/check.ts';
import { inspect } from '../../commands/inspect.ts';
import { bind } from '../../commands/solve.ts';
import { range } from '../../core/numbers.ts';
import { assemble } from '../../samples/assemble.ts';
import { coarseBound, coarseHumanoid, distances, maxOf } from '../support/shapes.ts';

function box(name, low, high) {
  const points = range(8).map((corner) => range(3).map((axis) => ((corner >> axis) & 1 ? high : low)[axis]));
  const faces = [
    [0, 2, 3, 1],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 4, 6, 2],
    [1, 3, 7, 5],
  ];
  return assemble(name, [], [{ name, shape: { points, faces }, colour: [1, 1, 1] }]).meshes[0];
}
const floor = box('Slab', [-2, -0.2, -2], [2, 0, 2]);
const trunk = box('Trunk', [1, 0, -1], [1.2, 2, -0.8]);
const crown = box('Crown', [0.5, 1.9, -1.5], [1.7, 3, -0.3]);
const shoes = box('Shoes', [-0.2, -0.01, -0.1], [0.2, 0.06, 0.25]);
const hat = box('Hat', [-0.15, 1.8, -0.15], [0.15, 2.3, 0.15]);
const withMore = (...meshes) => ({ ...coarseHumanoid(), meshes: [...meshes, ...coarseHumanoid().meshes] });
const sceneryOf = (character) => findScenery(character).map((mesh) => character.meshes[mesh].name);

test('a floor and what stands on it are scenery, and what is worn is not', () => {
  expect(sceneryOf(withMore(shoes, crown, floor, hat, trunk))).toEqual(['Crown', 'Slab', 'Trunk']);
});

test('without a floor, nothing is scenery', () => {
  expect(sceneryOf(withMore(shoes, crown, hat, trunk))).toEqual([]);
});

test('a flat creature is not its own floor', () => {
  const { joints } = assemble(
    'ray',
    [
      ['spine', undefined, [0, -0.1, -1]],
      ['head', 'spine', [0, -0.1, 1]],
    ],
    [],
  );
  expect(sceneryOf({ ...withMore(floor), joints })).toEqual([]);
});

test('a bind leaves scenery as it is, says so, and binds the character as if it stood alone', async () => {
  const bound = await bind(withMore(floor, trunk), { method: 'heat' });
  expect(bound.outcomes.map(({ outcome }) => outcome)).toEqual([
    'skipped',
    'skipped',
    ...coarseHumanoid().meshes.map(() => 'bound'),
  ]);
  expect(bound.meshes.slice(0, 2)).toEqual([floor, trunk]);
  expect(bound.notes).toEqual([expect.stringMatching(/Slab.*Trunk.*scenery/)]);
  expect(maxOf(distances({ ...bound, meshes: bound.meshes.slice(2) }, await coarseBound()))).toBe(0);
});

test.each([{ include: ['Slab'] }, { meshTypes: { Slab: 'rigid' } }])('%j binds a floor', async (options) => {
  const { outcomes } = await bind(withMore(floor), { method: 'envelope', verify: false, ...options });
  expect(outcomes[0].outcome).toBe('bound');
});

test('inspect names the scenery', async () => {
  const { meshes } = await inspect(withMore(floor));
  expect(meshes.filter(({ scenery }) => scenery).map(({ name }) => name)).toEqual(['Slab']);
});

test('the check measures a character alike with and without its scenery, and names that once', async () => {
  const alone = await coarseBound();
  const options = { poses: ['squat'], clips: false };
  const [bare, staged] = await Promise.all(
    [alone, { ...alone, meshes: [...alone.meshes, floor, trunk, crown] }].map(
      async (character) => (await check(character, options)).characters[0],
    ),
  );
  expect(staged.findings).toEqual(bare.findings);
  for (const [name, value] of Object.entries(bare.poses[0].metrics))
    expect(staged.poses[0].metrics[name], name).toBeCloseTo(value, 3);
  expect(staged.notes.filter((note) => /Slab/.test(note))).toEqual([expect.stringMatching(/Trunk.*scenery/)]);
});
