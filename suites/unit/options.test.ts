import { describe, expect, test, vi } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { maxDetourRatio } from '../../anatomy/visibility.ts';
import * as library from '../../index.ts';
import * as poseHands from '../../poses/hand-posing.ts';
import { weldMeshes } from '../../rig/surface.ts';
import { maxInfluenceCount } from '../../rig/weights.ts';
import { TASKS } from '../../studio/worker/tasks.ts';
import { withoutSkeleton } from '../support/rigs.ts';
import {
  coarseBound,
  coarseHumanoid,
  forearmOnThigh,
  fusedHand,
  limb,
  paintPatch,
  tubeShape,
} from '../support/shapes.ts';

const errorOf = (call) =>
  Promise.resolve()
    .then(call)
    .then(
      () => undefined,
      (error) => error,
    );

const CALLS = {
  bind: (character, options) => library.bind(character, options),
  rig: (character, options) => library.rig(character, options),
  fix: (character, options) => library.fix(character, options),
  fingers: (character, options) => library.fingers(character, options),
  weights: (character, options) => library.weights(character, 'smooth', options),
  transfer: (character, options) => library.transfer(character, character, options),
  run: (character, options) => library.run(character, [], options),
  compare: (character, options) => library.compare(character, character, options),
  inspect: (character, options) => library.inspect(character, options),
  render: (character, options) => library.render(character, options),
  unweighted: (character, options) => library.unweighted(character, options),
  bleeding: (character, options) => library.bleeding(character, options),
  exportWeights: (character, options) => library.exportWeights(character, options),
};

describe('options', () => {
  test.each(Object.keys(CALLS))('%s refuses a key that no operation knows', async (name) => {
    const error = await errorOf(() => CALLS[name](coarseHumanoid(), { nonsense: 1 }));
    expect(error).toBeInstanceOf(library.InputError);
    expect(error).toMatchObject({ code: 'invalid-option', message: expect.stringContaining('"nonsense"') });
  });

  test.each([
    ['Did you mean "maxInfluences"?', (hero) => library.bind(hero, { maxInfluence: 1 })],
    ['Did you mean "golden"?', (hero) => library.check(hero, { goldn: 'golden' })],
    ['Did you mean "images"?', (hero) => library.update(hero, { image: false })],
    ['Did you mean "heat"?', (hero) => library.bind(hero, { method: 'haet' })],
    ['"limits.tear"', (hero) => library.check(hero, { limits: { tear: Number.NaN } })],
    ['"limits.tear.error"', (hero) => library.check(hero, { limits: { tear: { error: Number.NaN } } })],
    ['Did you mean "tear"?', (hero) => library.check(hero, { limits: { taer: 1 } })],
    ['"tolerance"', (hero) => library.check(hero, { tolerance: Number.NaN })],
    ['"ranges.elbow"', (hero) => library.bind(hero, { ranges: { elbow: '90' } })],
    ['the option "poses" must be a list of names', (hero) => library.check(hero, { poses: 'squat' })],
    [
      'the option "maxInfluences" must be a whole number from 1',
      (hero) => library.weights(hero, 'tighten', { maxInfluences: 0 }),
    ],
    ['must be an object', (hero) => library.bind(hero, 'heat')],
  ])('a wrong option is refused with: %s', async (message, call) => {
    const error = await errorOf(async () => call(await coarseBound()));
    expect(error).toMatchObject({ code: 'invalid-option', message: expect.stringContaining(message) });
    expect(error.message).not.toContain('--');
  });

  test('an infinite limit turns a finding off, and a key of another operation is passed over', async () => {
    const options = {
      poses: ['rest'],
      limits: { 'stray-influence': { warning: Infinity, error: Infinity } },
      overwrite: true,
    };
    expect((await library.check(forearmOnThigh(await coarseBound()), options)).ok).toBe(true);
  });
});

