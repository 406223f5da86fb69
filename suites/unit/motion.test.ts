// The measures of following and bending, on shapes whose answers are known.
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { check } from '../../commands/check.ts';
import { clamp, maxBy } from '../../core/numbers.ts';
import { measureBendProfiles } from '../../metrics/bend-profile.ts';
import { judge } from '../../metrics/judge.ts';
import { findSpikes } from '../../metrics/roughness.ts';
import { withJoints, withMesh } from '../support/rigs.ts';
import { fitHumanoid, LIMB_BONES, limb, paint, tubeShape } from '../support/shapes.ts';

const blend = (from, to, fraction) => ({ [from]: 1 - clamp(fraction, 0, 1), [to]: clamp(fraction, 0, 1) });
const ramp = (width) =>
  paint(limb(tubeShape({ rings: 201 })), ([, y]) => blend('lower', 'upper', (y - 1) / width + 0.5));

test.each([
  [0, 0.1],
  [0.06, 0.1],
  [-0.06, 0.16],
])('a ramp that lies %f m from the knee and is %f m wide is measured so', async (offset, width) => {
  const body = await fitHumanoid();
  const knee = body.joints.find(({ name }) => name === 'shin.L').bind[13];
  const painted = paint(body, ([x, y], mesh) =>
    mesh === 'Body' && x > 0 && Math.abs(y - knee) < 0.25
      ? blend('thigh.L', 'shin.L', (knee - offset - y) / width + 0.5)
      : undefined,
  );
  const analysis = new Analysis(painted);
  const profile = measureBendProfiles(analysis).find(({ bone }) => bone.name === 'shin.L');
  const radius = analysis.zones.radius[profile.bone.index];
  expect(Math.abs(profile.centre * radius - offset)).toBeLessThan(0.015);
  expect(Math.abs(profile.width * radius - width)).toBeLessThan(0.025);
});

test.each([60, 120])('a twist of %i degrees pinches a tube to the cosine of half of it', (otherTwist) => {
  const { measuredSets } = judge(ramp(0.6), { ...LIMB_BONES, poses: ['joint:upper'], ranges: { otherTwist } });
  const [, { pinch }] = Object.entries(measuredSets[0].figures).find(([name]) => name.endsWith('twist'));
  expect(pinch).toBeCloseTo(1 - Math.cos((otherTwist * Math.PI) / 360), 1);
});

test('a blend of any steepness has no spike, and one stray vertex is a spike of its own height', () => {
  const spikesOf = (character) => findSpikes(new Analysis(character, LIMB_BONES));
  expect([0.01, 0.2, 1].flatMap((width) => spikesOf(ramp(width)))).toEqual([]);
  const at = ([x, y, z]) => Math.hypot(x - 0.1, y - 0.5, z) < 1e-3;
  const spikes = spikesOf(paint(ramp(0.2), (point) => (at(point) ? blend('lower', 'upper', 0.4) : undefined)));
  expect(spikes).toHaveLength(1);
  expect(maxBy(spikes, ({ height }) => height).height).toBeCloseTo(0.4, 5);
});

test('lag is nothing where the skin follows, and grows in step with the weight that stays behind', async () => {
  const body = await fitHumanoid();
  const lagWith = (left) => {
    const painted = paint(body, ([x]) => (x > 0.55 && x < 0.68 ? blend('forearm.L', 'upper_arm.L', left) : undefined));
    return judge(painted, { poses: ['elbow-curl'] }).measuredSets[0].figures['elbow-curl'].lag;
  };
  expect(lagWith(0)).toBeLessThan(0.05 * lagWith(1));
  expect((lagWith(0.6) - lagWith(0.4)) / (lagWith(0.4) - lagWith(0.2))).toBeCloseTo(1, 1);
});

test('the default poses move every weighted bone, and the report names those that other poses leave still', async () => {
  const coverageOf = async (options) => (await check(await fitHumanoid(), options)).characters[0].coverage;
  expect(await coverageOf({})).toMatchObject({ fraction: 1, still: [] });
  expect((await coverageOf({ poses: ['fist'] })).still).toContain('shin.L');
});

test('600 hair bones that hold nothing change no finding', async () => {
  const body = await fitHumanoid();
  const strands = Array.from({ length: 600 }, (_, i) => [
    `hair_${i}`,
    i % 10 === 0 ? 'head' : `hair_${i - 1}`,
    [0.006 * Math.floor(i / 10) - 0.18, 1.7 - 0.06 * (i % 10), -0.1],
  ]);
  const codesOf = (character) =>
    judge(character, { poses: ['overhead', 'head-turn'] }).findings.map(({ code }) => code);
  expect(codesOf(withJoints(body, strands))).toEqual(codesOf(body));
});

test.each([
  [0.85, false],
  [1, true],
])('on a coarse leg, an edge that takes %f of the bend is a hard joint: %s', async (step, isHard) => {
  const leg = (x) => tubeShape({ from: 0.1, to: 0.9, radius: 0.06, rings: 11, x });
  const body = await fitHumanoid();
  const knee = body.joints.find(({ name }) => name === 'shin.L').bind[13];
  const bare = withMesh(withMesh({ ...body, meshes: body.meshes.slice(1) }, 'Left', leg(0.1)), 'Right', leg(-0.1));
  const painted = paint(bare, ([x, y], mesh) => {
    const side = x > 0 ? 'L' : 'R';
    const tail = Math.abs(y - knee) < 0.08 ? (1 - step) / 2 : 0;
    return /Left|Right/.test(mesh) ? blend(`thigh.${side}`, `shin.${side}`, y < knee ? 1 - tail : tail) : undefined;
  });
  expect(judge(painted, { poses: [] }).findings.some(({ code }) => code === 'hard-joint')).toBe(isHard);
});
