import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { seedFault } from '../../bench/faults/catalogue.ts';
import { compare } from '../../commands/compare.ts';
import { fix } from '../../commands/solve.ts';
import { judge } from '../../metrics/judge.ts';
import { distances, fitHumanoid } from '../support/shapes.ts';

const POSES = { poses: ['overhead', 'elbow-curl', 'squat', 'head-turn', 'fist'] };
const errors = (findings) => findings.filter(({ severity }) => severity === 'error');

async function seeded(kind) {
  const analysis = new Analysis(await fitHumanoid());
  const { character, bones } = [5, 6, 7].map((seed) => seedFault(analysis, kind, seed, true)).find(Boolean);
  return { faulty: character, bones: bones.map((bone) => analysis.rig.bones[bone].name) };
}

test.each([
  ['head left on the chest', 'lagging-skin'],
  ['arm that never bends', 'lagging-skin'],
  ['foot left on the shin', 'lagging-skin'],
  ['rigid fingers', 'lagging-skin'],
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
  const { faulty, bones } = await seeded(kind);
  const fixed = await fix(faulty, POSES);
  const found = errors(fixed.before).filter((finding) => finding.code === code);
  expect(found.flatMap((finding) => finding.bones).filter((bone) => bones.includes(bone))).not.toEqual([]);
  expect(errors(fixed.after)).toEqual([]);
  const touched = (a, b) => distances(a, b).filter((gap) => gap > 0).length / distances(a, b).length;
  expect(touched(faulty, fixed)).toBeLessThan(touched(faulty, await fitHumanoid()) + 0.15);
  expect((await fix(fixed, POSES)).changes).toEqual([]);
});

test('a fault in the weights is found when no pose that was asked for shows it', async () => {
  const { faulty } = await seeded('foot left on the shin');
  const [finding] = errors(judge(faulty, { poses: ['fist'] }).findings);
  expect(finding.code).toBe('lagging-skin');
  expect(finding.displacement).toBeGreaterThan(0.02);
});

test('compare calls a fist that stays open worse, though it stretches less', async () => {
  const { faulty } = await seeded('rigid fingers');
  const { poses, findings } = await compare(await fitHumanoid(), faulty, { poses: ['fist'] });
  expect(poses[0].after.stretchRms).toBeLessThan(poses[0].before.stretchRms);
  expect(poses[0].verdict).toBe('worse');
  expect(findings.new.map(({ code }) => code)).toContain('lagging-skin');
  expect((await compare(faulty, await fitHumanoid(), { poses: ['fist'] })).poses[0].verdict).toBe('better');
});
