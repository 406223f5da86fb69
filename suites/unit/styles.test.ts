// Characters that are built in other styles than the samples must be read rightly, and must pass.
import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { seedFault } from '../../bench/faults/catalogue.ts';
import { restyle } from '../../bench/faults/restylings.ts';
import { judge } from '../../metrics/judge.ts';
import { fitHumanoid } from '../support/shapes.ts';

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
