import { expect, test } from 'vitest';
import { Analysis } from '../../anatomy/analysis.ts';
import { boneNamed } from '../../anatomy/rig.ts';
import { scaling } from '../../core/transform.ts';
import { withoutSkeleton } from '../support/rigs.ts';
import { coarseBound, coarseHumanoid, forearmOnThigh, moved } from '../support/shapes.ts';

test('an edit of the weights keeps the surface, the rig and the segmentation, and nothing that follows from weights', async () => {
  const before = new Analysis(await coarseBound());
  const after = before.with(forearmOnThigh(before.character));
  for (const kept of ['surface', 'rig', 'segmentation']) expect(after[kept], kept).toBe(before[kept]);
  expect(after.weights.joints).not.toEqual(before.weights.joints);
  expect(after.weights).toEqual(new Analysis(after.character).weights);
});

test('other roles give another rig on the same surface, and other positions another surface', () => {
  const before = new Analysis(coarseHumanoid());
  const reread = new Analysis(coarseHumanoid(), { roles: { neck: 'helper' } }, before);
  expect(reread.surface).toBe(before.surface);
  expect([before, reread].map(({ rig }) => rig.bones[boneNamed(rig.bones, 'neck')].deforms)).toEqual([true, false]);
  const doubled = before.with(moved(coarseHumanoid(), scaling([2, 2, 2])));
  expect(doubled.rig.size).toBeCloseTo(2 * before.rig.size);
});

test('two analyses have nothing in common unless one is made from the other', () => {
  expect(new Analysis(coarseHumanoid()).surface).not.toBe(new Analysis(coarseHumanoid()).surface);
});

test('a character with no skeleton has a surface, and fails only when its rig is read', () => {
  const analysis = new Analysis(withoutSkeleton(coarseHumanoid()));
  expect(analysis.surface.vertexCount).toBeGreaterThan(1000);
  expect(() => analysis.rig).toThrow('no skeleton');
});
