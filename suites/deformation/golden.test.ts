// The project's own gate. After a change that is meant, look at the differences, then run: npx vitest run golden -u
import { join } from 'node:path';
import { expect, test } from 'vitest';
import '../../adapters/vitest.ts';
import { check } from '../../commands/check.ts';
import { fingers, fix, transfer } from '../../commands/solve.ts';
import { exportWeights } from '../../commands/weights.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { HEAT_SETTINGS } from '../../solver/bind/heat.ts';
import { BIND_METHODS } from '../../solver/bind/methods.ts';
import { editWeights, OPERATIONS } from '../../solver/cleanup/operations.ts';
import { FROM_HEAT } from '../../solver/fit/fit.ts';
import { ROOT } from '../support/files.ts';
import { withJoints } from '../support/rigs.ts';
import { fitHumanoid, forearmOnThigh, fusedHand, heatHumanoid, humanoid, paint, quadruped } from '../support/shapes.ts';

const GOLDEN = join(ROOT, 'golden');
const FIGURES_ONLY = { images: false, poses: ['overhead', 'forearm-twist', 'squat', 'fist'] };
const FUSED_TO_THE_TIPS = ['tear', 'cross-digit-tear'].map((code) => ({
  code,
  pose: 'point*',
  reason: 'One skin cannot let a finger leave its neighbour.',
}));
const named = (name, character) => ({ ...character, name });

test.each([
  ['humanoid', fitHumanoid],
  ['fused hand', () => bindCharacter(fusedHand())],
  ['quadruped', () => bindCharacter(quadruped())],
])('the default bind of the %s', async (_, make) => {
  const character = await make();
  expect(character).toHaveValidWeights({ maxInfluences: 4 });
  await expect(character).toPassPoseTests({ accepted: character.name === 'fused-hand' ? FUSED_TO_THE_TIPS : [] });
  await expect(character).toMatchGoldenPoses(GOLDEN);
});

test.each(BIND_METHODS.filter((method) => method !== 'fit'))('bind by %s', async (method) => {
  await expect(named(`bind-${method}`, await bindCharacter(humanoid(), { method }))).toMatchGoldenPoses(
    GOLDEN,
    FIGURES_ONLY,
  );
});

/** Weights that every operation has something to do on. */
async function makeUntidy() {
  const twisted = await bindCharacter(
    withJoints(humanoid(), [['forearm_twist.L', 'forearm.L', [0.57, 1.42, -0.006]]]),
    { method: 'heat', maxInfluences: 8 },
  );
  return paint(twisted, ([x, y, z]) =>
    x > 0.1 && z > 0 && y > 0.6 && y < 0.7
      ? { 'thigh.L': 0.8, 'shin.L': 0.2, 'forearm.L': 0.1, hips: 0.005, head: 0.0005 }
      : undefined,
  );
}
const untidy = await makeUntidy();

test.each(Object.keys(OPERATIONS))('weights %s', async (name) => {
  const options = {
    clamp: { bone: 'thigh.L' },
    attach: { bone: 'chest', mesh: ['Plate'] },
    import: { table: exportWeights(await heatHumanoid()) },
  }[name];
  await expect(named(`weights-${name}`, editWeights(untidy, name, options))).toMatchGoldenPoses(GOLDEN, FIGURES_ONLY);
});

test.each(['inpaint', 'nearest', 'projection', 'volume'])('transfer by %s', async (method) => {
  const body = await heatHumanoid();
  await expect(
    named(`transfer-${method}`, transfer(body, body, { method, from: ['Body'], to: ['Shirt'] })),
  ).toMatchGoldenPoses(GOLDEN, FIGURES_ONLY);
});

test('fingers and fix', async () => {
  await expect(
    named('fingers', await fingers(await bindCharacter(fusedHand(), { method: 'envelope' }))),
  ).toMatchGoldenPoses(GOLDEN, { images: false });
  await expect(named('fix', await fix(forearmOnThigh(await heatHumanoid())))).toMatchGoldenPoses(GOLDEN, FIGURES_ONLY);
});

test.each([
  ['humanoid', 'fit', FROM_HEAT, { collapse: 0 }],
  ['bind-heat', 'heat', HEAT_SETTINGS, { heat: 2 }],
])('a worsened setting fails %s', async (name, method, settings, worse) => {
  const usual = { ...settings };
  Object.assign(settings, worse);
  const character = await bindCharacter(humanoid(), { method }).finally(() => Object.assign(settings, usual));
  const { ok, characters } = await check(named(name, character), { golden: GOLDEN, poses: FIGURES_ONLY.poses });
  expect(ok).toBe(false);
  expect(characters[0].findings.map(({ code }) => code)).toContain('regression');
});
