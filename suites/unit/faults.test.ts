import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { seedFault } from '../../bench/faults/catalogue.ts';
import { compare } from '../../commands/compare.ts';
import { fix } from '../../commands/solve.ts';
import { indicesWhere, smoothstep } from '../../core/numbers.ts';
import { distance, pointAt } from '../../core/vector.ts';
import { boundsOf } from '../../geometry/bounds.ts';
import { judge } from '../../metrics/judge.ts';
import { bindCharacter } from '../../solver/bind/bind.ts';
import { IS_QUICK } from '../support/files.ts';
import { withJoints, withMesh } from '../support/rigs.ts';
import { coarseHumanoid, distances, fitHumanoid, maxOf, meanOf, once, paint, tubeShape } from '../support/shapes.ts';

const POSES = { poses: ['overhead', 'elbow-curl', 'squat', 'head-turn', 'fist'] };
const errors = (findings) => findings.filter(({ severity }) => severity === 'error');

// `npm run test:checked` seeds the same faults into the full sample.
const soundSample = IS_QUICK ? once(() => bindCharacter(coarseHumanoid())) : fitHumanoid;

async function seeded(kind) {
  const sound = await soundSample();
  const analysis = new Analysis(sound);
  const { character, bones } = [5, 6, 7].map((seed) => seedFault(analysis, kind, seed, true)).find(Boolean);
  return { sound, faulty: character, bones: bones.map((bone) => analysis.rig.bones[bone].name) };
}

test.each([
  ['head left on the chest', 'lagging-skin'],
  ['arm that never bends', 'lagging-skin'],
  ['foot left on the shin', 'lagging-skin'],
  ['rigid fingers', 'lagging-skin'],
  ['forearm on the hand', 'lagging-skin'],
  ['shin on the foot', 'lagging-skin'],
  ['chest on the head', 'lagging-skin'],
  ['elbow in mid-forearm', 'bend-misplaced'],
  ['rubber knee', 'soft-joint'],
  ['hard knee', 'hard-joint'],
  ['speckle', 'noisy-weights'],
  ['patch on a far bone', 'stray-influence'],
  ['patch on the opposite limb', 'cross-limb'],
  ['patch with no weight', 'unweighted'],
  ['chest wall on the arm', 'torso-pull'],
  ['waist on the thigh', 'hip-drag'],
  ['seam split', 'seam-split'],
  ['sums that are not one', 'weight-sum'],
  ['fingers mixed', 'finger-bleed'],
])('%s, on both sides, is %s at the right bone, and fix mends it locally', async (kind, code) => {
  const { sound, faulty, bones } = await seeded(kind);
  const fixed = await fix(faulty, POSES);
  const found = errors(fixed.before).filter((finding) => finding.code === code);
  expect(found.flatMap((finding) => finding.bones).filter((bone) => bones.includes(bone))).not.toEqual([]);
  expect(errors(fixed.after)).toEqual([]);
  const touched = (a, b) => meanOf(distances(a, b).map((gap) => Number(gap > 0)));
  expect(touched(faulty, fixed)).toBeLessThan(touched(faulty, sound) + 0.15);
  expect((await fix(fixed, POSES)).changes).toEqual([]);
});

test('a fault in the weights is found when no pose that was asked for shows it', async () => {
  const { faulty } = await seeded('foot left on the shin');
  const [finding] = errors(judge(faulty, { poses: ['fist'] }).findings);
  expect(finding.code).toBe('lagging-skin');
  expect(finding.displacement).toBeGreaterThan(0.02);
});

test('compare calls a fist that stays open worse, though it stretches less', async () => {
  const { sound, faulty } = await seeded('rigid fingers');
  const { poses, findings } = await compare(sound, faulty, { poses: ['fist'] });
  expect(poses[0].after.stretchRms).toBeLessThan(poses[0].before.stretchRms);
  expect(poses[0].verdict).toBe('worse');
  expect(findings.new.map(({ code }) => code)).toContain('lagging-skin');
  expect((await compare(faulty, sound, { poses: ['fist'] })).poses[0].verdict).toBe('better');
});

test.each([
  ['eyes on the jaw', false],
  ['eyes on the jaw', true],
  ['eyes swapped', true],
])('%s is an error at an eye, and fix gives the eyeballs back (both sides: %s)', async (kind, bothSides) => {
  const body = await soundSample();
  const { low, high, centre } = boundsOf(body.meshes.find(({ name }) => name === 'Eyes').positions);
  const x = high[0] - (high[1] - low[1]) / 2;
  const face = withJoints(body, [
    ['jaw', 'head', [0, centre[1] - 0.05, 0.02]],
    ['eye.L', 'head', [x, centre[1], centre[2]]],
    ['eye.R', 'head', [-x, centre[1], centre[2]]],
  ]);
  const sound = paint(face, ([across], mesh) =>
    mesh === 'Eyes' ? { [across > 0 ? 'eye.L' : 'eye.R']: 1 } : undefined,
  );
  const eyes = sound.meshes.findIndex(({ name }) => name === 'Eyes');
  const { character } = seedFault(new Analysis(sound), kind, 1, bothSides);
  const fixed = await fix(character, { poses: ['jaw-open', 'eyes-look'] });
  expect(errors(judge(sound, { poses: [] }).findings)).toEqual([]);
  expect(errors(fixed.before).some(({ code, bones }) => code === 'lagging-skin' && /^eye/.test(bones[0]))).toBe(true);
  expect(fixed.meshes[eyes].weights.joints).toEqual(sound.meshes[eyes].weights.joints);
});

test('long hair that is painted on the arms no longer moves with them after fix', async () => {
  const { points, faces } = tubeShape({ from: 1.25, to: 1.75, radius: 1, rings: 21, sides: 16 });
  const shape = { faces, points: points.map(([x, y, z]) => [0.15 * x, y, 0.02 * z - 0.09 - 0.15 * (1.75 - y)]) };
  const painted = paint(withMesh(await fitHumanoid(), 'Hair', shape), ([x, y], mesh) => {
    const onArm = smoothstep(1.6, 1.35, y) * smoothstep(0, 0.1, Math.abs(x));
    return mesh === 'Hair' ? { head: 1 - onArm, [x > 0 ? 'upper_arm.L' : 'upper_arm.R']: onArm } : undefined;
  });
  const travelOfHair = (character) => {
    const { analysis, measuredSets } = judge(character, { poses: ['overhead'] });
    const [points, { rest }] = [analysis.pose(measuredSets[0].poses[0]), analysis.skinner];
    const onHair = indicesWhere(rest.length / 3, (v) => analysis.surface.meshOf[v] === character.meshes.length - 1);
    return maxOf(onHair.map((v) => distance(pointAt(points, v), pointAt(rest, v))));
  };
  const fixed = await fix(painted, POSES);
  expect(errors(fixed.before).map(({ code }) => code)).toContain('neck-drag');
  expect(travelOfHair(painted)).toBeGreaterThan(0.1);
  expect(travelOfHair(fixed)).toBeLessThan(0.005);
});
