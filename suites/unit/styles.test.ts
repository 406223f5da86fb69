// Characters that are built in other styles than the samples must be read rightly, and must pass.

import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { seedFault } from '../../bench/faults/catalogue.ts';
import { restyle } from '../../bench/faults/restylings.ts';
import { smoothstep } from '../../core/numbers.ts';
import { judge } from '../../metrics/judge.ts';
import { withJoints, withMesh } from '../support/rigs.ts';
import { fitHumanoid, paint, tubeShape } from '../support/shapes.ts';

const errorsOf = (character, poses = []) =>
  judge(character, { poses })
    .findings.filter(({ severity }) => severity === 'error')
    .map(({ code }) => code);
const namesOf = ({ bones }, role) => bones.filter((bone) => bone.role === role).map(({ name }) => name);

test.each(['no hand bones', 'no hand or foot bones', 'long ears, and hands by another name'])(
  'with %s, a humanoid keeps its arms and legs, and a stiff elbow is found',
  async (kind) => {
    const character = await restyle(await fitHumanoid(), kind);
    const analysis = new Analysis(character);
    expect(analysis.rig.plan).toBe('humanoid');
    expect(namesOf(analysis.rig, 'forearm')).toEqual(['forearm.L', 'forearm.R']);
    expect(namesOf(analysis.rig, 'shin')).toEqual(['shin.L', 'shin.R']);
    expect(analysis.rig.frame.forward[2]).toBeCloseTo(1);
    expect(errorsOf(character, ['elbow-curl', 'forearm-twist', 'wrist-bend', 'squat'])).toEqual([]);
    expect(errorsOf(seedFault(analysis, 'arm that never bends', 1, true).character)).toEqual(['lagging-skin']);
  },
);

test('an elbow curls alike with and without a hand bone', async () => {
  const stretchOf = (character) =>
    judge(character, { poses: ['elbow-curl'] }).measuredSets[0].figures['elbow-curl'].stretchRms;
  const body = await fitHumanoid();
  expect(stretchOf(await restyle(body, 'no hand bones')) / stretchOf(body)).toBeCloseTo(1, 1);
});

test.each(['3,000 triangles', '1,000 triangles'])('with %s, a humanoid passes, and speckle is found', async (kind) => {
  const character = await restyle(await fitHumanoid(), kind);
  expect(errorsOf(character)).toEqual([]);
  expect(errorsOf(seedFault(new Analysis(character), 'speckle', 1, true).character)).toContain('noisy-weights');
});

/** The humanoid with both legs built of `shapeAt(x)`, and weighted by `weigh(point, side)`. */
async function withLegs(shapeAt, weigh) {
  const body = await fitHumanoid();
  const bare = withMesh(
    withMesh({ ...body, meshes: body.meshes.slice(1) }, 'Left', shapeAt(0.1)),
    'Right',
    shapeAt(-0.1),
  );
  return paint(bare, (point, mesh) => (/Left|Right/.test(mesh) ? weigh(point, point[0] > 0 ? 'L' : 'R') : undefined));
}

test.each([
  [0.4, []],
  [1, ['bend-misplaced']],
])('a thigh that takes %f of the bend above a rigid boot gives %j', async (taken, codes) => {
  const knee = (await fitHumanoid()).joints.find(({ name }) => name === 'shin.L').bind[13];
  const shapeAt = (x) => {
    const { points, faces } = tubeShape({ from: knee - 0.4, to: knee + 0.4, radius: 1, rings: 21 });
    // The boot's top is flat: its last ring and the thigh's first lie at one height.
    const ringAt = (y) => (y < knee + 0.02 ? [0.07, y] : [0.05, y - 0.04]);
    return { faces, points: points.map(([u, y, v]) => [x + u * ringAt(y)[0], ringAt(y)[1], v * ringAt(y)[0]]) };
  };
  const character = await withLegs(shapeAt, ([x, y, z], side) => {
    const onShin = Math.hypot(Math.abs(x) - 0.1, z) > 0.06 ? 1 : taken * smoothstep(knee + 0.25, knee + 0.1, y);
    return { [`shin.${side}`]: onShin, [`thigh.${side}`]: 1 - onShin };
  });
  expect(errorsOf(character).filter((code) => code === 'bend-misplaced')).toEqual(codes);
});

test.each([
  [0.2, 'upper_arm.L', 'warning'],
  [0.9, 'hand.L', 'error'],
])('skin inside the trunk with %f on %s is an error only if a pose brings it out', async (weight, bone, severity) => {
  const inner = withMesh(await fitHumanoid(), 'Inner', tubeShape({ from: 1.1, to: 1.25, radius: 0.02, rings: 9 }));
  const painted = paint(inner, ([, y], mesh) =>
    mesh === 'Inner' ? (y < 1.17 ? { spine: 1 - weight, [bone]: weight } : { spine: 1 }) : undefined,
  );
  const [finding] = judge(painted, { poses: [] }).findings;
  expect(finding.value).toBeGreaterThan(10 * finding.limit);
  expect(finding.severity).toBe(severity);
});

test('a heel on a free IK target at the ankle moves with the foot', async () => {
  const body = await fitHumanoid();
  const ankle = body.joints.find(({ name }) => name === 'foot.L').bind.slice(12, 15);
  const heel = paint(withJoints(body, [['IK_foot.L', undefined, ankle]]), ([x, y, z]) =>
    x > 0 && y < 0.06 && z < -0.03 ? { 'IK_foot.L': 1 } : undefined,
  );
  const stretchOf = (character) => judge(character, { poses: ['squat'] }).measuredSets[0].figures.squat.stretchMax;
  expect(stretchOf(heel)).toBeLessThan(1.1 * stretchOf(body));
});
