import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findVariants, wornSets } from '../../anatomy/variants.ts';
import { check, update } from '../../commands/check.ts';
import { bind } from '../../commands/solve.ts';
import { humanoidSample } from '../../samples/humanoid.ts';
import { scratch } from '../support/files.ts';
import { onlyMeshes, withoutSkeleton } from '../support/rigs.ts';
import {
  distances,
  forearmOnThigh,
  heatHumanoid,
  humanoid,
  limb,
  maxOf,
  meanOf,
  tubeShape,
} from '../support/shapes.ts';

const withMore = (character, ...meshes) => ({ ...character, meshes: [...character.meshes, ...meshes] });
const named = (character, ...names) => ({
  ...character,
  meshes: character.meshes.map((mesh, i) => ({ ...mesh, name: names[i] })),
});
const primaries = (character, options?) => findVariants(character, options).map((variant) => variant?.of ?? -1);
const tubes = (...radii) => limb(...radii.map((radius) => tubeShape({ radius })));
const QUICK = { poses: ['elbow-curl'], clips: false };

test('a level is known by its name, by the file or by being a coarser copy', () => {
  const pair = limb(tubeShape(), tubeShape({ rings: 9, sides: 12 }));
  expect(findVariants(pair)[1]).toMatchObject({ of: 0, level: 1 });
  const apart = limb(tubeShape(), tubeShape({ to: 1.5 }));
  expect(primaries(apart)).toEqual([-1, -1]);
  expect(findVariants(named(apart, 'Tube_LOD0', 'Tube_LOD2'))[1]).toMatchObject({ of: 0, level: 2 });
  const [fine, coarse] = apart.meshes;
  const declared = { ...apart, meshes: [fine, { ...coarse, lod: { level: 1, of: fine.node } }] };
  expect(findVariants(declared)[1]).toMatchObject({ of: 0, level: 1 });
});

test('two nested meshes are layers, unless their names say that they are alternatives or there are more', () => {
  expect(primaries(humanoid())).toEqual([-1, -1, -1, -1]);
  expect(primaries(tubes(0.1, 0.105))).toEqual([-1, -1]);
  expect(primaries(named(tubes(0.1, 0.13), 'Top_A', 'Top_B'))).toEqual([-1, 0]);
  expect(primaries(tubes(0.1, 0.105, 0.11))).toEqual([-1, 0, 0]);
  const sides = limb(tubeShape({ x: -0.2 }), tubeShape({ x: 0.2 }));
  expect(primaries(named(sides, 'Boot_1', 'Boot_2'))).toEqual([-1, -1]);
});

test('the config overrides what is guessed, and refuses a name that is not there', () => {
  const three = tubes(0.1, 0.105, 0.11);
  expect(primaries(three, { variants: false })).toEqual([-1, -1, -1]);
  expect(primaries(three, { variants: [['Tube2', 'Tube0'], ['Tube1']] })).toEqual([2, -1, -1]);
  expect(() => primaries(three, { variants: [['Tube0', 'Tub1']] })).toThrow(/Tube1/);
});

test('every mesh is worn, and never with one that it replaces or with another level', () => {
  const names = ['Body_LOD0', 'Body_LOD1', 'Top_A_LOD0', 'Top_B_LOD0', 'Top_B_LOD1', 'Plate'];
  const variants = [undefined, { of: 0, level: 1 }, undefined, { of: 2, level: 0 }, { of: 3, level: 1 }, undefined];
  const sets = wornSets({ meshes: names.map((name) => ({ name })) } as never, variants as never);
  expect(sets.map(({ meshes }) => meshes)).toEqual([
    [0, 2, 5],
    [0, 3, 5],
    [1, 5],
    [1, 4, 5],
  ]);
});

test('with another skeleton too, the finest level is bound as it is alone and the coarser follows it', async () => {
  const coarse = { ...humanoidSample(0).meshes[0], name: 'Body_LOD1' };
  const bare = withoutSkeleton(withMore(onlyMeshes(humanoid(), 'Body'), coarse));
  const bound = await bind(bare, { method: 'heat', skeleton: humanoid() });
  const alone = await bind(onlyMeshes(humanoid(), 'Body'), { method: 'heat' });
  expect(maxOf(distances(alone, bound))).toBe(0);
  expect(bound.outcomes[1]).toMatchObject({ outcome: 'bound', variantOf: 'Body' });
  const own = await bind({ ...humanoid(), meshes: [coarse] }, { method: 'heat' });
  expect(meanOf(distances(own, onlyMeshes(bound, 'Body_LOD1')))).toBeLessThan(0.4);
});

test('a level with no weights takes those that the finest has', async () => {
  const painted = forearmOnThigh(onlyMeshes(await heatHumanoid(), 'Body'));
  const bound = await bind(withMore(painted, { ...humanoid().meshes[0], name: 'Body_LOD1' }), { method: 'heat' });
  expect(bound.outcomes.map(({ outcome }) => outcome)).toEqual(['kept', 'bound']);
  expect(maxOf(distances(painted, onlyMeshes(bound, 'Body_LOD1')))).toBeLessThan(1e-4);
});

test('a check measures the default meshes alone, and finds a fault or a change in a variant', async () => {
  const body = onlyMeshes(await heatHumanoid(), 'Body');
  const withLevel = (source) => withMore(body, { ...source.meshes[0], name: 'Body_LOD1' });
  const golden = join(scratch(), 'golden');
  const [alone] = (await check(body, QUICK)).characters;
  const [sound] = (await update(withLevel(body), { ...QUICK, golden, images: false })).characters;
  expect([sound.ok, sound.poses]).toEqual([alone.ok, alone.poses]);
  const [faulty] = (await check(withLevel(forearmOnThigh(body)), { ...QUICK, golden })).characters;
  expect(faulty.ok).toBe(false);
  expect(faulty.findings.filter(({ message }) => message.startsWith('With Body_LOD1')).map(({ code }) => code)).toEqual(
    expect.arrayContaining(['regression', 'stray-influence']),
  );
});