describe('what is no character', () => {
  test.each([
    ...Object.entries(CALLS),
    ['unbind', (character) => library.unbind(character, 'Body')],
    ['writeCharacter', (character) => library.writeCharacter('never.glb', character)],
  ])('%s refuses a path and a promise', async (_, call) => {
    expect(await errorOf(() => call('hero.glb'))).toMatchObject({
      code: 'invalid-character',
      message: expect.stringContaining('readCharacter'),
    });
    expect(await errorOf(() => call(Promise.resolve(coarseHumanoid())))).toMatchObject({
      code: 'invalid-character',
      message: expect.stringContaining('Await'),
    });
  });

  const withBody = (change) => (hero) => ({ ...hero, meshes: [{ ...hero.meshes[0], ...change(hero.meshes[0]) }] });
  const withWeights = (change) => withBody(({ weights }) => ({ weights: { ...weights, ...change(weights) } }));
  test.each([
    ['no list of meshes', () => ({})],
    ['meshes[0].positions must be', withBody(({ positions }) => ({ positions: [...positions] }))],
    ['NaN at vertex 1', withBody(({ positions }) => ({ positions: positions.with(4, Number.NaN) }))],
    ['triangles name vertex 999999', withBody(({ triangles }) => ({ triangles: triangles.with(0, 999999) }))],
    ['weights.offsets has', withWeights(({ offsets }) => ({ offsets: offsets.slice(1) }))],
    ['weights name joint 5000', withWeights(({ joints }) => ({ joints: joints.with(0, 5000) }))],
    ['form a cycle', (hero) => ({ ...hero, joints: hero.joints.with(0, { ...hero.joints[0], parent: 1 }) })],
    ['joints[2] needs', (hero) => ({ ...hero, joints: hero.joints.with(2, { ...hero.joints[2], bind: [1, 2] }) })],
  ])('a malformed one is refused with: %s', async (message, spoil) => {
    const error = await errorOf(async () => library.check(spoil(await coarseBound())));
    expect(error).toMatchObject({ code: 'invalid-character', message: expect.stringContaining(message) });
  });

  test('errors carry the code of their kind', async () => {
    const codes = [
      () => library.readCharacter('missing.glb'),
      () => library.readCharacter('package.json'),
      () => library.unbind(coarseHumanoid(), 'Cape'),
      () => library.bind(withoutSkeleton(coarseHumanoid())),
    ].map(async (call) => (await errorOf(call)).code);
    expect(await Promise.all(codes)).toEqual(['file-access', 'invalid-file', 'unknown-name', 'not-applicable']);
  });
});

describe("the user's settings reach every operation", () => {
  const mostOf = ({ meshes }) => Math.max(...meshes.map(({ weights }) => maxInfluenceCount(weights)));
  const holed = (character) => paintPatch(character, [0.17, 1.4, 0], 0.09, {});

  test('fix keeps a rig of two influences at two, and any rig within its budget', async () => {
    const poses = ['overhead'];
    const two = await library.fix(holed(library.weights(await coarseBound(), 'limit', { maxInfluences: 2 })), {
      poses,
    });
    expect([mostOf(two), library.unweighted(two)]).toEqual([2, []]);
    const three = library.weights(await coarseBound(), 'limit', { maxInfluences: 3 });
    expect(mostOf(await library.fix(holed(three), { poses, budgets: { influences: 3 } }))).toBe(3);
  });

  test('the hand solver poses the hand within the given ranges', async () => {
    const bound = await library.bind(fusedHand(), { method: 'envelope' });
    const spy = vi.spyOn(poseHands, 'poseHand');
    await library.fingers(bound, { ranges: { knuckle: 20 } });
    const used = new Set(spy.mock.calls.map(([, , , ranges]) => ranges.knuckle));
    spy.mockRestore();
    expect([...used]).toEqual([20]);
  });

  test("the studio's bind keeps to the budget", async () => {
    const [character, settings] = [coarseHumanoid(), { budgets: { influences: 2 } }];
    const context = {
      character,
      settings,
      analysis: new Analysis(character),
      work: {},
      untouched: { meshes: [], bones: [] },
    };
    expect(mostOf((await TASKS.bind(context, { method: 'heat' })).skin)).toBe(2);
  });
});

test('a speck before the body does not make the body count as loose pieces', () => {
  const speck = tubeShape({ from: 1, to: 1.0001, radius: 0.0001, rings: 2, sides: 3, x: 0.3 });
  const ratios = [limb(tubeShape()), limb(speck, tubeShape()), limb(tubeShape(), speck)].map(({ meshes }) =>
    maxDetourRatio(weldMeshes(meshes)),
  );
  expect(ratios).toEqual([3, 3, 3]);
});
